"""Spreading work over cores. The kernels release the GIL, so threads serve for texts in memory."""

import os
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Future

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


def streamed(
    work: Callable[[T], R], items: Iterable[T], jobs: int | None, *, live: bool = False
) -> Generator[R, None, None]:
    """`work` done on each item, in order, taking items only a little ahead of the results.

    If the items are `live`, and so may be long in coming, no result waits for the next of them.
    """
    workers, items = cores(jobs), iter(items)
    first = [] if live else list(islice(items, 2))
    items = chain(first, items)
    if workers == 1 or len(first) == 1:
        yield from map(work, items)
        return
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(workers)
    try:
        yield from in_order((pool.submit(work, item) for item in items), workers, live)
    finally:
        pool.shutdown(cancel_futures=True)


def in_order(futures: "Iterator[Future[R]]", workers: int, live: bool) -> Iterator[R]:
    """The results of futures that start as they are taken, which is two for each worker."""
    for future in (_taken_apart if live else _taken_ahead)(futures, 2 * workers - 1):
        yield future.result()


def _taken_ahead(items: Iterator[T], lead: int) -> Iterator[T]:
    taken = deque(islice(items, lead))
    for item in items:
        taken.append(item)
        yield taken.popleft()
    while taken:
        yield taken.popleft()


def _taken_apart(items: Iterator[T], lead: int) -> Iterator[T]:
    """The same, but taken by a thread. Exiting does not wait for it, as it may wait for ever."""
    from queue import Queue
    from threading import Thread

    taken: Queue[T | Exception] = Queue(lead)

    def take() -> None:
        try:
            while True:
                taken.put(next(items))
        except Exception as end:
            taken.put(end)

    Thread(target=take, daemon=True).start()
    while not isinstance(item := taken.get(), Exception):
        yield item
    if not isinstance(item, StopIteration):
        raise item


def release_memory() -> None:
    """Hand freed memory back. glibc keeps whatever lies between live objects, such as a sample."""
    if sys.platform == "linux":
        import ctypes

        getattr(ctypes.CDLL(None), "malloc_trim", int)(0)
