"""Work on a corpus of files. Each worker reads its own shards, so parsing is parallel too."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple, TypeVar

from bncore.jit import compile_from_now_on
from corpora import Batch, Corpus, Report, Shard

from . import cluster, processes, training
from .features import Scheme
from .features.texts import as_texts
from .training import Accumulator, Rows, Tally
from .workers import cores, streamed

R = TypeVar("R")

# Shards are bundled up to this size, since handing one over costs as much as reading 50 kB.
TASK_BYTES = 1 << 20
# Parsing a table holds the GIL for a fifth of the time. So this many threads are as fast as forks,
# and take less memory. Mail and folders hold it for most of the time.
THREADS_ON_TABLES = 2


class Task(NamedTuple):
    shards: list[Shard]
    arguments: tuple[Any, ...]


def tally(
    scheme: Scheme, corpus: Corpus, jobs: int | None, advance: Callable[[int], object] = int
) -> Tally:
    """Count a corpus, under the final spellings of its labels."""
    total = Accumulator(scheme, jobs)
    prepare = partial(Tally.of, scheme, Rows(["a text"], [0]))
    count = partial(_count, scheme)
    parts = spread(count, corpus, jobs, prepare, advance, arguments=lambda: (total.cutoff,))
    with closing(parts):
        for part in parts:
            total.add(part)
    return total.total().renamed(corpus.report.spellings)  # type: ignore[arg-type]


def _count(scheme: Scheme, batches: list[Batch], threads: int | None, cutoff: int) -> Tally:
    texts = as_texts(chain.from_iterable(batch.texts for batch in batches))
    rows = Rows(texts, [label for batch in batches for label in batch.labels])
    return training.tally(scheme, rows.shards(), threads, cutoff)


def spread(
    work: Callable[..., R],
    corpus: Corpus,
    jobs: int | None,
    prepare: Callable[[], object],
    advance: Callable[[int], object] = int,
    *,
    arguments: Callable[[], tuple[Any, ...]] = tuple,
    live: bool = False,
) -> Generator[R, None, None]:
    """`work(batches, threads, *arguments())` for each stretch of a corpus, in order.

    `prepare` loads what the workers are to share, and `advance` is told of the bytes done. A `live`
    corpus is never waited for while a result is ready. Afterwards `corpus.report` is complete.
    """
    corpus.report = Report()
    bundles = _bundles(corpus.shards(), 0 if live else TASK_BYTES)
    tasks = (Task(shards, arguments()) for shards in bundles)
    with closing(_done(work, tasks, jobs, prepare, live)) as results:
        for result, report, size in results:
            corpus.report += report
            advance(size)
            yield result


def _done(
    work: Callable[..., R],
    tasks: Iterator[Task],
    jobs: int | None,
    prepare: Callable[[], object],
    live: bool,
) -> Generator[tuple[R, Report, int], None, None]:
    here, there = partial(_do, work, jobs), partial(_do, work, 1)
    if cluster.in_use(jobs):
        yield from cluster.spread(there, tasks)
        return
    # A small corpus, or a pipe that only trickles, is not worth a process.
    if live:
        for result in map(here, tasks):
            yield result
            if result[2] >= TASK_BYTES:
                break
    first = list(islice(tasks, 1 if live else 2))
    if cores(jobs) == 1 or len(first) < (1 if live else 2):
        yield from map(here, chain(first, tasks))
        return
    compile_from_now_on()
    prepare()
    tables = any(shard.remarks.columns for shard in first[0].shards)
    in_threads = (tables and cores(jobs) <= THREADS_ON_TABLES) or not processes.can_fork()
    run = streamed if in_threads else processes.forked
    yield from run(there, chain(first, tasks), cores(jobs), live=live)


def _do(work: Callable[..., R], threads: int | None, task: Task) -> tuple[R, Report, int]:
    batches, report = [shard.read() for shard in task.shards], Report()
    for batch in batches:
        report += batch.report
    size = sum(shard.size for shard in task.shards)
    return work(batches, threads, *task.arguments), report, size


def _bundles(shards: Iterable[Shard], least: int) -> Iterator[list[Shard]]:
    bundle, size = [], 0
    for shard in shards:
        bundle.append(shard)
        size += shard.size
        if size >= least:
            yield bundle
            bundle, size = [], 0
    if bundle:
        yield bundle
