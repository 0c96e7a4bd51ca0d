"""Four unusual tree classifiers as scikit-learn estimators, and a fair comparison of any learners."""

from ._base import Explanation, TreeClassifier
from ._cells import DataWarning, UnseenCategoryWarning
from ._compare import compare
from ._comparison import Comparison
from ._estimators import (
    AsymmetryDecisionTreeClassifier,
    CartClassifier,
    ForestClassifier,
    HypothesisTreeClassifier,
    IsodendronClassifier,
    MixedDecisionTreeClassifier,
    load,
)
from ._native import __version__

__all__ = [
    "AsymmetryDecisionTreeClassifier",
    "CartClassifier",
    "Comparison",
    "DataWarning",
    "Explanation",
    "ForestClassifier",
    "HypothesisTreeClassifier",
    "IsodendronClassifier",
    "MixedDecisionTreeClassifier",
    "TreeClassifier",
    "UnseenCategoryWarning",
    "__version__",
    "compare",
    "load",
]
