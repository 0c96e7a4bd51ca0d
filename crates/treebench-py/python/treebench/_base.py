"""What all estimators do."""

import base64
import inspect
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self, TypeAlias, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _settings
from ._cells import FLOATS, Cells, Rows, as_rows, read_for, read_for_training, warn
from ._frames import Naming, is_frame, labels_of_columns, names_of, naming_of
from ._names import labels_of, type_of
from ._native import Learner, Model
from ._table import FilePath, Table, labelled

# The default of an argument for which None means "no limit", and the presets differ.
ByPreset: TypeAlias = Literal["preset"]
# What a hypothesis tree calls: to order features, and after each epoch.
Hooks: TypeAlias = tuple[
    Callable[[Cells, Cells], list[list[int]]] | None, Callable[[int, float, int], None] | None
]

_PARAMETERS = """

Arguments that are left out take the preset's values. One that can have no effect is an error in `fit`.

Parameters
----------
preset : "default" or "published"
    our best form of the idea, or the algorithm as its authors released it
n_jobs : default None
    threads: None is one, and -1 is every core; they never change the model
oob_score : default False
    whether a forest works out `oob_score_`
keep : default None
    columns to use even though their names and values say that they are ids
"""
# Keys of a model's metadata.
_LABEL_TYPE, _NAMING = "python:labels", "python:columns"


class Explanation(dict[str, Any]):
    """The reasons for a prediction, with the keys of `treebench explain --format json`. It prints as text."""

    text = ""

    def __repr__(self) -> str:
        return self.text

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(self.text)


