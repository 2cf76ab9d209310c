"""The `nbclass` command. A subcommand's module is imported only when it is run."""

import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NoReturn

import click

from .terminal import say

# Each subcommand is the function of its name in this module of the package, in the order of --help.
SUBCOMMANDS = {
    "train": "train",
    "classify": "classify",
    "query": "query",
    "explain": "explain",
    "evaluate": "evaluate",
    "info": "info",
    "learn": "teach",
    "forget": "teach",
    "tune": "revise",
    "merge": "revise",
    "filter": "filter",
    "serve": "serve",
    "demo": "demo",
    "fetch": "fetch",
}


class Subcommands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(SUBCOMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in SUBCOMMANDS:
            return None
        return getattr(import_module(f"{__name__}.{SUBCOMMANDS[cmd_name]}"), cmd_name)  # type: ignore[no-any-return]

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # Options in front of `filter` are given to it, since it passes mail on even when it fails.
        if "filter" in args and args[0].startswith("-"):
            args.insert(0, args.pop(args.index("filter")))
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            result = super().invoke(ctx)
            sys.stdout.flush()
        except BrokenPipeError:  # the reader, such as `head`, has all that it wants
            _drop_output()
            return None
        return result


@click.group(cls=Subcommands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="nbclass", message="nbclass %(version)s")
def nbclass() -> None:
    """Train a naive Bayes text classifier, and put it to work.

    \b
      nbclass train tickets.csv -o tickets.nb
      nbclass classify -m tickets.nb --text "I was charged twice"
    """


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run a subcommand. Whatever a user can mend ends in one sentence, not in a traceback.

    A `click.ClickException`, usage errors included, exits with its own `exit_code`.
    """
    # The cores are for this program's workers, and numpy starts sooner without a pool of its own.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports and batches make many objects and few cycles, so looking for cycles is mostly waste.
    gc.set_threshold(100_000)
    # A thread that comes back from a kernel would otherwise wait 5 ms for one that is parsing.
    sys.setswitchinterval(1e-4)
    try:
        status = nbclass.main(arguments, "nbclass", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        status = error.exit_code
    except click.ClickException as error:
        sentence, context = " ".join(error.format_message().split()), getattr(error, "ctx", None)
        if context and type(error) is not click.UsageError:  # click's own, which name no mend
            sentence += f" See `{context.command_path} --help`."
        status = _fail(sentence, error.exit_code)
    except click.Abort:
        status = _fail("Interrupted.", 130)
    except ValueError as error:
        status = _fail(str(error))
    except OSError as error:
        _drop_output()
        place = error.filename or "The output"
        status = _fail(
            f"{place}: {error.strerror}; mend that and try again." if error.errno else str(error)
        )
    except MemoryError:
        status = _fail("The memory ran out: free some, or give fewer --jobs.")
    sys.exit(status)


def _fail(sentence: str, status: int = 1) -> int:
    say(sentence, lead="Error:", colour="red")
    return status


def _drop_output() -> None:
    """Python flushes standard output as it exits, which would fail again, and noisily."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
