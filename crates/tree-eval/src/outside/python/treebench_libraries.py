"""What treebench knows of other libraries: how each takes categories and threads, and shows its size."""

import pickle
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

Table = NDArray[np.float64]

# These refuse any labels but 0, 1, 2 and so on.
NEED_NUMBERED_LABELS = {"xgboost", "pystreed", "pycontree"}
TAKE_CATEGORIES = {"lightgbm", "xgboost", "catboost"}
THREAD_PARAMETERS = {"n_jobs", "nthread", "num_threads", "thread_count"}


def packages(estimator: Any) -> set[str]:
    """The packages that define its class and the classes that it derives from."""
    return {own.__module__.partition(".")[0] for own in type(estimator).__mro__}


def derives_from(estimator: Any, name: str) -> bool:
    """Whether a class of this name is among its own. Asking by name needs no import."""
    return any(own.__name__ == name for own in type(estimator).__mro__)


def innermost(estimator: Any) -> Any:
    """The estimator that predicts: a pipeline's last step, or what a search chose or will fit."""
    if derives_from(estimator, "Pipeline"):
        return innermost(estimator.steps[-1][1])
    if derives_from(estimator, "BaseSearchCV"):
        return innermost(getattr(estimator, "best_estimator_", estimator.estimator))
    return estimator


def task(estimator: Any) -> str | None:
    """Whether it does "classification" or "regression", if it says."""
    final, kind = innermost(estimator), None
    with suppress(AttributeError):
        kind = final.__sklearn_tags__().estimator_type
    kind = kind or getattr(final, "_estimator_type", None)
    if kind == "regressor" or derives_from(final, "RegressorMixin"):
        return "regression"
    is_classifier = kind == "classifier" or derives_from(final, "ClassifierMixin")
    return "classification" if is_classifier or hasattr(final, "predict_proba") else None


def limit_threads(estimator: Any, threads: int) -> None:
    """Hold every part of it to `threads`. scikit-learn reads an unset number as 1; others, as every core."""
    if "catboost" in packages(estimator):
        asked = estimator.get_params().get("thread_count", -1)
        estimator.set_params(thread_count=asked if 0 < asked < threads else threads)
        return
    parameters = estimator.get_params() if hasattr(estimator, "get_params") else {}
    for key, asked in parameters.items():
        owner, _, name = key.rpartition("__")
        if name in THREAD_PARAMETERS:
            is_sklearn = type(parameters.get(owner, estimator)).__module__.startswith("sklearn.")
            if not is_sklearn if asked is None else not 0 < asked <= threads:
                estimator.set_params(**{key: threads})


def takes_missing(estimator: Any) -> bool:
    """Whether it can be given NaN."""
    with suppress(AttributeError):
        return "catboost" in packages(estimator) or bool(estimator.__sklearn_tags__().input_tags.allow_nan)
    return False


def pass_categories(
    estimator: Any, n_categories: list[int | None], cells: Table
) -> tuple[NDArray[Any], dict[str, Any]] | None:
    """Tell it which columns are categories, if it takes any. Returns its cells, and arguments for `fit`."""
    columns = [at for at, count in enumerate(n_categories) if count is not None]
    own = packages(estimator)
    is_histogram = derives_from(estimator, "BaseHistGradientBoosting") and all(
        (count or 0) <= estimator.max_bins for count in n_categories
    )
    if not columns or not (own & TAKE_CATEGORIES or is_histogram):
        return None
    # A category that training lacks is negative, and goes the way of a missing one.
    known = cells.copy()
    known[:, columns] = np.where(cells[:, columns] >= 0, cells[:, columns], np.nan)
    if "lightgbm" in own:
        return known, {"categorical_feature": columns}
    if "catboost" in own:
        mixed = known.astype(object)
        mixed[:, columns] = np.nan_to_num(known[:, columns], nan=-1).astype(int)
        return mixed, {"cat_features": columns}
    if "xgboost" in own:
        kinds = ["q" if count is None else "c" for count in n_categories]
        estimator.set_params(enable_categorical=True, feature_types=kinds)
    else:
        estimator.set_params(categorical_features=columns)
    return known, {}


def size(estimator: Any) -> dict[str, float]:
    """Measure the fitted model, as far as it shows itself."""
    measures: dict[str, float] = {}
    with suppress(pickle.PicklingError, TypeError, AttributeError):
        measures["model_bytes"] = len(pickle.dumps(estimator))
    final = innermost(estimator)
    with suppress(AttributeError, TypeError, ValueError):
        n_trees, leaves = _trees_and_leaves(final)
        # Every split has two sides.
        measures |= {"leaves": leaves, "size": leaves - n_trees, "nodes": 2 * leaves - n_trees}
    with suppress(AttributeError, TypeError, ValueError):
        measures["depth"] = max(tree.get_depth() for tree in _members(final))
    with suppress(AttributeError, TypeError):
        measures["size"] = float(final.size_)
    return {name: float(value) for name, value in measures.items()}


def _members(estimator: Any) -> list[Any]:
    if not hasattr(estimator, "estimators_"):
        return [estimator]
    members = estimator.estimators_
    return list(members.flat if isinstance(members, np.ndarray) else members)


def _trees_and_leaves(estimator: Any) -> tuple[int, int]:
    own = packages(estimator)
    if derives_from(estimator, "FIGS"):
        return len(estimator.trees_), estimator.complexity_ + len(estimator.trees_)
    if "lightgbm" in own:
        lines = estimator.booster_.model_to_string().splitlines()
        leaves = [int(line.partition("=")[2]) for line in lines if line.startswith("num_leaves=")]
    elif "xgboost" in own:
        leaves = [tree.count("leaf=") for tree in estimator.get_booster().get_dump()]
    elif "catboost" in own:
        leaves = list(estimator.get_tree_leaf_counts())
    elif "pycontree" in own:
        leaves = [estimator.get_num_leaf_nodes()]
    elif derives_from(estimator, "BaseHistGradientBoosting"):
        leaves = [tree.get_n_leaf_nodes() for trees in estimator._predictors for tree in trees]
    else:
        leaves = [tree.get_n_leaves() for tree in _members(estimator)]
    return len(leaves), int(sum(leaves))
