"""`nbclass train`."""

from typing import Any

import click

import corpora
from nbclass.features import EVENT_MODELS, KINDS, Scheme
from nbclass.training import Recipe, TooFewLabels, running_sum
from nbclass.training.files import tally_files

from . import destination, options
from .terminal import progress, say, warn

RECIPE_OPTIONS = ("features", "event_model", "stem", "alpha", "max_features")

recipe_options = options.together(
    click.option(
        "--features",
        type=click.Choice(KINDS),
        default="words",
        help="What to count. Characters suit languages and dialects.",
    ),
    click.option(
        "--event-model",
        type=click.Choice(EVENT_MODELS),
        default="tuned",
        help="The tuned and calibrated default, or a textbook model.",
    ),
    click.option(
        "--alpha",
        type=click.FloatRange(0, float("inf"), min_open=True, max_open=True),
        default=1.0,
        metavar="A",
        help="The textbook models' smoothing. [default: 1]",
    ),
    click.option("--stem", metavar="LANGUAGE", help="Stem words, as Snowball does for english."),
    click.option(
        "--max-features",
        type=click.IntRange(1),
        metavar="N",
        help="Keep only the N most informative features.",
    ),
)


def recipe_from(given: dict[str, Any]) -> Recipe:
    """Take the values of `recipe_options` out of a command's arguments."""
    *scheme, alpha, max_features = map(given.pop, RECIPE_OPTIONS)
    return Recipe(Scheme(*scheme), alpha, max_features)


@click.command()
@options.output
@recipe_options
@options.sources
@options.jobs
@options.scheduler
def train(
    sources: tuple[str, ...],
    output: str,
    force: bool,
    jobs: int | None,
    scheduler: str | None,
    **how: Any,
) -> None:
    """Train a model on labelled documents.

    A SOURCE is a table, a JSON or fastText file, a folder with a subfolder for each label, an
    archive of one, or - for standard input. LABEL=PATH gives all of PATH one label.
    """
    destination.check(output, force, sources)
    recipe = recipe_from(how)
    corpus = corpora.read(*sources, **how)
    try:
        with options.cluster(scheduler), progress("Counting", lambda: corpus.size) as shown:
            tally = tally_files(recipe.scheme, corpus, jobs, shown.advance)
            shown.now("Tuning")
            knowledge = recipe.finish(tally, jobs)
    except TooFewLabels:
        _report(corpus.report)  # what was skipped, or taken for the label, is often the cause
        raise
    _report(corpus.report)
    if tally.counts.pruned:
        warn([f"The vocabulary passed {running_sum.MOST_FEATURES:,} features, so the rarest went."])
    destination.write(knowledge, output, force)


def _report(read: corpora.Report) -> None:
    """Say what was read, as what, and what was left out."""
    warnings = read.warnings()
    for line in str(read).split("\n"):
        say(line, colour="yellow" if line in warnings else "")
