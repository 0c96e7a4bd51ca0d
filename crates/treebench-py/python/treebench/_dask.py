"""Handing a study's jobs to `dask.distributed`."""

import uuid
import warnings
from collections.abc import Iterator
from typing import Any, TypeAlias

from ._native import Study, Task
from ._outsider import Outsider

# The position of the data set, the name of the learner, the repeat and the fold.
FoldJob: TypeAlias = tuple[int, str, int, int]
# On a worker, the latest run's learners, so that their Python processes serve more than one fit.
_latest: dict[str, Study] = {}


def records(
    client: Any, plan: str, learners: list[str | Outsider], tasks: list[Task], jobs: list[FoldJob]
) -> Iterator[str]:
    """Each job's record, as it finishes."""
    from distributed import as_completed

    run, data = uuid.uuid4().hex, {}
    with warnings.catch_warnings():
        # Scattered data would die with its worker; this, the scheduler can send again.
        warnings.filterwarnings("ignore", "Sending large graph")
        for at in dict.fromkeys(job[0] for job in jobs):
            data[at] = client.submit(Task, tasks[at].to_bytes(), key=f"treebench-data-{run}-{at}")
    futures = client.map(
        _run_job,
        [data[job[0]] for job in jobs],
        [job[1:] for job in jobs],
        run=run,
        plan=plan,
        learners=learners,
        key=[f"treebench-fit-{run}-{at}" for at in range(len(jobs))],
    )
    try:
        for future in as_completed(futures, loop=client.loop):  # type: ignore[no-untyped-call]
            yield future.result()
            # Otherwise it would be fitted again if its worker died.
            future.release()
    finally:
        client.cancel([*futures, *data.values()])


def _run_job(
    task: Task, place: tuple[str, int, int], run: str, plan: str, learners: list[str | Outsider]
) -> str:
    if (study := _latest.get(run)) is None:
        _latest.clear()
        study = _latest[run] = Study(plan, learners)
    return study.run_job(task, *place)
