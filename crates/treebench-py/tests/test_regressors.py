"""Estimators of a number."""

import io
import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.datasets import make_friedman1
from sklearn.tree import DecisionTreeRegressor, export_text

import treebench

# scikit-learn's tree rounds its columns to single precision.
X, Y = make_friedman1(1500, 6, noise=1, random_state=0)
X = X.astype(np.float32)


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize(
    "limits",
    [
        {"max_depth": 4},
        {"max_leaf_nodes": 25},
        {"min_impurity_decrease": 0.05},
        {"ccp_alpha": 0.05},
        {"min_samples_leaf": 10},
        {"min_samples_leaf": 0.03},
        {"min_samples_split": 0.1},
        {"min_weight_fraction_leaf": 0.02},
    ],
    ids=str,
)
def test_published_cart_is_their_tree(limits: dict[str, Any], is_weighted: bool) -> None:
    weights = np.random.default_rng(0).uniform(1, 4, 1000) if is_weighted else None
    ours = treebench.CartRegressor(preset="published", **limits).fit(X[:1000], Y[:1000], weights)
    theirs = DecisionTreeRegressor(random_state=0, **limits).fit(X[:1000], Y[:1000], weights)
    assert ours.get_n_leaves() == theirs.get_n_leaves()
    assert_allclose(ours.predict(X), theirs.predict(X), rtol=1e-10)
    assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=1e-10)
    assert export_text(ours) == export_text(theirs)


def test_both_sides_agree(regressor: Any, cli: Any, penguins_file: Path, tmp_path: Path) -> None:
    frame, data, model = pd.read_csv(penguins_file, na_values="?"), tmp_path / "data.csv", tmp_path / "model"
    rows = frame.dropna(subset="body_mass_g")
    rows.to_csv(data, index=False)
    X, y = rows.drop(columns="body_mass_g"), rows["body_mass_g"]
    assert regressor.fit(X, y).score(X, y) > 0.7
    cli("fit", data, "--target", "body_mass_g", "--learner", regressor.spec_, "--out", model)
    printed = pd.read_csv(io.StringIO(cli("predict", model, data)), float_precision="round_trip")
    loaded = treebench.load(model)
    assert type(loaded) is type(regressor)
    for own in (regressor, loaded, clone(loaded).fit(X, y), pickle.loads(pickle.dumps(regressor))):
        assert_array_equal(own.predict(X), printed["prediction"])
    assert loaded.explain(X, 5)["prediction"] == printed["prediction"][5]


def test_a_model_is_not_loaded_as_the_other_kind(tmp_path: Path) -> None:
    treebench.CartRegressor().fit(X, Y).save(tmp_path / "model")
    with pytest.raises(ValueError, match="of a number, not a CartClassifier"):
        treebench.CartClassifier.load(tmp_path / "model")


def test_partial_fit_gives_each_leaf_the_mean_of_all_its_rows() -> None:
    model = treebench.IsodendronRegressor(max_depth=3, shrink=0)
    for start in range(0, 1500, 500):
        model.partial_fit(X[start : start + 500], Y[start : start + 500])
    assert_allclose(model.predict(X), pd.Series(Y).groupby(model.apply(X)).transform("mean"))
    assert model.diagnostics_["rows"] == 500


def test_boosting_takes_quantiles_and_constraints() -> None:
    high = treebench.BoostRegressor(rounds=60, loss="quantile", quantile=0.9).fit(X, Y)
    assert 0.85 < np.mean(high.predict(X) >= Y) < 0.95
    falling = treebench.BoostRegressor(rounds=20, monotone={"x3": "-"}).fit(X, Y)
    assert (falling.predict(X + np.eye(6)[3] / 2) <= falling.predict(X)).all()


def test_out_of_bag_score() -> None:
    assert 0.7 < treebench.ForestRegressor(trees=20, oob_score=True).fit(X, Y).oob_score_ < 0.95
