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
from sklearn.base import BaseEstimator, is_classifier
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _settings
from ._cells import FLOATS, Cells, Rows, as_rows, read_for, read_for_training, warn
from ._frames import Naming, is_frame, labels_of_columns, names_of, naming_of
from ._names import LABEL_TYPE, labels_of, spell
from ._native import Columns, Learner, Model, tune
from ._table import FilePath, Table, with_related_rows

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
# A key of a model's metadata.
_NAMING = "python:columns"
_PYTHON_ONLY = ("keep", "n_jobs", "oob_score")


class Explanation(dict[str, Any]):
    """The reasons for a prediction, with the keys of `treebench explain --format json`. It prints as text."""

    text = ""

    def __repr__(self) -> str:
        return self.text

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(self.text)


@dataclass(kw_only=True, eq=False, repr=False)
class TreeEstimator(BaseEstimator):  # type: ignore[misc]
    """The base of treebench's estimators."""

    # The learner's name in specs.
    _name: ClassVar[str]

    preset: Literal["default", "published"] | None = None
    max_depth: int | ByPreset | None = None
    min_samples_split: float | None = None
    min_samples_leaf: float | None = None
    blend: float | None = None
    max_features: float | str | None = None
    rounds: int | Literal["auto"] | None = None
    learning_rate: float | Literal["auto"] | None = None
    l2: float | Literal["auto"] | None = None
    subsample: float | Literal["auto"] | None = None
    max_bins: int | ByPreset | None = "preset"
    monotone: Mapping[str, Literal["+", "-"]] | str | None = None
    seed: int | None = None
    random_state: int | np.random.RandomState | None = None
    oob_score: bool = False
    keep: str | Sequence[str] | None = None
    n_jobs: int | None = None

    def __init_subclass__(cls, name: str | None = None, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if name is not None:
            cls._name = name
            about = inspect.cleandoc(cls.__doc__ or cls.__bases__[0].__doc__ or "")
            cls.__doc__ = about + _PARAMETERS + _settings.reference(name, cls)

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, *, groups: Any = None, times: Any = None
    ) -> Self:
        """Fit on an array or a frame. NaN and None are missing values, and columns of text are categories.

        Pruning and early stopping hold rows out. With `groups` they keep each group on one side, and with
        `times`, which are numbers or dates, they hold out the latest rows. Each has one value per row.
        """
        return self._fit(X, y, sample_weight, related=(groups, times))

    def tune(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        measure: str | None = None,
        positive: Any = None,
        groups: Any = None,
        times: Any = None,
    ) -> Self:
        """Like `fit`, but first chooses the arguments that were left out, by 5-fold cross-validation.

        They are in `best_params_` afterwards, and their mean score is `best_score_`. `measure` is accuracy
        or R² unless it names another, and `positive` is the class that precision and recall are about.
        The folds respect `groups` or `times`.
        """
        return self._fit(X, y, sample_weight, tuned_by=(measure, positive), related=(groups, times))

    def evaluate(
        self, X: Any, y: Any, sample_weight: Any = None, *, positive: Any = None, costs: Any = None
    ) -> dict[str, Any]:
        """Measures, confusions, calibration and permutation importance, as in `treebench evaluate`."""
        table, _ = self._table(
            self._cells(X), Columns.of_model(self._model), y, sample_weight, is_first=False
        )
        prices = None if costs is None else _settings.text(costs)
        text = self._model.evaluate(table, self._positive(positive), prices, self.n_jobs)
        found: dict[str, Any] = json.loads(text)
        return found

    def shap_values(self, X: Any) -> NDArray[np.float64]:
        """Exact SHAP values by row and column, and by class if there are more than two.

        With `expected_value_` they add up to the number, the probability, or a boosted model's raw score.
        Of two classes they explain the second.
        """
        cells = self._cells(X)
        return self._by_output(self._model.shap_values(cells, self.n_jobs), 0)

    def shap_explanation(self, X: Any) -> Any:
        """`shap_values` as a `shap.Explanation`, which all of that package's plots take."""
        import shap

        values, cells = self.shap_values(X), self._cells(X)
        return shap.Explanation(
            values,
            base_values=np.stack([self.expected_value_] * len(values)),
            data=cells,
            display_data=np.array(self._model.spelled(cells), dtype=object).reshape(cells.shape),
            feature_names=self._model.names,
        )

    def apply(self, X: Any) -> NDArray[np.intp]:
        """The node that answers each row; for an ensemble, one column per tree."""
        cells = self._cells(X)
        nodes = self._model.apply(cells, self.n_jobs).astype(np.intp)
        is_single = self._model.ensemble == "single"
        return nodes if is_single else nodes.reshape(-1, self._model.n_trees)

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
        """The model as `treebench show` prints it. `depth` folds it, and `tree` picks one of an ensemble."""
        return self._fitted().show(format, str(depth), tree)

    def to_onnx(self) -> bytes:
        """The file that `treebench export --format onnx` writes."""
        return self._fitted().to_onnx()

    def to_sql(self, table: str = "data", keep: str | Sequence[str] = ()) -> str:
        """One SELECT that predicts the rows of `table`, after passing on its columns in `keep`."""
        return self._fitted().to_sql(table, [keep] if isinstance(keep, str) else list(keep))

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
        """The number of nodes that can answer, summed over an ensemble."""
        return self._fitted().size()[1]

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        """Each column's share of the fall in impurity, which favours columns with many values.

        `evaluate` gives permutation importances, which do not.
        """
        return np.array(self._fitted().feature_importances())

    @property
    def expected_value_(self) -> Any:
        """What `shap_values` start from: the output when no cell of a row is known."""
        try:
            base = np.array(self._fitted().shap_base())
        except ValueError as refusal:
            raise AttributeError(refusal) from refusal
        return self._by_output(base, 0 if self._model.ensemble == "boosting" else 1)[()]

    @property
    def oob_score_(self) -> float:
        """A forest's accuracy or R² on the training rows, each judged by the trees that did not draw it."""
        if (score := self._fitted().out_of_bag_score) is None:
            raise AttributeError("oob_score_ needs a forest that was fitted with oob_score=True")
        return score

    @property
    def spec_(self) -> str:
        """The fitted learner, as the command line's `--learner` takes it."""
        return self._fitted().learner.spec

    def _table(
        self, cells: Cells, columns: Columns, y: Any, weights: Any, declared: Any = None, *, is_first: bool
    ) -> tuple[Table, NDArray[Any]]:
        """The table, and the labels that its classes stand for. `is_first` is false for a fitted model."""
        raise NotImplementedError

    def _positive(self, label: Any) -> str | None:
        """The name of the class that precision and recall are about."""
        return None if label is None else str(label)

    def _by_output(self, numbers: NDArray[np.float64], total: float) -> NDArray[np.float64]:
        """Orders the last axis as `classes_`, or drops it. Two classes' numbers add up to `total`."""
        return numbers[..., 0]

    def _arguments(self) -> dict[str, Any]:
        """The given arguments that are Rust's to read. Subclasses translate those that it does not know."""
        return {key: value for key, value in _settings.given(self).items() if key not in _PYTHON_ONLY}

    def _texts(self, classes: NDArray[Any] | None = None) -> list[tuple[str, str]]:
        return _settings.texts(self._arguments())

    def _learner(self) -> Learner:
        return Learner(self._name, self._texts())

    def _spec(self) -> str | None:
        """The learner as text, unless it depends on Python code."""
        return self._learner().spec

    def _fit(
        self,
        X: Any,
        y: Any,
        weights: Any,
        declared: Any = None,
        tuned_by: tuple[str | None, Any] | None = None,
        related: tuple[Any, Any] = (None, None),
    ) -> Self:
        rows, keep = as_rows(X), [self.keep] if isinstance(self.keep, str) else list(self.keep or ())
        cells, columns = read_for_training(rows, keep, self.n_jobs)
        table, classes = self._table(cells, columns, y, weights, declared, is_first=True)
        table = with_related_rows(table, *related)
        settings, chosen = self._texts(classes), None
        if tuned_by is not None:
            measure, positive = tuned_by
            name = None if positive is None else spell(positive)
            chosen, score = tune(self._name, settings, table, measure, name, self.n_jobs)
        model = self._grow(Learner(self._name, settings + (chosen or [])), table)
        self._adopt(model, dict(zip(table.classes, classes, strict=True)), classes.dtype, naming_of(rows))
        if self._naming == "text" and len(names := names_of(rows)) == self.n_features_in_:
            # The model's own names are trimmed.
            self.feature_names_in_ = np.array(names, dtype=object)
        if chosen is not None:
            self.best_params_, self.best_score_ = _settings.as_arguments(chosen), score
        return self

    def _grow(self, learner: Learner, table: Table, hooks: Hooks = (None, None)) -> Model:
        model, notices = learner.fit(table, self.n_jobs, self.oob_score, hooks)
        warn(notices)
        return model

    @classmethod
    def _of(cls, model: Model) -> Self:
        if model.learner.name != Learner(cls._name, []).name or is_classifier(cls()) != bool(model.classes):
            kind = f"{model.learner.name} of {'classes' if model.classes else 'a number'}"
            raise ValueError(f"the model is a {kind}, not a {cls.__name__}; use treebench.load")
        estimator, notes = cls(**_settings.arguments_of(model.learner, cls._name)), model.metadata
        labels = labels_of(model.classes, notes.get(LABEL_TYPE))
        naming = cast(Naming, notes.get(_NAMING, "none" if model.is_unnamed else "text"))
        return estimator._adopt(model, dict(zip(model.classes, labels, strict=True)), labels.dtype, naming)

    def _adopt(self, model: Model, labels: dict[str, Any], dtype: np.dtype[Any], naming: Naming) -> Self:
        """Set every fitted attribute. `labels` has the label for each name of a class."""
        self._model = model.with_metadata({_NAMING: naming})
        self._naming, self.n_features_in_, self.n_outputs_ = naming, len(model.names), 1
        self.__dict__.pop("best_params_", None)
        self.__dict__.pop("best_score_", None)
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


@dataclass(kw_only=True, eq=False, repr=False)
class Pruned(TreeEstimator):
    """The parameters of single trees and forests, which boosting has no use for."""

    min_weight_fraction_leaf: float = 0.0
    max_size: int | None = None
    teacher: Literal["none", "auto", "forest", "boost"] | None = None
    search: int | None = None
    prune: float | Literal["auto"] | None = None
    shrink: float | Literal["auto"] | None = None
    trees: int | None = None
