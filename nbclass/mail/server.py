"""Connections: listening, reading requests within bounds of time and memory, and stopping."""

import asyncio
import errno
import os
import signal
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from nbclass.errors import ModelError

from .service import SMALL_MESSAGE, Service
from .spamd import PONG, Refusal, Request, check_size

WAIT_SECONDS = 30.0  # for a whole request, and again for the client to take the reply
GRACE_SECONDS = 10.0  # for requests that are still arriving when the server is told to stop
LINGER_SECONDS = 2.0
LONGEST_LINE = 8 << 10
MOST_HEADERS = 64
# Past this many, the client that has been sending for longest is dropped. Together with the
# backlog it stays under the usual limit of 1,024 open files.
MOST_CLIENTS = 500
BACKLOG = 256
MOST_BYTES = 512 << 20  # of messages at once. Past it, only small ones are taken.


@contextmanager
def on_port(host: str, port: int) -> Iterator[socket.socket]:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    with socket.create_server((host, port), family=family, backlog=BACKLOG) as listener:
        yield listener


@contextmanager
def on_path(path: Path, mode: int) -> Iterator[socket.socket]:
    """A Unix socket. One that a killed server left is replaced, and a live one is not."""
    if path.is_socket():
        with socket.socket(socket.AF_UNIX) as probe:
            probe.setblocking(False)
            if probe.connect_ex(str(path)) == errno.ECONNREFUSED:
                path.unlink()
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(path))
        try:
            path.chmod(mode)
            listener.listen(BACKLOG)
            yield listener
        finally:
            path.unlink(missing_ok=True)


class Client:
    """One connection."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer
        self.deadline: asyncio.Timeout | None = None  # while the request is arriving
        self.size = 0

    def hurry(self, seconds: float) -> None:
        """Give the request only so much longer to arrive."""
        if self.deadline and not self.deadline.expired():
            soon = asyncio.get_running_loop().time() + seconds
            self.deadline.reschedule(min(soon, self.deadline.when() or soon))

    async def receive(self, held: Callable[[], int]) -> tuple[Request, bytes]:
        """The request and its content. `held` tells the size of all clients' together."""
        try:
            async with asyncio.timeout(WAIT_SECONDS) as self.deadline:
                request = Request.of(await self._line())
                if request.command in ("PING", "SKIP"):
                    return request, b""
                while line := await self._line():
                    request.add_header(line)
                    if len(request.headers) > MOST_HEADERS:
                        raise Refusal("There are too many headers")
                return request, await self._content(request.length, held)
        except TimeoutError:
            raise Refusal("The request was too slow", os.EX_TEMPFAIL) from None
        finally:
            self.deadline = None

    async def send(self, reply: bytes) -> None:
        self._writer.transport.set_write_buffer_limits(0)
        self._writer.write(reply)
        self._writer.write_eof()
        async with asyncio.timeout(WAIT_SECONDS):
            await self._writer.drain()
        # Closing with input unread would reset the connection, and could lose the reply.
        if not self._reader.at_eof():
            async with asyncio.timeout(LINGER_SECONDS):
                while await self._reader.read(1 << 16):
                    pass

    async def _line(self) -> str:
        try:
            line = await self._reader.readline()
        except ValueError:
            raise Refusal("A line is too long") from None
        if not line:
            raise Refusal("The request is cut short")
        return line.decode(errors="replace").rstrip("\r\n")

    async def _content(self, length: int | None, held: Callable[[], int]) -> bytes:
        pieces = []
        while piece := await self._reader.read(1 << 20 if length is None else length - self.size):
            pieces.append(piece)
            self.size += len(piece)
            check_size(self.size)
            if self.size > SMALL_MESSAGE and held() > MOST_BYTES:
                raise Refusal("The server is busy with large messages", os.EX_TEMPFAIL)
        if length is not None and self.size < length:
            raise Refusal("The message is shorter than its Content-length")
        return b"".join(pieces)


class Server:
    """Answers clients, and logs a line for each."""

    def __init__(self, service: Service, log: Callable[[str], None]) -> None:
        self._service, self._log = service, log
        self._clients: dict[Client, None] = {}  # the oldest first

    async def run_until_signalled(self, listener: socket.socket) -> None:
        stop = asyncio.Event()
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
        await self.run(listener, stop)

    async def run(self, listener: socket.socket, stop: asyncio.Event) -> None:
        """Serve until told to stop, and then let requests finish."""
        name = listener.getsockname()
        server = await asyncio.start_server(
            self._serve, sock=listener, limit=LONGEST_LINE, backlog=BACKLOG
        )
        self._log(f"Listening on {name if isinstance(name, str) else f'{name[0]}:{name[1]}'}")
        await stop.wait()
        server.close()
        self._log("Stopping")
        while others := asyncio.all_tasks() - {asyncio.current_task()}:
            for client in self._clients:
                client.hurry(GRACE_SECONDS)
            await asyncio.wait(others, timeout=0.1)

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if len(self._clients) >= MOST_CLIENTS:
            oldest = next((client for client in self._clients if client.deadline), None)
            if oldest is None:
                return writer.transport.abort()
            oldest.hurry(0)
            del self._clients[oldest]
        client = Client(reader, writer)
        self._clients[client] = None
        try:
            with suppress(OSError):  # the client has gone, or does not take its reply
                reply = await self._reply(client)
                if client in self._clients:
                    await client.send(reply)
        finally:
            self._clients.pop(client, None)
            writer.transport.abort()

    async def _reply(self, client: Client) -> bytes:
        try:
            request, content = await client.receive(lambda: sum(c.size for c in self._clients))
            if request.command in ("PING", "SKIP"):
                return PONG if request.command == "PING" else b""
            return await self._answer(request, content)
        except Refusal as refusal:
            client.size = 0
            self._log(f"refused status={refusal.status}: {refusal}")
            return refusal.reply()

    async def _answer(self, request: Request, content: bytes) -> bytes:
        start = time.perf_counter()
        try:
            reply, summary = await self._service.answer(request, content)
        except Refusal:
            raise
        except Exception as error:
            # Only our own errors are known not to quote the message.
            self._log(f"error: {error if isinstance(error, ModelError) else type(error).__name__}")
            raise Refusal("The model failed: see the server's log", os.EX_TEMPFAIL) from None
        cost = f"bytes={len(content)} ms={1000 * (time.perf_counter() - start):.1f}"
        self._log(f"{request.command} {summary} {cost} user={request.user[:80]!r}")
        return reply
