"""Studies from Python."""

import json
import logging
import os
import sys
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import groupby
from typing import Any, Literal

import numpy as np
import pandas as pd
from sklearn.utils import column_or_1d

from . import _dask
from ._cells import as_rows
from ._comparison import Comparison
from ._frames import Frame, column_of, frame_of, is_frame, labels_of_columns, names_of
from ._names import spell
from ._native import Study, Task
from ._outsider import Outsider
from ._settings import text
from ._table import FilePath

_log = logging.getLogger("treebench")
# Options for reading that name columns, and those that only a file has a use for.
_COLUMN_LISTS = ("categorical", "numeric", "ignore", "keep")
_FILE_OPTIONS = {"delimiter", "encoding", "header", "skip_lines", "skip_footer", "sheet"}


def compare(
    data: Any = None,
    learners: Any = None,
    *,
    target: Any = None,
    task: Literal["classification", "regression"] | None = None,
    test: Any = None,
    folds: int | None = None,
    repeats: int | None = None,
    seed: int | None = None,
    holdout: float | None = None,
    group: str | None = None,
    group_copies: bool = False,
    time: str | None = None,
    folds_file: FilePath | None = None,
    measures: str | Sequence[str] | None = None,
    tune: bool = False,
    tuning: Mapping[str, Any] | None = None,
    sizes: Sequence[int] | None = None,
    control: str | None = None,
    positive: Any = None,
    costs: str | Mapping[Any, float] | None = None,
    fit_timeout: float | None = None,
    title: str | None = None,
    alpha: float | None = None,
    rope: float | None = None,
    nemenyi: bool = False,
    out: FilePath | None = None,
    overwrite: bool = False,
    n_jobs: int | None = -1,
    client: Any = None,
    **reading: Any,
) -> Comparison:
    """Cross-validate learners on the same folds, and say which differences are real.

    The options that are not listed are those of `treebench compare` and its study files.

    Parameters
    ----------
    data
        A file, a bundled set's name, a frame or a pair `(X, y)`; or a list of them, or a dict of them
        by name. By default, the bundled sets.
    learners
        A spec such as "cart:max_depth=3", an estimator, or a dict like a study file's `[[learner]]`;
        or a list or a dict of them. A dict may have an `estimator`, with its `grid` and `size`. By default,
        all of treebench's. The baseline is always added.
    task
        What the labels hold; by default told from each. With no data, it chooses the bundled sets.
    test
        Test rows for the one data set, in place of folds: a file, a frame or a pair `(X, y)`.
    out
        A folder in which results are saved as they finish, with the report. What it has is not run again.
    n_jobs
        Threads for treebench's learners; by default every core. Other estimators run one at a time.
    client
        A `dask.distributed.Client` whose workers run the fits.
    **reading
        The keys of a study file's `[[data]]`. Frames take all but those on a file's layout.
    """
    resampling = _given(
        folds=folds, repeats=repeats, seed=seed, holdout=holdout, group=group, file=folds_file
    )
    resampling |= _given(group_copies=group_copies, time=time)
    measures = [measures] if isinstance(measures, str) else measures
    settings = _given(measures=measures, tune=tune, tuning=tuning, fit_timeout=fit_timeout, title=title)
    settings |= _given(
        task=task, sizes=sizes, control=control, positive=None if positive is None else spell(positive)
    )
    settings |= _given(costs=None if costs is None else text(costs))
    settings |= {"resampling": resampling, "python": sys.executable}
    plan = _json(settings)
    if isinstance(learners, Mapping) and learners.keys() & {"grid", "size", "parameters"}:
        learners = [learners]
    entrants = [] if learners is None else [_entrant(*item) for item in _items(learners, "learners")]
    # Learners are checked before any large file is read.
    study = Study(plan, entrants)
    items = [] if data is None else _items(data, "data")
    tasks = _tasks(items, test, settings, _given(target=target, **reading), n_jobs)
    for outsider in (own for own in entrants if isinstance(own, Outsider)):
        outsider.text_labels = [_text_labels(item, target) for _, item in items]
    files = [own for own in (test, *(item for _, item in items)) if _is_source(own)]
    scheduler = None if client is None else partial(_dask.records, client, plan, entrants, tasks)
    results = study.run(tasks, n_jobs, (out, overwrite, files), (alpha, rope, nemenyi), scheduler)
    if out is not None:
        results.write_report(out)
    comparison = Comparison(results)
    failures = comparison.scores.dropna(subset="error").drop_duplicates(["learner", "dataset"])
    for failure in failures.itertuples():
        _log.warning("%s failed on %s: %s", failure.learner, failure.dataset, failure.error)
    return comparison


def _given(**options: Any) -> dict[str, Any]:
    return {key: value for key, value in options.items() if value is not None}


def _json(value: Any) -> str:
    return json.dumps(
        value, default=lambda own: os.fspath(own) if isinstance(own, os.PathLike) else np.array(own).tolist()
    )


def _items(given: Any, what: str) -> list[tuple[str | None, Any]]:
    """One or several things, each with its name if it has one."""
    if isinstance(given, Mapping):
        items: list[tuple[str | None, Any]] = [(str(name), item) for name, item in given.items()]
    else:
        is_one = _is_source(given) or is_frame(given) or hasattr(given, "fit") or _is_pair(given)
        items = [(None, item) for item in ([given] if is_one else given)]
    if not items:
        raise ValueError(f"{what} is empty; give at least one, or leave it out")
    return items


def _is_source(given: Any) -> bool:
    return isinstance(given, str | os.PathLike)


