"""The manual's Python blocks run, page by page."""

import os
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
BLOCK = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)
PAGES = {
    page.name: page.read_text(encoding="utf-8") for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]
}


@pytest.mark.parametrize("page", sorted(name for name, text in PAGES.items() if BLOCK.search(text)))
def test_blocks(
    page: str, tmp_path: Path, monkeypatch: pytest.MonkeyPatch, request: pytest.FixtureRequest
) -> None:
    code = "\n".join(BLOCK.findall(PAGES[page]))
    if "subprocess" in code:
        monkeypatch.setenv("PATH", str(request.getfixturevalue("binary").parent), prepend=os.pathsep)
    monkeypatch.chdir(tmp_path)
    exec(compile(code, page, "exec"), {})
