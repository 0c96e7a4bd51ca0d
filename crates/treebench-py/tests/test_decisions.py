"""Tuning, evaluating, operating points, SHAP values and SQL."""

import sqlite3
from contextlib import closing
from typing import Any

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit, softmax
from sklearn import metrics
from sklearn.base import clone
from sklearn.calibration import calibration_curve
from sklearn.datasets import make_classification
from sklearn.dummy import DummyClassifier
from sklearn.inspection import permutation_importance
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold, TimeSeriesSplit, cross_val_score

import treebench

X, Y = make_classification(1200, 6, n_informative=3, flip_y=0.1, random_state=0)
X = X.astype(np.float32)
TRAIN, TEST = slice(600), slice(600, None)


def test_evaluate_agrees_with_scikit_learn() -> None:
    model = treebench.ForestClassifier(trees=10, threshold=0.3).fit(X[TRAIN], Y[TRAIN])
    found, p = model.evaluate(X[TEST], Y[TEST]), model.predict_proba(X[TEST])[:, 1]
    assert found["measures"]["recall"] == pytest.approx(metrics.recall_score(Y[TEST], p >= 0.3))
    assert found["measures"]["average_precision"] == pytest.approx(
        metrics.average_precision_score(Y[TEST], p)
    )
    assert [own["rows"] for own in found["confusions"]] == [*metrics.confusion_matrix(Y[TEST], p >= 0.3).flat]
    bins = [(own["observed"], own["predicted"]) for own in found["calibration"]]
    assert_allclose(np.transpose(bins), calibration_curve(Y[TEST], p, n_bins=10))
    theirs = permutation_importance(model, X[TEST], Y[TEST], scoring="neg_brier_score", random_state=0)
    ours = {own["column"]: own["rise"] for own in found["importances"]}
    assert_allclose([ours[f"x{at}"] for at in range(6)], theirs.importances_mean, atol=0.015)


def test_evaluate_takes_numbers() -> None:
    model = treebench.CartRegressor().fit(X[TRAIN], Y[TRAIN])
    assert model.evaluate(X[TEST], Y[TEST])["measures"]["r2"] == pytest.approx(model.score(X[TEST], Y[TEST]))


@pytest.mark.parametrize("kind", [treebench.CartClassifier, treebench.CartRegressor])
def test_tune_fits_what_it_names(kind: Any) -> None:
    model = kind(preset="published", shrink=0).tune(X, Y)
    assert model.best_params_.keys() == {"max_depth", "prune"}
    assert model.spec_ == clone(model).set_params(**model.best_params_).fit(X, Y).spec_
    assert model.get_n_leaves() < model.fit(X, Y).get_n_leaves()
    assert not hasattr(model, "best_params_")
    assert not hasattr(model, "best_score_")


def test_the_tuned_score_is_that_of_cross_val_score() -> None:
    model = treebench.CartClassifier().tune(X, Y, measure="precision", positive=0)
    scorer = metrics.make_scorer(metrics.precision_score, pos_label=0)
    folds = StratifiedKFold(shuffle=True, random_state=42)
    scores = cross_val_score(clone(model).set_params(**model.best_params_), X, Y, scoring=scorer, cv=folds)
    assert model.best_score_ == pytest.approx(scores.mean())


