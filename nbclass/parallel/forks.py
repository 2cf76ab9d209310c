"""Forked workers, for work that holds the GIL, such as parsing files.

A fork starts in milliseconds and shares the kernels and weights that its parent has loaded, where
a fresh process would spend a second loading its own.
"""

import os
import pickle
import signal
import socket
import sys
import threading
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from queue import SimpleQueue
from typing import Any, NoReturn, TypeVar

import numpy as np

from nbclass.errors import WorkerError

from . import in_order

T = TypeVar("T")
R = TypeVar("R")


def can_fork() -> bool:
    """A fork inherits other threads' locks but not the threads, and macOS's libraries have some."""
    return sys.platform == "linux" and threading.active_count() == 1


def forked(
    work: Callable[[T], R], items: Iterable[T], workers: int, *, live: bool = False
) -> Generator[R, None, None]:
    """`streamed`, with each thread standing for a process. They end when it is closed."""
    idle: SimpleQueue[socket.socket] = SimpleQueue()

    def delegate(item: T) -> R:
        line = idle.get()
        try:
            _send(line, item)
            result, error = _receive(line)
        except (EOFError, OSError):
            raise WorkerError(
                "A worker process died, perhaps for want of memory: try again with fewer jobs."
            ) from None
        finally:
            idle.put(line)
        if error:
            raise error
        return result  # type: ignore[no-any-return]

    with ExitStack() as stack:
        # Closed last: its threads wait for the processes, and those may be deep in their work.
        pool = ThreadPoolExecutor(workers)
        stack.callback(pool.shutdown, cancel_futures=True)
        lines: list[socket.socket] = []
        for _ in range(workers):
            ours, theirs = socket.socketpair()
            lines.append(stack.enter_context(ours))
            with theirs:
                if not (pid := os.fork()):
                    _serve(work, theirs, lines)
            stack.callback(_end, pid)
            idle.put(ours)
        yield from in_order((pool.submit(delegate, item) for item in items), workers, live)


def _serve(
    work: Callable[[Any], Any], line: socket.socket, others: list[socket.socket]
) -> NoReturn:
    """Answer the parent until it has gone. Ctrl-C is for the parent to report."""
    try:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        for other in others:
            other.close()
        while True:
            item = _receive(line)
            try:
                _send(line, (work(item), None))
            except Exception as error:
                _send(line, (None, error))
    finally:
        os._exit(0)


def _end(pid: int) -> None:
    with suppress(ProcessLookupError, ChildProcessError):
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)


def _send(line: socket.socket, value: object) -> None:
    """Arrays go beside the pickle and not in it, which saves copying them three times."""
    arrays: list[pickle.PickleBuffer] = []
    pieces = [memoryview(pickle.dumps(value, 5, buffer_callback=arrays.append))]
    pieces += [array.raw() for array in arrays]
    line.sendall(np.array([len(pieces), *map(len, pieces)], np.int64).data)
    for piece in filter(len, pieces):
        line.sendall(piece)


def _receive(line: socket.socket) -> Any:
    def take(size: int) -> Any:
        piece = np.empty(size, np.uint8)
        rest = piece.data
        while rest:
            if not (taken := line.recv_into(rest, 0, socket.MSG_WAITALL)):
                raise EOFError
            rest = rest[taken:]
        return piece

    (count,) = take(8).view(np.int64)
    head, *arrays = map(take, take(8 * count).view(np.int64))
    return pickle.loads(head, buffers=arrays)
