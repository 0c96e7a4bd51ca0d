"""Each learner's parameters, and what its classifier and its regressor share."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from ._base import ByPreset, Hooks, Pruned
from ._binary import BinaryTrees, DropIn
from ._cells import Cells
from ._native import Columns, Learner, Model
from ._table import Table


@dataclass(kw_only=True, eq=False, repr=False)
class Isodendron(Pruned):
    """A tree that takes the most even split, without looking at labels.

    The original's `max_deep` is `max_depth`, and its `p_min=(4, 5)` works too.
    """

    max_depth: int | ByPreset | None = "preset"
    max_deep: int | ByPreset | None = "preset"
    p_min: float | Fraction | tuple[int, int] | str | None = None
    max_targets: int | ByPreset | None = "preset"
    numeric: Literal["threshold", "codes", "bins"] | None = None
    bins: int | None = None
    ties: Literal["cohesion", "spread", "first-seen"] | None = None
    decay: float | Literal["none", "stored"] | None = None

    def _learn_more(self, X: Any, y: Any, weights: Any, declared: Any = None) -> Self:
        if not self.__sklearn_is_fitted__():
            return self._fit(X, y, weights, declared)
        if changed := [
            key for key, value in self._growth().items() if value != self._grown_with.get(key, value)
        ]:
            raise ValueError(
                f"partial_fit keeps the splits, so it cannot honour a new {changed[0]}; call fit"
            )
        table, new = self._table(
            self._cells(X), Columns.of_model(self._model), y, weights, declared, is_first=False
        )
        model, diagnostics = self._learner().update(self._model, table, self.n_jobs)
        if unmet := sorted(set(table.classes) - set(model.classes)) if declared is not None else []:
            raise ValueError(f"classes adds {unmet}, which no row has; give the classes of the first call")
        old = getattr(self, "_labels", new)
        labels = dict(zip(table.classes, new, strict=True)) | dict(zip(self._model.classes, old, strict=True))
        self._adopt(model, labels, np.result_type(new, old), self._naming)
        self.diagnostics_: dict[str, Any] = json.loads(diagnostics)
        return self

    def _arguments(self) -> dict[str, Any]:
        arguments = super()._arguments()
        if isinstance(self.p_min, float) and 0 <= self.p_min <= 1:
            arguments["p_min"] = Fraction(self.p_min).limit_denominator(10**9)
        return arguments

    def _growth(self) -> dict[str, Any]:
        """The arguments that an update cannot change."""
        free = ("decay", "max_targets", "n_jobs")
        return {key: value for key, value in self.get_params().items() if key not in free}

    def _adopt(self, *fitted: Any, **more: Any) -> Self:
        self._grown_with = self._growth()
        self.__dict__.pop("diagnostics_", None)
        return super()._adopt(*fitted, **more)


@dataclass(kw_only=True, eq=False, repr=False)
class HypothesisTree(Pruned):
    """A tree of boxes, each around one training row.

    Unless `preset` or `carving` is given, a parameter that only the original has selects the published
    preset. `feature_scorer` is "kadane", or a function of the bad and the good rows' offsets from the anchor
    that returns an object whose `candidate_orderings()` gives lists of features to try.
    `verbose=1` prints progress.
    """

    carving: Literal["residual", "net"] | None = None
    bound_penalty: float | None = None
    max_epochs: int | None = None
    early_stop_epochs: int | None = None
    carve_budget: int | None = None
    carve_budget_step: int | None = None
    softness: float | None = None
    match_strategy: Literal["scored", "closer"] | None = None
    standardize: bool | None = None
    feature_scorer: Literal["kadane"] | Callable[[NDArray[np.float32], NDArray[np.float32]], Any] | None = (
        None
    )
    verbose: int = 0

    def _arguments(self) -> dict[str, Any]:
        arguments = super()._arguments()
        usual, published = (
            dict(Learner(self._name, [("preset", own)]).settings) for own in ("default", "published")
        )
        if self.carving is None and arguments.keys() & {"feature_scorer", *published.keys() - usual.keys()}:
            arguments.setdefault("preset", "published")
        if self.feature_scorer is not None and (self.carving or arguments.get("preset")) not in (
            "net",
            "published",
        ):
            raise ValueError("only carving=net orders features; set it, or drop feature_scorer")
        arguments.pop("verbose", None)
        scorer = arguments.pop("feature_scorer", "kadane")
        if scorer != "kadane" and not callable(scorer):
            raise ValueError(f'feature_scorer={scorer!r}: use "kadane" or a callable')
        return arguments

    def _spec(self) -> str | None:
        return None if callable(self.feature_scorer) else super()._spec()

    def _grow(self, learner: Learner, table: Table, hooks: Hooks = (None, None)) -> Model:
        scorer: Any = self.feature_scorer

        def ordering(bad: Cells, good: Cells) -> list[list[int]]:
            return [list(order) for order in scorer(bad, good).candidate_orderings()]

        def on_epoch(index: int, errors: float, clusters: int) -> None:
            print(f"epoch {index}: {errors:g} errors, {clusters} clusters")

        hooks = (ordering if callable(scorer) else None, on_epoch if self.verbose else None)
        model = super()._grow(learner, table, hooks)
        if self.verbose:
            print("fitted: {} nodes, {} leaves, depth {}".format(*model.size()))
        return model


@dataclass(kw_only=True, eq=False, repr=False)
class AsymTree(DropIn):
    """A binary tree that favours cuts with one side's centroid far from the boundary.

    `lexicographic=False` or `True` selects the published additive or lexicographic rule, unpruned.
    The original's `eps_impurity` is `epsilon`.
    """

    strategy: Literal["additive", "lexicographic", "proportional"] | None = None
    lambda_: float | None = None
    epsilon: float | None = None
    eps_impurity: float | None = None
    lexicographic: bool | None = None

    def _arguments(self) -> dict[str, Any]:
        arguments = super()._arguments()
        if (lexicographic := arguments.pop("lexicographic", None)) is None:
            return arguments
        if lexicographic not in (False, True):
            raise ValueError(f"lexicographic={lexicographic!r}: use True or False")
        strategy = "lexicographic" if lexicographic else "additive"
        if arguments.setdefault("strategy", strategy) != strategy:
            raise ValueError(
                f"lexicographic={lexicographic} contradicts strategy={self.strategy!r}; keep one"
            )
        return {"preset": "published"} | arguments


@dataclass(kw_only=True, eq=False, repr=False)
class MultiwayId3(Pruned):
    """A tree with one branch per category."""

    max_depth: int | ByPreset | None = "preset"
    growth: Literal["c45", "thesis"] | None = None
    mode: Literal["classic", "median", "binned"] | None = None
    bins: int | None = None
    criterion: Literal["gain-ratio", "entropy", "gini"] | None = None
    unseen: Literal["node", "root"] | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class Cart(DropIn):
    """A binary tree whose splits lower impurity most. `preset="published"` is scikit-learn's tree."""


@dataclass(kw_only=True, eq=False, repr=False)
class Forest(BinaryTrees, Pruned):
    """A random forest of CART trees. `preset="published"` is the plain one, and `n_estimators` is `trees`."""

    n_estimators: int | None = None
    max_features: float | str | None = "sqrt"


@dataclass(kw_only=True, eq=False, repr=False)
class Boost(BinaryTrees):
    """Gradient boosting that needs no tuning. `preset="published"` is the plain algorithm."""

    max_depth: int | ByPreset | None = "preset"


@dataclass(kw_only=True, eq=False, repr=False)
class Distilled(BinaryTrees, Pruned):
    """The most accurate single tree of at most `max_size` conditions, by a teacher and a search."""

    max_size: int | None = 31
