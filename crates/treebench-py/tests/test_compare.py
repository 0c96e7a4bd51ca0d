"""Studies in this process."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_equal
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_diabetes
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold, cross_val_score, cross_validate
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils import check_random_state

from treebench import CartClassifier, compare

FOLDS = StratifiedKFold(5, shuffle=True, random_state=42)


def test_scores_are_scikit_learns(penguins: Any, wine: Any) -> None:
    by_name = make_pipeline(
        make_column_transformer((OneHotEncoder(), ["island"]), sparse_threshold=0), GaussianNB()
    )
    cases = [(penguins, CartClassifier(max_depth=2)), (penguins, by_name), (wine, GaussianNB())]
    for data, model in [*cases, (wine, CartClassifier(min_samples_leaf=0.2))]:
        scores = compare(data, {"=it": model}).scores.query("learner == '=it'")
        assert_allclose(scores["accuracy"], cross_val_score(model, *data, cv=FOLDS))


def test_files_frames_and_pairs_are_alike(penguins: Any, penguins_file: Path) -> None:
    X, y = penguins
    polars = pl.read_csv(penguins_file, null_values=["?", ""])
    data = {"name": "penguins", "file": penguins_file, "pandas": X.join(y), "polars": polars, "pair": (X, y)}
    result = compare(data, ["multiway-id3", ExtraTreesClassifier(3)], folds=3, group="island", ignore="sex")
    table = result.scores.pivot_table("log_loss", ["learner", "fold"], "dataset")
    assert table.shape == (9, 5)
    assert (table.nunique(axis=1) == 1).all()
    assert len(result.predictions) == 5 * 3 * len(y)


def test_the_command_line_agrees_and_reads_the_folder(cli: Any, tmp_path: Path) -> None:
    result = compare(["iris", "vote"], ["cart", "asymtree"], repeats=2, alpha=0.1)
    options = ["--format", "json", "--alpha", 0.1]
    theirs = cli(
        "compare", "iris", "vote", "--learner", "cart", "--learner", "asymtree", "--repeats", 2, *options
    )
    result.save(tmp_path)
    assert (
        result.statistics
        == json.loads(theirs)["analysis"]
        == json.loads(cli("report", tmp_path, *options))["analysis"]
    )
    assert result.standings["learner"].iloc[-1] == "majority"
    assert len(result.pairs) > 0
    assert result.verdict.split()[0] in str(result)
    assert "&lt;svg" in result._repr_html_()


class Heedless(DummyClassifier):  # type: ignore[misc]
    """Draws from NumPy's own generator, whatever its seed."""

    def predict(self, X: Any) -> Any:
        return check_random_state(None).choice(self.classes_, len(X))


def test_a_learner_that_ignores_its_seed_is_repeatable() -> None:
    before = check_random_state(None).get_state()[1:3]
    first, again, other = (compare("iris", Heedless(), seed=seed).predictions for seed in (1, 1, 2))
    assert list(first["prediction"]) == list(again["prediction"]) != list(other["prediction"])
    assert_equal(check_random_state(None).get_state()[1:3], before)


def test_defaults() -> None:
    assert compare(learners="majority", folds=2).scores["dataset"].nunique() == 17
    assert compare("iris", folds=2).scores["learner"].nunique() == 9


def test_tuning() -> None:
    scores = compare("iris", [{"spec": "cart", "grid": {"max_depth": [1, None]}}], folds=2).scores
    assert set(scores["chosen"].dropna()) == {"max_depth=none"}


def test_saved_fits_are_reused_until_the_estimator_changes(tmp_path: Path) -> None:
    first = compare("iris", {"bayes": GaussianNB()}, out=tmp_path)
    pd.testing.assert_frame_equal(compare("iris", {"bayes": GaussianNB()}, out=tmp_path).scores, first.scores)
    assert (tmp_path / "report.html").exists()
    with pytest.raises(OSError, match="another study"):
        compare("iris", {"bayes": GaussianNB(var_smoothing=1)}, out=tmp_path)


def test_a_failed_fit_is_recorded(caplog: pytest.LogCaptureFixture) -> None:
    scores = compare("iris", {"broken": GaussianNB(priors=[1])}).scores.query("learner == 'broken'")
    assert set(scores["status"]) == {"failed"}
    assert np.isnan(scores["accuracy"]).all()
    assert "broken failed on iris: ValueError" in caplog.text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"learners": "crat"}, "did you mean cart"),
        ({"learners": []}, "empty"),
        ({"data": "iris", "fold": 3}, "unknown field `fold`"),
        ({"fold": 3}, "not an option"),
        ({"data": "iris", "measures": "luck"}, "luck"),
        ({"data": pd.DataFrame({"a": [1, 2]}), "target": "b"}, 'no column is named "b"'),
        ({"data": pd.DataFrame({"a": [1], "b": [1]}), "delimiter": ";"}, "cannot honour delimiter"),
    ],
)
def test_wrong_calls(arguments: dict[str, Any], message: str) -> None:
    with pytest.raises((TypeError, ValueError), match=message):
        compare(**arguments)


