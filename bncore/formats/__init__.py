"""Networks in files: four formats to read, and BIF to write."""

import gzip
import os
import re
import zlib
from pathlib import Path

from bncore.errors import NetworkError
from bncore.formats import bif, hugin, uai, xmlbif
from bncore.formats.source import Source
from bncore.network import Network

READERS = {
    ".bif": bif.read,
    ".bifxml": xmlbif.read,
    ".xmlbif": xmlbif.read,
    ".xml": xmlbif.read,
    ".net": hugin.read,
    ".uai": uai.read,
}
MAX_BYTES = 1 << 29  # unpacked: over a hundred times barley, the largest that is tested


def read(path: str | os.PathLike[str]) -> Network:
    """The network in a BIF, XMLBIF, Hugin or UAI file, gzipped or not."""
    path = Path(path)
    source = Source(_text(path))
    # Weka saves XMLBIF under the name .bif too.
    reader = xmlbif.read if re.match(r"\s*<", source.text) else READERS.get(_suffix(path))
    if reader is None:
        raise NetworkError(f"The name {path} shows no format; end it in {', '.join(READERS)}.")
    try:
        return reader(source)
    except NetworkError as error:
        raise NetworkError(f"{path}, line {source.line}: {error}") from None


def write(network: Network, path: str | os.PathLike[str]) -> None:
    """Save a network as BIF, gzipped if the name ends in .gz. A failure spares any old file."""
    path = Path(path)
    if _suffix(path) != ".bif":
        raise NetworkError(f"Only BIF can be written; end the name {path} in .bif or .bif.gz.")
    data = "".join(f"{line}\n" for line in bif.lines(network)).encode()
    draft = path.resolve().with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        draft.write_bytes(gzip.compress(data, mtime=0) if path.suffix.lower() == ".gz" else data)
        draft.replace(path.resolve())
    except OSError as error:
        draft.unlink(missing_ok=True)
        raise OSError(error.errno, error.strerror, str(path)) from None


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _text(path: Path) -> str:
    with path.open("rb") as file:
        try:
            packed = file.peek(2).startswith(b"\x1f\x8b")
            data = (gzip.GzipFile(fileobj=file) if packed else file).read(MAX_BYTES + 1)
        except (EOFError, gzip.BadGzipFile, zlib.error):
            raise NetworkError(f"{path} is a cut or corrupt gzip file; get a new copy.") from None
    if len(data) > MAX_BYTES:
        raise NetworkError(f"{path} is past the limit of {MAX_BYTES >> 20} MiB for a network.")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise NetworkError(f"{path}, line {line}: This is not UTF-8; save it as UTF-8.") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")
