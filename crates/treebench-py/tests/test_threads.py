"""The GIL, `n_jobs`, signals and `fork`."""

import multiprocessing
import signal
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import treebench

X = np.random.default_rng(0).random((4000, 8))
Y = np.random.default_rng(1).integers(0, 2, len(X))


def probabilities(n_jobs: int | None) -> Any:
    return treebench.ForestClassifier(trees=6, max_depth=4, n_jobs=n_jobs).fit(X, Y).predict_proba(X)


def test_threads_never_change_the_answer() -> None:
    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(probabilities, [None, 2, 3, -1])
    for other in others:
        assert_array_equal(other, first)


@pytest.mark.parametrize("n_jobs", [None, 3])
def test_n_jobs_is_the_number_of_threads_and_they_are_kept(n_jobs: int | None, wine: Any) -> None:
    threads, all_there = set[int](), threading.Barrier(n_jobs or 1, timeout=60)

    def scorer(bad: Any, good: Any) -> Any:
        if threading.get_native_id() not in threads:
            threads.add(threading.get_native_id())
            all_there.wait()
        return SimpleNamespace(candidate_orderings=list)

    for _ in range(2):
        treebench.HypothesisTreeClassifier(feature_scorer=scorer, trees=8, n_jobs=n_jobs).fit(*wine)
    assert len(threads) == (n_jobs or 1)


@pytest.mark.parametrize(
    "endless",
    [
        lambda: treebench.ForestClassifier(trees=100_000, n_jobs=2).fit(X, Y),
        lambda: treebench.BoostRegressor(rounds=100_000, max_depth=12).fit(X, Y),
        lambda: treebench.compare((X, Y), "forest:trees=100000"),
    ],
    ids=["fit", "boost", "compare"],
)
def test_ctrl_c(endless: Callable[[], Any]) -> None:
    """The timer's thread can raise the signal only if the work has released the GIL."""
    previous, start = signal.signal(signal.SIGINT, signal.default_int_handler), time.process_time()
    threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        endless()
    signal.signal(signal.SIGINT, previous)
    # Left to finish, either takes minutes, and would raise the same exception afterwards.
    assert time.process_time() - start < 20


def everything() -> Any:
    model = treebench.CartClassifier().fit(X, Y)
    model.explain(X[0]), model.show("svg"), model.feature_importances_, model.predict(X[:1000])
    return probabilities(2), treebench.compare("iris", "cart").report("html").count("<svg")


@pytest.mark.skipif(sys.platform == "win32", reason="there is no fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_does_not_wait_for_its_parents_threads() -> None:
    expected = everything()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        np.testing.assert_equal(pool.apply_async(everything).get(timeout=60), expected)
