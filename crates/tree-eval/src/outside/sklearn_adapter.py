"""Runs a scikit-learn-style class as an outside learner of treebench.

python sklearn_adapter.py MODULE.CLASS JOB_FOLDER
python sklearn_adapter.py MODULE.CLASS --describe PARAMETERS_AS_JSON
"""

import hashlib
import importlib
import inspect
import json
import pickle
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Table = NDArray[np.float64]
MOST_ONE_HOT_CELLS = 500_000_000


def build(name: str, parameters: dict[str, Any], seed: int) -> Any:
    """Make the estimator. "none" stands for None, and an unset random_state gets the seed."""
    module, _, attribute = name.rpartition(".")
    given = {key: None if value == "none" else value for key, value in parameters.items()}
    estimator = getattr(importlib.import_module(module), attribute)(**given)
    if hasattr(estimator, "get_params") and estimator.get_params().get("random_state", 0) is None:
        estimator.set_params(random_state=seed)
    return estimator


def encode(
    estimator: Any, n_categories: list[int | None], train: Table, test: Table
) -> tuple[Table, Table, list[str]]:
    """Give the estimator numbers that it can take, learning nothing from the test rows."""
    if (len(train) + len(test)) * sum(count or 0 for count in n_categories) > MOST_ONE_HOT_CELLS:
        raise ValueError(
            f"one-hot cells are past the limit of {MOST_ONE_HOT_CELLS}; leave id-like columns out"
        )
    takes_missing = False
    with suppress(AttributeError):
        takes_missing = estimator.__sklearn_tags__().input_tags.allow_nan
    columns, steps = [], set()
    for count, column in zip(n_categories, np.vstack([train, test]).T, strict=True):
        if count is not None:
            steps.add("one-hot categories")
            columns.append(column[:, None] == np.arange(count))
            continue
        if not takes_missing and np.isnan(column).any():
            steps.add("median for missing numbers")
            known = column[: len(train)][~np.isnan(column[: len(train)])]
            column = np.where(np.isnan(column), np.median(known) if len(known) else 0.0, column)
        columns.append(column[:, None])
    cells = np.hstack(columns, dtype=np.float64)
    return cells[: len(train)], cells[len(train) :], sorted(steps)


def size(estimator: Any) -> dict[str, float]:
    """Measure the model, as far as it shows itself."""
    measures: dict[str, float] = {}
    with suppress(pickle.PicklingError, TypeError, AttributeError):
        measures["model_bytes"] = len(pickle.dumps(estimator))
    with suppress(AttributeError, TypeError, ValueError):
        members = np.ravel(estimator.estimators_) if hasattr(estimator, "estimators_") else [estimator]
        trees = [member.tree_ for member in members]
        measures["depth"] = max(int(tree.max_depth) for tree in trees)
        measures["nodes"] = sum(int(tree.node_count) for tree in trees)
        measures["leaves"] = sum(int(tree.n_leaves) for tree in trees)
    return measures


def answer(
    estimator: Any,
    n_categories: list[int | None] | None,
    n_classes: int,
    train: Table,
    labels: NDArray[np.integer[Any]],
    weights: Table | None,
    test: Table,
) -> tuple[Table, dict[str, Any]]:
    """Fit and predict. Returns the probabilities of all classes, and the details of the fit."""
    start = time.perf_counter()
    # Without n_categories, the estimator encodes the columns itself.
    train, test, steps = (
        (train, test, []) if n_categories is None else encode(estimator, n_categories, train, test)
    )
    # Some libraries refuse class numbers with holes, which a fold without a rare class has.
    present, numbers = np.unique(labels, return_inverse=True)
    estimator.fit(train, numbers, **({} if weights is None else {"sample_weight": weights}))
    fitted = time.perf_counter()
    probabilities = np.zeros((len(test), n_classes))
    if hasattr(estimator, "predict_proba"):
        order = np.asarray(getattr(estimator, "classes_", range(len(present))), dtype=int)
        probabilities[:, present[order]] = estimator.predict_proba(test)
    else:
        probabilities[np.arange(len(test)), present[np.asarray(estimator.predict(test), dtype=int)]] = 1.0
    times = {"fit_seconds": fitted - start, "predict_seconds": time.perf_counter() - fitted}
    return probabilities, {"measures": times | size(estimator), "encoding": steps}


def describe(name: str, parameters: dict[str, Any]) -> str:
    """The version of the class's package and a digest of its source file, with a tab between."""
    source = b""
    estimator = build(name, parameters, 0)
    with suppress(TypeError, OSError):
        source = Path(inspect.getfile(type(estimator))).read_bytes()
    version = getattr(sys.modules[name.partition(".")[0]], "__version__", "unversioned")
    return f"{version}\t{hashlib.sha256(source).hexdigest()}"


def run(name: str, folder: Path) -> None:
    """Do the job in `folder`."""
    job = json.loads((folder / "job.json").read_text(encoding="utf-8"))
    train, test = (np.loadtxt(folder / file, delimiter=",", ndmin=2) for file in ("train.csv", "test.csv"))
    counts = [
        None if column["categories"] is None else len(column["categories"]) for column in job["columns"]
    ]
    width = len(counts)
    labels, weights = train[:, width].astype(int), train[:, width + 1] if job["weighted"] else None
    estimator = build(name, job["parameters"], job["seed"])
    probabilities, details = answer(
        estimator, counts, len(job["classes"]), train[:, :width], labels, weights, test
    )
    np.savetxt(folder / "probabilities.csv", probabilities, fmt="%.17g", delimiter=",")
    (folder / "details.json").write_text(json.dumps(details), encoding="utf-8")


if __name__ == "__main__":
    if sys.argv[2] == "--describe":
        print(describe(sys.argv[1], json.loads(sys.argv[3])))
    else:
        run(sys.argv[1], Path(sys.argv[2]))
