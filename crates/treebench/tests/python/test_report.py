"""Reports as Chromium and pdfLaTeX see them: nothing overlaps, is cut off or runs as markup."""

import csv
import html
import json
import os
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest

DATASETS = Path(__file__).parents[4] / "datasets"
LONG_SPECS = [
    f"asymtree:preset=published,strategy=additive,lambda=0.5,min_samples_leaf=2,max_depth={depth}"
    for depth in range(1, 12)
]
HOSTILE = ['w_1 "in" <5% & {$#}\\', "R&D <a>", '50%_"b"\\', "</svg><script>x</script>", "[*数据 größe ~^`"]

MEASURE_LAYOUT = """<script>
const faults = [], apart = (a, b) =>
  a.right <= b.left + 1 || b.right <= a.left + 1 || a.bottom <= b.top + 1 || b.bottom <= a.top + 1;
document.querySelectorAll("details").forEach(details => details.open = true);
for (const svg of document.querySelectorAll("svg")) {
  const frame = svg.getBoundingClientRect();
  const texts = [...svg.querySelectorAll("text")]
    .map(text => [text.textContent, text.getBoundingClientRect()]);
  texts.forEach(([words, box], at) => {
    if (box.left < frame.left || box.right > frame.right || box.top < frame.top || box.bottom > frame.bottom)
      faults.push(`cut off: ${words}`);
    for (const [other, otherBox] of texts.slice(at + 1))
      if (!apart(box, otherBox)) faults.push(`overlap: ${words}, ${other}`);
  });
}
for (const svg of document.querySelectorAll("svg"))
  if (12 * svg.getBoundingClientRect().width / svg.viewBox.baseVal.width < 10) faults.push("small text");
// On a phone, tables and figures scroll, and the page does not.
const boxes = innerWidth > 1000 ? document.querySelectorAll(".scroll") : [];
for (const box of [document.documentElement, ...boxes])
  if (box.scrollWidth > box.clientWidth + 1) faults.push(`too wide: ${box.textContent.slice(0, 80)}`);
if (document.querySelectorAll("a:not([href]), script").length > 1) faults.push("a name became markup");
if (!document.querySelector("svg text")) faults.push("no figure");
document.title = JSON.stringify(faults);
</script>"""


def run(folder: Path, *command: str | Path) -> str:
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, errors="replace").stdout


@pytest.fixture(scope="module", params=["1 by 2", "1 by 12", "30 by 2", "30 by 12", "hostile"])
def report(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A folder with a report of so many data sets by so many learners."""
    folder = tmp_path_factory.mktemp("report")
    treebench = Path(os.environ["TREEBENCH_BIN"]).resolve()
    if request.param == "hostile":
        with (folder / "scores.csv").open("w", newline="", encoding="utf-8") as file:
            rows = [
                [name, fold, 0.9, 0.8 + fold / 50, 0.7, 0.6, 0.5] for name in HOSTILE for fold in range(3)
            ]
            csv.writer(file).writerows([["dataset", "fold", *HOSTILE], *rows])
        run(folder, treebench, "report", "scores.csv", "--nemenyi", "--out", "out")
        return folder / "out"
    sets, learners = map(int, request.param.split(" by "))
    files = [f"a-data-set-with-a-long-name-{at}.csv" for at in range(sets)]
    for at, name in enumerate(files):
        shutil.copy(DATASETS / ("cases/export_escaping.csv" if at == 1 else "data/iris.csv"), folder / name)
    specs = [f"--learner={spec}" for spec in ["majority", *LONG_SPECS][:learners]]
    run(folder, treebench, "compare", *files, *specs, "--folds", "2", "--out", "out")
    return folder / "out"


def chromium(folder: Path, *arguments: str) -> str:
    options = ["--headless", "--disable-background-networking", f"--user-data-dir={folder / 'profile'}"]
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    return run(folder, "chromium", *options, *["--no-sandbox"] * is_root, *arguments)


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
@pytest.mark.parametrize("width", [1200, 500])
def test_page_layout(report: Path, width: int) -> None:
    page = (report / "report.html").read_text(encoding="utf-8")
    probe = report / "probe.html"
    # The page's own policy would stop the measuring script.
    probe.write_text(page.replace("Content-Security-Policy", "") + MEASURE_LAYOUT, encoding="utf-8")
    document = chromium(report, f"--window-size={width},900", "--dump-dom", probe.as_uri())
    title = re.search("<title>(.*?)</title>", document)
    assert title
    assert json.loads(html.unescape(title[1])) == []


@pytest.mark.skipif(
    not (shutil.which("chromium") and shutil.which("pdftotext")), reason="needs Chromium and Poppler"
)
def test_a_printed_copy_has_every_number_of_every_table(tmp_path: Path) -> None:
    specs = [f"--learner={spec}" for spec in [*LONG_SPECS, "cart", "forest:trees=5", "isodendron"]]
    treebench = Path(os.environ["TREEBENCH_BIN"]).resolve()
    run(tmp_path, treebench, "compare", "vehicle", "wine", *specs, "--folds", "2", "--out", ".")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    # As if the reader had closed every section.
    (tmp_path / "closed.html").write_text(page.replace("<details open>", "<details>"), encoding="utf-8")
    chromium(tmp_path, "--print-to-pdf=printed.pdf", (tmp_path / "closed.html").as_uri())
    number = r"\d\.\d{2,}"
    printed = Counter(re.findall(number, run(tmp_path, "pdftotext", "printed.pdf", "-")))
    shown = Counter(re.findall(number, " ".join(re.findall(r"<td>(?:<b>)?([^<]*)", page))))
    assert shown.total() > 500
    assert not shown - printed


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdfLaTeX")
def test_latex_compiles_and_fits_the_page(report: Path) -> None:
    preamble = r"\documentclass{article}\usepackage{booktabs,graphicx}"
    (report / "paper.tex").write_text(
        preamble + r"\begin{document}\input{table}\input{figures}\end{document}"
    )
    log = run(report, "pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex")
    assert "Float too large" not in log
    assert "Overfull" not in log
    if shutil.which("pdffonts"):
        fonts = run(report, "pdffonts", "paper.pdf").splitlines()[2:]
        assert any("Arimo" in font for font in fonts)
        assert all(font.split()[-5] == "yes" for font in fonts), "a font is not embedded"
