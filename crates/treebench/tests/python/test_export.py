"""Other programs read what treebench exports: onnxruntime, databases, Graphviz, and XML and JSON parsers.

SQL also runs in DuckDB if that is installed, and in PostgreSQL if TREEBENCH_POSTGRES has a connection string.
"""

import importlib.util
import io
import json
import operator
import os
import sqlite3
import subprocess
from contextlib import closing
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
BOOSTED = ["boost:rounds=4"]
TABLE = 'my "rows"'
DATABASES = [
    "sqlite",
    *(["duckdb"] if importlib.util.find_spec("duckdb") else []),
    *(["postgres"] if "TREEBENCH_POSTGRES" in os.environ else []),
]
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

    def __init__(self, data: Path, learner: str, folder: Path, *options: str) -> None:
        self.model = folder / "model"
        treebench("fit", data, "--learner", learner, "--out", self.model, *options)
        self.shown = json.loads(treebench("show", self.model, "--format", "json"))
        rows = hard_rows(data, self.shown)
        # The extra column keeps a row of missing values from being an empty line.
        rows.assign(unused=0).to_csv(folder / "rows.csv", index=False)
        proba = ["--proba"] if self.shown["classes"] else []
        answers = read_text_cells(io.StringIO(treebench("predict", self.model, folder / "rows.csv", *proba)))
        self.header = list(answers)
        self.labels = list(answers.pop("prediction")) if proba else []
        # The probabilities, or the one number.
        self.numbers = np.array([[float(cell) for cell in row] for row in answers.to_numpy()])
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
    *labels, numbers = session.run(None, fitted.columns)
    assert [label for own in labels for label in own] == fitted.labels
    # Only an exponential may differ in its last bits.
    slack = 0 if fitted.shown["combination"]["link"] == "identity" else 1e-13
    np.testing.assert_allclose(numbers.reshape(fitted.numbers.shape), fitted.numbers, rtol=slack)
    assert json.loads(session.get_modelmeta().custom_metadata_map["classes"]) == fitted.shown["classes"]


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def connect(database: str) -> tuple[Any, str]:
    """A connection, and its mark for a parameter."""
    if database == "sqlite":
        return sqlite3.connect(":memory:"), "?"
    if database == "duckdb":
        import duckdb

        return duckdb.connect(), "?"
    import psycopg

    return psycopg.connect(os.environ["TREEBENCH_POSTGRES"]), "%s"


def run_sql(database: str, query: str, columns: dict[str, Any]) -> tuple[list[str], list[Any]]:
    """The header and the rows that the query gives for a table of these columns."""
    kinds = [
        f"{quoted(name)} {'TEXT' if own.dtype == object else 'DOUBLE PRECISION'}"
        for name, own in columns.items()
    ]
    cells = [
        [None if cell == "" or cell != cell else cell for cell in own.tolist()] for own in columns.values()
    ]
    connection, mark = connect(database)
    with closing(connection):
        cursor = connection.cursor()
        cursor.execute(f"CREATE TEMPORARY TABLE {quoted(TABLE)} ({', '.join(kinds)})")
        if database == "duckdb":
            cursor.register("given", pd.DataFrame({f"c{at}": own for at, own in enumerate(cells)}))
            cursor.execute(f"INSERT INTO {quoted(TABLE)} SELECT * FROM given")
        else:
            marks = ", ".join([mark] * len(kinds))
            cursor.executemany(f"INSERT INTO {quoted(TABLE)} VALUES ({marks})", [*zip(*cells, strict=True)])
        cursor.execute(query)
        return [own[0] for own in cursor.description], sorted(cursor.fetchall())


