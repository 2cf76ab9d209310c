"""The `bncore` command."""

import csv
import json
import math
import re
import sys
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import pairwise
from pathlib import Path
from typing import Any

import click

import bncore
from bncore import examples
from bncore.distribution import Distribution
from bncore.errors import ImpossibleEvidence, NetworkError, unknown
from bncore.network import METHODS, SAMPLES, Network
from bncore.node import printable

Words = Sequence[str]


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except NetworkError as error:
            raise click.ClickException(printable(error)) from None
        except MemoryError:
            raise click.ClickException("There is not enough memory; ask for less.") from None
        except BrokenPipeError:
            raise  # click ends quietly
        except OSError as error:
            raise click.ClickException(f"{error.filename}: {error.strerror}.") from None


@click.group(cls=_Commands, epilog=f"The examples are {', '.join(examples.ALL)}.")
def main() -> None:
    """Ask questions of a Bayesian network.

    NETWORK is a BIF, XMLBIF, Hugin or UAI file, gzipped or not, or the name of an example.
    """


def _load(ctx: click.Context, param: click.Parameter, name: str) -> Network:
    example = examples.ALL.get(name.replace("-", "_"))
    if example and not Path(name).is_file():
        return example()
    if not Path(name).exists():
        raise unknown("file or example", name, examples.ALL)
    return bncore.read(Path(name))


network_argument = click.argument("net", metavar="NETWORK", callback=_load)
given_option = click.option(
    "--given", "-g", multiple=True, metavar="X=x", help="An observed state."
)
soft_option = click.option(
    "--likelihood", "soft", multiple=True, metavar="X=1,4", help="A weight for each state of X."
)
seed_option = click.option("--seed", type=click.IntRange(0), help="Makes sampling repeatable.")
method_option = click.option("--method", type=click.Choice(METHODS), default="auto")
samples_option = click.option(
    "--samples", type=click.IntRange(1), default=SAMPLES, show_default=True
)
format_option = click.option(
    "--format", "style", type=click.Choice(["table", "jsonl"]), default="table"
)


@main.command()
@network_argument
@click.argument("targets", nargs=-1, required=True)
@given_option
@soft_option
@method_option
@samples_option
@seed_option
@format_option
def query(net: Network, targets: Words, given: Words, soft: Words, style: str, **how: Any) -> None:
    """The posterior of a variable, or the joint posterior of several."""
    evidence, likelihoods = _pairs(net, given), _likelihoods(net, soft)
    _show([net.query(targets, evidence, likelihoods=likelihoods, **how)], style)


@main.command()
@network_argument
@given_option
@soft_option
@method_option
@samples_option
@seed_option
@format_option
def marginals(net: Network, given: Words, soft: Words, style: str, **how: Any) -> None:
    """The posterior of every variable."""
    found = net.marginals(_pairs(net, given), likelihoods=_likelihoods(net, soft), **how)
    _show(found.values(), style)


@main.command()
@network_argument
@click.argument("states", nargs=-1, required=True, metavar="X=x...")
@given_option
def joint(net: Network, states: Words, given: Words) -> None:
    """The probability of some states together."""
    log_given = net.log_evidence(_pairs(net, given))
    if log_given == -math.inf:
        raise ImpossibleEvidence
    click.echo(_exp(net.log_evidence(_pairs(net, [*states, *given])) - log_given))


@main.command("most-probable")
@network_argument
@given_option
@soft_option
def most_probable(net: Network, given: Words, soft: Words) -> None:
    """The likeliest state of all variables together."""
    evidence, likelihoods = _pairs(net, given), _likelihoods(net, soft)
    best, log_joint = net.most_probable(evidence, likelihoods=likelihoods)
    for name, state in best.items():
        click.echo(printable(f"{name}={state}"))
    log_posterior = log_joint - net.log_evidence(evidence, likelihoods=likelihoods)
    click.echo(f"Probability given the evidence: {_exp(log_posterior)}")


@main.command()
@network_argument
@click.argument("pair", nargs=-1, metavar="[X Y]")
@click.option("--given", "-g", multiple=True, metavar="Z", help="An observed variable.")
def separated(net: Network, pair: Words, given: Words) -> None:
    """Whether X and Y are d-separated, or else every pair that is.

    X, Y and Z may each be several variables, with commas between.
    """
    known = [name for word in given for name in _variables(net, word)]
    if not pair:
        for x, y in net.independent_pairs(known):
            click.echo(printable(f"{x} {y}"))
        return
    if len(pair) != 2:
        raise NetworkError("Name two variables, or none to list every separated pair.")
    path = net.open_path(_variables(net, pair[0]), _variables(net, pair[1]), known)
    if path is None:
        click.echo("Yes: every path is blocked.")
        return
    steps = (f" {'->' if a in net[b].parents else '<-'} {b}" for a, b in pairwise(path))
    click.echo(printable(f"No: the path {path[0]}{''.join(steps)} is open."))


