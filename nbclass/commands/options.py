"""The options that several subcommands share."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., Any])


class Typed(click.ParamType):  # type: ignore[type-arg]
    """Text from the command line, which an ASCII locale hands over as escaped bytes."""

    name = "text"

    def convert(self, value: str, param: Any, ctx: Any) -> str:
        try:
            return value.encode("utf-8", "surrogateescape").decode("utf-8", "replace")
        except UnicodeEncodeError:
            return value


TEXT = Typed()


def together(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _named(ctx: click.Context, param: click.Parameter, value: str | None) -> str:
    if not value:
        raise click.UsageError("No model is named: give -m MODEL, or set NBCLASS_MODEL.")
    return value


def model_option(required: bool = True) -> Callable[[F], F]:
    return click.option(
        "-m",
        "--model",
        "location",
        metavar="MODEL",
        envvar="NBCLASS_MODEL",
        callback=_named if required else None,
        help="A model file, or the built-in `language` or `spam`. [default: $NBCLASS_MODEL]",
    )


model = model_option()

among = click.option("--among", type=TEXT, metavar="A,B", help="Choose only among these labels.")

jobs = click.option(
    "-j", "--jobs", type=int, metavar="N", help="Workers. [default: one for each core]"
)

scheduler = click.option(
    "--scheduler", metavar="ADDRESS", help="Work on the Dask cluster that has this scheduler."
)

output = together(
    click.option("-o", "--output", metavar="MODEL", required=True, help="The file to write."),
    click.option("--force", is_flag=True, help="Replace it if it exists."),
)

# These reach a command as the keyword arguments of `corpora.read`.
reading = together(
    click.option(
        "--text-column",
        "text_columns",
        type=TEXT,
        metavar="NAME",
        multiple=True,
        help="A table's column of text. Repeat it to join several.",
    ),
    click.option("--label-column", type=TEXT, metavar="NAME", help="A table's column of labels."),
    click.option("--lines", is_flag=True, help="Each line of a plain text is a document."),
    click.option("--encoding", metavar="NAME", help="The files' encoding. [default: detected]"),
)

sources = together(click.argument("sources", metavar="SOURCE...", nargs=-1, required=True), reading)


def format_option(*formats: str) -> Callable[[F], F]:
    return click.option(
        "--format", "form", type=click.Choice(formats), default=formats[0], help="How to print."
    )


def require(extra: str, module: str, option: str) -> None:
    """Refuse an option whose extra is not installed."""
    if find_spec(module) is None:
        raise click.ClickException(
            f'{option} needs the {extra} extra: run pip install ".[{extra}]" in nbclass\'s folder.'
        )


@contextmanager
def cluster(address: str | None) -> Iterator[None]:
    """Send the block's work to the cluster of --scheduler, if there is one."""
    if address is None:
        yield
        return
    require("cluster", "distributed", "--scheduler")
    from nbclass.parallel.cluster import connected

    with connected(address):
        yield


def path_of(source: str) -> str:
    """A source without its `LABEL=`."""
    named = source if os.path.lexists(source) else source.partition("=")[2] or source
    return os.path.expanduser(named)  # noqa: PTH111 (Path.expanduser raises on `~nobody`)


def candidates(among: str | None, labels: Sequence[Any]) -> list[Any] | None:
    """The model's labels that --among names. A label may itself hold commas."""
    if among is None:
        return None
    from nbclass.labels import located

    known, pieces, names = set(map(str, labels)), among.split(","), []
    while pieces:
        runs = range(len(pieces), 1, -1)
        size = next((size for size in runs if ",".join(pieces[:size]).strip() in known), 1)
        names.append(",".join(pieces[:size]).strip())
        del pieces[:size]
    if not any(names):
        raise click.UsageError("--among is empty: name some labels, or leave it out.")
    return [labels[i] for i in sorted(set(located(filter(None, names), labels).tolist()))]


def tuning_advice(location: str) -> str:
    return f"Tuning is due: run `nbclass tune -m {location} SOURCE...` on labelled documents."
