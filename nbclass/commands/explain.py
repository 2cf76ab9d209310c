"""`nbclass explain`."""

import sys
from collections.abc import Callable, Iterator
from typing import Any

import click

from nbclass import storage
from nbclass.explanation import Explanation

from . import options
from .results import as_json
from .terminal import Cell, bar, counted, excerpt, show, table, warn

WIDEST_FEATURE = 40


@click.command()
@options.model
@click.argument("source", required=False)
@click.option("-t", "--text", type=options.TEXT, help="The text, in place of a SOURCE.")
@options.among
@click.option(
    "--top",
    type=click.IntRange(0),
    default=12,
    metavar="N",
    help="The features that the table lists one by one. [default: 12]",
)
@options.format_option("table", "jsonl")
@options.reading
def explain(
    location: str,
    source: str | None,
    text: str | None,
    among: str | None,
    top: int,
    form: str,
    **how: Any,
) -> None:
    """Show why a text gets its label.

    Each feature has a share in the log odds of the label against the runner-up, and the shares add
    up to them. Every document in SOURCE is explained; with none named, standard input is read.
    """
    if source is not None and text is not None:
        raise click.UsageError("Both a SOURCE and --text are given: leave one out.")
    if source is None and text is None and sys.stdin.isatty():
        raise click.UsageError("There is nothing to explain: name a SOURCE, or give --text.")
    model = storage.load(location)
    candidates = options.candidates(among, model.labels)
    inputs = [(1, text)] if text is not None else _documents(source or "-", how)
    for number, (id, document) in enumerate(inputs):
        found = model.explain(document, candidates)
        decided = model.classify(document, candidates).label is not None
        if form == "jsonl":
            line = {"id": id, **found._asdict(), "shares": [s._asdict() for s in found.shares]}
            show(as_json(line if decided else line | {"label": None}))
            continue
        if number:
            show()
        _print(found, model.knowledge.caption, "" if text is not None else f"{id}: ", decided, top)


def _documents(source: str, how: dict[str, Any]) -> Iterator[tuple[str | int, Any]]:
    import corpora

    corpus = corpora.read(source, labelled=False, **how)
    yield from ((document.id, document.text) for document in corpus)
    warn(corpus.report.warnings())


def _print(
    found: Explanation, caption: Callable[[Any], str], lead: str, decided: bool, top: int
) -> None:
    if not decided:
        why = "has seen too little to decide" if found.shares else "knows nothing in this text"
        show(f"{lead}no label, since the model {why}", "bold")
        return
    label, rival = caption(found.label), caption(found.rival)
    show(f"{lead}{label} ({found.probability:.4f}), ahead of {rival}", "bold")
    shown, rest = found.shares[:top], found.shares[top:]
    terms = [(Cell(excerpt(s.feature, WIDEST_FEATURE)), s.kind, s.weight) for s in shown]
    if rest:
        others = Cell(counted(len(rest), "other feature"), "dim")
        terms.append((others, "", sum(share.weight for share in rest)))
    terms.append((Cell("prior and bias", "dim"), "", found.baseline))
    greatest = max(abs(weight) for _, _, weight in terms) or 1

    def row(name: Cell, kind: str, weight: float) -> list[str | Cell]:
        side, colour = (found.label, "green") if weight >= 0 else (found.rival, "red")
        weighed = Cell(f"{weight:+.3f}", colour)
        return [name, Cell(kind, "dim"), weighed, str(side), bar(abs(weight) / greatest, colour)]

    total = [Cell("log odds", "bold"), "", Cell(f"{found.log_odds:+.3f}", "bold"), "", ""]
    show()
    table(["feature", "kind", "weight", "for", ""], [*(row(*t) for t in terms), total], "<<><<")
