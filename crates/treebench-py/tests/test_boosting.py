"""The plain algorithm against XGBoost's exact method."""

import numpy as np
import pytest
import xgboost

from treebench import BoostClassifier, BoostRegressor


@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_the_first_trees_are_xgboosts(n_classes: int) -> None:
    random = np.random.default_rng(n_classes)
    X = random.normal(size=(2000, 5)).astype("f4")
    signal = X[:, 0] + X[:, 1] * X[:, 2] + random.normal(size=len(X))
    # Uneven weights keep unlike splits from tying.
    weights = random.uniform(1, 2, len(X)).astype("f4")
    y = np.digitize(signal, [-0.3, 0.6][: n_classes - 1]) if n_classes else signal
    settings = {"tree_method": "exact", "max_depth": 4, "eta": 0.1, "nthread": 1}
    if n_classes:
        shares = np.bincount(y, weights) / weights.sum()
        base = np.log(shares) if n_classes > 2 else np.log(shares[1:] / shares[0])
        settings |= (
            {"objective": "multi:softprob", "num_class": 3}
            if n_classes > 2
            else {"objective": "binary:logistic"}
        )
    else:
        base = np.array([np.average(y, weights=weights)])
    matrix = xgboost.DMatrix(X, y, weight=weights, base_margin=np.tile(base, (len(X), 1)))
    theirs = xgboost.train(settings, matrix, 5).predict(matrix)

    kind = BoostClassifier if n_classes else BoostRegressor
    model = kind(preset="published", rounds=5, max_depth=4, max_bins=None).fit(X, y, sample_weight=weights)
    ours = model.predict_proba(X)[:, int(n_classes == 2) :].squeeze() if n_classes else model.predict(X)
    np.testing.assert_allclose(ours, theirs, atol=1e-4)
