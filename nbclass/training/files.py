"""Counting a corpus of files."""

from collections.abc import Callable
from contextlib import closing
from functools import partial
from itertools import chain

from corpora import Batch, Corpus
from nbclass.features import Scheme
from nbclass.features.texts import as_texts
from nbclass.parallel.shards import spread

from . import Recipe
from .rows import Rows
from .tally import Accumulator, Tally, tally


def tally_files(
    scheme: Scheme, corpus: Corpus, jobs: int | None, advance: Callable[[int], object] = int
) -> Tally:
    """Count a corpus, under the final spellings of its labels."""
    total = Accumulator(scheme, jobs)

    def prepare() -> None:
        Recipe(scheme).finish(Tally.of(scheme, Rows(["a b", "a c", "d e", "d f"], "xxyy")), 1)

    count, cutoff = partial(_count, scheme), lambda: (total.cutoff,)
    parts = spread(count, corpus, jobs, prepare, advance, arguments=cutoff, head_start=True)
    with closing(parts):
        for part in parts:
            total.add(part)
    return total.total().renamed(corpus.report.spellings)  # type: ignore[arg-type]


def _count(scheme: Scheme, batches: list[Batch], threads: int | None, cutoff: int) -> Tally:
    texts = as_texts(chain.from_iterable(batch.texts for batch in batches))
    rows = Rows(texts, [label for batch in batches for label in batch.labels])
    return tally(scheme, [rows], threads, cutoff)
