"""Any scikit-learn estimator as a learner in a study."""

import inspect
import json
import pickle
import sys
import uuid
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeAlias

import joblib
import pandas as pd
from sklearn.base import clone
from sklearn.compose import ColumnTransformer

from . import _native
from ._cells import Cells

# A name, whether the column holds dates, and its categories.
Column: TypeAlias = tuple[str, bool, list[str] | None]
UNSEEN = -1.0


class Outsider:
    """Fits a fresh clone per fold, exactly as a study file's `class` is fitted."""

    def __init__(
        self, name: str | None, estimator: Any, grid: Mapping[str, Sequence[Any]], size: Any
    ) -> None:
        self.estimator = clone(estimator)
        self.description = " ".join(repr(estimator).split())
        self.name = name or self.description
        self.task = _native.sklearn_adapter.libraries.task(estimator)
        # The classes of the data sets whose labels must stay text.
        self.text_labels: list[set[str]] = []
        # A grid may hold any objects, so the study knows each by its text.
        self.values = {key: {_text(value): value for value in values} for key, values in grid.items()}
        for key, values in self.values.items():
            if len(values) < len(grid[key]):
                raise ValueError(f"{self.name}: values of {key} in the grid print alike; list each once")
            for value in values.values():
                clone(estimator).set_params(**{key: value})
        self.entry = json.dumps({"grid": {key: list(own) for key, own in self.values.items()}, "size": size})
        self.fingerprint = _fingerprint(self.estimator)

    def answer(
        self,
        columns: list[Column],
        classes: list[str],
        train: Cells,
        targets: Cells,
        weights: Cells | None,
        test: Cells,
        seed: int,
        threads: int,
        settings: list[tuple[str, str]],
    ) -> tuple[Cells, str]:
        """The adapter's table of predictions, and the details of the fit as JSON."""
        estimator = clone(self.estimator)
        if settings:
            estimator.set_params(**{key: self._value(key, text) for key, text in settings})
        counts = [None if categories is None else len(categories) for _, _, categories in columns]
        adapter = _native.sklearn_adapter
        job = adapter.Job(
            counts, classes, train, targets, weights, test, seed, threads, set(classes) in self.text_labels
        )
        has_transformer = any(isinstance(part, ColumnTransformer) for part in estimator.get_params().values())
        if has_transformer or "treebench" in adapter.libraries.packages(estimator):
            job = job._replace(n_categories=None, train=_frame(train, columns), test=_frame(test, columns))
        table, details = adapter.answer(estimator, job)
        return table, json.dumps(details)

    def _value(self, key: str, text: str) -> Any:
        """A value of the grid, or else one that a limit on size sets."""
        if text in self.values.get(key, ()):
            return clone(self.values[key][text], safe=False)
        with suppress(json.JSONDecodeError):
            return json.loads(text)
        return None if text == "none" else text


def _text(value: Any) -> str:
    return "none" if value is None else " ".join(str(value).split())


def _frame(cells: Cells, columns: list[Column]) -> pd.DataFrame:
    frame = pd.DataFrame(cells, columns=[name for name, _, _ in columns])
    for name, is_date, categories in columns:
        if is_date:
            frame[name] = pd.to_datetime(frame[name], unit="s")
        elif categories is not None:
            frame[name] = frame[name].map({UNSEEN: "(unseen)"} | dict(enumerate(categories)))
    return frame


def _fingerprint(estimator: Any) -> str:
    """What must stay the same for saved results to be reused. One that cannot be worked out never does."""
    source = ""
    with suppress(OSError, TypeError):
        source = inspect.getsource(type(estimator))
    version = getattr(sys.modules.get(type(estimator).__module__.partition(".")[0]), "__version__", "")
    try:
        return str(joblib.hash((estimator, source, version)))
    except (pickle.PicklingError, AttributeError, TypeError):
        return uuid.uuid4().hex