@pytest.mark.parametrize("names", [(1, 2, 3), ("b", "a", "C"), (True, False, False)])
def test_labels_and_class_weights_mean_what_they_do_in_scikit_learn(wine: Any, names: Any) -> None:
    X, y = wine[0], np.array(names)[pd.factorize(wine[1])[0]]
    tree = DecisionTreeClassifier(max_depth=1, class_weight={names[0]: 30}, random_state=0)
    for model in (
        tree,
        make_pipeline(StandardScaler(), tree),
        DummyClassifier(strategy="constant", constant=names[1]),
    ):
        scores = compare((X, y), {"it": model}).scores.query("learner == 'it'")
        assert_allclose(scores["accuracy"], cross_val_score(model, X, y, cv=FOLDS))


def test_labels_that_look_like_numbers_stay_text(wine: Any) -> None:
    y = np.array(["2", "10", "1"])[pd.factorize(wine[1])[0]]
    model = DummyClassifier(strategy="constant", constant="10")
    assert set(compare((wine[0], y), {"it": model}).predictions.query("learner == 'it'")["prediction"]) == {
        "10"
    }


def test_weights_reach_the_last_step_of_a_pipeline(wine: Any) -> None:
    frame = pd.DataFrame(wine[0]).assign(weight=np.arange(len(wine[1])) % 7 + 0.5)
    piped = make_pipeline(FunctionTransformer(), make_pipeline(FunctionTransformer(), GaussianNB()))
    scores = compare((frame, wine[1]), {"bare": GaussianNB(), "piped": piped}, weight="weight").scores
    table = scores.pivot_table("log_loss", "fold", "learner")
    assert_allclose(table["piped"], table["bare"])


def test_an_estimator_is_tuned_as_by_a_grid_search(wine: Any) -> None:
    model = make_pipeline(StandardScaler(), KNeighborsClassifier())
    grid = {"standardscaler": [StandardScaler(), "passthrough"], "kneighborsclassifier__n_neighbors": [3, 15]}
    result = compare(wine, {"knn": {"estimator": model, "grid": grid}}, measures="log_loss")
    search = GridSearchCV(model, grid, cv=FOLDS, scoring="neg_log_loss")
    theirs = cross_val_score(search, *wine, cv=FOLDS, scoring="neg_log_loss")
    assert_allclose(result.scores.query("learner == 'knn (tuned)'")["log_loss"], -theirs)


def test_a_class_runs_in_this_interpreter_and_gets_categories(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("PATH", "")
    entry = {"class": "sklearn.ensemble.HistGradientBoostingClassifier", "parameters": {"max_iter": 5}}
    scores = compare("penguins", [entry], folds=2).scores[:2]
    assert (scores["accuracy"] > 0.8).all()
    assert scores["encoding"].isna().all()


def test_regression_scores_are_scikit_learns() -> None:
    X, y = load_diabetes(return_X_y=True)
    # Whole numbers survive the cast to single precision that scikit-learn's tree makes.
    X = (1000 * X).round()
    learners = {"ridge": Ridge(), "cart": "cart:preset=published,max_depth=2", "bayes": GaussianNB()}
    scores = compare({"numbers": (X, y), "classes": "iris"}, learners).scores.query("dataset == 'numbers'")
    assert set(scores["learner"]) == {"ridge", "cart", "mean"}
    scoring = {"r2": "r2", "rmse": "neg_root_mean_squared_error", "mae": "neg_mean_absolute_error"}
    for name, model in {
        "ridge": Ridge(),
        "cart": DecisionTreeRegressor(max_depth=2),
        "mean": DummyRegressor(),
    }.items():
        theirs = cross_validate(model, X, y, cv=KFold(5, shuffle=True, random_state=42), scoring=scoring)
        for measure in scoring:
            sign = 1 if measure == "r2" else -1
            assert_allclose(scores[scores["learner"] == name][measure], sign * theirs[f"test_{measure}"])


def test_given_test_rows(wine: Any, tmp_path: Path) -> None:
    X, y = np.asarray(wine[0]), np.asarray(wine[1])
    accuracy = GaussianNB().fit(X[::2], y[::2]).score(X[1::2], y[1::2])
    frame = pd.DataFrame(X).add_prefix("x").assign(label=y)
    frame[::2].to_csv(tmp_path / "scores.csv", index=False)
    for data, test in [((X[::2], y[::2]), (X[1::2], y[1::2])), (tmp_path / "scores.csv", frame[1::2])]:
        assert compare(data, GaussianNB(), test=test).scores["accuracy"][0] == pytest.approx(accuracy)
    with pytest.raises(OSError, match="would replace it"):
        compare(tmp_path / "scores.csv", "cart", out=tmp_path, overwrite=True)
