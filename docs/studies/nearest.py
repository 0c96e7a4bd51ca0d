"""An outside learner in plain Python: each test row gets the class of the nearest training row."""

import json
import math
import sys
from pathlib import Path

folder = Path(sys.argv[-1])
job = json.loads((folder / "job.json").read_text(encoding="utf-8"))
width = len(job["columns"])


def rows(name: str) -> list[list[float]]:
    """The cells of one of the job's tables."""
    return [[float(cell) for cell in line.split(",")] for line in (folder / name).read_text().splitlines()]


def distance(a: list[float], b: list[float]) -> float:
    """The sum of the differences, in which a missing value is far from everything."""
    return sum(1e9 if math.isnan(x - y) else abs(x - y) for x, y in zip(a[:width], b[:width], strict=True))


train = rows("train.csv")
with (folder / "probabilities.csv").open("w") as out:
    for row in rows("test.csv"):
        _, label = min((distance(row, known), known[width]) for known in train)
        print(*(int(label == at) for at in range(len(job["classes"]))), sep=",", file=out)
