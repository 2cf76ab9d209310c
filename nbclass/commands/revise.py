"""`nbclass tune` and `nbclass merge`."""

from dataclasses import replace
from typing import Any

import click

from nbclass import storage
from nbclass.errors import ModelError
from nbclass.training import revision

from . import destination, options
from .terminal import counted, progress, say, warn


@click.command()
@options.model
@options.sources
@options.jobs
def tune(location: str, sources: tuple[str, ...], jobs: int | None, **how: Any) -> None:
    """Refit a model's tuning, and leave its counts alone.

    The sources are labelled documents, which the model may have learnt or not.
    """
    import corpora
    from nbclass.training.files import tally_files

    storage.writable(location)
    file, corpus = storage.ModelFile(location), corpora.read(*sources, **how)
    knowledge = revision.tunable(file.read().learned)
    with progress("Reading", lambda: corpus.size) as shown:
        sample = tally_files(knowledge.scheme, corpus, jobs, shown.advance).sample
        shown.now("Tuning")
        tuning = revision.retuned(knowledge, sample, jobs).tuning
    warn(corpus.report.warnings())
    file.rewrite(lambda latest: replace(latest, tuning=tuning))  # others may have taught it since
    say(
        f"{location} on {counted(len(sample.texts), 'distinct document')}.",
        lead="Tuned",
        colour="green",
    )


@click.command()
@click.argument("locations", metavar="MODEL...", nargs=-1, required=True)
@options.output
def merge(locations: tuple[str, ...], output: str, force: bool) -> None:
    """Add up models that were trained apart.

    The counts are the sum of theirs, and the tuning is that of the one tuned on the most.
    """
    destination.check(output, force)
    parts = [storage.load(location).learned for location in locations]
    for location, part in zip(locations, parts, strict=True):
        if difference := parts[0].scheme.contrast(part.scheme):
            raise ModelError(
                f"{locations[0]} and {location} have different features ({difference}): "
                "train them with the same options."
            )
    knowledge = revision.merged(parts)
    destination.write(knowledge, output, force)
    if knowledge.tuning_is_due:
        warn([options.tuning_advice(output)])