@main.command()
@network_argument
@click.option("--samples", "-n", type=click.IntRange(0), default=10, show_default=True)
@given_option
@seed_option
def sample(net: Network, samples: int, given: Words, seed: int | None) -> None:
    """Random draws, as CSV."""
    codes = net.sample(samples, _pairs(net, given), seed=seed).codes
    cells = [[_cell(state) for state in node.states] for node in net.nodes]
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(_cell, net))
    writer.writerows(map(list.__getitem__, cells, row.tolist()) for row in codes)


@main.command()
@network_argument
@click.option("--output", "-o", type=Path, help="A .svg or .dot file; else standard output.")
@click.option(
    "--format", "style", type=click.Choice(["svg", "dot"]), help="By default, the file's."
)
@click.option("--posteriors", is_flag=True, help="Show probabilities, as --given also does.")
@given_option
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
def draw(
    net: Network,
    output: Path | None,
    style: str | None,
    posteriors: bool,
    given: Words,
    force: bool,
) -> None:
    """A picture of the network."""
    style = style or (output.suffix.lower()[1:] if output else "svg")
    if style not in ("svg", "dot", "gv"):
        raise NetworkError(f"Only SVG and DOT can be drawn; end the name {output} in .svg or .dot.")
    evidence = _pairs(net, given)
    beliefs = net.marginals(evidence) if posteriors or given else None
    picture = (bncore.to_svg if style == "svg" else bncore.to_dot)(net, beliefs, evidence)
    if output:
        _vacant(output, force).write_text(picture, encoding="utf-8")
    else:
        click.echo(picture.encode(), nl=False)


@main.command()
@network_argument
@click.argument("output", type=Path)
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
def convert(net: Network, output: Path, force: bool) -> None:
    """Write the network as .bif or .bif.gz."""
    bncore.write(net, _vacant(output, force))


def _vacant(path: Path, force: bool) -> Path:
    if path.exists() and not force:
        raise NetworkError(f"{path} exists; choose another name, or add --force to replace it.")
    return path


def _pairs(net: Network, words: Words) -> dict[str, str]:
    """X=x words, split at the first = that follows a variable: `age=>=7` is a real state."""
    pairs: dict[str, str] = {}
    for word in words:
        splits = [(word[:i], word[i + 1 :]) for i, letter in enumerate(word) if letter == "="]
        if not splits:
            raise NetworkError(f"{word!r} gives no state; write it as VARIABLE=STATE.")
        name, value = next((split for split in splits if split[0] in net), splits[0])
        if pairs.setdefault(name, value) != value:
            raise NetworkError(
                f"{name!r} is given as both {pairs[name]!r} and {value!r}; drop one."
            )
    return pairs


def _likelihoods(net: Network, words: Words) -> dict[str, list[str]]:
    return {name: numbers.split(",") for name, numbers in _pairs(net, words).items()}


def _variables(net: Network, word: str) -> list[str]:
    return [word] if word in net else [name.partition("=")[0] for name in word.split(",")]


def _exp(logarithm: float) -> str:
    """A probability, however far below the smallest float."""
    return (
        f"{math.exp(logarithm):.10g}"
        if not -math.inf < logarithm < -700
        else f"{Decimal(logarithm).exp():.9e}"
    )


def _cell(name: str) -> str:
    """A name that a spreadsheet would run as a formula is marked as text."""
    text = printable(name)
    return f"'{text}" if re.match(r"[=@]|[-+](?![\d.]*$)", text) else text


def _show(distributions: Iterable[Distribution], style: str) -> None:
    rows = []
    for d in distributions:
        states = [state if len(d.nodes) > 1 else (state,) for state in d.states]
        errors = None if d.standard_error is None else d.standard_error.ravel().tolist()
        if style == "jsonl":
            keys = [",".join(state) for state in states]
            line: dict[str, Any] = {"variables": d.variables}
            line["probabilities"] = dict(zip(keys, d.values.ravel().tolist(), strict=True))
            if errors:
                line["standard_errors"] = dict(zip(keys, errors, strict=True))
            click.echo(json.dumps(line))
            continue
        for i, (state, probability) in enumerate(zip(states, d.values.flat, strict=True)):
            event = " ".join(f"{n}={s}" for n, s in zip(d.variables, state, strict=True))
            error = f" ± {errors[i]:.2g}" if errors else ""
            rows.append((printable(event), f"{probability:.6g}{error}"))
    width = max((len(event) for event, _ in rows), default=0)
    for event, figure in rows:
        click.echo(f"{event:{width}}  {figure}")
