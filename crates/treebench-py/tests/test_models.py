"""Saving, explaining and exporting, against the command line."""

import io
import json
import pickle
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

import treebench


def predictions(cli: Any, model: Path, data: Path) -> tuple[Any, Any]:
    table = pd.read_csv(io.StringIO(cli("predict", model, data, "--proba")), dtype=str)
    return table.pop("prediction"), table.astype(float)


@pytest.mark.parametrize("preset", ["default", "published"])
def test_both_sides_agree(
    estimator: Any, preset: str, cli: Any, penguins: Any, penguins_file: Path, tmp_path: Path
) -> None:
    (X, y), ours, theirs = penguins, tmp_path / "python.model", tmp_path / "cli.model"
    estimator.set_params(preset=preset).fit(X, y).save(ours)
    cli("fit", penguins_file, "--learner", estimator.spec_, "--out", theirs)
    loaded = treebench.load(theirs)
    assert type(loaded) is type(estimator)
    labels, probabilities = predictions(cli, ours, penguins_file)
    for model in (estimator, loaded, clone(loaded).fit(X, y), pickle.loads(pickle.dumps(estimator))):
        assert_array_equal(model.predict(X), labels)
        assert_array_equal(model.predict_proba(X), probabilities)
    assert estimator.explain(X, 3) == json.loads(
        cli("explain", ours, penguins_file, "--row", 3, "--format", "json")
    )
    assert estimator.show().strip() == cli("show", theirs).strip()


def test_a_model_of_an_array_reads_a_file_by_position(cli: Any, wine: Any, tmp_path: Path) -> None:
    X, y = wine
    model = treebench.CartClassifier().fit(X, y)
    model.save(tmp_path / "model")
    pd.DataFrame(X).add_prefix("column ").to_csv(tmp_path / "rows.csv", index=False)
    assert_array_equal(
        predictions(cli, tmp_path / "model", tmp_path / "rows.csv")[0].astype(int), model.predict(X)
    )
    assert_array_equal(
        treebench.CartClassifier.load(tmp_path / "model").predict(X), model.predict(X), strict=True
    )


@pytest.mark.filterwarnings("error")
def test_spellings_that_pandas_changes(cli: Any, tmp_path: Path) -> None:
    data, model = tmp_path / "data.csv", tmp_path / "model"
    data.write_text(
        "zip,paid,age,class\n01,true,1,a\n02,true,1,b\n01,false,1,c\n01,true,2,a\n01,true,-999,d\n01,true,0,a\n"
    )
    cli(
        "fit",
        data,
        "--learner",
        "cart:preset=published",
        "--categorical",
        "zip",
        "--missing=-999",
        "--out",
        model,
    )
    assert "".join(treebench.load(model).predict(pd.read_csv(data))) == "abcada"
    cli("fit", data, "--learner", "majority", "--out", model)
    assert "".join(treebench.load(model).predict(pd.read_csv(data))) == "aaaaaa"


def test_files_that_are_refused(wine: Any, tmp_path: Path) -> None:
    path = tmp_path / "model"
    with pytest.raises(OSError, match="model"):
        treebench.load(path)
    treebench.CartClassifier().fit(*wine).save(path)
    with pytest.raises(ValueError, match="not a IsodendronClassifier"):
        treebench.IsodendronClassifier.load(path)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(ValueError, match="damaged"):
        treebench.load(path)


def test_isod_files(tmp_path: Path) -> None:
    X, path = [[0, 3], [1, 3], [0, 4], [1, 4]], tmp_path / "four.isod"
    model = treebench.IsodendronClassifier(preset="published").fit(X, [0, 1, 0, 1])
    model.save_isod(path)
    with pytest.raises(OSError, match="exists"):
        model.save_isod(path)
    assert treebench.IsodendronClassifier.load(path).partial_fit(X[:1] * 3, [7] * 3).predict(X).tolist() == [
        7,
        1,
        7,
        1,
    ]


def test_explain_takes_a_row_in_any_form(wine: Any, penguins: Any) -> None:
    X, y = wine
    model = treebench.CartClassifier().fit(X, y)
    assert model.explain(X[-1]) == model.explain(X[-1:]) == model.explain(X.tolist(), -1)
    assert model.explain(X, 177)["paths"][0]["node"] == model.apply(X)[177]
    with pytest.raises(ValueError, match="choose one"):
        model.explain(X)
    X, y = penguins
    assert model.fit(X, y).explain(X.iloc[3]) == model.explain(X, 3)
    assert "Adelie" in str(model.explain(X, 0))


def test_notebooks_draw_fitted_models(estimator: Any, wine: Any) -> None:
    assert "image/svg+xml" not in estimator._repr_mimebundle_()
    assert "<svg" in estimator.fit(*wine)._repr_mimebundle_()["image/svg+xml"]


def test_onnx(wine: Any) -> None:
    X, y = wine
    model = treebench.ForestClassifier(trees=3).fit(X, y)
    session = onnxruntime.InferenceSession(model.to_onnx(), providers=["CPUExecutionProvider"])
    columns = {f"x{at}": column.copy() for at, column in enumerate(X.T)}
    assert_allclose(session.run(["probabilities"], columns)[0], model.predict_proba(X), atol=1e-6)
    assert np.shape(model.apply(X)) == (178, 3)