def check_sql(fitted: Fitted) -> None:
    path = fitted.model.with_suffix(".sql")
    treebench("export", fitted.model, "--format", "sql", "--table", TABLE, "--keep", "the key", "--out", path)
    columns = {"the key": np.arange(len(fitted.numbers), dtype=float)} | fitted.columns
    for database in DATABASES:
        header, rows = run_sql(database, path.read_bytes().decode(), columns)
        assert header == ["the key", *fitted.header], database
        if fitted.labels:
            assert [row[1] for row in rows] == fitted.labels, database
        numbers = [row[-fitted.numbers.shape[1] :] for row in rows]
        # A long sum is bracketed in runs, so one that comes to nearly 0 differs by its terms' rounding.
        rounding = 1e-15 * np.abs(fitted.numbers).max()
        np.testing.assert_allclose(numbers, fitted.numbers, rtol=1e-12, atol=rounding, err_msg=database)


def check_exports(fitted: Fitted) -> None:
    check_onnx(fitted)
    check_sql(fitted)


@pytest.mark.parametrize(
    ("data", "learner"),
    [
        pytest.param(data, learner, id=f"{data.stem}-{learner}")
        for data in BUNDLED + CASES
        for learner in LEARNERS + FORESTS + BOOSTED + (PUBLISHED if "class" in read_text_cells(data) else [])
    ],
)
def test_exports_give_the_same_answers(data: Path, learner: str, tmp_path: Path) -> None:
    check_exports(Fitted(data, learner, tmp_path))


@pytest.mark.parametrize("data", ["penguins", "titanic", "yacht"])
@pytest.mark.parametrize("learner", ["distilled", "hypothesis-tree:teacher=forest,max_size=7", "boost"])
def test_exports_of_taught_trees_and_mixed_boosters(data: str, learner: str, tmp_path: Path) -> None:
    check_exports(Fitted(DATASETS / f"data/{data}.csv", learner, tmp_path))


@pytest.mark.parametrize("learner", ["cart:seed=1", "forest:trees=4", *BOOSTED])
@pytest.mark.parametrize(
    ("data", "point"),
    [
        ("titanic", "threshold=0.25"),
        ("titanic", "threshold=0:0.25"),
        ("penguins", "costs=Chinstrap:7;Gentoo>Adelie:30;Adelie>Gentoo:0.1"),
    ],
)
def test_exports_honour_the_operating_point(data: str, point: str, learner: str, tmp_path: Path) -> None:
    check_exports(Fitted(DATASETS / f"data/{data}.csv", f"{learner},{point}", tmp_path))


@pytest.mark.parametrize("task", ["classification", "regression"])
@pytest.mark.parametrize("learner", LEARNERS + BOOSTED)
def test_exports_know_pooled_categories_and_odd_names(learner: str, task: str, tmp_path: Path) -> None:
    random = np.random.default_rng(0)
    shops = [*random.choice(["z'); --", 'a"b\\', "m%s?"], 200), *(f"once {row}" for row in range(60))]
    table = pd.DataFrame({'sh"op': shops, "select": random.normal(size=260)})
    table["y"] = table['sh"op'].str.startswith(("once", "a")) + 2 * (table["select"] > 0)
    table.to_csv(tmp_path / "data.csv", index=False)
    fitted = Fitted(tmp_path / "data.csv", learner, tmp_path, "--task", task)
    assert "pooled" in " ".join(fitted.shown["trees"][0]["notes"]) or learner in BOOSTED
    check_exports(fitted)


def test_sql_gives_null_the_branch_of_training(tmp_path: Path) -> None:
    (tmp_path / "data.csv").write_text("x,class\n1,a\n2,a\n8,b\n9,b\n,a\n,a\n")
    fitted = Fitted(tmp_path / "data.csv", "cart:preset=published", tmp_path)
    assert fitted.labels[:6] == list("aabbaa")
    check_sql(fitted)


@pytest.mark.parametrize(
    "learner",
    [
        "forest",
        "hypothesis-tree:trees=100",
        "multiway-id3:trees=100",
        "boost:rounds=1200,max_depth=2",
        "majority",
    ],
)
def test_exports_agree_on_the_largest_and_smallest_models(learner: str, tmp_path: Path) -> None:
    check_exports(Fitted(DATASETS / "data/credit-g.csv", learner, tmp_path))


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
    for row, (label, probabilities) in enumerate(zip(fitted.labels, fitted.numbers, strict=True)):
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
