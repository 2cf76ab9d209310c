"""What the sections share: the data, a stopwatch, a process gauge and a table."""

import gzip
import json
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

import psutil

ROOT = Path(__file__).parents[2]
DATA = ROOT.parent / "shared" / "data"
BIN = Path(sys.executable).parent


class Table(NamedTuple):
    """Figures, with the method that gave them."""

    title: str
    method: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]

    def __str__(self) -> str:
        rows = [self.header, ["---"] * len(self.header), *self.rows]
        lines = "\n".join("| " + " | ".join(map(str, row)) + " |" for row in rows)
        return f"### {self.title}\n\n{self.method}\n\n{lines}\n"


class Usage(NamedTuple):
    seconds: float
    megabytes: float


def labelled(path: Path) -> tuple[list[str], list[str]]:
    """The texts and labels of a gzipped JSON Lines file."""
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    return [row["text"] for row in rows], [row["label"] for row in rows]


def seconds(work: Callable[[], object], repeat: int = 3) -> float:
    """The shortest wall time of several runs."""
    times = []
    for _ in range(repeat):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def process(*command: object, repeat: int = 1, stdin: Path | None = None) -> Usage:
    """A command's shortest wall time, and the peak resident memory of it and its children."""
    runs = [_run([str(word) for word in command], stdin) for _ in range(repeat)]
    return Usage(min(run.seconds for run in runs), max(run.megabytes for run in runs))


def _run(command: list[str], stdin: Path | None) -> Usage:
    with (stdin or Path("/dev/null")).open("rb") as source, TemporaryFile("w+") as log:
        start, peak = time.perf_counter(), 0
        child = psutil.Popen(command, stdin=source, stdout=subprocess.DEVNULL, stderr=log)
        family, listed = [child], start
        while child.poll() is None:
            now = time.perf_counter()
            with suppress(psutil.NoSuchProcess):
                if now > listed + 0.5:  # finding children takes enough time to slow them down
                    family, listed = [child, *child.children(recursive=True)], now
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.002 if now < start + 0.5 else 0.02)
        if child.returncode:
            log.seek(0)
            raise RuntimeError(f"{command} failed:\n{log.read()}")
    return Usage(time.perf_counter() - start, peak / 1e6)
