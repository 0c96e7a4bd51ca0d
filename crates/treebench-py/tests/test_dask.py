"""Studies on worker processes that listen on loopback only."""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import dask.config
import distributed
import pandas as pd
import pytest
from sklearn.datasets import load_diabetes
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from treebench import Comparison, compare

untyped: Any = distributed


@pytest.fixture(scope="module")
def client() -> Iterator[Any]:
    # Without a dashboard the scheduler still serves HTTP, by default on a fixed port.
    http = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": http}
    with (
        # Dask keeps calling a dead worker for this long.
        dask.config.set({"distributed.comm.timeouts.connect": "10s"}),
        untyped.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        untyped.Client(cluster) as client,
    ):
        yield client


def assert_same_scores(ours: Comparison, theirs: Comparison) -> None:
    assert set(ours.scores["status"]) == {"ok"}
    varying = ["fit_seconds", "predict_seconds", "model_bytes"]
    pd.testing.assert_frame_equal(ours.scores.drop(columns=varying), theirs.scores.drop(columns=varying))
    pd.testing.assert_frame_equal(ours.predictions, theirs.predictions)


def test_a_cluster_gives_the_local_scores(client: Any, penguins: Any) -> None:
    study = (
        ["wine", penguins, load_diabetes(return_X_y=True)],
        ["hypothesis-tree", "forest:trees=20", ExtraTreesClassifier(5)],
    )
    assert_same_scores(compare(*study, repeats=2, client=client), compare(*study, repeats=2))
    logs = client.run(
        lambda dask_worker: [key for own in dask_worker.transfer_incoming_log for key in own["keys"]]
    )
    received = Counter((worker, key) for worker, keys in logs.items() for key in keys if "data" in key)
    assert set(received.values()) == {1}


def test_a_worker_may_die_midway(client: Any, tmp_path: Path) -> None:
    def die_once(rows: Any) -> Any:
        try:
            (tmp_path / "died").touch(exist_ok=False)
        except FileExistsError:
            return rows
        os._exit(1)

    learners = {"cart": "cart", "fatal": make_pipeline(FunctionTransformer(die_once), GaussianNB())}
    before = set(client.run(os.getpid).values())
    remote = compare(["wine", "iris"], learners, client=client)
    assert set(client.run(os.getpid).values()) != before
    assert_same_scores(remote, compare(["wine", "iris"], learners))
