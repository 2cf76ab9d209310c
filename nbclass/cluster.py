"""Dask clusters, through joblib's backend. Dask does again whatever a lost worker was doing."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

from .errors import WorkerError

T = TypeVar("T")
R = TypeVar("R")

CONNECT_SECONDS = 10
# joblib sends on as fast as results arrive, however slowly they are used. So work goes in waves of
# this many items a worker, which bounds what can pile up.
WAVE = 8


def in_use(jobs: int | None) -> bool:
    """Whether the caller is under `joblib.parallel_config(backend="dask")`, and wants workers."""
    if jobs == 1 or "joblib._dask" not in sys.modules:
        return False
    from joblib.parallel import get_active_backend

    return type(get_active_backend()[0]).__name__ == "DaskDistributedBackend"


def spread(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """`work` done on each item by the cluster's workers, in order."""
    import joblib
    from distributed import KilledWorker

    items = iter(items)
    while wave := list(islice(items, WAVE * max(joblib.effective_n_jobs(-1), 1))):
        # joblib scatters a large argument, which is then lost with its worker. Not so a tuple.
        calls = [joblib.delayed(_apply)((work, item)) for item in wave]
        try:
            yield from joblib.Parallel(-1, batch_size=1, pre_dispatch="all")(calls)
        except KilledWorker:
            raise WorkerError(
                "Several of the cluster's workers died on one shard: give them more memory."
            ) from None


def _apply(call: tuple[Callable[[T], R], T]) -> R:
    return call[0](call[1])


@contextmanager
def connected(address: str) -> Iterator[None]:
    """Send the block's work to the cluster whose scheduler is at an address."""
    import joblib
    from distributed import Client

    try:
        client = Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError):
        raise WorkerError(
            f"No Dask scheduler answers at {address}: check the address, as in tcp://host:8786."
        ) from None
    with client, joblib.parallel_config(backend="dask"):
        yield
