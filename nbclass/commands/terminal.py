"""Writing for people: messages, tables and progress. Users' text stays text in all of them."""

import os
import sys
import time
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import click

PAGE_WIDTH = 100  # off a terminal
GUTTER = "  "
BAR_WIDTH = 20
PATIENCE_SECONDS = 0.5  # work that ends sooner shows no progress


class Cell(NamedTuple):
    """Text with a look: a colour's name, "bold" or "dim"."""

    text: str
    look: str = ""


def printable(text: str) -> str:
    """Spell out control codes and lone surrogates. Joiners are part of how scripts are written.

    >>> printable("\\x1b[2Jcafé")
    '\\\\x1b[2Jcafé'
    """
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in "\u200c\u200d" else ascii(c)[1:-1] for c in text)


def width(text: str) -> int:
    """The columns that printable text takes up."""
    return len(text) if text.isascii() else sum(map(_width, text))


def _width(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def excerpt(text: str, room: int) -> str:
    """The start of a text, as one printable line of at most so many columns."""
    line = printable(" ".join(text[: 4 * room].split()))
    if width(line[: room + 1]) <= room >= len(line) and len(text) <= 4 * room:
        return line
    line = line[: room - 3]
    while (over := width(line) + 3 - room) > 0:
        line = line[: -(over + 1) // 2]
    return line + "..."


def page_width() -> int:
    if not sys.stdout.isatty():
        return PAGE_WIDTH
    return os.get_terminal_size(sys.stdout.fileno()).columns or PAGE_WIDTH


def in_colour(stream: Any) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def styled(text: str, look: str) -> str:
    if not look:
        return text
    return click.style(text, **{look: True} if look in ("bold", "dim") else {"fg": look})


def show(line: str = "", look: str = "") -> None:
    """Print a line of the result."""
    _write(sys.stdout, [Cell(printable(line), look)])


def say(sentence: str, *, lead: str = "", colour: str = "") -> None:
    """Print a message. The colour is that of the `lead`, if there is one."""
    text = printable(sentence)
    _write(sys.stderr, [Cell(lead, colour), Cell(f" {text}")] if lead else [Cell(text, colour)])


def heading(title: str) -> None:
    show()
    show(title, "bold")


def warn(sentences: Iterable[str]) -> None:
    for sentence in sentences:
        say(sentence, colour="yellow")


def table(header: Sequence[str], rows: Iterable[Sequence[object]], align: str) -> None:
    """Print rows in columns. `align` has < or > for each."""
    lines = [[Cell(name, "dim") for name in header]] if header else []
    lines += [[cell if isinstance(cell, Cell) else Cell(str(cell)) for cell in row] for row in rows]
    lines = [[Cell(printable(text), look) for text, look in line] for line in lines]
    widths = [max(width(cell.text) for cell in column) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = [
            Cell(GUTTER * bool(i) + padded(text, room, side), look)
            for i, ((text, look), room, side) in enumerate(zip(line, widths, align, strict=True))
        ]
        while cells and not cells[-1].text.strip():
            cells.pop()
        _write(sys.stdout, [*cells[:-1], *(Cell(t.rstrip(), look) for t, look in cells[-1:])])


def padded(text: str, room: int, side: str = "<") -> str:
    space = " " * (room - width(text))
    return text + space if side == "<" else space + text


def bar(share: float, colour: str = "cyan") -> Cell:
    """A share of 0 to 1 as a bar, on a terminal that can draw one."""
    if not sys.stdout.isatty() or sys.stdout.encoding.lower() != "utf-8":
        return Cell("")
    whole, half = divmod(round(2 * BAR_WIDTH * share), 2)
    return Cell("━" * whole + "╸" * half, colour)


def counted(number: float, noun: str) -> str:
    """
    >>> counted(1, "label"), counted(5574, "document")
    ('1 label', '5,574 documents')
    """
    return f"{number:,.0f} {noun}{'s' * (number != 1)}"


def listed(names: Sequence[str], most: int = 10) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if names[most:] else "")


def file_size(size: int) -> str:
    return f"{size / 1e6:,.1f} MB" if size >= 1e6 else f"{size / 1e3:.0f} kB"


def _write(stream: Any, cells: Iterable[Cell]) -> None:
    colour = in_colour(stream)
    line = "".join(styled(text, look) if colour else text for text, look in cells)
    encoding = stream.encoding or "utf-8"
    print(line.encode(encoding, "backslashreplace").decode(encoding), file=stream)


class Progress:
    """A line on standard error, if that is a terminal and the work is long.

    It is drawn when it is told of progress, and not by a thread, so workers can still be forked.
    """

    def __init__(self, doing: str, total: Callable[[], int | None], wanted: bool) -> None:
        self._doing, self._total, self._done = doing, total, 0
        self._due = time.monotonic() + PATIENCE_SECONDS if wanted else float("inf")
        self._display: Any = None

    def advance(self, amount: int) -> None:
        self._done += amount
        if time.monotonic() > self._due:
            self._display = self._display or self._start()
            (task,) = self._display.task_ids
            self._display.update(task, description=self._doing, completed=self._done, refresh=True)
            self._due = time.monotonic() + 0.1

    def now(self, doing: str) -> None:
        """Name the next stage of the work."""
        self._doing = doing
        self._due -= 0.1
        self.advance(0)

    def close(self) -> None:
        if self._display:
            self._display.stop()

    def _start(self) -> Any:
        from rich import console, progress

        display = progress.Progress(
            progress.TextColumn("{task.description}"),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeRemainingColumn(compact=True),
            console=console.Console(stderr=True),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        display.add_task(self._doing, total=self._total())
        display.start()
        return display


@contextmanager
def progress(
    doing: str, total: Callable[[], int | None], wanted: bool = True
) -> Iterator[Progress]:
    """Show progress during a block. `total` is asked for only if there is something to show."""
    shown = Progress(doing, total, wanted and sys.stderr.isatty())
    try:
        yield shown
    finally:
        shown.close()
