"""Times one peer library on one workload, for `cargo xtask peers`.

    peers.py FOLDER make WORKLOAD
    peers.py FOLDER PEER WORKLOAD [KEY=VALUE ...]

A workload is a synthetic set, kept in FOLDER as raw arrays and as CSV, or else the path of a CSV file.
A fit is timed from a float32 array in memory. The result is one line of JSON.
"""

import ctypes
import importlib
import json
import sys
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
}
PARTS = ("rows.f32", "labels.i32", "test.f32")
BUDGET_SECONDS = 1.0

Result = dict[str, float | None]
T = TypeVar("T")


def library(name: str) -> Any:
    """Peers live in separate environments, so each is imported only when it is timed."""
    return importlib.import_module(name)


@dataclass
class Job:
    rows: NDArray[np.float32]
    labels: NDArray[np.int32]
    test: NDArray[np.float32]
    csv: Path
    settings: dict[str, str]

    def number(self, key: str, default: int) -> int:
        return int(self.settings.get(key, default))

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
        return {"seconds": seconds, "accuracy": float(np.mean(predicted == self.labels)), "leaves": leaves}


def best(work: Callable[[], T]) -> tuple[T, float]:
    """The least time of the runs that begin within the budget."""
    times: list[float] = []
    while True:
        start = time.perf_counter()
        value = work()
        times.append(time.perf_counter() - start)
        if sum(times) >= BUDGET_SECONDS:
            return value, min(times)


def make(folder: Path, name: str) -> None:
    n_rows, n_test, n_columns, informative, classes, seed = SYNTHETIC[name]
    cells, labels = library("sklearn.datasets").make_classification(
        n_rows + n_test,
        n_columns,
        n_informative=informative,
        n_classes=classes,
        flip_y=0.05,
        random_state=seed,
    )
    if name == "integer":
        edges = np.quantile(cells[:n_rows], np.arange(1, 16) / 16, axis=0)
        cells = np.stack([np.searchsorted(*pair) for pair in zip(edges.T, cells.T, strict=True)], axis=1)
    cells, labels = cells.astype("<f4"), labels[:n_rows].astype("<i4")
    if name == "medium":
        header = ",".join([*(f"f{column}" for column in range(n_columns)), "y"])
        np.savetxt(
            folder / "medium.csv", np.c_[cells[:n_rows], labels], "%.9g", ",", header=header, comments=""
        )
    for part, array in zip(PARTS, (cells[:n_rows], labels, cells[n_rows:]), strict=True):
        array.tofile(folder / f"{name}.{part}")


def load(folder: Path, name: str, settings: dict[str, str]) -> Job:
    if name in SYNTHETIC:
        rows, labels, test = (folder / f"{name}.{part}" for part in PARTS)
        train, held = (np.fromfile(path, "<f4").reshape(-1, SYNTHETIC[name][2]) for path in (rows, test))
        return Job(train, np.fromfile(labels, "<i4"), held, folder / f"{name}.csv", settings)
    pandas = library("pandas")
    frame = pandas.read_csv(name)
    classes = pandas.factorize(frame.pop("class"))[0].astype("i4")
    cells = pandas.get_dummies(frame).to_numpy("f4")
    return Job(cells, classes, cells, Path(name), settings)


def sklearn_model(job: Job) -> Any:
    common = {"max_depth": job.depth, "criterion": job.settings.get("criterion", "gini"), "random_state": 0}
    if job.trees == 1:
        return library("sklearn.tree").DecisionTreeClassifier(**common)
    return library("sklearn.ensemble").RandomForestClassifier(job.trees, n_jobs=job.threads, **common)


def fit_estimator(job: Job, model: Any) -> Result:
    _, seconds = best(lambda: model.fit(job.rows, job.labels))
    return job.result(seconds, model.predict(job.rows), int(model.get_n_leaves()))


def fit_asymtree(job: Job) -> Result:
    lexicographic = job.settings.get("strategy") == "lexicographic"
    kind = library("asymtree").AsymmetryDecisionTreeClassifier
    return fit_estimator(job, kind(max_depth=job.depth, lexicographic=lexicographic, random_state=0))


def fit_onedal(job: Job, method: str) -> Result:
    daal, classes = library("daal4py"), int(job.labels.max()) + 1
    daal.daalinit(job.threads)
    target = job.labels.astype("f4")[:, None]
    settings = {"nTrees": job.trees, "bootstrap": job.trees > 1, "featuresPerNode": job.features}
    settings |= {"maxTreeDepth": job.depth or 0, "maxBins": 256, "minBinSize": 1}

    def fit() -> Any:
        engine = daal.engines_mt19937(seed=0)
        trainer = daal.decision_forest_classification_training(
            classes, "float", method, engine=engine, **settings
        )
        return trainer.compute(job.rows, target).model

    model, seconds = best(fit)
    answers = daal.decision_forest_classification_prediction(classes, fptype="float").compute(job.rows, model)
    leaves = sum(daal.getTreeState(model, tree, classes).leaf_count for tree in range(job.trees))
    return job.result(seconds, answers.prediction.ravel(), leaves)