def test_tuning_follows_groups_and_times() -> None:
    rows, tree = np.arange(len(Y)), treebench.CartClassifier(preset="published", shrink=0)
    by_group = StratifiedGroupKFold(shuffle=True, random_state=42).split(X, Y, rows // 7)
    days = pd.Timestamp("2024-01-01", tz="UTC") + pd.to_timedelta(rows, "D")
    for related, folds in ({"groups": rows // 7}, by_group), ({"times": days}, TimeSeriesSplit()):
        model = clone(tree).tune(X, Y, **related)
        scores = cross_val_score(clone(tree).set_params(**model.best_params_), X, Y, cv=folds)
        assert model.best_score_ == pytest.approx(scores.mean())


def test_fit_validates_on_the_latest_rows_or_on_whole_groups() -> None:
    def leaves(x: Any, y: Any, **related: Any) -> int:
        return treebench.CartRegressor().fit(x, y, **related).get_n_leaves()

    rows = np.arange(len(Y))
    turning = np.where(rows < 900, X[:, 0], -X[:, 0])
    assert 3 * leaves(X, turning, times=rows) < leaves(X, turning)
    # Each group has its own place and its own target, so there is nothing to learn about a new one.
    near, noise = X[rows // 20] + X / 1000, X[-1 - rows // 20, 0]
    assert 3 * leaves(near, noise, groups=[f"g{row // 20}" for row in rows]) < leaves(near, noise)


@pytest.mark.parametrize(
    ("related", "message"),
    [
        ({"groups": Y, "times": Y}, "not both"),
        ({"groups": [1, None]}, "no value for row 1"),
        ({"groups": [1, 2]}, "group"),
        ({"times": ["early"] * len(Y)}, "give numbers or dates"),
    ],
)
def test_wrong_groups_and_times_are_refused(related: dict[str, Any], message: str) -> None:
    with pytest.raises(ValueError, match=message):
        treebench.CartClassifier().fit(X, Y, **related)


def test_costs_price_any_model_and_any_estimator() -> None:
    model, costs = treebench.CartClassifier(threshold=0.3).fit(X[TRAIN], Y[TRAIN]), {(1, 0): 4}
    prices = metrics.confusion_matrix(Y[TEST], model.predict(X[TEST]), normalize="all") * [[0, 1], [4, 0]]
    assert model.evaluate(X[TEST], Y[TEST], costs=costs)["measures"]["cost"] == pytest.approx(prices.sum())
    always_0 = DummyClassifier(strategy="constant", constant=0)
    study = treebench.compare((X[TRAIN], Y[TRAIN]), [model, always_0], test=(X[TEST], Y[TEST]), costs=costs)
    assert_allclose(study.scores["cost"][:2], [prices.sum(), 4 * Y[TEST].mean()])


@pytest.mark.parametrize("labels", [[0, 1], ["9", "10"], ["9", "10", "8"]], ids=str)
def test_shap_values_add_up_in_the_order_of_the_classes(estimator: Any, labels: list[Any]) -> None:
    y = np.array(labels)[(Y + (X[:, 0] > 1)) % len(labels)]
    sums = estimator.fit(X, y).shap_values(X).sum(axis=1) + estimator.expected_value_
    if estimator._name == "boost":
        sums = expit(sums) if len(labels) == 2 else softmax(sums, axis=1)
    assert_allclose(sums, estimator.predict_proba(X)[:, 1 if len(labels) == 2 else slice(None)], atol=1e-9)


def test_a_threshold_is_about_the_second_of_the_classes() -> None:
    model = treebench.CartClassifier(threshold=0.1).fit(X, np.array(["9", "10"])[Y])
    assert_array_equal(model.predict(X) == model.classes_[1], model.predict_proba(X)[:, 1] >= 0.1)


@pytest.mark.parametrize("kind", [treebench.CartClassifier, treebench.CartRegressor])
def test_shap_values_are_those_of_the_shap_package(kind: Any) -> None:
    shap = pytest.importorskip("shap")
    model = kind(preset="published").fit(X[TRAIN], Y[TRAIN])
    theirs = shap.TreeExplainer(model).shap_values(X[TEST])
    assert_allclose(model.shap_values(X[TEST]), theirs if theirs.ndim == 2 else theirs[..., 1], atol=1e-9)


def test_the_shap_package_plots_our_values(penguins: Any) -> None:
    shap = pytest.importorskip("shap")
    pyplot.switch_backend("agg")
    X, y = penguins
    model = treebench.ForestClassifier(trees=5).fit(X, y == "Gentoo")
    explanation = model.shap_explanation(X)
    shap.plots.waterfall(explanation[0], show=False)
    assert any("Torgersen" in label.get_text() for label in pyplot.gcf().axes[0].get_yticklabels())
    for draw in (shap.plots.beeswarm, shap.plots.bar):
        pyplot.close("all")
        draw(explanation, show=False)
    shap.summary_plot(model.shap_values(X), X, show=False)
    pyplot.close("all")


def test_sql_reads_a_table_that_pandas_wrote(estimator: Any, penguins: Any) -> None:
    X, y = penguins
    X = X.assign(size=pd.cut(X["body_mass_g"], 3, labels=["small", "medium", "large"])).drop(
        columns="body_mass_g"
    )
    with closing(sqlite3.connect(":memory:")) as database:
        X.to_sql("data", database)
        answers = pd.read_sql(estimator.fit(X, y).to_sql(), database)
    assert_array_equal(answers.pop("prediction"), estimator.predict(X))
    assert_allclose(answers, estimator.predict_proba(X), rtol=1e-12)
