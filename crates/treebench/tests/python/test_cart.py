"""CART and its limits against scikit-learn's tree, where no ties leave a choice."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from numpy.typing import NDArray
from sklearn.datasets import make_classification
from sklearn.tree import DecisionTreeClassifier


def treebench(*arguments: str | Path) -> str:
    return subprocess.run(
        [os.environ["TREEBENCH_BIN"], *arguments], check=True, capture_output=True, text=True
    ).stdout


def save(path: Path, rows: NDArray[Any], labels: NDArray[Any]) -> Path:
    header = ",".join([*(f"x{column}" for column in range(rows.shape[1])), "class"])
    np.savetxt(path, np.c_[rows.astype("f4"), labels], "%.17g", ",", header=header, comments="")
    return path


def test_medium_at_depth_8(tmp_path: Path) -> None:
    rows, labels = make_classification(200_000, 20, n_informative=10, flip_y=0.05, random_state=2)
    data = save(tmp_path / "medium.csv", rows[:100_000], labels[:100_000])
    spec = "cart:preset=published,max_depth=8"
    summary = json.loads(
        treebench("fit", data, "--learner", spec, "--out", tmp_path / "model", "--format", "json")
    )
    assert (summary["leaves"], summary["train_accuracy"]) == (250, 0.9054)


@pytest.mark.parametrize("learner", ["cart:preset=published", "asymtree:preset=published,lambda=0"])
@pytest.mark.parametrize("criterion", ["gini", "entropy"])
@pytest.mark.parametrize(
    "limits",
    [
        {"max_depth": 3},
        {"max_leaf_nodes": 12},
        {"max_leaf_nodes": 9, "max_depth": 4},
        {"min_impurity_decrease": 0.005},
        {"ccp_alpha": 0.005},
        {"min_samples_leaf": 60},
        {"min_samples_split": 300},
        {"class_weight": "balanced", "max_depth": 3},
    ],
    ids=str,
)
def test_limits_mean_the_same(tmp_path: Path, learner: str, criterion: str, limits: dict[str, Any]) -> None:
    # On this set, scikit-learn grows the same trees under every seed.
    rows, labels = make_classification(
        2000, 6, n_informative=4, n_classes=3, weights=[0.5, 0.3], random_state=9
    )
    data, model = save(tmp_path / "data.csv", rows, labels), tmp_path / "model"
    spec = ",".join([learner, f"criterion={criterion}", *(f"{key}={value}" for key, value in limits.items())])
    summary = json.loads(treebench("fit", data, "--learner", spec, "--out", model, "--format", "json"))
    ours = np.loadtxt(treebench("predict", model, data, "--proba").splitlines(), delimiter=",", skiprows=1)

    theirs = DecisionTreeClassifier(criterion=criterion, random_state=0, **limits).fit(rows, labels)
    assert summary["leaves"] == theirs.get_n_leaves()
    np.testing.assert_allclose(ours[:, 1:], theirs.predict_proba(rows), atol=1e-9)
    importances = [summary["importances"][f"x{column}"] for column in range(6)]
    np.testing.assert_allclose(importances, theirs.feature_importances_, atol=1e-9)
