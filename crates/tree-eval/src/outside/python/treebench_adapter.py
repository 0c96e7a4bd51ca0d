"""Fits a scikit-learn-style estimator on one fold of a treebench study."""

import random
import re
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np
import treebench_libraries as libraries
from numpy.typing import NDArray

Table = NDArray[np.float64]
MOST_ONE_HOT_CELLS = 500_000_000


class Job(NamedTuple):
    """One fit. A category or a class is its position."""

    # Per column, the number of categories or None. With no list, the estimator encodes the columns.
    n_categories: list[int | None] | None
    # A numeric label has none.
    classes: list[str]
    train: Any
    targets: Table
    weights: Table | None
    test: Any
    seed: int
    threads: int
    # Whether labels that look like numbers or Booleans are to stay text.
    has_text_labels: bool = False


def answer(estimator: Any, job: Job) -> tuple[Table, dict[str, Any]]:
    """Fit and predict. Returns the details of the fit after a table with a row per test row.

    A row holds the predicted value; or the predicted class, and then the probability of each class.
    """
    _seed(estimator, job.seed)
    libraries.limit_threads(estimator, job.threads)
    with _thread_pools(job.threads), _shared_generators(job.seed):
        start = time.perf_counter()
        train, test, arguments, steps = _encode(estimator, job)
        if job.weights is not None:
            arguments[_weight_argument(estimator)] = job.weights
        positions = job.targets.astype(int) if job.classes else np.zeros(0, dtype=int)
        labels = _labels(estimator, job, positions)
        estimator.fit(train, labels[positions] if job.classes else job.targets, **arguments)
        fitted = time.perf_counter()
        predicted = np.ravel(estimator.predict(test)) if hasattr(estimator, "predict") else None
        # `predict` and `predict_proba` repeat each other's work, so only the later is timed.
        has_probabilities = bool(job.classes) and hasattr(estimator, "predict_proba")
        predicting = time.perf_counter() if has_probabilities else fitted
        probabilities = estimator.predict_proba(test) if has_probabilities else None
        times = {"fit_seconds": fitted - start, "predict_seconds": time.perf_counter() - predicting}
    if job.classes:
        table = _by_position(estimator, labels, np.unique(positions), predicted, probabilities)
    else:
        table = np.asarray(predicted, dtype=np.float64).reshape(-1, 1)
    return table, {"measures": times | libraries.size(estimator), "encoding": steps}


def _parameters(estimator: Any) -> dict[str, Any]:
    return dict(estimator.get_params()) if hasattr(estimator, "get_params") else {}


def _seed(estimator: Any, seed: int) -> None:
    """Give the seed to each part that has none."""
    parameters = _parameters(estimator)
    for key, value in parameters.items():
        part = key.removesuffix("random_state")
        if part != key and value is None and parameters.get(part + "seed") is None:
            estimator.set_params(**{key: seed})


@contextmanager
def _shared_generators(seed: int) -> Iterator[None]:
    """Seed Python's and NumPy's own generators for one fit. FIGS, for one, ignores its `random_state`."""
    pythons, numpys = random.getstate(), np.random.get_state()
    random.seed(seed)
    np.random.seed(seed)
    try:
        yield
    finally:
        random.setstate(pythons)
        np.random.set_state(numpys)


def _thread_pools(threads: int) -> AbstractContextManager[Any]:
    """Limit OpenMP and BLAS, which in a running process no longer read their environment variables."""
    if find_spec("threadpoolctl") is None:
        return nullcontext()
    from threadpoolctl import threadpool_limits

    limits: AbstractContextManager[Any] = threadpool_limits(threads)
    return limits


def _encode(estimator: Any, job: Job) -> tuple[Any, Any, dict[str, Any], list[str]]:
    """Cells that the estimator can take, with the arguments of `fit` and the steps taken, in words."""
    if job.n_categories is None:
        return job.train, job.test, {}, []
    n_train, cells = len(job.train), np.vstack([job.train, job.test])
    if passed := libraries.pass_categories(estimator, job.n_categories, cells):
        return passed[0][:n_train], passed[0][n_train:], passed[1], []
    if len(cells) * sum(count or 0 for count in job.n_categories) > MOST_ONE_HOT_CELLS:
        raise ValueError(
            f"one-hot cells are past the limit of {MOST_ONE_HOT_CELLS}; leave id-like columns out"
        )
    columns, steps, takes_missing = [], set(), libraries.takes_missing(estimator)
    for count, column in zip(job.n_categories, cells.T, strict=True):
        if count is not None:
            steps.add("one-hot categories")
            columns.append(column[:, None] == np.arange(count))
            continue
        if not takes_missing and np.isnan(column).any():
            steps.add("median for missing numbers")
            known = column[:n_train][~np.isnan(column[:n_train])]
            column = np.where(np.isnan(column), np.median(known) if len(known) else 0.0, column)
        columns.append(column[:, None])
    cells = np.hstack(columns, dtype=np.float64)
    return cells[:n_train], cells[n_train:], {}, sorted(steps)


def _weight_argument(estimator: Any) -> str:
    """The argument of `fit` that takes weights to the estimator that predicts."""
    if libraries.derives_from(estimator, "BaseSearchCV"):
        return _weight_argument(estimator.estimator)
    is_pipeline = libraries.derives_from(estimator, "Pipeline")
    if not is_pipeline or sys.modules["sklearn"].get_config()["enable_metadata_routing"]:
        return "sample_weight"
    name, last = estimator.steps[-1]
    return f"{name}__{_weight_argument(last)}"


def _labels(estimator: Any, job: Job, positions: NDArray[Any]) -> NDArray[Any]:
    """What the estimator is to call each class. The keys of its class weights are made to match."""
    classes = job.classes
    labels: NDArray[Any] = np.array(classes, dtype=object)
    if libraries.packages(libraries.innermost(estimator)) & libraries.NEED_NUMBERED_LABELS:
        # They also refuse numbers with holes, which a fold without a rare class would have.
        return np.searchsorted(np.unique(positions), np.arange(len(classes)))
    if not job.has_text_labels and all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", name) for name in classes):
        labels = np.array([int(name) for name in classes])
    elif not job.has_text_labels and sorted(name.lower() for name in classes) == ["false", "true"]:
        labels = np.array([name.lower() == "true" for name in classes])
    # A study file can only give keys as text.
    by_text = dict(zip(classes, labels.tolist(), strict=True))
    by_text = {name.lower(): label for name, label in by_text.items()} | by_text
    for key, weights in _parameters(estimator).items():
        if key.endswith(("class_weight", "class_weights")) and isinstance(weights, dict):
            estimator.set_params(**{key: {by_text.get(str(name), name): weights[name] for name in weights}})
    return labels


def _by_position(
    estimator: Any, labels: NDArray[Any], present: NDArray[Any], predicted: Any, probabilities: Any
) -> Table:
    """The predicted class and all classes' probabilities, from those of the classes that were `present`."""
    position = dict(zip(labels[present].tolist(), present, strict=True))
    # CatBoost gives Booleans back as text.
    position = {str(label): at for label, at in position.items()} | position
    table = np.zeros((len(probabilities if predicted is None else predicted), 1 + len(labels)))
    if probabilities is not None:
        order = np.asarray(getattr(estimator, "classes_", np.unique(labels[present]))).tolist()
        table[:, [1 + position[label] for label in order]] = probabilities
    table[:, 0] = table[:, 1:].argmax(axis=1) if predicted is None else [position[own] for own in predicted]
    if probabilities is None:
        table[np.arange(len(table)), 1 + table[:, 0].astype(int)] = 1.0
    return table
