"""Arrays, frames and labels."""

import datetime
import tracemalloc
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from treebench import CartClassifier, IsodendronClassifier, UnseenCategoryWarning


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("wrap", [np.ascontiguousarray, np.asfortranarray, pd.DataFrame])
def test_floats_are_not_copied(dtype: Any, wrap: Any) -> None:
    X = np.random.default_rng(0).random((50_000, 50)).astype(dtype)
    rows, y = wrap(X), X[:, 3] > 0.5
    tracemalloc.start()
    predicted = CartClassifier(max_depth=1).fit(rows, y).predict(rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 2
    assert_array_equal(predicted, y)


def test_odd_layouts(wine: Any) -> None:
    X, y = wine
    model = CartClassifier().fit(X, y)
    unaligned = np.frombuffer(b"\0" + X.tobytes(), offset=1).reshape(X.shape)
    for rows in (
        unaligned,
        X.astype(">f8"),
        X[::-1].copy()[::-1],
        X.tolist(),
        X.astype(object),
        X.astype(str),
    ):
        assert_array_equal(model.predict_proba(rows), model.predict_proba(X))
        assert CartClassifier().fit(rows, y).show() == model.show()
    assert_array_equal(model.predict_proba(np.tile(X, (10, 1)))[-1:], model.predict_proba(X[-1:]))


def test_every_kind_of_frame_gives_one_model(estimator: Any, penguins: Any, penguins_file: Path) -> None:
    X, y = penguins
    expected = estimator.fit(X, y).predict_proba(X)
    polars = pl.read_csv(penguins_file, null_values=["?", ""]).drop("class")
    categorical = X.astype({"island": "category", "sex": "category"})
    kinds = (X.convert_dtypes(), X.astype(object), categorical, polars, polars.cast({"sex": pl.Categorical}))
    for frame in (*kinds, X.to_numpy(), X.to_numpy().tolist()):
        assert_array_equal(estimator.fit(frame, y).predict_proba(frame), expected)


def test_frames_are_matched_by_name(penguins: Any) -> None:
    X, y = penguins
    model = CartClassifier().fit(X[["island", "sex"]], y)
    other = X.iloc[::-1, ::-1].astype(
        {"island": pd.CategoricalDtype(["Torgersen", "Atlantis", "Dream", "Biscoe"])}
    )
    assert_array_equal(model.predict_proba(other)[::-1], model.predict_proba(X))
    with pytest.raises(ValueError, match='no column is named "sex"'):
        model.predict(X.drop(columns="sex"))
    with pytest.warns(UnseenCategoryWarning, match='3 cells .* column "island", such as "Atlantis"'):
        model.predict(X[:3].assign(island="Atlantis"))


def test_a_missing_value_does_not_rename_integer_categories() -> None:
    model = CartClassifier(preset="published").fit(
        pd.DataFrame({"zip": pd.Categorical([10, 20, 30])}), [0, 1, 0]
    )
    assert model.predict(pd.DataFrame({"zip": [20, 30, None]}))[:2].tolist() == [1, 0]


def test_what_numpy_would_lose() -> None:
    X, y = np.ma.array([[1], [1], [2]], mask=[[False], [True], [False]]), pd.Series([0, 1, 0], dtype="Int64")
    model = CartClassifier(preset="published").fit(X, y)
    assert_array_equal(model.predict([[1], [np.nan]]), np.array([0, 1], dtype=np.int64), strict=True)
    frame = pd.DataFrame({"a": [1, 1, 1], 7: [1, 2, 3]})
    assert model.fit(frame, y).predict(frame[[7, "a"]]).tolist() == [0, 1, 0]


def test_dates() -> None:
    days = [datetime.date(year, 1, 1) for year in (1500, 2020, 2022)]
    model = CartClassifier(preset="published").fit(pl.DataFrame({"day": [*days, None]}), [0, 0, 1, 1])
    assert "2020-12-31" in model.show()
    texts = pd.DataFrame({"day": ["2020-06-01", "2021-06-01", None]})
    for frame in (texts, texts.astype("datetime64[ns]"), pd.to_datetime(texts["day"], utc=True).to_frame()):
        assert model.predict(frame).tolist() == [0, 1, 1]


@pytest.mark.parametrize(
    "labels", [["10", "9", "a"], ["10", "8", "9"], [-1, 2, 10], [1.0, 2.0, 3.0], [False, True]]
)
def test_labels_keep_their_type_and_numpy_order(labels: list[Any]) -> None:
    X = np.arange(len(labels), dtype=float)[:, None]
    model = CartClassifier(preset="published").fit(X, labels)
    assert_array_equal(model.classes_, np.array(labels), strict=True)
    assert_array_equal(model.predict(X), np.array(labels), strict=True)
    assert_array_equal(model.predict_proba(X), np.eye(len(labels)))


def test_bad_input(penguins: Any) -> None:
    X, y = penguins
    number = X.select_dtypes("number").columns[0]
    with pytest.raises(ValueError, match=f'numeric column "{number}" holds "long"'):
        CartClassifier().fit(X, y).predict(X.assign(**{number: "long"}))
    with pytest.raises(ValueError, match="row 2 has no label"):
        CartClassifier().fit(X, y.mask(y.index == 2))
    with pytest.warns(UserWarning, match='numbered: "sex.1"'):
        CartClassifier().fit(X[["sex", "sex"]], y)
    with pytest.raises(ValueError, match="weight"):
        CartClassifier().fit(X, y, sample_weight=-np.ones(len(y)))
    with pytest.warns(UserWarning, match="floats round"):
        CartClassifier().fit([[2**60], [2**60 + 1]], [0, 1])


def test_partial_fit() -> None:
    model = IsodendronClassifier(shrink=0).partial_fit(
        [[1], [2]], ["oak", "ash"], classes=["ash", "fir", "oak"]
    )
    model.partial_fit([[1]], ["willow"], sample_weight=[3])
    assert model.classes_.tolist() == ["ash", "fir", "oak", "willow"]
    assert_allclose(model.predict_proba([[1], [2]]), np.array([[0, 0, 1, 3], [4, 0, 0, 0]]) / 4)
    assert model.diagnostics_["new_classes"] == ["willow"]
    assert model.set_params(decay=0.1).partial_fit([[1]], ["fir"]).predict([[1]]) == "fir"
    with pytest.raises(ValueError, match="cannot honour a new max_depth"):
        model.set_params(max_depth=1).partial_fit([[1]], ["fir"])
