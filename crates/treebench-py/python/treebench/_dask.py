"""Handing a study's jobs to `dask.distributed`."""

import uuid
import warnings
from collections.abc import Iterator
from typing import Any, TypeAlias

from ._native import Study, Task
from ._outsider import Outsider

# Positions of the data set, the learner, the repeat and the fold.
FoldJob: TypeAlias = tuple[int, int, int, int]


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


def _run_job(task: Task, place: tuple[int, int, int], plan: str, learners: list[str | Outsider]) -> str:
    return Study(plan, learners, [task]).run_job(*place)
