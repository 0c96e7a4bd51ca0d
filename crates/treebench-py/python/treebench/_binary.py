"""Binary trees of cuts, and standing in for scikit-learn's decision trees."""

from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils import Bunch

from ._base import Pruned, TreeEstimator
from ._native import Model


@dataclass(kw_only=True, eq=False, repr=False)
class BinaryTrees(TreeEstimator):
    """The parameters that CART, asymtree, forests and boosting share."""

    criterion: Literal["gini", "entropy", "log_loss", "squared_error"] | None = None
    max_leaf_nodes: int | None = None
    min_impurity_decrease: float | None = None
    ccp_alpha: float | None = None
    guard_ids: Literal["always", "forests", "never"] | None = None

    def _arguments(self) -> dict[str, Any]:
        return super()._arguments() | ({"criterion": "entropy"} if self.criterion == "log_loss" else {})


@dataclass(kw_only=True, eq=False, repr=False)
class DropIn(BinaryTrees, Pruned):
    """The rest of scikit-learn's trees. These two arguments can have only their defaults."""

    splitter: Literal["best"] = "best"
    monotonic_cst: None = None

    @property
    def tree_(self) -> Any:
        """A copy in scikit-learn's own structure. `value` holds predictions, and sizes are weights."""
        if float(dict(self._fitted().learner.settings).get("blend", 0)):
            # Tools such as shap would explain the tree without its blending, which is another model.
            raise AttributeError(
                "tree_ cannot hold a tree that blends; use show() or explain(), or fit with blend=0"
            )
        return self._structure()

    def _structure(self) -> Any:
        if self._fitted() and not self._tree:
            self._tree.append(_sklearn_tree(self._model, getattr(self, "_class_order", None)))
        return self._tree[0]

    def decision_path(self, X: Any) -> Any:
        """A sparse matrix with a 1 for each row and each node that it passes."""
        nodes, tree = self.apply(X), self._structure()
        parents, inner = np.full(tree.node_count, -1), np.flatnonzero(tree.children_left >= 0)
        parents[tree.children_left[inner]] = parents[tree.children_right[inner]] = inner
        lengths = tree.compute_node_depths()[nodes]
        ends = np.cumsum(lengths)
        passed, slots = np.empty(lengths.sum(), dtype=np.intp), ends - 1
        while len(nodes):
            passed[slots] = nodes
            nodes, slots = parents[nodes[nodes > 0]], slots[nodes > 0] - 1
        return sparse.csr_matrix(
            (np.ones_like(passed), passed, [0, *ends]), shape=(len(ends), tree.node_count)
        )

    def cost_complexity_pruning_path(self, X: Any, y: Any, sample_weight: Any = None) -> Any:
        """The values of `ccp_alpha` at which the tree changes, with the impurities that they leave."""
        # A private name, whose loss must not stop the package from being imported.
        from sklearn.tree._tree import ccp_pruning_path

        whole = clone(self).set_params(ccp_alpha=None, prune=0, blend=None).fit(X, y, sample_weight)
        return Bunch(**ccp_pruning_path(whole.tree_))

    def _adopt(self, *fitted: Any, **more: Any) -> Self:
        # Filled when asked for, as the copy is slow to make and loops over nodes ask at every step.
        self._tree: list[Any] = []
        return super()._adopt(*fitted, **more)

    def __getstate__(self) -> Any:
        state = super().__getstate__()
        return state | {"_tree": []} if "_tree" in state else state


def _sklearn_tree(model: Model, class_order: Any) -> Any:
    if (arrays := model.tree_arrays()) is None:
        raise AttributeError("tree_ needs a single tree that cuts only numbers; use show() or explain()")
    values = np.array(arrays.pop("value"))[:, None, slice(None) if class_order is None else class_order]
    # The constructor and the nodes' other fields change between releases, so a stump of theirs supplies them.
    labels = np.repeat(np.arange(len(model.classes) or 2), 2)
    rows = np.broadcast_to(labels[:, None], (len(labels), len(model.names)))
    theirs = DecisionTreeClassifier if model.classes else DecisionTreeRegressor
    stump = theirs(max_depth=1, max_features=1, random_state=0).fit(rows, labels).tree_
    kind, arguments, state = stump.__reduce__()
    nodes = state["nodes"][np.where(np.array(arrays["left_child"]) < 0, -1, 0)]
    for field, items in arrays.items():
        nodes[field] = items
    nodes["n_node_samples"] = np.rint(nodes["weighted_n_node_samples"])
    size = {"max_depth": model.size()[2], "node_count": len(nodes)}
    # Only a new tree may be given a state: a used one keeps its smaller buffers.
    tree = kind(*arguments)
    tree.__setstate__(state | size | {"nodes": nodes, "values": np.ascontiguousarray(values)})
    return tree
