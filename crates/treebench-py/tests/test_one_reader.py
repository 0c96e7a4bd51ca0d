"""A table means the same in a frame, a CSV file and a Parquet file."""

import datetime
import io
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

import treebench
from treebench import CartClassifier, DataWarning, UnseenCategoryWarning

pytestmark = pytest.mark.filterwarnings("ignore::treebench.DataWarning")
START = pd.Timestamp("1969-11-03 10:00")

# Each makes a column out of random whole numbers from 0 to 39.
COLUMNS: dict[str, Callable[[Any], Any]] = {
    "floats": lambda n: n / 7,
    "integers": lambda n: pd.array(n - 20, dtype="Int64"),
    "floats and blanks": lambda n: [" " if own == 3 else f"{own}.5" for own in n],
    "padded text": lambda n: [
        [" red", "red ", "?", "", "Ade\u0301lie", "Adélie", "NA"][own % 7] for own in n
    ],
    "categorical": lambda n: pd.Categorical([["b", "a", "?", " c"][own % 4] for own in n]),
    "booleans": lambda n: pd.array(n % 2 == 0, dtype="boolean"),
    "codes": lambda n: [f"{own % 12:03}" for own in n],
    "money": lambda n: [f"${own * 99:,}.50" for own in n],
    "percent": lambda n: [f"{own}%" for own in n],
    "timestamps": lambda n: START + pd.to_timedelta(n * 1e5 + 0.25, unit="s"),
    "zoned": lambda n: (START + pd.to_timedelta(n * 9, unit="D")).tz_localize("Europe/Paris"),
    "dates": lambda n: [datetime.date(1950 + 200 * own, 12, 31) for own in n],
    "dates as text": lambda n: [f"{13 + own % 9}/{1 + own % 12}/2024" for own in n],
    "times": lambda n: [datetime.time(own % 24, own, 0, 500 * own) for own in n],
    "durations": lambda n: pd.to_timedelta((n - 9) * 7.5, unit="h"),
    "timedeltas": lambda n: pd.Series(
        [datetime.timedelta(hours=5 * int(own) - 30) for own in n], dtype=object
    ),
} | {
    f"periods of {unit}": lambda n, unit=unit: pd.period_range(START, periods=40, freq=unit)[n]
    for unit in ("Y", "Q", "M", "W", "W-WED", "D", "h")
}


def proba(cli: Any, model: Path, data: Path) -> Any:
    table = pd.read_csv(io.StringIO(cli("predict", model, data, "--proba")), dtype=str)
    return table.iloc[:, 1:].to_numpy().astype(float)


@pytest.mark.parametrize("seed", range(8))
def test_random_frames_predict_alike_by_every_route(seed: int, cli: Any, tmp_path: Path) -> None:
    rng = np.random.default_rng(seed)
    kinds = [*list(COLUMNS)[seed::8], *rng.choice(list(COLUMNS), 2)]
    X = pd.DataFrame({at: COLUMNS[kind](rng.integers(0, 40, 150)) for at, kind in enumerate(kinds)})
    X = X.mask(rng.random(X.shape) < 0.1).rename(columns=lambda at: f" {kinds[at]} {at}")
    y = pd.Series(rng.choice(["a", "b", "c"], len(X)), name="class")
    train, files = X[:100].assign(**{"class": y}), [tmp_path / "all.csv", tmp_path / "all.parquet"]
    for frame, stem in ((X, "all"), (train, "train")):
        frame.to_csv(tmp_path / f"{stem}.csv", index=False)
        frame.to_parquet(tmp_path / f"{stem}.parquet")
    estimator = CartClassifier(preset="published").fit(X[:100], y[:100])
    assert estimator.get_n_leaves() > 20
    estimator.save(tmp_path / "frame.model")
    for kind in ("csv", "parquet"):
        cli(
            "fit",
            tmp_path / f"train.{kind}",
            "--learner",
            estimator.spec_,
            "--out",
            tmp_path / f"{kind}.model",
        )
    expected = estimator.predict_proba(X)
    for model in tmp_path.glob("*.model"):
        for file in files:
            assert_array_equal(proba(cli, model, file), expected, err_msg=f"{model.name} on {file.name}")
        for frame in (X, X.astype(object), pa.Table.from_pandas(X)):
            assert_array_equal(treebench.load(model).predict_proba(frame), expected, err_msg=model.name)


def test_a_blank_among_floats_is_a_missing_value() -> None:
    X = pd.DataFrame({"x": ["", *np.linspace(0, 1, 50)]})
    model = CartClassifier().fit(X, np.arange(51) > 25)
    assert model.predict(pd.DataFrame({"x": [0.123, 0.877]})).tolist() == [False, True]


def test_a_file_with_spaces_after_its_commas(cli: Any, tmp_path: Path) -> None:
    data, model = tmp_path / "data.csv", tmp_path / "model"
    data.write_text('age, job, class\n1, ?, a\n1, "clerk 2", b\n?, cook, c\n1, cook, d\n')
    cli("fit", data, "--learner", "cart:preset=published", "--out", model)
    with warnings.catch_warnings(action="error"):
        assert "".join(treebench.load(model).predict(pd.read_csv(data))) == "abcd"


