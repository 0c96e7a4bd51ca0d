"""What calling treebench from Python costs: python benches/python.py, with a release wheel installed.

Both sides of each ratio run in turn in this process, on one thread, and the best time of each counts.
"""

import tempfile
import timeit
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.datasets import make_classification
from sklearn.tree import DecisionTreeClassifier

import treebench

ROWS, ROUNDS, CALLS = 100_000, 15, 2_000


def medium() -> tuple[Any, Any]:
    """The training rows of the workload `medium`, and one test row."""
    X, y = make_classification(2 * ROWS, 20, n_informative=10, flip_y=0.05, random_state=2)
    return X[: ROWS + 1].astype(np.float32).astype(np.float64), y[: ROWS + 1]


def fit_seconds(model: treebench.CartClassifier, X: Any, y: Any) -> tuple[float, float]:
    """The whole of `fit`, and the harness's own clock around the same fit in Rust."""
    python, rust = [], []
    with tempfile.TemporaryDirectory() as folder:
        folds = Path(folder, "folds.csv")
        folds.write_text(f"dataset,repeat,fold,row\ndata,0,0,{ROWS}\n")
        for _ in range(ROUNDS):
            python.append(timeit.timeit(lambda: model.fit(X[:ROWS], y[:ROWS]), number=1))
            scores = treebench.compare((X, y), model, folds_file=folds, n_jobs=1).scores
            assert scores["leaves"][0] == model.get_n_leaves()
            rust.append(scores["fit_seconds"][0])
    return min(python), min(rust)


def predict_microseconds(model: Any, row: Any) -> float:
    return timeit.timeit(lambda: model.predict(row), number=CALLS) / CALLS * 1e6


def main() -> None:
    X, y = medium()
    for depth in (8, None):
        ours = treebench.CartClassifier(preset="published", max_depth=depth)
        python, rust = fit_seconds(ours, X, y)
        print(
            f"depth {depth}: fit {python * 1e3:.1f} ms, Rust {rust * 1e3:.1f} ms, ratio {python / rust:.3f}"
        )
        theirs = DecisionTreeClassifier(max_depth=depth, random_state=0).fit(X[:ROWS], y[:ROWS])
        # float32 spares scikit-learn a conversion.
        row = X[ROWS:].astype(np.float32)
        own, peer = np.min(
            [[predict_microseconds(model, row) for model in (ours, theirs)] for _ in range(5)], axis=0
        )
        print(f"depth {depth}: one row {own:.1f} us, scikit-learn {peer:.1f} us, {peer / own:.0f} times")


if __name__ == "__main__":
    main()
