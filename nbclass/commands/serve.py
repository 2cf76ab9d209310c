"""`nbclass serve`."""

import os
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import click

from nbclass.mail.verdict import Policy

from . import options
from .filter import policy_options
from .terminal import say

SPAMD_PORT = 783


@click.command()
@options.model
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="[default: 783]")
@click.option(
    "--host", metavar="ADDRESS", help="Anyone who can reach it is served. [default: 127.0.0.1]"
)
@click.option("--socket", "path", metavar="PATH", help="Listen on a Unix socket instead.")
@click.option(
    "--socket-mode",
    type=click.Choice(["600", "660", "666"]),
    default="660",
    show_default=True,
    help="Who may use the socket.",
)
@click.option("--allow-tell", is_flag=True, help="Let clients teach, as `spamc -L` does.")
@policy_options
def serve(
    location: str,
    port: int | None,
    host: str | None,
    path: str | None,
    socket_mode: str,
    allow_tell: bool,
    **choices: Any,
) -> None:
    """Answer spamc, Exim and other spamd clients.

    If MODEL is a folder, each user has their own model in it, USER.nb. Each verdict is logged to
    standard error. SIGTERM stops the server once its requests are finished.
    """
    import asyncio

    from nbclass import storage
    from nbclass.mail import models, server
    from nbclass.mail.service import Service

    if path is not None and (port is not None or host is not None):
        raise click.UsageError("--socket stands in for --port and --host: give one or the other.")
    policy, place = (
        Policy(**choices),
        (storage.writable if allow_tell else storage.locate)(location),
    )
    model_of = models.one_each(place) if place.is_dir() else models.one_for_all(location)
    if not place.is_dir():
        model = model_of("").read()
        policy.label(model, spam=True)
    service = Service(model_of, policy, allow_tell)
    if not place.is_dir() and model.labels:
        model.warm()

    address = host or "127.0.0.1", SPAMD_PORT if port is None else port
    with ExitStack() as stack:
        try:
            listener = stack.enter_context(
                server.on_port(*address)
                if path is None
                else server.on_path(Path(path), int(socket_mode, 8))
            )
        except OSError as error:
            cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error
            raise click.ClickException(
                f"Cannot listen on {path or '{}:{}'.format(*address)} ({cause}): "
                "choose another --port or --socket."
            ) from error
        asyncio.run(server.Server(service, _log).run_until_signalled(listener))


def _log(line: str) -> None:
    with suppress(OSError):  # mail is judged even when the log's disk is full
        say(line)
