"""Work on a corpus of files. Each worker reads its own shards, so parsing is parallel too."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple, TypeVar

from bncore.jit import compile_from_now_on
from corpora import Corpus, Report, Shard
from nbclass.features.texts import as_texts

from . import cluster, cores, forks, streamed

R = TypeVar("R")

# Shards are bundled up to this size, so that a thousand tiny files are not a thousand tasks.
TASK_BYTES = 1 << 20
# Parsing a table holds the GIL for a fifth of the time. So this many threads are as fast as forks,
# and take less memory. Mail and folders hold it for most of the time.
THREADS_ON_TABLES = 2


class Task(NamedTuple):
    shards: list[Shard]
    arguments: tuple[Any, ...]

    @property
    def size(self) -> int:
        return sum(shard.size for shard in self.shards)


class Done(NamedTuple):
    result: Any
    report: Report
    size: int


def spread(
    work: Callable[..., R],
    corpus: Corpus,
    jobs: int | None,
    prepare: Callable[[], object],
    advance: Callable[[int], object] = int,
    *,
    arguments: Callable[[], tuple[Any, ...]] = tuple,
    live: bool = False,
    head_start: bool = False,
) -> Generator[R, None, None]:
    """`work(batches, threads, *arguments())` for each stretch of a corpus, in order.

    `prepare` loads what the workers are to share, and `advance` is told of the bytes done. A `live`
    corpus is never waited for while a result is ready. With a `head_start` the first documents are
    parsed during `prepare`, and reach `work` as checked texts. Afterwards `corpus.report` is whole.
    """
    corpus.report = Report()
    bundles = _bundles(corpus.shards(), 0 if live else TASK_BYTES)
    tasks = (Task(shards, arguments()) for shards in bundles)
    with closing(_schedule(work, tasks, jobs, prepare, live, head_start)) as results:
        for result, report, size in results:
            corpus.report += report
            advance(size)
            yield result


def _schedule(
    work: Callable[..., Any],
    tasks: Iterator[Task],
    jobs: int | None,
    prepare: Callable[[], object],
    live: bool,
    head_start: bool,
) -> Generator[Done, None, None]:
    here, there, workers = partial(_do, work, jobs), partial(_do, work, 1), cores(jobs)
    if client := cluster.client_for(jobs):
        yield from cluster.spread(client, there, tasks, live=live)
        return
    # A small corpus, or a pipe that only trickles, is not worth starting workers for.
    for task in tasks if live else ():
        yield here(task)
        if task.size >= TASK_BYTES:
            break
    first = list(islice(tasks, 1 if live else workers))
    workers = workers if live and first else len(first)
    if workers < 2:
        yield from map(here, chain(first, tasks))
        return
    compile_from_now_on()
    tables = any(shard.remarks.columns for shard in first[0].shards)
    in_threads = (tables and workers <= THREADS_ON_TABLES) or not forks.can_fork()
    if head_start and not in_threads:
        first += islice(tasks, 2)  # about what the idle cores parse meanwhile
        with closing(forks.forked(_parse, _then(first, prepare), len(first))) as parsed:
            for task, done in zip(first, parsed, strict=True):
                yield done._replace(result=work(done.result, jobs, *task.arguments))
        yield from _schedule(work, tasks, jobs, int, live, head_start=False)
        return
    prepare()
    run = streamed if in_threads else forks.forked
    yield from run(there, chain(first, tasks), workers, live=live)


def _do(work: Callable[..., Any], threads: int | None, task: Task) -> Done:
    batches, report = [shard.read() for shard in task.shards], Report()
    for batch in batches:
        report += batch.report
    return Done(work(batches, threads, *task.arguments), report, task.size)


def _parse(task: Task) -> Done:
    """All of a task that needs no kernel."""
    return _do(lambda batches, *_: [replace(b, texts=as_texts(b.texts)) for b in batches], 1, task)


def _then(tasks: list[Task], action: Callable[[], object]) -> Iterator[Task]:
    """Act as soon as the last task is handed out."""
    yield from tasks
    action()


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
