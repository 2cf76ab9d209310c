"""`nbclass filter`. Whatever goes wrong, the message comes out whole and the status says so."""

import os
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

import click

from nbclass.mail import LARGEST_MESSAGE
from nbclass.mail.headers import marked, verdict_headers
from nbclass.mail.verdict import Policy

from . import options
from .terminal import say

TRY_LATER = 75  # EX_TEMPFAIL, on which delivery agents keep the message
# Steps. No message needs more, and a cold compiler could overrun a delivery agent's time limit.
LONGEST_INTERPRETED = 3_000_000
BOGOFILTER_STATUS = {"spam": 0, "ham": 1, "unsure": 2, "error": 3}


def _threshold(name: str, help: str) -> Callable[[Any], Any]:
    return click.option(
        f"--{name.replace('_', '-')}",
        type=click.FloatRange(0, 1),
        default=Policy._field_defaults[name],
        metavar="P",
        show_default=True,
        help=help,
    )


# These reach a command as the keyword arguments of `Policy`.
policy_options = options.together(
    _threshold("threshold", "Spam from this probability up."),
    _threshold("ham_threshold", "Ham below this probability, and unsure between the two."),
    click.option(
        "--spam-label",
        type=options.TEXT,
        default=Policy().spam_label,
        metavar="LABEL",
        show_default=True,
        help="The model's label for spam.",
    ),
)


class Filter(click.Command):
    """A command for which a mistake in the options is a failure like any other."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        bogofilter = "--bogofilter" in args
        try:
            return super().parse_args(ctx, args)
        except click.ClickException as error:
            failure = error.format_message()
            if sys.stdin and not sys.stdin.isatty():
                with suppress(Exception):
                    _pass_on(b"")
            _fail(failure, bogofilter)


@click.command(cls=Filter)
@options.model
@policy_options
@click.option(
    "--bogofilter",
    is_flag=True,
    help="Add X-Bogosity, and exit with 0 for spam, 1 for ham, 2 for unsure and 3 on failure.",
)
@click.option("-e", "--exit-zero", is_flag=True, help="With --bogofilter, exit 0 on any verdict.")
def filter(location: str, bogofilter: bool, exit_zero: bool, **policy: Any) -> None:
    """Copy a message to standard output, adding a verdict.

    The headers are X-Nbclass-Verdict (spam, ham or unsure), X-Nbclass-Probability, X-Spam-Flag and
    X-Spam-Status. On any failure the message comes out unchanged, and the status is 75.
    """
    head, failure = b"", None
    try:
        head = sys.stdin.buffer.read(LARGEST_MESSAGE)
        from bncore.jit import put_off_compiling
        from nbclass.storage import load

        put_off_compiling(LONGEST_INTERPRETED)
        verdict = Policy(**policy).judge(load(location), head)
        head = marked(head, verdict_headers(verdict, bogofilter=bogofilter))
    except (Exception, KeyboardInterrupt) as error:
        failure = str(error) if isinstance(error, ValueError) else f"The filter failed: {error!r}."
    try:
        _pass_on(head)
    except (Exception, KeyboardInterrupt) as error:
        failure = f"The message could not be passed on: {error}."
    if failure is not None:
        _fail(failure, bogofilter)
    sys.exit(BOGOFILTER_STATUS[verdict.kind] if bogofilter and not exit_zero else 0)


def _pass_on(head: bytes) -> None:
    """Write what has been read of the message, and then whatever has not."""
    # Not through `sys.stdout`, which would fail once more at exit, and change the status.
    with os.fdopen(sys.stdout.fileno(), "wb", closefd=False) as output:
        output.write(head)
        if not (head and sys.stdin.isatty()):
            shutil.copyfileobj(sys.stdin.buffer, output)


def _fail(sentence: str, bogofilter: bool) -> NoReturn:
    if sys.stderr:  # without one, the sentence would be printed into the message
        with suppress(OSError):
            say(sentence, lead="Error:", colour="red")
    os._exit(BOGOFILTER_STATUS["error"] if bogofilter else TRY_LATER)
