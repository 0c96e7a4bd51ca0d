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


def kinds(ending: str) -> list[Any]:
    return [
        getattr(treebench, name)
        for name in treebench.__all__
        if name.endswith(ending) and name != f"Tree{ending}"
    ]


def small(kind: Any) -> Any:
    return kind(**{"forest": {"trees": 5}, "boost": {"rounds": 30}}.get(kind._name, {}))


@pytest.fixture(params=kinds("Classifier"), ids=lambda own: own.__name__)
def estimator(request: pytest.FixtureRequest) -> Any:
    """Each classifier, with ensembles kept small."""
    return small(request.param)


@pytest.fixture(params=kinds("Regressor"), ids=lambda own: own.__name__)
def regressor(request: pytest.FixtureRequest) -> Any:
    return small(request.param)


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
