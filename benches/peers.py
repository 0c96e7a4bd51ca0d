"""Times one peer library on one workload, for `cargo xtask peers`.

    peers.py FOLDER make WORKLOAD
    peers.py FOLDER PEER WORKLOAD [KEY=VALUE ...]

A workload is a set that `make` has put in FOLDER as raw arrays, or else the path of a CSV file.
A fit is timed from a float32 array in memory. The result is one line of JSON.
"""

import ctypes
import json
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import workloads
from boosters import BOOSTERS
from explainers import EXPLAINERS
from numpy.typing import NDArray
from workloads import Job, Result, best, library, load, make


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
    daal = library("daal4py")
    daal.daalinit(job.threads)
    task, classes = ("regression", []) if job.is_regression else ("classification", [job.classes])
    target = job.labels.astype("f4")[:, None]
    settings = {"nTrees": job.trees, "bootstrap": job.trees > 1, "featuresPerNode": job.features}
    settings |= {"maxTreeDepth": job.depth or 0, "maxBins": 256, "minBinSize": 1}
    settings |= {"minObservationsInLeafNode": 1}

    def fit() -> Any:
        training = getattr(daal, f"decision_forest_{task}_training")
        trainer = training(*classes, "float", method, engine=daal.engines_mt19937(seed=0), **settings)
        return trainer.compute(job.rows, target).model

    model, seconds = best(fit)
    predictor = getattr(daal, f"decision_forest_{task}_prediction")(*classes, fptype="float")
    leaves = sum(daal.getTreeState(model, tree, *classes).leaf_count for tree in range(job.trees))
    return job.result(seconds, predictor.compute(job.rows, model).prediction.ravel(), leaves)


def fit_biosphere(job: Job) -> Result:
    """A regression tree or forest. Its squared error on labels 0 and 1 ranks cuts as Gini does."""
    biosphere = library("biosphere")
    settings = {"max_depth": job.depth, "max_features": job.features, "min_samples_split": 1}

    def fit() -> Any:
        if job.trees == 1:
            model = biosphere.DecisionTree(**settings)
        else:
            model = biosphere.RandomForest(job.trees, n_jobs=job.threads, **settings)
        model.fit(np.asfortranarray(job.rows, "f8"), job.labels.astype("f8"))
        return model

    model, seconds = best(fit)
    return job.result(seconds, model.predict(job.rows.astype("f8")))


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
    return job.result(seconds, model.predict(job.rows), model.dump_model()["tree_info"][0]["num_leaves"])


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
    return job.result(seconds, model.predict(job.rows), leaves)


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
    **BOOSTERS,
    **EXPLAINERS,
}


def main(folder: str, peer: str, workload: str, *settings: str) -> None:
    if peer == "make":
        make(Path(folder), workload)
    else:
        job = load(Path(folder), workload, dict(setting.split("=") for setting in settings))
        if "cold" in job.settings:
            # Only the first fit of these rows is timed. A tiny fit first lets the library set itself up.
            workloads.BUDGET_SECONDS, workloads.LEAST_RUNS = 0, 1
            PEERS[peer](replace(job, rows=job.rows[:20], labels=job.labels[:20]))
        print(json.dumps(PEERS[peer](job)))


if __name__ == "__main__":
    main(*sys.argv[1:])
