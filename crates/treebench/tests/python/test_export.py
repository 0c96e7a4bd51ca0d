"""Other programs read what treebench exports: onnxruntime, Graphviz, and XML and JSON parsers."""

import io
import json
import operator
import os
import subprocess
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest

DATASETS = Path(__file__).parents[4] / "datasets"
BUNDLED = sorted((DATASETS / "data").glob("*.csv"))
CASES = [
    DATASETS / "cases" / f"{name}.csv"
    for name in (
        "adjacent_floats",
        "deep_chain",
        "export_escaping",
        "float32_cast",
        "infinities",
        "missing_is_signal",
        "no_split",
        "unseen_category",
    )
]
LEARNERS = ["isodendron", "hypothesis-tree", "asymtree", "multiway-id3", "cart"]
PUBLISHED = [f"{name}:preset=published" for name in LEARNERS if name != "hypothesis-tree"]
FORESTS = [f"{name}:trees=4,max_features=sqrt" for name in LEARNERS]
ORDERS = {
    "above": operator.gt,
    "at_least": operator.ge,
    "below": operator.lt,
    "at_most": operator.le,
}


def treebench(*args: str | Path) -> str:
    command = [os.environ["TREEBENCH_BIN"], *args]
    return subprocess.run(command, stdout=subprocess.PIPE, check=True, encoding="utf-8").stdout


def read_text_cells(source: Path | io.StringIO) -> pd.DataFrame:
    return pd.read_csv(source, dtype=str, keep_default_na=False)


def hard_rows(data: Path, shown: dict[str, Any]) -> pd.DataFrame:
    """The data, then copies with missing, unseen and infinite cells, and cells on and beside thresholds."""
    odd = {
        column["name"]: ["", "never met"] if column["type"] == "categorical" else ["", "inf", "-inf"]
        for column in shown["columns"]
    }
    for condition in (c for tree in shown["trees"][:4] for node in tree["nodes"] for c in node["when"]):
        for bound in (float(b) for interval in condition.get("intervals", []) for b in interval.values()):
            beside = (np.nextafter(bound, -np.inf), bound, np.nextafter(bound, np.inf))
            odd[condition["column"]] += [repr(float(value)) for value in beside]
    rows = read_text_cells(data)[list(odd)].replace("?", "")
    random = np.random.default_rng(0)
    copies = rows.sample(2000, replace=True, random_state=0)
    for name, values in odd.items():
        copies[name] = np.where(random.random(2000) < 0.4, random.choice(values, 2000), copies[name])
    return pd.concat([rows, copies], ignore_index=True)


class Fitted:
    """A saved model, rows that test it hard, and what `treebench predict` says of them."""

    def __init__(self, data: Path, learner: str, folder: Path) -> None:
        self.model = folder / "model"
        treebench("fit", data, "--learner", learner, "--out", self.model)
        self.shown = json.loads(treebench("show", self.model, "--format", "json"))
        rows = hard_rows(data, self.shown)
        # The extra column keeps a row of missing values from being an empty line.
        rows.assign(unused=0).to_csv(folder / "rows.csv", index=False)
        answers = read_text_cells(
            io.StringIO(treebench("predict", self.model, folder / "rows.csv", "--proba"))
        )
        self.labels = list(answers.pop("prediction"))
        self.probabilities = np.array([[float(cell) for cell in row] for row in answers.to_numpy()])
        self.columns = {
            column["name"]: rows[column["name"]].to_numpy(dtype=object)
            if column["type"] == "categorical"
            else np.array([float(cell or "nan") for cell in rows[column["name"]]])
            for column in self.shown["columns"]
        }


def check_onnx(fitted: Fitted) -> None:
    path = fitted.model.with_suffix(".onnx")
    treebench("export", fitted.model, "--format", "onnx", "--out", path)
    onnx.checker.check_model(path, full_check=True)
    session = onnxruntime.InferenceSession(path)
    labels, probabilities = session.run(None, fitted.columns)
    assert list(labels) == fitted.labels
    np.testing.assert_array_equal(probabilities, fitted.probabilities)
    assert json.loads(session.get_modelmeta().custom_metadata_map["classes"]) == fitted.shown["classes"]


