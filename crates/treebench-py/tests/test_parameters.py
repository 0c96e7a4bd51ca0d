"""Every parameter is honoured or refused."""

from types import SimpleNamespace
from typing import Any

import numpy as np
import pytest
from sklearn.ensemble import BaggingClassifier

from treebench import (
    AsymmetryDecisionTreeClassifier,
    BoostClassifier,
    CartClassifier,
    ForestClassifier,
    HypothesisTreeClassifier,
    IsodendronClassifier,
    MixedDecisionTreeClassifier,
    _names,
    _native,
    _settings,
)


def check_constructor(estimator: Any, foreign: set[str]) -> None:
    defaults = type(estimator)().get_params()
    for preset in ("default", "published"):
        learner = _native.Learner(estimator._name, [("preset", preset)])
        for key, value, meaning in learner.parameters:
            is_useless = estimator._name == "boost" and key not in dict(learner.settings)
            if key not in foreign and not is_useless:
                assert defaults[_settings.SPELLINGS.get(key, key)] in (None, "preset", _names.parse(value)), (
                    key
                )
                assert meaning in estimator.__doc__


def test_classifiers_cover_the_registry(estimator: Any) -> None:
    check_constructor(estimator, {"loss", "quantile"})


def test_regressors_cover_the_registry(regressor: Any) -> None:
    check_constructor(regressor, {"class_weight", "threshold", "costs", "criterion"})


def test_none_is_no_limit_in_every_preset(estimator: Any) -> None:
    for preset in ("default", "published"):
        learner = estimator.set_params(preset=preset, max_depth=None)._learner()
        assert dict(learner.settings).get("max_depth", "none") == "none"


@pytest.mark.parametrize(
    ("model", "spec"),
    [
        (AsymmetryDecisionTreeClassifier(lambda_=0.5), "asymtree:lambda=0.5"),
        (
            AsymmetryDecisionTreeClassifier(lexicographic=False, random_state=7),
            "asymtree:preset=published,seed=7",
        ),
        (
            AsymmetryDecisionTreeClassifier(lexicographic=True, eps_impurity=1e-7),
            "asymtree:preset=published,strategy=lexicographic,epsilon=1e-7",
        ),
        (HypothesisTreeClassifier(max_epochs=2), "hypothesis-tree:preset=published,max_epochs=2"),
        (HypothesisTreeClassifier(feature_scorer="kadane"), "hypothesis-tree:preset=published"),
        (HypothesisTreeClassifier(verbose=1), "hypothesis-tree"),
        (IsodendronClassifier(max_deep=3, p_min=(4, 5)), "isodendron:max_depth=3,p_min=4/5"),
        (IsodendronClassifier(p_min=2 / 3), "isodendron:p_min=2/3"),
        (MixedDecisionTreeClassifier(mode="binned", bins=7), "multiway-id3:mode=binned,bins=7"),
        (CartClassifier(max_features=1.0, class_weight={0: 2}), "cart:max_features=1.0,class_weight=0:2"),
        (CartClassifier(min_samples_split=0.5), "cart:min_samples_split=0.5"),
        (CartClassifier(min_weight_fraction_leaf=0.1), "cart:min_weight_fraction_leaf=0.1"),
        (CartClassifier(max_size=3, costs={0: 2, (1, 2): 0.5}), "cart:max_size=3,costs=0:2;1>2:0.5"),
        (BoostClassifier(preset="published", max_bins=None), "boost:preset=published,max_bins=none"),
        (ForestClassifier(n_estimators=3, max_features=None), "forest:trees=3,max_features=all"),
    ],
    ids=str,
)
def test_arguments_give_the_spec(model: Any, spec: str, wine: Any) -> None:
    name, _, rest = spec.partition(":")
    settings = [(key, value) for key, _, value in (item.partition("=") for item in rest.split(",") if item)]
    assert model.fit(*wine).spec_ == _native.Learner(name, settings).spec


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (AsymmetryDecisionTreeClassifier(lexicographic=True, lambda_=2), "cannot use lambda"),
        (AsymmetryDecisionTreeClassifier(lexicographic=True, strategy="additive"), "contradicts"),
        (CartClassifier().set_params(splitter="random"), "splitter"),
        (CartClassifier(min_weight_fraction_leaf=0.6), "min_weight_fraction_leaf"),
        (CartClassifier(max_depth=-1), "max_depth=-1"),
        (CartClassifier(n_jobs=0), "n_jobs=0"),
        (CartClassifier(oob_score=True), "needs a forest"),
        (ForestClassifier(trees=1, n_estimators=2), "both set trees"),
        (HypothesisTreeClassifier(preset="default", max_epochs=2), "cannot use max_epochs"),
        (HypothesisTreeClassifier(carving="residual", feature_scorer=max), "carving=net"),
        (HypothesisTreeClassifier(carving="residual", feature_scorer="kadane"), "carving=net"),
        (HypothesisTreeClassifier().set_params(feature_scorer="mlp"), "feature_scorer"),
        (MixedDecisionTreeClassifier(bins=5), "cannot use bins"),
    ],
    ids=str,
)
def test_refusals(model: Any, message: str, wine: Any) -> None:
    with pytest.raises(ValueError, match=message):
        model.fit(*wine)


def test_feature_scorer_chooses_the_features(wine: Any, capsys: pytest.CaptureFixture[str]) -> None:
    def only_proline(bad: Any, good: Any) -> Any:
        assert bad.shape[1] == good.shape[1] == 13
        return SimpleNamespace(candidate_orderings=lambda: iter([np.array([12])]))

    model = HypothesisTreeClassifier(feature_scorer=only_proline, verbose=1, n_jobs=2).fit(*wine)
    assert np.flatnonzero(model.feature_importances_).tolist() == [12]
    assert "epoch 0: 119 errors" in capsys.readouterr().out
    with pytest.raises(ZeroDivisionError):
        HypothesisTreeClassifier(feature_scorer=lambda bad, good: 1 / 0).fit(*wine)


def test_out_of_bag_score(wine: Any) -> None:
    assert 0.85 < ForestClassifier(trees=20, oob_score=True).fit(*wine).oob_score_ < 1
    assert not hasattr(ForestClassifier(trees=2).fit(*wine), "oob_score_")


def test_a_seed_works_inside_an_ensemble(wine: Any) -> None:
    def seeds(seed: int) -> set[str]:
        bag = BaggingClassifier(CartClassifier(seed=seed, max_features=2), 3, random_state=0).fit(*wine)
        return {member.spec_ for member in bag.estimators_}

    assert len(seeds(1) | seeds(2)) == 6
    assert seeds(1) == seeds(1)


@pytest.mark.parametrize(
    ("labels", "class_weight"),
    [
        ([0, 1], {True: 9}),
        ([False, True], {1: 9}),
        ([1.0, 2.0], {2: 9}),
        (["a", "b"], {"a": 1, "b": 9, "c": 2}),
    ],
)
def test_class_weight_keys_are_matched_as_in_scikit_learn(labels: list[Any], class_weight: Any) -> None:
    model = CartClassifier(preset="published", class_weight=class_weight).fit([[0], [0]], labels)
    assert model.predict_proba([[0]])[0] == pytest.approx([0.1, 0.9])


def test_a_tree_that_blends_is_not_passed_off_as_one_that_does_not(wine: Any) -> None:
    model = CartClassifier(blend=0.05).fit(*wine)
    with pytest.raises(AttributeError, match="blends"):
        _ = model.tree_
    assert model.decision_path(wine[0]).shape[0] == 178
