"""Files and blobs passing between treebench and PyPI's isodendron. `cargo xtask c-check` runs this."""

import os
import random
import subprocess
from pathlib import Path

import pytest
from isodendron import Isodendron

Table = list[tuple[list[int], int]]
NAMES = ["age", 'a "b"', "é"]


def table(seed: int, path: Path) -> Table:
    """Random rows, also written as CSV. With three labels, the original's mode is the true median."""
    draw = random.Random(seed)
    rows = [([draw.randint(-2, 3) for _ in NAMES], draw.choice([-5, 2, 10])) for _ in range(150)]
    lines = [",".join(map(str, [*cells, label])) for cells, label in rows]
    path.write_text("\n".join(['age,"a ""b""",é,y', *lines]), encoding="utf-8")
    return rows


def treebench(*arguments: str | Path) -> str:
    return subprocess.check_output([os.environ["TREEBENCH_BIN"], *arguments], encoding="utf-8")


@pytest.mark.parametrize("seed", range(4))
def test_our_file_is_the_originals(seed: int, tmp_path: Path) -> None:
    data, model, ours = (
        tmp_path / "data.csv",
        tmp_path / "model",
        tmp_path / "ours.isod",
    )
    rows = table(seed, data)
    treebench(
        "fit",
        data,
        "--learner",
        "isodendron:preset=published,max_depth=6,p_min=4/5",
        "--out",
        model,
    )
    treebench("export", model, "--format", "isod", "--out", ours)
    original = Isodendron().fit(rows, max_deep=6, p_min=(4, 5), feature_names=NAMES)
    assert ours.read_bytes() == original.save(tmp_path / "theirs.isod").read_bytes()


@pytest.mark.parametrize("names", [NAMES, None])
def test_the_originals_file_predicts_and_updates_alike(names: list[str] | None, tmp_path: Path) -> None:
    data, theirs, ours = (
        tmp_path / "data.csv",
        tmp_path / "theirs.isod",
        tmp_path / "ours.isod",
    )
    original = Isodendron().fit(table(1, data), feature_names=names)
    original.save(theirs)
    more = table(2, data)
    predicted = treebench("predict", theirs, data).split()[1:]
    assert list(map(int, predicted)) == original.predict([cells for cells, _ in more])
    treebench("update", theirs, data, "--out", ours)
    assert ours.read_bytes() == original.partial_fit(more).save(theirs, overwrite=True).read_bytes()


def test_the_original_updates_a_model_without_a_cap(tmp_path: Path) -> None:
    data, model, ours = (
        tmp_path / "data.csv",
        tmp_path / "model",
        tmp_path / "ours.isod",
    )
    rows = table(3, data)
    treebench(
        "fit",
        data,
        "--learner",
        "isodendron:preset=published,max_targets=none",
        "--out",
        model,
    )
    treebench("export", model, "--format", "isod", "--out", ours)
    assert Isodendron.load(ours).partial_fit(rows).blob == Isodendron().fit(rows).partial_fit(rows).blob