@pytest.mark.parametrize("learner", LEARNERS + PUBLISHED + FORESTS)
@pytest.mark.parametrize("data", BUNDLED + CASES, ids=lambda path: path.stem)
def test_onnxruntime_gives_the_same_answers(data: Path, learner: str, tmp_path: Path) -> None:
    check_onnx(Fitted(data, learner, tmp_path))


@pytest.mark.parametrize(
    "learner",
    ["forest", "hypothesis-tree:trees=100", "multiway-id3:trees=100", "majority"],
)
def test_onnxruntime_agrees_on_the_largest_and_smallest_models(learner: str, tmp_path: Path) -> None:
    check_onnx(Fitted(DATASETS / "data/credit-g.csv", learner, tmp_path))


def test_onnx_columns_may_be_named_like_its_own_values(tmp_path: Path) -> None:
    data = tmp_path / "data.csv"
    data.write_text("label,probabilities,constant_0,class\n" + "f,1,0,a\nsingle,1,0,b\nf,2,0,c\n" * 5)
    check_onnx(Fitted(data, "cart", tmp_path))


def meets(condition: dict[str, Any], cell: Any) -> bool:
    if cell == "" or pd.isna(cell):
        return bool(condition["missing"])
    if "intervals" in condition:
        return any(
            all(ORDERS[k](cell, float(b)) for k, b in bounds.items()) for bounds in condition["intervals"]
        )
    return cell in condition["in"] if "in" in condition else cell not in condition["not_in"]


@pytest.mark.parametrize("learner", LEARNERS + PUBLISHED)
def test_walking_the_json_gives_the_same_answers(learner: str, tmp_path: Path) -> None:
    fitted = Fitted(DATASETS / "data/titanic.csv", learner, tmp_path)
    listed = fitted.shown["trees"][0]["nodes"]
    nodes = {node["id"]: node for node in listed}
    for row, (label, probabilities) in enumerate(zip(fitted.labels, fitted.probabilities, strict=True)):
        takers = listed[:1]
        while takers:
            node = takers[0]
            children = (nodes[child] for child in node["children"])
            takers = [
                n for n in children if all(meets(c, fitted.columns[c["column"]][row]) for c in n["when"])
            ]
        answer = nodes[node["answered_by"]]
        assert (answer["class"], list(answer["probabilities"].values())) == (
            label,
            list(probabilities),
        )


def texts(svg: str) -> str:
    return "\n".join(text.text or "" for text in ElementTree.fromstring(svg).iterfind(".//{*}text"))


@pytest.mark.parametrize("learner", [*LEARNERS, "hypothesis-tree:preset=published"])
def test_drawings_show_names_unchanged(learner: str, tmp_path: Path) -> None:
    table = read_text_cells(DATASETS / "cases/export_escaping.csv")
    column, classes = table.columns[0], list(table["class"].unique())
    categories = ["&amp; \\N \\l", "]]></text>"]
    named = pd.DataFrame({column: categories * 4, "class": classes * 4})
    controls = named.replace(classes[0], "bell\a\nline")
    for rows, names in [
        (table, [column, *classes]),
        (named, categories[:1]),
        (controls, ["bell\\u0007\\u000aline"]),
    ]:
        rows.to_csv(tmp_path / "data.csv", index=False)
        treebench(
            "fit",
            tmp_path / "data.csv",
            "--learner",
            learner,
            "--out",
            tmp_path / "model",
        )
        svg, dot, data = (
            treebench("show", tmp_path / "model", "--format", form) for form in ("svg", "dot", "json")
        )
        laid_out = subprocess.run(
            ["dot", "-Tsvg"],
            input=dot,
            stdout=subprocess.PIPE,
            check=True,
            encoding="utf-8",
        )
        assert all(name in texts(svg) and name in texts(laid_out.stdout) for name in names)
        assert json.loads(data)["classes"] == sorted(rows["class"].unique())