def test_a_level_that_training_lacks_goes_with_its_neighbours(cli: Any, tmp_path: Path) -> None:
    def sizes(values: list[str], levels: list[str]) -> pd.DataFrame:
        return pd.DataFrame({"size": pd.Categorical(values, levels, ordered=True)})

    levels, seen, y = ["XS", "S", "M", "L", "XL", "XXL"], ["XS", "M", "L", "XXL"], [0, 0, 1, 1]
    for known in (levels, seen):
        model = CartClassifier(preset="published").fit(sizes(seen, known), y)
        assert model.predict(sizes(levels, levels)).tolist() == [0, 0, 0, 1, 1, 1]
    assert "size <= M" in model.show()
    with pytest.warns(UnseenCategoryWarning, match="huge"):
        assert model.predict(pd.DataFrame({"size": ["XXL", "XS", "huge"]})).tolist()[:2] == [1, 0]
    polars = pl.DataFrame({"size": pl.Series(seen, dtype=pl.Enum(levels))})
    assert model.fit(polars, y).predict(pd.DataFrame({"size": levels})).tolist() == [0, 0, 0, 1, 1, 1]
    sizes(seen, levels).assign(y=y).to_parquet(tmp_path / "train.parquet", row_group_size=2)
    cli("fit", tmp_path / "train.parquet", "--learner", model.spec_, "--out", tmp_path / "model")
    assert treebench.load(tmp_path / "model").show() == model.show()


@pytest.mark.parametrize("names", [[2019, 2020], [0, 1], [("a", 1), ("a", 2)], ["a", 7], [0.5, 1.5]])
def test_column_names_of_any_type_are_matched(names: list[Any], tmp_path: Path) -> None:
    X = pd.DataFrame([[0.0, 1.0], [1.0, 0.0]], columns=pd.Index(names))
    CartClassifier(preset="published").fit(X, [0, 1]).save(tmp_path / "model")
    assert treebench.load(tmp_path / "model").predict(X.iloc[:, ::-1]).tolist() == [0, 1]


def test_a_model_knows_whether_its_columns_had_names(wine: Any, cli: Any, tmp_path: Path) -> None:
    (X, y), path = wine, tmp_path / "model"
    model = CartClassifier().fit(X, pd.Series(y, name="grape"))
    model.save(path)
    assert not hasattr(treebench.load(path), "feature_names_in_")
    pd.DataFrame(X).add_prefix("c").assign(grape=y).to_csv(tmp_path / "rows.csv", index=False)
    assert_array_equal(proba(cli, path, tmp_path / "rows.csv"), model.predict_proba(X))
    CartClassifier().fit(pd.DataFrame(X).add_prefix("x"), y).save(path)
    assert treebench.load(path).feature_names_in_[0] == "x0"


@pytest.mark.parametrize(
    "labels",
    [
        np.array(["10", "2"]),
        np.array(["1", "2"], dtype=object),
        np.array(["False", "True"]),
        np.array([b"1", b"a"]),
        np.array([2, 10], dtype=np.uint8),
        np.array([1.0, 2.0], dtype=np.float32),
        np.array([False, True]),
        np.array(["2024-01-01", "2024-02-01"], dtype="datetime64[D]"),
    ],
    ids=repr,
)
def test_saved_labels_keep_their_type_and_order(labels: Any, tmp_path: Path) -> None:
    CartClassifier(preset="published").fit([[0], [1]], labels).save(tmp_path / "model")
    loaded = treebench.load(tmp_path / "model")
    assert_array_equal(loaded.classes_, labels, strict=True)
    assert_array_equal(loaded.predict_proba([[0], [1]]), np.eye(2))


@pytest.mark.parametrize("ids", [np.arange(200), np.arange(200.0), [f"u{at}" for at in range(200)]])
def test_ids_are_left_out_unless_kept(ids: Any, caplog: pytest.LogCaptureFixture) -> None:
    X, y = pd.DataFrame({"Id": ids, "x": np.random.default_rng(0).random(200)}), np.arange(200) >= 100
    with pytest.warns(DataWarning, match=r'keep=\["Id"\] keeps it'):
        model = CartClassifier(preset="published").fit(X, y)
    assert model.feature_importances_.tolist() == [0, 1]
    assert_array_equal(model.predict(X[["x"]]), y)
    with pytest.warns(DataWarning, match="looks like an id"):
        assert model.set_params(keep=["Id"]).fit(X, y).feature_importances_[0] > 0
    assert treebench.compare((X, y), "cart").scores["accuracy"].max() < 0.7
    assert "is left out" in caplog.text
    assert "looks like an id" not in caplog.text
    treebench.compare((X, y), "cart", keep="Id")
    assert "looks like an id" in caplog.text


def test_fit_says_what_is_suspect(wine: Any) -> None:
    X, y = wine
    with warnings.catch_warnings(action="error"):
        CartClassifier().fit(X, y)
    with pytest.warns(DataWarning, match='"x13" gives the label away'):
        CartClassifier().fit(np.c_[X, y], y)
    with pytest.raises(ValueError, match="nearly every row is its own class"):
        CartClassifier().fit(X, np.arange(len(X)))
    assert CartClassifier().fit(X[:30], pd.Categorical(range(30))).n_classes_ == 30


def test_a_workbook_gives_the_model_of_its_csv(cli: Any, penguins_file: Path, tmp_path: Path) -> None:
    frame, n = pd.read_csv(penguins_file), np.random.default_rng(0).integers(0, 40, 344)
    frame = frame.assign(
        at=START + pd.to_timedelta(n * 7, unit="h"), lap=COLUMNS["times"](n % 24 // 2 * 2), ok=n > 9
    )
    frame.to_csv(tmp_path / "table.csv", index=False)
    with pd.ExcelWriter(tmp_path / "table.xlsx") as book:
        pd.DataFrame({"about": ["Penguins"]}).to_excel(book, sheet_name="Notes")
        frame.to_excel(book, sheet_name="Birds", startrow=2, startcol=1)
    found = [
        cli("inspect", tmp_path / "table.csv"),
        cli("inspect", tmp_path / "table.xlsx", "--sheet", "birds"),
    ]
    assert found[0].lower() == found[1].lower()
    assert "time" in found[1]
