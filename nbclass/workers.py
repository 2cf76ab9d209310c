"""Spreading work over cores. The kernels release the GIL, so threads serve for texts in memory."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def cores(jobs: int | None) -> int:
    """How many workers `jobs` asks for: -1 or None is one for each core, -2 all but one."""
    if jobs == 0:
        raise ValueError("jobs cannot be 0: give a number of workers, or -1 for every core.")
    if jobs is not None and jobs > 0:
        return jobs
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max((usable or 1) + 1 + (jobs or -1), 1)


def in_threads(work: Callable[[T], R], items: Sequence[T], jobs: int | None) -> list[R]:
    """`work` done on each item."""
    return list(map(work, items) if len(items) < 2 else streamed(work, items, jobs))


def streamed(work: Callable[[T], R], items: Iterable[T], jobs: int | None) -> Iterator[R]:
    """`work` done on each item, in order, taking items only a little ahead of the results."""
    workers = cores(jobs)
    if workers == 1:
        yield from map(work, items)
        return
    from concurrent.futures import Future, ThreadPoolExecutor

    with ThreadPoolExecutor(workers) as pool:
        pending: deque[Future[R]] = deque()
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
