"""Any scikit-learn estimator as a learner in a study."""

import inspect
import json
import pickle
import sys
import uuid
from contextlib import suppress
from typing import Any

import joblib
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.compose import ColumnTransformer

from . import _native
from ._cells import UNSEEN, Cells, Column


class Outsider:
    """Fits a fresh clone per fold, exactly as a study file's `class` is fitted."""

    def __init__(self, name: str | None, estimator: Any) -> None:
        self.estimator = clone(estimator)
        self.description = " ".join(repr(estimator).split())
        self.name = name or self.description
        self.fingerprint = _fingerprint(self.estimator)

    def answer(
        self,
        columns: list[Column],
        n_classes: int,
        train: Cells,
        labels: NDArray[np.uint32],
        weights: Cells | None,
        test: Cells,
        seed: int,
    ) -> tuple[Cells, str]:
        """The test rows' probabilities, and the details of the fit as JSON."""
        estimator = clone(self.estimator)
        parameters = estimator.get_params()
        unseeded = [key for key in parameters if key.endswith("random_state") and parameters[key] is None]
        estimator.set_params(**{key: seed for key in unseeded if parameters.get(key[:-12] + "seed") is None})
        counts = [None if categories is None else len(categories) for _, _, categories in columns]
        rows: tuple[Any, Any] = train, test
        encodes_itself = any(isinstance(part, ColumnTransformer) for part in parameters.values())
        if encodes_itself:
            rows = _frame(train, columns), _frame(test, columns)
        probabilities, details = _native.sklearn_adapter.answer(
            estimator, None if encodes_itself else counts, n_classes, rows[0], labels, weights, rows[1]
        )
        return probabilities, json.dumps(details)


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
