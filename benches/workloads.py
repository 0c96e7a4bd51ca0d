"""The tables that peers are timed on, and the timing itself."""

import importlib
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

# Rows, test rows, columns, informative columns, classes and seed.
SYNTHETIC = {
    "small": (1_000, 100_000, 20, 10, 2, 1),
    "medium": (100_000, 100_000, 20, 10, 2, 2),
    "wide": (5_000, 5_000, 500, 50, 10, 3),
    "integer": (200_000, 100_000, 20, 10, 2, 4),
    "large": (1_000_000, 100_000, 20, 10, 2, 5),
    "forest": (20_000, 100_000, 20, 10, 2, 6),
    "1300x17": (1_300, 100, 17, 8, 2, 7),
    "9000x45": (9_000, 100, 45, 12, 2, 8),
    "70000x11": (70_000, 100, 11, 7, 2, 9),
    "1000000x13": (1_000_000, 100, 13, 6, 2, 10),
}
# The last is written last, and shows that the others are whole.
PARTS = ("rows.f32", "labels.i32", "targets.f32", "test.f32", "test_labels.i32", "test_targets.f32")
BUDGET_SECONDS = 1.0
LEAST_RUNS = 2

Result = dict[str, float | None]
T = TypeVar("T")


def library(name: str) -> Any:
    """Peers live in separate environments, so each is imported only when it is timed."""
    return importlib.import_module(name)


@dataclass
class Job:
    rows: NDArray[np.float32]
    labels: NDArray[Any]
    test: NDArray[np.float32]
    test_labels: NDArray[Any]
    csv: Path
    settings: dict[str, str]

    def number(self, key: str, default: int) -> int:
        return int(self.settings.get(key, default))

    @property
    def is_regression(self) -> bool:
        return self.settings.get("task") == "regression"

    @property
    def classes(self) -> int:
        return 0 if self.is_regression else int(self.labels.max()) + 1

    @property
    def depth(self) -> int | None:
        return self.number("max_depth", 0) or None

    @property
    def trees(self) -> int:
        return self.number("trees", 1)

    @property
    def threads(self) -> int:
        return self.number("threads", 1)

    @property
    def features(self) -> int:
        columns: int = self.rows.shape[1]
        return columns if self.trees == 1 else int(columns**0.5)

    def result(self, seconds: float, predicted: NDArray[Any], leaves: float | None = None) -> Result:
        """`predicted` is for the training rows: classes, shares of the second class, or numbers."""
        if self.is_regression:
            fit = 1 - np.mean((predicted - self.labels) ** 2) / np.var(self.labels)
        else:
            fit = np.mean(np.round(predicted) == self.labels)
        return {"seconds": seconds, "accuracy": float(fit), "leaves": leaves}

    def test_loss(self, predicted: NDArray[Any]) -> float:
        """The root mean squared error, or the log loss."""
        table = np.asarray(predicted, float).reshape(len(self.test), -1)
        if self.is_regression:
            return float(np.sqrt(np.mean((table[:, 0] - self.test_labels) ** 2)))
        table = np.hstack([1 - table, table]) if table.shape[1] == 1 else table
        return float(-np.log(table[np.arange(len(table)), self.test_labels]).mean())


def best(work: Callable[[], T]) -> tuple[T, float]:
    """The least time of a few runs, or of all that begin within the budget."""
    times: list[float] = []
    while True:
        start = time.perf_counter()
        value = work()
        times.append(time.perf_counter() - start)
        if len(times) >= LEAST_RUNS and sum(times) >= BUDGET_SECONDS:
            return value, min(times)


def synthetic(name: str) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any], int]:
    """Cells, classes, numbers, and how many rows are for training."""
    n_rows, n_test, n_columns, informative, classes, seed = SYNTHETIC[name]
    cells, labels = library("sklearn.datasets").make_classification(
        n_rows + n_test,
        n_columns,
        n_informative=informative,
        n_classes=classes,
        flip_y=0.05,
        random_state=seed,
    )
    random, z = np.random.default_rng(seed), cells[:, :10] / cells[:, :10].std(axis=0)
    smooth = z @ random.normal(size=10) / 3 + z[:, 0] * z[:, 1] + np.sin(2 * z[:, 2])
    targets = smooth + random.normal(0, 0.5, len(cells))
    if name == "integer":
        edges = np.quantile(cells[:n_rows], np.arange(1, 16) / 16, axis=0)
        cells = np.stack([np.searchsorted(*pair) for pair in zip(edges.T, cells.T, strict=True)], axis=1)
    return cells, labels, targets, n_rows


def real(path: Path) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any], int]:
    """The same for a CSV file with its label last. Text becomes codes, and a fifth is for testing."""
    pandas = library("pandas")
    frame = pandas.read_csv(path).sample(frac=1, random_state=0)
    for name in frame.select_dtypes(exclude="number"):
        frame[name] = pandas.factorize(frame[name], sort=True)[0]
    cells, label = frame.iloc[:, :-1].to_numpy(float), frame.iloc[:, -1]
    return cells, pandas.factorize(label, sort=True)[0], label.to_numpy(), len(frame) * 4 // 5


def make(folder: Path, source: str) -> None:
    cells, labels, targets, n_rows = synthetic(source) if source in SYNTHETIC else real(Path(source))
    arrays = [cells.astype("<f4"), labels.astype("<i4"), targets.astype("<f4")]
    # These are also read from a file.
    if source == "medium" or (source in SYNTHETIC and source[0].isdigit()):
        header = ",".join([*(f"f{column}" for column in range(cells.shape[1])), "y"])
        table = np.c_[arrays[0][:n_rows], labels[:n_rows]]
        np.savetxt(folder / f"{source}.csv", table, "%.9g", ",", header=header, comments="")
    parts = [array[:n_rows] for array in arrays] + [array[n_rows:] for array in arrays]
    for part, array in zip(PARTS, parts, strict=True):
        array.tofile(folder / f"{Path(source).stem}.{part}")


def load(folder: Path, name: str, settings: dict[str, str]) -> Job:
    if not name.endswith(".csv"):
        arrays = [np.fromfile(folder / f"{name}.{part}", f"<{part[-3]}4") for part in PARTS]
        label = 2 if settings.get("task") == "regression" else 1
        rows, test = (arrays[at].reshape(len(arrays[at + 1]), -1) for at in (0, 3))
        return Job(rows, arrays[label], test, arrays[3 + label], folder / f"{name}.csv", settings)
    pandas = library("pandas")
    frame = pandas.read_csv(name)
    classes = pandas.factorize(frame.pop("class"))[0].astype("i4")
    cells = pandas.get_dummies(frame).to_numpy("f4")
    return Job(cells, classes, cells, classes, Path(name), settings)
