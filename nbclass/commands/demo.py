"""`nbclass demo`."""

import os
import socket
from contextlib import suppress

import click

from . import options
from .terminal import say

HOST = "127.0.0.1"


@click.command()
@options.model_option(required=False)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8763,
    metavar="N",
    help="0 takes any that is free. [default: 8763]",
)
def demo(location: str | None, port: int) -> None:
    """Serve a page that shows the reasoning.

    It uses the built-in models, unless -m names your own, and only this machine can reach it.
    """
    for module in ("starlette", "uvicorn"):
        options.require("demo", module, "`nbclass demo`")
    import uvicorn

    from nbclass.demo.app import create

    server = uvicorn.Server(uvicorn.Config(create(location), log_level="warning", ws="none"))
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise click.ClickException(
            f"Cannot listen on {HOST}:{port} ({cause}): choose another --port."
        ) from error
    with listener, suppress(KeyboardInterrupt):
        say(f"The demo is at http://{HOST}:{listener.getsockname()[1]}/ until you press Ctrl-C.")
        server.run([listener])
