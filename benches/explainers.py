"""Libraries that give path-dependent SHAP values, each on a model of the shape that treebench explains."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from boosters import BINS, DEPTH, RATE
from numpy.typing import NDArray
from workloads import Job, Result, best, library


def booster(job: Job, name: str) -> Any:
    """100 boosted trees of depth 6, or with `trees` a forest whose trees grow until their leaves are pure."""
    package = library(name)
    settings: dict[str, Any] = {"tree_method": "hist", "max_bin": BINS, "nthread": job.threads}
    if job.trees == 1:
        settings |= {"objective": "binary:logistic", "max_depth": DEPTH, "eta": RATE}
    else:
        # A bootstrap holds this share of the rows, and squared error on 0 and 1 is Gini's impurity.
        settings |= {
            "num_parallel_tree": job.trees,
            "subsample": 0.632,
            "max_depth": 64,
            "eta": 1,
            "lambda": 0,
        }
        settings |= {"objective": "reg:squarederror", "colsample_bynode": job.features / job.rows.shape[1]}
    return package.train(settings, package.DMatrix(job.rows, job.labels), 100 if job.trees == 1 else 1)


def own_contributions(job: Job, rows: NDArray[Any], name: str) -> Callable[[], Any]:
    model, matrix = booster(job, name), library(name).DMatrix
    return lambda: model.predict(matrix(rows), pred_contribs=True)


def shap(job: Job, rows: NDArray[Any]) -> Callable[[], Any]:
    """It hands an XGBoost model back to XGBoost, so its own code is timed on scikit-learn's."""
    ensemble = library("sklearn.ensemble")
    model = (
        ensemble.HistGradientBoostingClassifier(
            max_depth=DEPTH, max_leaf_nodes=None, min_samples_leaf=4, early_stopping=False
        )
        if job.trees == 1
        else ensemble.RandomForestRegressor(job.trees, max_features="sqrt", random_state=0)
    )
    explainer = library("shap").TreeExplainer(model.fit(job.rows, job.labels))
    return lambda: explainer.shap_values(rows, check_additivity=False)


def woodelf(job: Job, rows: NDArray[Any]) -> Callable[[], Any]:
    frame = library("pandas").DataFrame(rows).add_prefix("f")
    explainer = library("woodelf").WoodelfExplainer(booster(job, "xgboost"))
    return lambda: explainer.shap_values(frame, verbose=False)


def measure(explainer: Callable[[Job, NDArray[Any]], Callable[[], Any]], job: Job) -> Result:
    rows = np.ascontiguousarray(job.test[: job.number("explained", len(job.test))])
    return {"seconds": best(explainer(job, rows))[1]}


EXPLAINERS: dict[str, Callable[[Job], Result]] = {
    "XGBoost SHAP": partial(measure, partial(own_contributions, name="xgboost")),
    "hessboost SHAP": partial(measure, partial(own_contributions, name="hessboost")),
    "shap": partial(measure, shap),
    "Woodelf": partial(measure, woodelf),
}