@dataclass(kw_only=True, eq=False, repr=False)
class TreeClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """The base of treebench's estimators."""

    # The learner's name in specs.
    _name: ClassVar[str]

    preset: Literal["default", "published"] | None = None
    max_depth: int | ByPreset | None = None
    min_samples_split: float | None = None
    min_samples_leaf: float | None = None
    min_weight_fraction_leaf: float = 0.0
    prune: float | Literal["auto"] | None = None
    shrink: float | Literal["auto"] | None = None
    blend: float | None = None
    trees: int | None = None
    max_features: float | str | None = None
    class_weight: dict[Any, float] | str | None = None
    seed: int | None = None
    random_state: int | np.random.RandomState | None = None
    oob_score: bool = False
    keep: str | Sequence[str] | None = None
    n_jobs: int | None = None

    def __init_subclass__(cls, name: str | None = None, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if name is not None:
            cls._name = name
            cls.__doc__ = inspect.cleandoc(cls.__doc__ or "") + _PARAMETERS + _settings.reference(name)

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit on an array or a frame. NaN and None are missing values, and columns of text are categories."""
        return self._fit(X, y, sample_weight)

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

    def apply(self, X: Any) -> NDArray[np.intp]:
        """The node that answers each row; for a forest, one column per tree."""
        cells = self._cells(X)
        nodes = self._model.apply(cells, self.n_jobs).astype(np.intp)
        trees = dict(self._model.learner.settings).get("trees", "none")
        return nodes if trees == "none" else nodes.reshape(-1, int(trees))

    def explain(self, X: Any, row: int | None = None) -> Explanation:
        """Why one row gets its prediction. `X` is that row, or a table and `row` a position in it."""
        if isinstance(X, pd.Series):
            X = X.to_frame().T
        elif sparse.issparse(X):
            X = X.tocsr()
        elif not is_frame(X) and np.ndim(X[0]) == 0:
            X = [list(X)]
        n_rows = len(X) if isinstance(X, list) else X.shape[0]
        if (row is None and n_rows != 1) or not -n_rows <= (row or 0) < n_rows:
            raise ValueError(f"X has {n_rows} rows; choose one with row=, counting from 0")
        at = (row or 0) % n_rows
        cells = self._cells(X[at : at + 1])
        text, data = self._model.explain(cells[0].tolist())
        explanation = Explanation(json.loads(data))
        explanation.text = text.rstrip()
        return explanation

    def show(
        self,
        format: Literal["text", "rules", "json", "dot", "svg"] = "text",
        *,
        depth: int | Literal["auto", "all"] = "auto",
        tree: int | None = None,
    ) -> str:
        """The model as `treebench show` prints it. `depth` folds it, and `tree` picks one of a forest."""
        return self._fitted().show(format, str(depth), tree)

    def to_onnx(self) -> bytes:
        """The file that `treebench export --format onnx` writes."""
        return self._fitted().to_onnx()

    def save(self, path: FilePath) -> None:
        """Write the command line's model file, atomically."""
        self._fitted().save(path)

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Read a model of this class's learner. `treebench.load` reads any."""
        return cls._of(Model.load(path))

    def get_depth(self) -> int:
        """The most edges from the root to a node."""
        return self._fitted().size()[2]

    def get_n_leaves(self) -> int:
        """The number of nodes that can answer, summed over a forest."""
        return self._fitted().size()[1]

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        """Each column's share of the fall in impurity."""
        return np.array(self._fitted().feature_importances())

    @property
    def oob_score_(self) -> float:
        """A forest's accuracy on the training rows, each judged by the trees that did not draw it."""
        if (accuracy := self._fitted().out_of_bag_accuracy) is None:
            raise AttributeError("oob_score_ needs a forest that was fitted with oob_score=True")
        return accuracy

    @property
    def spec_(self) -> str:
        """The fitted learner, as the command line's `--learner` takes it."""
        return self._fitted().learner.spec

    def _arguments(self, n_rows: int) -> dict[str, Any]:
        """The given arguments that are Rust's to read. Subclasses translate those that it does not know."""
        arguments = _settings.given(self)
        for key in ("keep", "n_jobs", "oob_score"):
            arguments.pop(key, None)
        for key, least in (("min_samples_split", 2), ("min_samples_leaf", 1)):
            if isinstance(share := arguments.get(key), float | np.floating) and 0 < share <= 1:
                arguments[key] = max(least, int(np.ceil(share * n_rows)))
        return arguments

    def _learner(self, n_rows: int, classes: NDArray[Any] | None = None) -> Learner:
        arguments = self._arguments(n_rows)
        if isinstance(self.class_weight, Mapping) and classes is not None:
            arguments["class_weight"] = _settings.class_factors(self.class_weight, classes)
        return Learner(self._name, [(key, _settings.text(value)) for key, value in arguments.items()])

    def _spec(self) -> str | None:
        """The learner as text, unless it depends on Python code or on the size of the data."""
        spec = self._learner(0).spec
        return spec if self._learner(10**12).spec == spec else None

    def _fit(self, X: Any, y: Any, weights: Any, declared: Any = None) -> Self:
        rows, keep = as_rows(X), [self.keep] if isinstance(self.keep, str) else list(self.keep or ())
        table, classes = labelled(*read_for_training(rows, keep, self.n_jobs), y, weights, declared)
        model = self._grow(self._learner(len(table.cells), classes), table)
        self._adopt(model, dict(zip(table.classes, classes, strict=True)), classes.dtype, naming_of(rows))
        if self._naming == "text" and len(names := names_of(rows)) == self.n_features_in_:
            # The model's own names are trimmed.
            self.feature_names_in_ = np.array(names, dtype=object)
        return self

    def _grow(self, learner: Learner, table: Table, hooks: Hooks = (None, None)) -> Model:
        model, notices = learner.fit(table, self.n_jobs, self.oob_score, hooks)
        warn(notices)
        return model

    @classmethod
    def _of(cls, model: Model) -> Self:
        if model.learner.name != Learner(cls._name, []).name:
            raise ValueError(f"the model is {model.learner.name}'s, not a {cls.__name__}; use treebench.load")
        estimator, notes = cls(**_settings.arguments_of(model.learner, cls._name)), model.metadata
        labels = labels_of(model.classes, notes.get(_LABEL_TYPE))
        naming = cast(Naming, notes.get(_NAMING, "none" if model.is_unnamed else "text"))
        return estimator._adopt(model, dict(zip(model.classes, labels, strict=True)), labels.dtype, naming)

    def _adopt(self, model: Model, labels: dict[str, Any], dtype: np.dtype[Any], naming: Naming) -> Self:
        """Set every fitted attribute. `labels` has the label for each name of a class."""
        self._labels = np.array([labels[name] for name in model.classes], dtype=dtype)
        # Rust puts "9" before "10", and scikit-learn's metrics count on NumPy's order.
        order = np.argsort(self._labels)
        self._class_order = order if (np.diff(order) != 1).any() else None
        self.classes_, self.n_classes_, self.n_outputs_ = self._labels[order], len(order), 1
        self._model = model.with_metadata({_LABEL_TYPE: type_of(self._labels), _NAMING: naming})
        self._naming, self.n_features_in_ = naming, len(model.names)
        is_plain = naming != "text" and self._model.takes_plain_numbers
        self._plain_shape = (self.n_features_in_,) if is_plain else None
        self.__dict__.pop("feature_names_in_", None)
        if naming == "text":
            self.feature_names_in_ = np.array(model.names, dtype=object)
        return self

    def _fitted(self) -> Model:
        check_is_fitted(self)
        return self._model

    def _cells(self, X: Any) -> Cells:
        # scikit-learn's validation takes many times as long as predicting one row.
        is_plain = type(X) is np.ndarray and X.shape[1:] == getattr(self, "_plain_shape", None)
        if is_plain and X.dtype in FLOATS and X.flags.aligned:
            return X  # type: ignore[no-any-return]
        check_is_fitted(self)
        return read_for(self._model, *self._with_names(as_rows(X)), self.n_jobs)

    def _with_names(self, rows: Rows) -> tuple[Rows, list[str]]:
        """`rows` and their columns' names, which are the model's if only their order identifies them."""
        own, labels, naming = self._model.names, labels_of_columns(rows), naming_of(rows)
        names = [str(label) for label in labels]
        has_names = naming in ("text", "other") or (naming == "numbered" and set(own) <= set(names))
        if self._naming in ("text", "other") and has_names:
            return rows, names
        if self._naming == "numbered" and naming == "other" and set(labels) == set(range(len(own))):
            return rows, [own[label] for label in labels]
        shaped = rows if isinstance(rows, np.ndarray | pd.DataFrame) else pd.DataFrame(columns=names)
        validate_data(self, shaped, reset=False, skip_check_array=True)
        return rows, own

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def _repr_svg_(self) -> str | None:
        return self.show("svg") if self.__sklearn_is_fitted__() else None

    def _repr_mimebundle_(self, **kwargs: Any) -> Any:
        if (svg := self._repr_svg_()) is None:
            return super()._repr_mimebundle_(**kwargs)
        # Notebooks prefer HTML, and would otherwise show scikit-learn's box.
        data = base64.b64encode(svg.encode()).decode()
        image = f'<img alt="The fitted tree" src="data:image/svg+xml;base64,{data}">'
        return {"text/plain": repr(self), "image/svg+xml": svg, "text/html": image}
