"""Gradient-boosting libraries at equal settings: depth 6, rate 0.1, 255 bins, an L2 of 1 and no sampling."""

from collections.abc import Callable
from functools import partial
from typing import Any

from workloads import Job, Result, best, library

DEPTH, RATE, BINS = 6, 0.1, 255

# How to fit, and how a fitted model predicts the test rows.
Booster = tuple[Callable[[], Any], Callable[[Any], Any]]


def lightgbm(job: Job, quantised: bool) -> Booster:
    package = library("lightgbm")
    settings = {"objective": {0: "regression", 2: "binary"}.get(job.classes, "multiclass"), "verbose": -1}
    settings |= {"num_class": job.classes if job.classes > 2 else 1, "num_threads": job.threads}
    settings |= {"max_depth": DEPTH, "num_leaves": 2**DEPTH, "learning_rate": RATE, "lambda_l2": 1}
    settings |= {"min_data_in_leaf": 1, "min_sum_hessian_in_leaf": 1, "use_quantized_grad": quantised}
    return (
        lambda: package.train(settings, package.Dataset(job.rows, job.labels), job.number("rounds", 100)),
        lambda model: model.predict(job.test, num_threads=job.threads),
    )


def like_xgboost(job: Job, name: str) -> Booster:
    package, is_original = library(name), name == "xgboost"
    objective = {0: "reg:squarederror", 2: "binary:logistic"}.get(job.classes, "multi:softprob")
    settings = {"objective": objective, "max_depth": DEPTH, "eta": RATE, "max_bin": BINS}
    settings |= {"tree_method": "hist", "nthread": job.threads}
    settings |= {"num_class": job.classes} if job.classes > 2 else {}
    matrix = (
        partial(package.QuantileDMatrix, max_bin=BINS, nthread=job.threads)
        if is_original
        else package.DMatrix
    )
    return (
        lambda: package.train(settings, matrix(job.rows, job.labels), job.number("rounds", 100)),
        lambda model: model.inplace_predict(job.test) if is_original else model.predict(job.test),
    )


def bonsai(job: Job) -> Booster:
    kind = getattr(library("bonsai"), "BonsaiRegressor" if job.is_regression else "BonsaiClassifier")
    settings = {"learning_rate": RATE, "max_depth": DEPTH, "grower": "depthwise", "n_threads": job.threads}
    estimator = kind(job.number("rounds", 100), params={"tree.min_data_in_leaf": 1}, **settings)
    return (
        lambda: estimator.fit(job.rows, job.labels),
        lambda model: model.predict(job.test) if job.is_regression else model.predict_proba(job.test),
    )


def onedal(job: Job) -> Booster:
    daal, target = library("daal4py"), job.labels.astype("f4")[:, None]
    daal.daalinit(job.threads)
    settings = {"fptype": "float", "splitMethod": "inexact", "maxIterations": job.number("rounds", 100)}
    settings |= {"maxTreeDepth": DEPTH, "shrinkage": RATE, "maxBins": BINS, "minBinSize": 1}
    settings |= {"minObservationsInLeafNode": 1, "lambda_": 1}
    if job.is_regression:
        return (
            lambda: daal.gbt_regression_training(**settings).compute(job.rows, target).model,
            lambda model: daal.gbt_regression_prediction("float").compute(job.test, model).prediction,
        )
    predictor = partial(daal.gbt_classification_prediction, resultsToEvaluate="computeClassProbabilities")
    return (
        lambda: daal.gbt_classification_training(job.classes, **settings).compute(job.rows, target).model,
        lambda model: predictor(job.classes, "float").compute(job.test, model).probabilities,
    )


def measure(booster: Callable[[Job], Booster], job: Job) -> Result:
    fit, predict = booster(job)
    model, seconds = best(fit)
    predicted, predict_seconds = best(lambda: predict(model))
    return {"seconds": seconds, "predict_seconds": predict_seconds, "loss": job.test_loss(predicted)}


BOOSTERS: dict[str, Callable[[Job], Result]] = {
    "XGBoost": partial(measure, partial(like_xgboost, name="xgboost")),
    "hessboost": partial(measure, partial(like_xgboost, name="hessboost")),
    "bonsai": partial(measure, bonsai),
    "oneDAL boosting": partial(measure, onedal),
    "LightGBM": partial(measure, partial(lightgbm, quantised=False)),
    "LightGBM quantised": partial(measure, partial(lightgbm, quantised=True)),
}
