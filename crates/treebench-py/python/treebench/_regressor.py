"""What estimators of a number add."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from sklearn.base import RegressorMixin

from ._base import TreeEstimator
from ._cells import Cells
from ._native import Columns
from ._table import Table, with_numbers


@dataclass(kw_only=True, eq=False, repr=False)
class TreeRegressor(RegressorMixin, TreeEstimator):  # type: ignore[misc]
    """The base of treebench's regressors."""

    loss: Literal["auto", "quantile"] | None = None
    quantile: float | None = None

    def predict(self, X: Any) -> NDArray[np.float64]:
        """Each row's number. A frame's columns and categories are matched by name."""
        cells = self._cells(X)
        return self._model.predict_values(cells, self.n_jobs)

    def _table(
        self, cells: Cells, columns: Columns, y: Any, weights: Any, declared: Any = None, *, is_first: bool
    ) -> tuple[Table, NDArray[Any]]:
        return with_numbers(cells, columns, y, weights), np.empty(0)
