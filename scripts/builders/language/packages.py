"""Files out of named packages, which pip, npm and apt download once into the user's cache."""

import io
import os
import re
import subprocess
import sys
import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "nbclass-language"

Files = Iterator[tuple[str, bytes]]


def pypi(name: str, version: str, pattern: str) -> Files:
    command = [sys.executable, "-m", "pip", "download", "--no-deps", f"{name}=={version}"]
    wheel = _fetched("pypi", f"{name.replace('-', '_')}-{version}-*.whl", command)
    return zipped(wheel.read_bytes(), pattern)


def npm(name: str, version: str, pattern: str) -> Files:
    archive = _fetched("npm", f"{name}-{version}.tgz", ["npm", "pack", f"{name}@{version}"])
    return _tarred(archive.read_bytes(), pattern)


def debian(name: str, pattern: str) -> Files:
    """Debian keeps only the current version of a package, so none is named."""
    archive = _fetched("debian", f"{name}_*.deb", ["apt-get", "download", name])
    return _tarred(subprocess.check_output(["dpkg-deb", "--fsys-tarfile", archive]), pattern)


def debian_suffixes(prefix: str) -> list[str]:
    """What follows `prefix` in the names of Debian's packages."""
    names = subprocess.check_output(["apt-cache", "pkgnames", prefix], text=True).split()
    return sorted(name.removeprefix(prefix) for name in names)


def zipped(data: bytes, pattern: str) -> Files:
    """Each file whose path ends in `pattern`, named by what the pattern's group matched."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for path in archive.namelist():
            if match := re.search(pattern + "$", path):
                yield match[1], archive.read(path)


def _tarred(data: bytes, pattern: str) -> Files:
    with tarfile.open(fileobj=io.BytesIO(data)) as archive:
        for member in archive:
            if member.isfile() and (match := re.search(pattern + "$", member.name)):
                yield match[1], archive.extractfile(member).read()


def _fetched(registry: str, glob: str, command: list[str]) -> Path:
    folder = CACHE / registry
    folder.mkdir(parents=True, exist_ok=True)
    if not any(folder.glob(glob)):
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return max(folder.glob(glob))
