"""A classifier and a regressor for each learner. Their docstrings get the list of parameters from Rust."""

from dataclasses import dataclass
from typing import Any, Literal, Self

from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from ._base import Pruned, TreeEstimator
from ._classifier import TreeClassifier
from ._learners import AsymTree, Boost, Cart, Distilled, Forest, HypothesisTree, Isodendron, MultiwayId3
from ._native import Model
from ._regressor import TreeRegressor
from ._table import FilePath


@dataclass(kw_only=True, eq=False, repr=False)
class IsodendronClassifier(Isodendron, TreeClassifier, name="isodendron"):
    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Learn from more rows. The first call grows the tree, and later ones keep its splits.

        They set `diagnostics_`, and may bring new labels, so `classes` is optional.
        """
        return self._learn_more(X, y, sample_weight, classes)

    def save_isod(self, path: FilePath, *, overwrite: bool = False) -> None:
        """Write the original's `.isod` file, which `load` reads too."""
        self._fitted().save_isod(path, overwrite)


@dataclass(kw_only=True, eq=False, repr=False)
class IsodendronRegressor(Isodendron, TreeRegressor, name="isodendron"):
    def partial_fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from more rows. The first call grows the tree, and later ones keep its splits."""
        return self._learn_more(X, y, sample_weight)


@dataclass(kw_only=True, eq=False, repr=False)
class HypothesisTreeClassifier(HypothesisTree, TreeClassifier, name="hypothesis-tree"):
    pass


@dataclass(kw_only=True, eq=False, repr=False)
class HypothesisTreeRegressor(HypothesisTree, TreeRegressor, name="hypothesis-tree"):
    pass


# scikit-learn's exporters ask for an instance of its class. Inheriting would bring its fitting code along.
@DecisionTreeClassifier.register
@dataclass(kw_only=True, eq=False, repr=False)
class AsymmetryDecisionTreeClassifier(AsymTree, TreeClassifier, name="asymtree"):
    pass


@DecisionTreeRegressor.register
@dataclass(kw_only=True, eq=False, repr=False)
class AsymmetryDecisionTreeRegressor(AsymTree, TreeRegressor, name="asymtree"):
    criterion: Literal["squared_error"] = "squared_error"


@dataclass(kw_only=True, eq=False, repr=False)
class MixedDecisionTreeClassifier(MultiwayId3, TreeClassifier, name="multiway-id3"):
    pass


@dataclass(kw_only=True, eq=False, repr=False)
class MixedDecisionTreeRegressor(MultiwayId3, TreeRegressor, name="multiway-id3"):
    pass


@DecisionTreeClassifier.register
@dataclass(kw_only=True, eq=False, repr=False)
class CartClassifier(Cart, TreeClassifier, name="cart"):
    pass


@DecisionTreeRegressor.register
@dataclass(kw_only=True, eq=False, repr=False)
class CartRegressor(Cart, TreeRegressor, name="cart"):
    criterion: Literal["squared_error"] = "squared_error"


@dataclass(kw_only=True, eq=False, repr=False)
class ForestClassifier(Forest, TreeClassifier, name="forest"):
    pass


@dataclass(kw_only=True, eq=False, repr=False)
class ForestRegressor(Forest, TreeRegressor, name="forest"):
    criterion: Literal["squared_error"] = "squared_error"


@dataclass(kw_only=True, eq=False, repr=False)
class BoostClassifier(Boost, TreeClassifier, name="boost"):
    pass


@dataclass(kw_only=True, eq=False, repr=False)
class BoostRegressor(Boost, TreeRegressor, name="boost"):
    criterion: Literal["squared_error"] = "squared_error"


@dataclass(kw_only=True, eq=False, repr=False)
class DistilledClassifier(Distilled, TreeClassifier, name="distilled"):
    pass


@dataclass(kw_only=True, eq=False, repr=False)
class DistilledRegressor(Distilled, TreeRegressor, name="distilled"):
    criterion: Literal["squared_error"] = "squared_error"


class _MajorityClassifier(Pruned, TreeClassifier, name="majority"):
    """The command line's baseline, so that `load` opens every model."""


@dataclass(kw_only=True, eq=False, repr=False)
class _MeanRegressor(Pruned, TreeRegressor, name="mean"):
    """The same for a number."""


def load(path: FilePath) -> Any:
    """Read a model that `save` or the command line wrote, or an `.isod` file, as a classifier or a regressor.

    Labels keep the type that they had in Python. The command line's are numbers or Booleans if so spelled.
    """
    model = Model.load(path)
    name = model.learner.name
    if name == "cart":
        name = {"bagging": "forest", "boosting": "boost"}.get(model.ensemble, name)
        settings = dict(model.learner.settings)
        if settings.get("teacher", "none") != "none" and settings["search"] != "1":
            name = "distilled"
    kind: type[TreeEstimator] = TreeClassifier if model.classes else TreeRegressor
    ours = (own for own in kind.__subclasses__() if own.__module__ == __name__)
    return {own._name: own for own in ours}[name]._of(model)
