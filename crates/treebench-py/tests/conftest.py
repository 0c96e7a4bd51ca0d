"""Data, and the command line that Python must agree with."""

import os
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
import pytest
from sklearn.datasets import load_wine

import treebench

ESTIMATORS = [getattr(treebench, name) for name in treebench.__all__ if name.endswith("Classifier")]
ESTIMATORS.remove(treebench.TreeClassifier)


@pytest.fixture(params=ESTIMATORS, ids=lambda own: own.__name__)
def estimator(request: pytest.FixtureRequest) -> Any:
    """Each of the six, with a forest kept small."""
    return request.param(trees=5) if request.param is treebench.ForestClassifier else request.param()


@pytest.fixture(scope="session")
def wine() -> Any:
    return load_wine(return_X_y=True)


@pytest.fixture(scope="session")
def penguins_file() -> Path:
    return Path(__file__).parents[3] / "datasets/data/penguins.csv"


@pytest.fixture
def penguins(penguins_file: Path) -> Any:
    """Numbers, text and missing values."""
    frame = pd.read_csv(penguins_file, na_values="?")
    return frame.drop(columns="class"), frame["class"]


@pytest.fixture(scope="session")
def binary() -> Path:
    if "TREEBENCH_BIN" not in os.environ:
        pytest.skip("needs TREEBENCH_BIN")
    return Path(os.environ["TREEBENCH_BIN"]).resolve()


@pytest.fixture(scope="session")
def cli(binary: Path) -> Callable[..., str]:
    return lambda *arguments: subprocess.check_output([binary, *map(str, arguments)], encoding="utf-8")
