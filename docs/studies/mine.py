"""The study of mine.toml from Python, where the new learner is an estimator object."""

from imodels import FIGSClassifier

import treebench

data = ["iris", "wine", "breast_cancer", "diabetes", "ionosphere", "vehicle"]
data += ["pc1", "titanic", "credit-g", "vote", "car", "penguins"]
grid = {"max_trees": [1, 2, 4, None], "max_depth": [2, 4, None], "min_impurity_decrease": [0, 1, 3]}
mine = {"name": "mine", "estimator": FIGSClassifier(), "size": "max_rules", "grid": grid}
ours = ["cart", "asymtree", "multiway-id3", "hypothesis-tree", "isodendron", "distilled"]
result = treebench.compare(
    data,
    [mine, *ours, {"spec": "streed", "parameters": {"max_depth": 3}}, "lightgbm"],
    title="Mine against the rest, at equal size",
    measures=["auc", "accuracy"],
    sizes=[3, 7, 15],
    control="mine (tuned)",
    folds=3,
    tune=True,
    tuning={"folds": 3, "max_settings": 6},
    out="results",
)
print(result)