def fit_biosphere(job: Job) -> Result:
    """A regression tree, whose squared error on labels 0 and 1 ranks cuts as Gini does."""

    def fit() -> Any:
        model = library("biosphere").DecisionTree(
            max_depth=job.depth, max_features=job.features, min_samples_split=1
        )
        model.fit(np.asfortranarray(job.rows, "f8"), job.labels.astype("f8"))
        return model

    model, seconds = best(fit)
    return job.result(seconds, model.predict(job.rows.astype("f8")) > 0.5)


def fit_lightgbm(job: Job) -> Result:
    """One unregularised regression tree, binning included."""
    lightgbm = library("lightgbm")
    settings = {"objective": "regression", "learning_rate": 1, "verbose": -1, "num_threads": job.threads}
    settings |= {
        "max_depth": job.depth,
        "num_leaves": 2 ** job.number("max_depth", 0),
        "force_col_wise": True,
    }
    settings |= {"min_data_in_leaf": 1, "min_data_in_bin": 1, "min_gain_to_split": 1e-6}
    model, seconds = best(lambda: lightgbm.train(settings, lightgbm.Dataset(job.rows, job.labels), 1))
    return job.result(
        seconds, model.predict(job.rows) > 0.5, model.dump_model()["tree_info"][0]["num_leaves"]
    )


def predict_onedal(job: Job) -> Result:
    """oneDAL's fastest engine, on a model that scikit-learn fitted."""
    library("daal4py").daalinit(job.threads)
    forest = sklearn_model(job).fit(job.rows, job.labels)
    if job.trees == 1:
        tree, forest = forest, library("sklearn.ensemble").RandomForestClassifier(1, max_depth=1)
        forest.fit(job.rows, job.labels).estimators_ = [tree]
    model = library("daal4py.mb").convert_model(library("treelite.sklearn").import_model(forest))
    _, seconds = best(lambda: (model.predict(job.test) > 0.5).astype(int))
    leaves = sum(int(tree.get_n_leaves()) for tree in forest.estimators_)
    return job.result(seconds, model.predict(job.rows) > 0.5, leaves)


def isodendron(job: Job, predicting: bool) -> Result:
    """The original's C library, called without its Python layer."""
    native = ctypes.CDLL(str(library("isodendron._ffi").lib_path))
    rows, test = job.rows.astype("i4"), job.test.astype("i4")
    blob, length = ctypes.c_void_p(), ctypes.c_size_t()

    def fit() -> None:
        native.isodendron_free(blob)
        arguments = (rows.ctypes, job.labels.ctypes, *rows.shape, job.depth, 1, 1, job.threads)
        assert native.isodendron_train_mt(*arguments, ctypes.byref(blob), ctypes.byref(length)) == 0

    def predict(cells: NDArray[Any]) -> NDArray[Any]:
        answers = np.empty(len(cells), "i4")
        assert native.isodendron_predict(blob, length, cells.ctypes, *cells.shape, answers.ctypes) == 0
        return answers

    _, seconds = best(fit)
    if predicting:
        _, seconds = best(lambda: predict(test))
    n_nodes = int.from_bytes(ctypes.string_at(blob, 16)[12:], "little")
    return job.result(seconds, predict(rows), (n_nodes + 1) // 2)


def search_grid(job: Job) -> Result:
    grid = {
        "max_depth": [2, 3, 4, 5, 6, 8, 10, 12, 16, None],
        "min_samples_leaf": [1, 2, 3, 4, 5, 8, 10, 15, 20, 30],
    }
    search = library("sklearn.model_selection").GridSearchCV(
        sklearn_model(job), grid, cv=5, n_jobs=job.threads
    )
    return {"seconds": best(lambda: search.fit(job.rows, job.labels))[1]}


def fit_folds(job: Job) -> Result:
    """Only the fits of a 5-fold cross-validation."""
    folds = library("sklearn.model_selection").StratifiedKFold(5, shuffle=True, random_state=42)
    parts = [(job.rows[train], job.labels[train]) for train, _ in folds.split(job.rows, job.labels)]
    return {"seconds": best(lambda: [sklearn_model(job).fit(*part) for part in parts])[1]}


def read_pandas(job: Job) -> Result:
    pandas = library("pandas")
    if hasattr(pandas.options.mode, "max_threads"):
        pandas.options.mode.max_threads = job.threads
    return {"seconds": best(lambda: pandas.read_csv(job.csv))[1]}


PEERS: dict[str, Callable[[Job], Result]] = {
    "scikit-learn": lambda job: fit_estimator(job, sklearn_model(job)),
    "oneDAL": lambda job: fit_onedal(job, "defaultDense"),
    "oneDAL binned": lambda job: fit_onedal(job, "hist"),
    "biosphere": fit_biosphere,
    "LightGBM binned": fit_lightgbm,
    "oneDAL engine": predict_onedal,
    "asymtree": fit_asymtree,
    "C library": lambda job: isodendron(job, predicting=False),
    "C library engine": lambda job: isodendron(job, predicting=True),
    "GridSearchCV": search_grid,
    "scikit-learn folds": fit_folds,
    "pandas": read_pandas,
}


def main(folder: str, peer: str, workload: str, *settings: str) -> None:
    if peer == "make":
        make(Path(folder), workload)
    else:
        job = load(Path(folder), workload, dict(setting.split("=") for setting in settings))
        print(json.dumps(PEERS[peer](job)))


if __name__ == "__main__":
    main(*sys.argv[1:])