def _is_pair(given: Any) -> bool:
    if not (isinstance(given, tuple) and len(given) == 2):
        return False
    return (hasattr(given[0], "shape") or isinstance(given[0], list)) and not is_frame(given[1])


def _entrant(name: str | None, learner: Any) -> str | Outsider:
    key = "spec" if isinstance(learner, str) else "estimator"
    entry = (dict(learner) if isinstance(learner, Mapping) else {key: learner}) | _given(name=name)
    grid = {key: list(values) for key, values in entry.pop("grid", {}).items()}
    if "estimator" in entry:
        estimator = entry.pop("estimator")
        is_ours = type(estimator).__module__.startswith("treebench.") and hasattr(estimator, "_spec")
        if not (spec := is_ours and estimator._spec()):
            outsider = Outsider(entry.pop("name", None), estimator, grid, entry.pop("size", None))
            if entry:
                raise TypeError(f"{', '.join(entry)}: an estimator takes only name, grid and size")
            return outsider
        entry["spec"], grid = spec, {key.rstrip("_"): values for key, values in grid.items()}
    grid = {key: ["none" if value is None else value for value in values] for key, values in grid.items()}
    return _json(entry | {"grid": grid})


def _tasks(
    items: list[tuple[str | None, Any]],
    test: Any,
    settings: dict[str, Any],
    reading: dict[str, Any],
    n_jobs: int | None,
) -> list[Task]:
    """The tasks of the data sets; with none, of the bundled ones."""
    if not items and reading:
        raise TypeError(f"{', '.join(reading)}: not an option of compare, or one that needs data")
    if test is not None and len(items) != 1:
        raise ValueError("test belongs to one data set; give one")
    for key in reading.keys() & {"missing", *_COLUMN_LISTS}:
        reading[key] = [reading[key]] if isinstance(reading[key], str | int) else list(reading[key])
    tasks: list[Task] = []

    def add(own: list[Task], notices: list[str]) -> None:
        tasks.extend(own)
        for notice in notices:
            _log.warning("%s", notice)

    if not items:
        add(*Task.read(_json(settings), n_jobs))
    # Files are read together, so that those of one name are told apart and the large ones are released.
    for are_files, run in groupby(items, lambda named: _is_source(named[1]) and test is None):
        if are_files:
            entries = [_given(source=item, name=name, **reading) for name, item in run]
            add(*Task.read(_json(settings | {"data": entries}), n_jobs))
            continue
        for name, item in run:
            usual = None if _is_source(item) else "data" if len(items) == 1 else f"data {len(tasks)}"
            task, notices = _divide(name or usual, item, test, settings, dict(reading), n_jobs)
            add([task], notices)
    return tasks


def _divide(
    name: str | None,
    data: Any,
    test: Any,
    settings: dict[str, Any],
    reading: dict[str, Any],
    n_jobs: int | None,
) -> tuple[Task, list[str]]:
    """The task of one table and its test rows, if any. What is in memory is read as its file would be."""
    frame, test_frame = None, None
    if not _is_source(data):
        frame, names = _frame(name, data)
        is_pair = not is_frame(data)
        if unusable := sorted(reading.keys() & ({"target", *_FILE_OPTIONS} if is_pair else _FILE_OPTIONS)):
            raise TypeError(f"{name}: cannot honour {', '.join(unusable)} for data that is in memory")

        def name_of(label: Any) -> str:
            return names.get(label, str(label))

        reading |= {key: name_of(reading[key]) for key in reading.keys() & {"target", "weight"}}
        reading |= {key: [*map(name_of, reading[key])] for key in reading.keys() & _COLUMN_LISTS}
        reading |= {"target": frame.names[-1]} if is_pair else {}
        resampling = settings["resampling"]
        columns = {key: name_of(resampling[key]) for key in resampling.keys() & {"group", "time"}}
        settings = settings | {"resampling": resampling | columns}
    if test is not None and not _is_source(test):
        test_frame, _ = _frame("test", test)
        if not is_frame(test) and "target" in reading:
            test_frame.names[-1] = reading["target"]
    sources = _given(source=data if frame is None else name, test=test if test_frame is None else "test")
    return Task.divide(
        _json(settings), _json(sources | _given(name=name) | reading), frame, test_frame, n_jobs
    )


def _frame(name: str | None, data: Any) -> tuple[Frame, dict[Any, str]]:
    """A frame, or a pair with its labels as the last column; and the name of each of its column labels."""
    if not is_frame(data) and not _is_pair(data):
        raise TypeError(
            f"{name}: give a file, a bundled set's name, a frame or (X, y), not {type(data).__name__}"
        )
    X, y = (data, None) if is_frame(data) else data
    rows = as_rows(X)
    frame = frame_of(rows, names_of(rows))
    if y is not None:
        target = own if isinstance(own := getattr(y, "name", None), str) and own else "y"
        while target in frame.names:
            target += "_"
        labels = y if isinstance(y, pd.Series) else pd.Series(column_or_1d(y, warn=True))
        frame.names.append(target)
        frame.columns.append(column_of(labels, target))
    return frame, dict(zip(labels_of_columns(rows), names_of(rows), strict=True))


def _text_labels(data: Any, target: Any) -> set[str]:
    """The labels of data in memory, if they are text. To a study, "1" and 1 are alike."""
    if is_frame(data):
        usual = next((own for own in data.columns if str(own).lower() == "class"), data.columns[-1])
        labels = data[target if target in list(data.columns) else usual]
    else:
        labels = data[1] if _is_pair(data) else []
    return {label for label in pd.unique(np.ravel(labels)).tolist() if isinstance(label, str)}
