"""A SQLite file of checksummed records, each some JSON and some arrays.

SQLite gives what a live model needs: atomic, durable appends from several processes, and readers
that never see half of one. It has no checksums, so those are added here.
"""

import json
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nbclass.errors import ModelFileError, NotAModel

APPLICATION_ID = int.from_bytes(b"nbcl")
FORMAT_VERSION = 1
CHUNK_BYTES = 1 << 20  # so that reading and writing need no second copy of an array
PAGE_BYTES = 8192
WAIT_SECONDS = 120  # for another process's transaction

_SCHEMA = f"""
    PRAGMA page_size = {PAGE_BYTES};
    PRAGMA auto_vacuum = FULL;
    PRAGMA application_id = {APPLICATION_ID};
    PRAGMA user_version = {FORMAT_VERSION};
    CREATE TABLE records (id INTEGER PRIMARY KEY AUTOINCREMENT, crc INTEGER, manifest BLOB);
    CREATE TABLE chunks (record INTEGER, number INTEGER, data BLOB, PRIMARY KEY (record, number));
"""

_OBSTACLES = {
    sqlite3.SQLITE_BUSY: f"was locked by another process for {WAIT_SECONDS} s: try again later",
    sqlite3.SQLITE_FULL: "is unchanged, because the disk is full: make room and try again",
    sqlite3.SQLITE_IOERR: "is unchanged, because the disk failed or is full: check the disk",
    sqlite3.SQLITE_READONLY: "cannot be changed: let this user write to it and to its folder",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened: check the permissions on it and on its folder",
}


class Record(NamedTuple):
    facts: dict[str, Any]
    arrays: dict[str, NDArray[Any]]


class Stamp(NamedTuple):
    """Tells a record from any other that has stood, or will stand, in the file."""

    id: int
    crc: int


class Damaged(Exception):
    """What was read is not what was written."""


class Container:
    """The file, within one transaction."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def stamps(self) -> list[Stamp]:
        """Every record, oldest first."""
        stamps = [
            Stamp(*row) for row in self._database.execute("SELECT id, crc FROM records ORDER BY id")
        ]
        newest = self._database.execute("SELECT seq FROM sqlite_sequence").fetchone()
        if (
            not stamps
            or (stamps[-1].id,) != newest
            or stamps[-1].id - stamps[0].id + 1 != len(stamps)
        ):
            raise Damaged("a record is missing")
        return stamps

    def read(self, stamp: Stamp) -> Record:
        row = self._database.execute(
            "SELECT manifest FROM records WHERE id = ?", [stamp.id]
        ).fetchone()
        if not row or not isinstance(row[0], bytes) or zlib.crc32(row[0]) != stamp.crc:
            raise Damaged("a checksum fails")
        manifest = json.loads(row[0])
        content, size, crc = np.empty(manifest["bytes"], np.uint8), 0, 0
        query = "SELECT data FROM chunks WHERE record = ? ORDER BY number"
        for (chunk,) in self._database.execute(query, [stamp.id]):
            if not isinstance(chunk, bytes) or size + len(chunk) > len(content):
                raise Damaged("an array has the wrong size")
            content.data[size : size + len(chunk)] = chunk
            size, crc = size + len(chunk), zlib.crc32(chunk, crc)
        if (size, crc) != (len(content), manifest["crc"]):
            raise Damaged("a checksum fails")
        arrays = {
            name: np.ndarray(shape, dtype, content, offset)
            for name, (dtype, shape, offset) in manifest["arrays"].items()
        }
        return Record(manifest["facts"], arrays)

    def append(self, record: Record) -> Stamp:
        layout, pieces, size, crc = {}, [], 0, 0
        for name, array in record.arrays.items():
            layout[name] = array.dtype.str, array.shape, size
            for piece in (array.ravel().view(np.uint8).data, memoryview(bytes(-array.nbytes % 8))):
                pieces.append(piece)
                size, crc = size + len(piece), zlib.crc32(piece, crc)
        manifest = json.dumps(
            {"facts": record.facts, "arrays": layout, "bytes": size, "crc": crc}
        ).encode()
        stamp_crc = zlib.crc32(manifest)
        id = self._database.execute(
            "INSERT INTO records VALUES (NULL, ?, ?)", [stamp_crc, manifest]
        ).lastrowid
        assert id is not None
        chunks = (p[at : at + CHUNK_BYTES] for p in pieces for at in range(0, len(p), CHUNK_BYTES))
        rows = ((id, number, chunk) for number, chunk in enumerate(chunks))
        self._database.executemany("INSERT INTO chunks VALUES (?, ?, ?)", rows)
        return Stamp(id, stamp_crc)

    def replace(self, record: Record) -> Stamp:
        """Leave only this record."""
        self._database.execute("DELETE FROM chunks")
        self._database.execute("DELETE FROM records")
        return self.append(record)


def initialise(path: Path) -> None:
    """Make an empty file into a container with no records."""
    with _explained(path), closing(sqlite3.connect(path)) as database:
        database.executescript(f"PRAGMA synchronous = OFF; {_SCHEMA}")


@contextmanager
def opened(path: Path, *, writing: bool = False) -> Iterator[Container]:
    """One transaction, which is on the disk when the block ends. Writers take turns."""
    # Even a reader opens for writing where it may, to roll back what a killed writer left.
    address = f"{path.absolute().as_uri()}?mode=rw"
    with (
        _explained(path),
        closing(
            sqlite3.connect(address, timeout=WAIT_SECONDS, isolation_level=None, uri=True)
        ) as database,
    ):
        database.executescript("PRAGMA synchronous = EXTRA; PRAGMA secure_delete = ON")
        database.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
        (application,), (version,) = (
            database.execute(f"PRAGMA {name}").fetchone()
            for name in ("application_id", "user_version")
        )
        if application != APPLICATION_ID or version < 1:
            raise Damaged("its header is wrong")
        if version > FORMAT_VERSION:
            raise NotAModel(
                f"{path} has format version {version}, newer than this release reads "
                f"({FORMAT_VERSION}): upgrade nbclass."
            )
        if path.stat().st_size % PAGE_BYTES:  # SQLite would take the missing bytes for zeros
            raise Damaged("its last page is not whole")
        yield Container(database)
        database.execute("COMMIT")


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (Damaged, sqlite3.Error, UnicodeDecodeError) as error:
        raise _diagnosis(path, error) from error


def _diagnosis(path: Path, error: Exception) -> ModelFileError:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if not path.is_file():
        what = "is not a file" if path.exists() else "does not exist"
        return ModelFileError(f"{path} {what}: name a model, or make one with `nbclass train`.")
    if code in _OBSTACLES:
        return ModelFileError(f"{path} {_OBSTACLES[code]}.")
    with path.open("rb") as file:
        header, size = file.read(100), file.seek(0, 2)
    ours = size < 100 or header[68:72] == APPLICATION_ID.to_bytes(4)
    if not ours or not b"SQLite format 3\0".startswith(header[:16]):
        return NotAModel(f"{path} is not an nbclass model: name a file that `nbclass train` wrote.")
    if size < max(int.from_bytes(header[16:18]) * int.from_bytes(header[28:32]), 100):
        return NotAModel(f"{path} is cut short, at {size:,} bytes: copy it or train it again.")
    return NotAModel(f"{path} is corrupt ({error}): restore it from a backup, or train it again.")
