"""Decision trees and boosting as scikit-learn estimators, and a fair comparison of any learners."""

from ._base import Explanation
from ._cells import DataWarning, UnseenCategoryWarning
from ._classifier import TreeClassifier
from ._compare import compare
from ._comparison import Comparison
from ._estimators import (
    AsymmetryDecisionTreeClassifier,
    AsymmetryDecisionTreeRegressor,
    BoostClassifier,
    BoostRegressor,
    CartClassifier,
    CartRegressor,
    DistilledClassifier,
    DistilledRegressor,
    ForestClassifier,
    ForestRegressor,
    HypothesisTreeClassifier,
    HypothesisTreeRegressor,
    IsodendronClassifier,
    IsodendronRegressor,
    MixedDecisionTreeClassifier,
    MixedDecisionTreeRegressor,
    load,
)
from ._native import __version__
from ._regressor import TreeRegressor

__all__ = [
    "AsymmetryDecisionTreeClassifier",
    "AsymmetryDecisionTreeRegressor",
    "BoostClassifier",
    "BoostRegressor",
    "CartClassifier",
    "CartRegressor",
    "Comparison",
    "DataWarning",
    "DistilledClassifier",
    "DistilledRegressor",
    "Explanation",
    "ForestClassifier",
    "ForestRegressor",
    "HypothesisTreeClassifier",
    "HypothesisTreeRegressor",
    "IsodendronClassifier",
    "IsodendronRegressor",
    "MixedDecisionTreeClassifier",
    "MixedDecisionTreeRegressor",
    "TreeClassifier",
    "TreeRegressor",
    "UnseenCategoryWarning",
    "__version__",
    "compare",
    "load",
]
