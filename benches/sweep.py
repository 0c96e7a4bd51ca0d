"""Sets the defaults against the baseline and their tuned forms, on tables whose best log loss is known.

    python benches/sweep.py TREEBENCH FOLDER

Each table differs from the usual one in one way. A learner's score is the share that it earns of the gain
from the baseline's log loss to the best possible: 1 is perfect, and below 0 is worse than the baseline.
"""

import io
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

TREES = ["cart", "asymtree", "multiway-id3", "hypothesis-tree"]
OTHERS = ["distilled", "forest", "boost"]
# Tuning more rows takes too long.
MOST_TUNED_ROWS = 20_000


@dataclass(frozen=True)
class Shape:
    rows: int = 5000
    classes: int = 2
    categories: int = 5
    signal: float = 2.0
    # Added to the first class's score, which makes the others rare.
    tilt: float = 0.0
    # The standard deviation of the weights' logarithms.
    weights: float = 0.0


SWEEP: dict[str, list[float]] = {
    "rows": [50, 200, 1000, 5000, 100_000, 1_000_000],
    "tilt": [3, 6, 8],
    "signal": [0.2, 0.5, 8],
    "classes": [5, 20, 100],
    "categories": [50, 500, 2500],
    "weights": [0.5, 2],
}


def make(shape: Shape, path: Path) -> float:
    """Writes a table, and returns the log loss of its true probabilities."""
    random = np.random.default_rng(0)
    cells, codes = random.normal(size=(shape.rows, 8)), random.integers(shape.categories, size=shape.rows)
    effects = np.c_[cells[:, 0], np.sign(cells[:, 1]), np.tanh(cells[:, 2] * cells[:, 3])]
    scores = effects @ random.normal(size=(3, shape.classes))
    scores += random.normal(size=(shape.categories, shape.classes))[codes]
    scores -= scores.mean(axis=1, keepdims=True)
    scores *= shape.signal / 2 / scores.std()
    scores[:, 0] += shape.tilt
    labels = (scores + random.gumbel(size=scores.shape)).argmax(axis=1)
    losses = np.logaddexp.reduce(scores, axis=1) - scores[np.arange(shape.rows), labels]
    weights = np.exp(shape.weights * random.normal(size=shape.rows))
    table = pd.DataFrame(cells).add_prefix("x").assign(code=[f"c{code}" for code in codes], weight=weights)
    table.assign(**{"class": [f"k{label}" for label in labels]}).to_csv(
        path, index=False, float_format="%.6g"
    )
    return float(np.average(losses, weights=weights))


def log_losses(treebench: str, path: Path, learners: list[str], tune: bool) -> "pd.Series[float]":
    options = ["--weight=weight", "--folds=3", "--measure=log_loss", "--format=csv", *["--tune"] * tune]
    command = [treebench, "compare", str(path), *options, *(f"--learner={name}" for name in learners)]
    printed = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return pd.read_csv(io.StringIO(printed), index_col="learner")["log_loss"]


def main(treebench: str, folder: str) -> None:
    shares = {}
    for key, value in ((key, value) for key, values in SWEEP.items() for value in values):
        shape, path = replace(Shape(), **{key: value}), Path(folder, f"{key}-{value}.csv")  # type: ignore[arg-type]
        best = make(shape, path)
        trees = log_losses(treebench, path, TREES, shape.rows <= MOST_TUNED_ROWS)
        losses = trees.combine_first(log_losses(treebench, path, OTHERS, False))
        baseline = losses.pop("majority")
        shares[path.stem] = (baseline - losses) / (baseline - best)
    print(pd.DataFrame(shares).T.round(2).to_string())


if __name__ == "__main__":
    main(*sys.argv[1:])
