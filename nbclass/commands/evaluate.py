"""`nbclass evaluate`."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

import corpora
from nbclass import evaluation, storage
from nbclass.counts.counting import digests_of
from nbclass.evaluation import Evaluation
from nbclass.features.texts import as_texts
from nbclass.knowledge import Learned
from nbclass.model import Model
from nbclass.parallel.shards import spread
from nbclass.training import Recipe

from . import options, scorecard
from .terminal import listed, progress, warn
from .train import RECIPE_OPTIONS, recipe_from, recipe_options

PROBED = 100  # documents, to notice that they are the very ones that the model was trained on


@click.command()
@options.model_option(required=False)
@click.option(
    "--folds", type=click.IntRange(2), metavar="K", help="Cross-validate, in place of -m."
)
@options.among
@click.option(
    "--mistakes",
    type=click.IntRange(0, evaluation.MISTAKES_KEPT),
    default=5,
    metavar="N",
    help="How many of the most confident mistakes to list. [default: 5]",
)
@click.option("--plot", metavar="FILE", help="Draw the results, as .png, .svg or .pdf.")
@options.format_option("table", "jsonl")
@options.sources
@recipe_options
@options.jobs
@click.pass_context
def evaluate(
    context: click.Context,
    /,
    sources: tuple[str, ...],
    location: str | None,
    folds: int | None,
    among: str | None,
    mistakes: int,
    plot: str | None,
    form: str,
    jobs: int | None,
    **how: Any,
) -> None:
    """Measure a model on labelled documents.

    With --folds no model is needed: each of K parts of the sources is judged by a model trained on
    the others, with the options of `nbclass train`. Copies of a text stay in one part.
    """
    typed = {
        n for n in context.params if context.get_parameter_source(n) is ParameterSource.COMMANDLINE
    }
    if folds and typed & {"location", "among"}:
        raise click.UsageError("--folds trains models of its own: leave out -m and --among.")
    if not folds and not location:
        raise click.UsageError("There is nothing to evaluate: give -m MODEL, or --folds 5.")
    if not folds and (stray := typed.intersection(RECIPE_OPTIONS)):
        option = "--" + min(stray).replace("_", "-")
        raise click.UsageError(f"{option} is for training: leave it out, or give --folds, not -m.")
    if plot:
        options.require("plot", "matplotlib", "--plot")
        if Path(plot).suffix.lower() not in (".png", ".svg", ".pdf"):
            raise click.UsageError(f"{plot} is not a picture's name: end it in .png, .svg or .pdf.")
        if not Path(plot).parent.is_dir():
            raise click.UsageError(f"The folder {Path(plot).parent} does not exist: make it first.")

    recipe = recipe_from(how)
    corpus = corpora.read(*sources, **how)
    if folds:
        result = Evaluation.sum(_by_folds(corpus, folds, recipe, jobs))
    else:
        result = _on_model(corpus, storage.load(str(location)), among, jobs)
    warn(corpus.report.warnings())
    if plot:
        from .plot import draw

        draw(result, plot)
    (scorecard.print_json if form == "jsonl" else scorecard.print_tables)(result, mistakes)


def _by_folds(
    corpus: corpora.Corpus, folds: int, recipe: Recipe, jobs: int | None
) -> Iterator[Evaluation]:
    documents, spellings = list(corpus), corpus.report.spellings
    texts, ids = [d.text for d in documents], [d.id for d in documents]
    labels = [spellings[str(d.label)] for d in documents]
    with progress("Cross-validating", lambda: folds) as shown:
        for part in evaluation.by_folds(texts, labels, folds, recipe, ids=ids, jobs=jobs):
            shown.advance(1)
            yield part


def _on_model(
    corpus: corpora.Corpus, model: Model, among: str | None, jobs: int | None
) -> Evaluation:
    work = partial(_judge, model, options.candidates(among, model.labels))
    with progress("Evaluating", lambda: corpus.size) as shown:
        done = list(spread(work, corpus, jobs, model.warm, shown.advance))
    result = Evaluation.sum(part for parts, _ in done for part in parts)
    if foreign := sorted(map(str, set(result.labels) - set(model.labels))):
        warn([f"The model lacks the labels {listed(foreign)}, whose documents count as mistakes."])
    if all(familiar for parts, familiar in done if parts):
        warn(["The model has learnt these very documents, so the figures flatter it: try --folds."])
    return result


def _judge(
    model: Model, among: list[Any] | None, batches: list[corpora.Batch], threads: int | None
) -> tuple[list[Evaluation], bool]:
    """Each batch's evaluation, and whether the model was trained on the first few documents."""
    model, knowledge = Model(model.knowledge, threads), model.knowledge
    batches = list(filter(None, batches))
    parts = [evaluation.evaluate(model, b.texts, b.labels, ids=b.ids, among=among) for b in batches]
    if not batches or not isinstance(knowledge, Learned):
        return parts, False
    digests = digests_of(knowledge.scheme, as_texts(batches[0].texts[:PROBED]))
    return parts, set(digests.tolist()) <= set(knowledge.only(digests).ledger.keys.tolist())
