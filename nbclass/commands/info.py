"""`nbclass info`."""

from dataclasses import asdict
from typing import Any

import click

from nbclass import storage
from nbclass.knowledge import ENOUGH_DOCUMENTS, Knowledge, Learned

from . import options
from .results import as_json
from .terminal import Cell, bar, counted, file_size, show, table

LABELS_SHOWN = 30


@click.command()
@options.model
@options.format_option("table", "jsonl")
def info(location: str, form: str) -> None:
    """Describe a model, and say whether it is due for tuning."""
    knowledge, path = storage.load(location).knowledge, storage.locate(location)
    facts: dict[str, Any] = {"path": str(path), "bytes": path.stat().st_size}
    facts |= _facts(knowledge)
    if form == "jsonl":
        show(as_json(facts))
        return
    stem = f", stemmed as {facts['stem']}" if facts["stem"] else ""
    rows = {
        "Model": f"{location} ({file_size(facts['bytes'])})",
        "Event model": facts["event_model"],
        "Features": facts["features"] + stem,
        "Labels": f"{len(knowledge.labels):,}",
    }
    if isinstance(knowledge, Learned):
        rows |= _rows(knowledge, facts)
    table((), ([Cell(name, "dim"), value] for name, value in rows.items()), "<<")
    _labels(knowledge)
    if isinstance(knowledge, Learned):
        if not knowledge.ready:
            show()
            show(f"It gives no label until two have {ENOUGH_DOCUMENTS} documents each.", "yellow")
        elif knowledge.tuning_is_due:
            show()
            show(options.tuning_advice(location), "yellow")


def _facts(knowledge: Knowledge) -> dict[str, Any]:
    facts = asdict(knowledge.scheme) | {"labels": knowledge.labels}
    if not isinstance(knowledge, Learned):
        return facts
    return facts | {
        "documents": knowledge.counts.documents,
        "sizes": dict(zip(knowledge.labels, knowledge.sizes.tolist(), strict=True)),
        "taught": len(knowledge.taught),
        "vocabulary": len(knowledge.counts.features.rows()) - 1,
        "pruned": knowledge.counts.pruned,
        "alpha": knowledge.alpha,
        "tuned_on": knowledge.tuning.documents,
        "tuning_due": knowledge.tuning_is_due,
    }


def _rows(knowledge: Learned, facts: dict[str, Any]) -> dict[str, str]:
    taught = f", {facts['taught']:,} of them taught with `learn`" if facts["taught"] else ""
    rows = {
        "Documents": f"{facts['documents']:,.0f}{taught}",
        "Vocabulary": counted(facts["vocabulary"], "feature") + ", pruned" * facts["pruned"],
    }
    if not knowledge.scheme.tuned:
        return rows | {"Smoothing": f"alpha = {knowledge.alpha:g}"}
    fitted = f"fitted at {counted(facts['tuned_on'], 'document')}"
    return rows | {"Tuning": fitted if facts["tuned_on"] else "the defaults"}


def _labels(knowledge: Knowledge) -> None:
    if not knowledge.labels:
        return
    show()
    if not isinstance(knowledge, Learned):
        click.echo(click.wrap_text(", ".join(map(knowledge.caption, knowledge.labels))))
        return
    labels = zip(knowledge.labels, knowledge.sizes, knowledge.prior, strict=True)
    largest = sorted(labels, key=lambda label: -label[1])[:LABELS_SHOWN]
    rows = ([str(x), f"{n:,.0f}", f"{p:.1%}", bar(n / largest[0][1])] for x, n, p in largest)
    table(["label", "documents", "prior", ""], rows, "<>><")
    if len(knowledge.labels) > LABELS_SHOWN:
        show(f"and {counted(len(knowledge.labels) - LABELS_SHOWN, 'smaller label')}", "dim")
