"""Dask clusters, chosen through joblib's backend. Dask does again whatever a lost worker did."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from nbclass.errors import WorkerError

from . import in_order

T = TypeVar("T")
R = TypeVar("R")

CONNECT_SECONDS = 10
WORKER_SECONDS = 60  # for a cluster that starts its first worker on demand


def client_for(jobs: int | None) -> Any:
    """The client of `joblib.parallel_config(backend="dask")`, if one is in force, or else None.

    Work that is on the cluster already, such as one fit of a grid search, stays where it is.
    """
    if jobs == 1 or "joblib" not in sys.modules or "distributed" not in sys.modules:
        return None
    from distributed import get_worker
    from joblib.parallel import get_active_backend

    try:
        get_worker()
    except ValueError:
        return getattr(get_active_backend()[0], "client", None)
    return None


def spread(
    client: Any, work: Callable[[T], R], items: Iterable[T], *, live: bool = False
) -> Iterator[R]:
    """`streamed`, on a cluster.

    `joblib.Parallel` would fetch results as fast as they are made, however slowly they are used.
    Here they wait on the workers, and only a few for each.
    """
    from concurrent.futures import CancelledError

    from distributed import KilledWorker

    def submit(item: T) -> Any:
        # In a partial, since Dask would search a bare item for tasks, and rebuild its tuples.
        return client.submit(partial(work, item), key=f"nbclass-{os.urandom(12).hex()}")

    try:
        yield from in_order(map(submit, items), max(sum(client.nthreads().values()), 2), live)
    except KilledWorker:
        raise WorkerError(
            "Several of the cluster's workers died on one shard: give them more memory."
        ) from None
    except CancelledError:
        raise WorkerError("The cluster's scheduler was lost: restart it, and try again.") from None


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
        try:
            client.wait_for_workers(1, WORKER_SECONDS)
        except TimeoutError:
            raise WorkerError(f"The cluster at {address} has no workers: start some.") from None
        yield
