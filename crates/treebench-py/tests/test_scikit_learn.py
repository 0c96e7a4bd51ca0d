"""The estimators inside scikit-learn, and in place of its tree."""

import pickle
from typing import Any

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_classification
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier, export_graphviz, export_text, plot_tree
from sklearn.utils.estimator_checks import check_estimator

from treebench import (
    AsymmetryDecisionTreeClassifier,
    CartClassifier,
    ForestClassifier,
)

DROP_INS = pytest.mark.parametrize("kind", [AsymmetryDecisionTreeClassifier, CartClassifier])


def check(estimator: Any) -> None:
    reason = None
    if estimator._name == "boost":
        reason = "gradients are rounded by row, which can break ties between splits another way"
    elif estimator._name == "forest" and estimator.preset == "published":
        reason = "a plain bootstrap draws a row of weight 2 as one row, and two copies separately"
    kinds = ("dense", "sparse") if reason else ()
    expected = {f"check_sample_weight_equivalence_on_{kind}_data": reason for kind in kinds}
    results = check_estimator(estimator, expected_failed_checks=expected, on_fail=None, on_skip=None)
    assert {own["check_name"]: own["exception"] for own in results if own["status"] == "failed"} == {}
    assert {own["check_name"] for own in results if own["status"] == "xfail"} == expected.keys()


def test_check_classifier(estimator: Any) -> None:
    check(estimator)


def test_check_regressor(regressor: Any) -> None:
    check(regressor)


def test_check_plain_forest() -> None:
    check(ForestClassifier(preset="published", trees=5))


def test_meta_estimators(estimator: Any, wine: Any, penguins: Any) -> None:
    assert cross_val_score(make_pipeline(StandardScaler(), estimator), *wine, cv=3).mean() > 0.75
    assert CalibratedClassifierCV(estimator, cv=3).fit(*penguins).score(*penguins) > 0.9
    search = GridSearchCV(
        estimator, {"max_depth": [1, None]}, cv=3, scoring="roc_auc_ovr", error_score="raise"
    ).fit(*penguins)
    assert search.best_params_ == {"max_depth": None}
    assert (
        make_pipeline(OneHotEncoder(), estimator).fit(penguins[0][["island"]], penguins[1])[-1].n_features_in_
        == 3
    )


def test_published_cart_is_their_tree() -> None:
    data = make_classification(500, 5, flip_y=0.2, random_state=0)
    settings = {"max_depth": 2, "min_samples_leaf": 0.1, "criterion": "log_loss"}
    ours = CartClassifier(preset="published").set_params(**settings).fit(*data)
    theirs = DecisionTreeClassifier(random_state=0, **settings).fit(*data)
    assert export_text(ours, show_weights=True, decimals=1) == export_text(
        theirs, show_weights=True, decimals=1
    )
    assert (ours.get_depth(), ours.get_n_leaves()) == (theirs.get_depth(), theirs.get_n_leaves())
    assert_allclose(ours.feature_importances_, theirs.feature_importances_)
    assert_allclose(*(own.cost_complexity_pruning_path(*data).ccp_alphas for own in (ours, theirs)))


@DROP_INS
def test_their_code_routes_rows_as_we_do(kind: Any) -> None:
    rng = np.random.default_rng(0)
    X = rng.integers(0, 9, (400, 3)).astype(np.float32)
    X[rng.random(X.shape) < 0.2] = np.nan
    y = np.where(np.isnan(X[:, 0]), "10", rng.choice(["9", "8"], 400))
    model = kind(prune=0).fit(X, y)
    assert_array_equal(model.tree_.apply(X), model.apply(X))
    assert_allclose(model.tree_.predict(X), model.predict_proba(X))
    assert (model.tree_.decision_path(X) != model.decision_path(X)).nnz == 0
    assert pickle.loads(pickle.dumps(model)).tree_.node_count == model.tree_.node_count


@DROP_INS
def test_plots(kind: Any, wine: Any) -> None:
    model = kind(max_depth=2, criterion="gini").fit(*wine)
    labels = [
        own.get_text()
        for own in plot_tree(model, filled=True, ax=FigureCanvasAgg(Figure()).figure.subplots())
    ]
    assert sum("gini" in label for label in labels) == model.tree_.node_count
    assert "samples = 178" in export_graphviz(kind(max_depth=2).fit(*wine))


def test_tree_takes_booleans_but_not_categories(penguins: Any) -> None:
    X, y = penguins
    flags = X.assign(island=X["island"] == "Biscoe", sex=X["sex"].isna())[["island", "sex"]]
    model = CartClassifier(prune=0).fit(flags, y)
    assert_array_equal(model.tree_.apply(flags.to_numpy(np.float32)), model.apply(flags))
    with pytest.raises(AttributeError, match="cuts only numbers"):
        export_text(CartClassifier().fit(X[["island"]], y))
