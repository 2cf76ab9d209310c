"""`nbclass query`."""

from decimal import Decimal
from math import prod
from typing import Any

import click

from nbclass import storage
from nbclass.labels import Label
from nbclass.occurrence import Derivation, Suggestion

from . import options
from .results import as_json
from .terminal import Cell, bar, counted, heading, listed, show, table, warn

LABELS_SHOWN = 20
LABELS_DERIVED = 5


@click.command()
@options.model
@click.option(
    "--present", type=options.TEXT, metavar="WORD", multiple=True, help="A word known to occur."
)
@click.option(
    "--absent", type=options.TEXT, metavar="WORD", multiple=True, help="A word known not to occur."
)
@options.among
@click.option("--steps", is_flag=True, help="Show the prior, each word's factor, and Z.")
@click.option(
    "--suggest",
    type=click.IntRange(0),
    is_flag=False,
    flag_value=5,
    default=0,
    metavar="[N]",
    help="Name the words that would tell the most next: 5, or N.",
)
@options.format_option("table", "jsonl")
def query(
    location: str,
    present: tuple[str, ...],
    absent: tuple[str, ...],
    among: str | None,
    steps: bool,
    suggest: int,
    form: str,
) -> None:
    """Infer the label from a few known words.

    Every word that is not named is unobserved, not absent, and is summed out exactly.
    """
    model = storage.load(location)
    candidates = options.candidates(among, model.labels)
    found = model.derive(present, absent, candidates)
    suggestions = model.suggest(present, absent, candidates, suggest) if suggest else []
    if found.unknown:
        names = listed(list(map(repr, found.unknown)))
        warn([f"The model never saw {names}, so that is left unobserved."])
    ranked = sorted(found.probabilities, key=lambda label: -found.probabilities[label])
    if form == "jsonl":
        line: dict[str, Any] = {
            "probabilities": {label: found.probabilities[label] for label in ranked},
            "unknown": found.unknown,
        }
        if steps:
            factors = [factor._asdict() for factor in found.factors]
            line |= {"prior": found.prior, "factors": factors, "log_z": found.log_z}
        if suggest:
            line["suggestions"] = [each._asdict() for each in suggestions]
        show(as_json(line))
        return
    caption = model.knowledge.caption
    chances = [(caption(label), found.probabilities[label]) for label in ranked[:LABELS_SHOWN]]
    table(["label", "probability", ""], ([x, f"{p:.4f}", bar(p)] for x, p in chances), "<><")
    if len(ranked) > LABELS_SHOWN:
        show(f"and {counted(len(ranked) - LABELS_SHOWN, 'less probable label')}", "dim")
    if steps:
        _steps(found, ranked[:LABELS_DERIVED])
    if suggestions:
        _suggestions(suggestions)


def _steps(found: Derivation, labels: list[Label]) -> None:
    def row(name: str, values: dict[Label, Any], look: str = "") -> list[Cell]:
        return [Cell(name, look), *(Cell(f"{values[label]:.4g}", look) for label in labels)]

    # Decimals, because a product of many factors is too small for a float.
    terms = [found.prior, *(factor.likelihoods for factor in found.factors)]
    joint = {label: prod(Decimal(term[label]) for term in terms) for label in labels}
    rows = [
        row("P(label)", found.prior),
        *(row(f"* P({word} {state} | label)", chances) for word, state, chances in found.factors),
        row("= product", joint),
        row("/ Z = P(label | words)", found.probabilities, "bold"),
    ]
    heading("Steps")
    table(["", *map(str, labels)], rows, "<" + ">" * len(labels))
    products = f"the sum of the products of all {len(found.probabilities):,} labels"
    show(f"Z = {Decimal(found.log_z).exp():.4g}, {products}", "dim")


def _suggestions(suggestions: list[Suggestion]) -> None:
    heading("Worth asking next")
    rows = ([word, f"{bits:.4f}", str(label)] for word, bits, label in suggestions)
    table(["word", "bits", "speaks for"], rows, "<><")
