"""`nbclass classify`."""

import functools
import os
import stat
import sys
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from nbclass import storage
from nbclass.model import Model
from nbclass.parallel import release_memory
from nbclass.spans import Span

from . import options, results
from .results import Inputs, Layout, Page
from .terminal import progress, warn

if TYPE_CHECKING:
    from corpora import Batch

# A jsonl line gives every label's probability, unless there are more than this. Then, the best few.
MANY_LABELS = 20
BEST_FEW = 5


class Classifier(NamedTuple):
    """Turns inputs into a page of results, here or in a worker, which reads the model itself."""

    location: str
    run: bytes  # tells this command from an earlier one that a cluster's worker has served
    among: list[Any] | None
    keep: int
    least: float
    layout: Layout
    jobs: int | None
    split: bool

    def __call__(self, inputs: "Inputs | Batch") -> Page:
        model = Model(_loaded(self.location, self.run).knowledge, self.jobs)
        spans = [self._spans(model, text) for text in inputs.texts] if self.split else []
        if self.split and self.layout.form != "jsonl":
            inputs, spans = Inputs.of_spans(inputs.ids, spans), []
        verdicts = model.classify_many(inputs.texts, self.among, self.keep)
        verdicts.labels[verdicts.probabilities.max(axis=1, initial=0) < self.least] = None
        return self.layout.page(inputs, verdicts, spans)

    def _spans(self, model: Model, text: Any) -> list[Span]:
        spans = model.spans(text, self.among)
        return [s._replace(label=None) if s.probability < self.least else s for s in spans]


@functools.lru_cache(maxsize=1)
def _loaded(location: str, run: bytes) -> Model:
    return storage.load(location)


@click.command()
@options.model
@click.argument("sources", metavar="[SOURCE]...", nargs=-1)
@click.option(
    "-t", "--text", "texts", type=options.TEXT, multiple=True, help="A text. It may be repeated."
)
@options.among
@click.option("--spans", is_flag=True, help="Split mixed text into runs of one language.")
@click.option(
    "--min-probability",
    "least",
    type=click.FloatRange(0, 1),
    default=0.0,
    metavar="P",
    help="Give no label where the best is less probable than this.",
)
@options.format_option(*results.FORMATS)
@click.option(
    "--top", type=click.IntRange(1), metavar="N", help="The labels to list in a jsonl line."
)
@options.reading
@options.jobs
@options.scheduler
def classify(
    location: str,
    sources: tuple[str, ...],
    texts: tuple[str, ...],
    among: str | None,
    spans: bool,
    least: float,
    form: str,
    top: int | None,
    jobs: int | None,
    scheduler: str | None,
    **how: Any,
) -> None:
    """Label texts: one result for each, in order.

    A SOURCE is a text file, a table, a mailbox, a folder or - for standard input, which is also
    what is read if nothing is named.
    """
    if not sources and not texts and sys.stdin.isatty():
        raise click.UsageError("There is nothing to classify: name a SOURCE, or give --text.")
    if scheduler and location not in storage.BUILT_IN_NAMES:
        location = str(storage.locate(location).absolute())
    run = os.urandom(8)
    model = _loaded(location, run)
    candidates = options.candidates(among, model.labels)
    labels = candidates or model.labels
    keep = 1 if form != "jsonl" else top or (BEST_FEW if len(labels) > MANY_LABELS else MANY_LABELS)
    layout = Layout.of(form, {label: model.knowledge.caption(label) for label in labels})
    classifier = Classifier(location, run, candidates, keep, least, layout, jobs, spans)
    pages = [classifier(Inputs(texts, range(1, len(texts) + 1)))] if texts else []
    if sources or not texts:
        with options.cluster(scheduler):
            _stream(classifier, sources or ("-",), pages, how)
    else:
        results.write(pages)


def _stream(classifier: Classifier, sources: tuple[str, ...], first: list[Page], how: Any) -> None:
    import corpora
    from nbclass.parallel.shards import spread

    corpus = corpora.read(*sources, labelled=False, **how)

    def prepare() -> None:
        model = _loaded(classifier.location, classifier.run)
        model.warm()
        if model.labels:
            model.knowledge = model.knowledge.for_scoring()
        release_memory()

    def pages() -> Iterable[Page]:
        yield from first
        for part in parts:
            yield from part

    # Results that scroll past on a terminal are their own sign of progress.
    with progress("Classifying", lambda: corpus.size, not sys.stdout.isatty()) as shown:
        work = functools.partial(_pages, classifier)
        live = any(map(_is_live, sources))
        parts = spread(work, corpus, classifier.jobs, prepare, shown.advance, live=live)
        with closing(parts):
            results.write(pages())
    warn(corpus.report.warnings())


def _pages(classifier: Classifier, batches: "list[Batch]", threads: int | None) -> list[Page]:
    return [classifier._replace(jobs=threads)(b) for b in batches if b.texts or b.columns]


def _is_live(source: str) -> bool:
    """Whether a source is a pipe or the like, whose writer may be waiting for each result."""
    path = options.path_of(source)
    if path == "-":
        return not stat.S_ISREG(os.fstat(sys.stdin.fileno()).st_mode)
    return Path(path).is_fifo() or Path(path).is_char_device()
