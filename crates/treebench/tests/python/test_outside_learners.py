"""Studies with scikit-learn's classes, checked against scikit-learn's own cross-validation."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_validate
from sklearn.tree import DecisionTreeClassifier

REPOSITORY = Path(__file__).parents[4]
PYTHON = f"python = {json.dumps(sys.executable)}"


def compare(study: Path, out: Path) -> subprocess.CompletedProcess[str]:
    """Run a study, with this interpreter first on the path."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    command = [
        os.environ["TREEBENCH_BIN"],
        "compare",
        "--study",
        str(study),
        "--out",
        str(out),
        "--threads",
        "1",
    ]
    return subprocess.run(
        command, capture_output=True, text=True, check=False, env=os.environ | {"PATH": path}
    )


def scores(folder: Path, text: str) -> pd.DataFrame:
    """The scores of a study that must run."""
    (folder / "study.toml").write_text(text, encoding="utf-8")
    run = compare(folder / "study.toml", folder / "out")
    assert run.returncode == 0, run.stderr
    return pd.read_csv(folder / "out/scores.csv")


def test_scores_and_tuning_equal_those_of_scikit_learn(tmp_path: Path) -> None:
    ours = scores(
        tmp_path,
        f"""
        data = ["vehicle"]
        resampling.folds = 2
        tuning.folds = 2
        [[learner]]
        name = "tree"
        class = "sklearn.tree.DecisionTreeClassifier"
        {PYTHON}
        parameters.min_samples_leaf = 5
        grid.max_depth = [2, "none"]
        """,
    )
    x = pd.read_csv(REPOSITORY / "datasets/data/vehicle.csv")
    y = x.pop("class")
    folds = StratifiedKFold(2, shuffle=True, random_state=42)
    tree = DecisionTreeClassifier(min_samples_leaf=5, random_state=42)
    scoring = {
        "accuracy": "accuracy",
        "auc": "roc_auc_ovr",
        "log_loss": "neg_log_loss",
        "mcc": "matthews_corrcoef",
    }
    for name, estimator in (
        ("tree", tree),
        ("tree (tuned)", GridSearchCV(tree, {"max_depth": [2, None]}, cv=folds)),
    ):
        theirs = cross_validate(estimator, x, y, cv=folds, scoring=scoring, return_estimator=True)
        own = ours[ours.learner == name]
        for measure in scoring:
            np.testing.assert_allclose(own[measure], np.abs(theirs[f"test_{measure}"]), rtol=0, atol=1e-12)
        models = [getattr(fitted, "best_estimator_", fitted) for fitted in theirs["estimator"]]
        assert own.leaves.tolist() == [model.get_n_leaves() for model in models]


def test_awkward_columns_and_absent_classes_reach_a_class_without_probabilities(tmp_path: Path) -> None:
    rare = json.dumps(str(REPOSITORY / "datasets/cases/rare_class.csv"))
    ours = scores(
        tmp_path,
        f"""
        data = ["penguins", {rare}]
        resampling.folds = 2
        learner = [{{ class = "sklearn.linear_model.RidgeClassifier", {PYTHON} }}]
        """,
    ).query("learner == 'RidgeClassifier'")
    assert (ours.accuracy > 0.8).tolist() == [True] * 4
    assert ours.encoding.iloc[0] == "median for missing numbers; one-hot categories"


def test_a_class_that_cannot_be_made_stops_the_study(tmp_path: Path) -> None:
    study = tmp_path / "study.toml"
    study.write_text('learner = [{ class = "sklearn.tree.DecisionTreeClassifier", parameters.deep = 1 }]')
    run = compare(study, tmp_path / "out")
    assert run.returncode == 1
    assert "unexpected keyword argument 'deep'" in run.stderr


def test_the_example_study_runs(tmp_path: Path) -> None:
    assert compare(REPOSITORY / "docs/studies/scikit-learn.toml", tmp_path).returncode == 0
    accuracy = pd.read_csv(tmp_path / "scores.csv").query("learner != 'majority'").accuracy
    assert (accuracy > 0.7).tolist() == [True] * 18


def test_class_weights_land_on_the_class_that_they_name(tmp_path: Path) -> None:
    x = pd.read_csv(REPOSITORY / "datasets/data/diabetes.csv")
    y = pd.factorize(x.pop("class"))[0] + 1
    x.assign(**{"class": y}).to_csv(tmp_path / "ones-and-twos.csv", index=False)
    ours = scores(
        tmp_path,
        f"""
        data = ["ones-and-twos.csv"]
        [[learner]]
        class = "sklearn.tree.DecisionTreeClassifier"
        {PYTHON}
        parameters = {{ max_depth = 2, class_weight = {{ 1 = 10 }} }}
        """,
    )
    tree = DecisionTreeClassifier(max_depth=2, class_weight={1: 10}, random_state=42)
    theirs = cross_validate(tree, x, y, cv=StratifiedKFold(5, shuffle=True, random_state=42))
    np.testing.assert_allclose(ours.accuracy[:5], theirs["test_score"])


WITNESS = """
import os, time

class Witness:
    def __init__(self, n_jobs=-1, fate="live"):
        self.n_jobs, self.fate = n_jobs, fate
    def get_params(self):
        return vars(self)
    def set_params(self, **parameters):
        vars(self).update(parameters)
    def fit(self, x, y):
        print("chatter")
        self.label = y[0]
        with open(self.fate + ".log", "a") as log:
            print(os.getpid(), self.n_jobs, os.environ["OMP_NUM_THREADS"], file=log)
        if self.fate == "die" and len(open("die.log").readlines()) == 1:
            os._exit(7)
        time.sleep(60 * (self.fate == "hang" and len(open("hang.log").readlines()) == 1))
    def predict(self, x):
        return [self.label] * len(x)
"""


def test_one_process_serves_many_fits_on_its_threads_and_is_replaced_if_it_dies(tmp_path: Path) -> None:
    (tmp_path / "witness.py").write_text(WITNESS)
    fates = ["live", "die", "hang"]
    learners = [
        f'{{ name = "{own}", class = "witness.Witness", parameters.fate = "{own}" }}' for own in fates
    ]
    text = f"data = ['iris']\nfit_timeout = 3\n{PYTHON}\nlearner = [{', '.join(learners)}]"
    errors = scores(tmp_path, text).error.dropna().tolist()
    assert len(errors) == 2
    assert "exit status: 7" in errors[0]
    assert "timed out" in errors[1]
    for fate, n_processes in zip(fates, [1, 2, 2], strict=True):
        log = np.loadtxt(tmp_path / f"{fate}.log")
        assert (len(log), len(set(log[:, 0]))) == (5, n_processes)
        assert (log[:, 1:] == 1).all()


def test_a_class_is_held_to_each_size_and_reports_it(tmp_path: Path) -> None:
    ours = scores(
        tmp_path,
        f"""
        data = ["vehicle"]
        sizes = [3, 8]
        resampling.folds = 2
        [[learner]]
        name = "tree"
        class = "sklearn.tree.DecisionTreeClassifier"
        {PYTHON}
        size = {{ parameter = "max_leaf_nodes", unit = "leaves" }}
        """,
    )
    assert ours.learner[:4].tolist() == ["tree:max_size=3"] * 2 + ["tree:max_size=8"] * 2
    assert ours["size"][:4].tolist() == [3, 3, 8, 8]
