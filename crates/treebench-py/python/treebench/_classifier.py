"""What estimators of classes add."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin

from . import _settings
from ._base import TreeEstimator
from ._cells import Cells
from ._frames import Naming
from ._names import LABEL_TYPE, spell, type_of
from ._native import Columns, Model
from ._table import Table, labelled


@dataclass(kw_only=True, eq=False, repr=False)
class TreeClassifier(ClassifierMixin, TreeEstimator):  # type: ignore[misc]
    """The base of treebench's classifiers."""

    class_weight: dict[Any, float] | str | None = None
    threshold: float | str | None = None
    costs: dict[Any, float] | str | None = None

    def predict(self, X: Any) -> NDArray[Any]:
        """Each row's label. A frame's columns and categories are matched by name."""
        cells = self._cells(X)
        return self._labels.take(self._model.predict(cells, self.n_jobs))

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Each row's probability for each of `classes_`."""
        cells = self._cells(X)
        probabilities = self._model.predict_proba(cells, self.n_jobs).reshape(-1, len(self._labels))
        return probabilities if self._class_order is None else probabilities[:, self._class_order]

    def predict_log_proba(self, X: Any) -> NDArray[np.float64]:
        """The logarithm of `predict_proba`."""
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))

    def _table(
        self, cells: Cells, columns: Columns, y: Any, weights: Any, declared: Any = None, *, is_first: bool
    ) -> tuple[Table, NDArray[Any]]:
        table, classes = labelled(cells, columns, y, weights, declared, is_first)
        if is_first:
            return table, classes
        if isinstance(classes[0], str) != isinstance(self._labels[0], str):
            raise ValueError(
                f"y holds {classes[0]!r}, but the classes are like {self._labels[0]!r}; use one type"
            )
        return table._replace(classes=self._names_of(classes)), classes

    def _names_of(self, labels: Iterable[Any]) -> list[str]:
        """The labels' names in the model, which may be spelled as a file had them."""
        known = dict(zip(self._labels, self._model.classes, strict=True))
        return [known.get(label, spell(label)) for label in labels]

    def _positive(self, label: Any) -> str | None:
        if label is None and self.n_classes_ == 2 and not isinstance(self.threshold, str):
            label = self.classes_[1]
        return None if label is None else self._names_of([label])[0]

    def _by_output(self, numbers: NDArray[np.float64], total: float) -> NDArray[np.float64]:
        if numbers.shape[-1] > 1:
            return numbers if self._class_order is None else numbers[..., self._class_order]
        return numbers[..., 0] if self._class_order is None else total - numbers[..., 0]

    def _texts(self, classes: NDArray[Any] | None = None) -> list[tuple[str, str]]:
        arguments = self._arguments()
        if isinstance(self.class_weight, Mapping) and classes is not None:
            arguments["class_weight"] = _settings.class_factors(self.class_weight, classes)
        # Rust's second class may be another, as it puts "9" before "10".
        if isinstance(self.threshold, Real) and classes is not None and isinstance(classes[-1], str):
            arguments["threshold"] = f"{classes[-1]}:{_settings.text(self.threshold)}"
        return _settings.texts(arguments)

    def _adopt(self, model: Model, labels: dict[str, Any], dtype: np.dtype[Any], naming: Naming) -> Self:
        self._labels = np.array([labels[name] for name in model.classes], dtype=dtype)
        # scikit-learn's metrics count on NumPy's order.
        order = np.argsort(self._labels)
        self._class_order = order if (np.diff(order) != 1).any() else None
        self.classes_, self.n_classes_ = self._labels[order], len(order)
        return super()._adopt(model.with_metadata({LABEL_TYPE: type_of(self._labels)}), labels, dtype, naming)
