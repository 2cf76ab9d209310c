"""Where `train` and `merge` write a model: checked before the work, and again after it."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from nbclass import storage
from nbclass.errors import ModelError, ModelFileError
from nbclass.knowledge import Learned

from .options import path_of
from .terminal import counted, file_size, say, warn


def check(output: str, force: bool, sources: Sequence[str] = ()) -> None:
    """Refuse an output that could not be written, or whose writing would lose something."""
    path = storage.writable(output)
    if path.is_dir():
        raise ModelFileError(f"{path} is a folder: name a file, such as {path / 'model.nb'}.")
    if not path.parent.is_dir():
        raise ModelFileError(f"The folder {path.parent} does not exist: make it first.")
    if not os.access(path.parent, os.W_OK):
        raise ModelFileError(f"The folder {path.parent} cannot be written to: choose another.")
    if not path.exists():
        return
    if not path.is_file():
        raise ModelFileError(f"{path} is not an ordinary file: name one, such as model.nb.")
    if any(other.exists() and path.samefile(other) for other in map(Path, map(path_of, sources))):
        raise ModelFileError(f"{path} is also a source: give the model a name of its own.")
    if not force:
        taught = len(_taught(output))
        cost = f" and discard the {counted(taught, 'message')} taught to it" if taught else ""
        raise ModelFileError(
            f"{path} exists: name another file, or give --force to replace it{cost}."
        )


def write(knowledge: Learned, output: str, force: bool) -> None:
    """Save a model, and say what became of the one that was there."""
    check(output, force)
    taught = _taught(output) - knowledge.taught
    storage.save(knowledge, output)
    if taught:
        kept = np.isin(list(taught), knowledge.counts.ledger.keys).sum()
        again = f"; the sources hold {kept:,} of them" if kept else ""
        warn([f"Discarded {counted(len(taught), 'taught message')} with the old model{again}."])
    features = counted(len(knowledge.counts.features.rows()) - 1, "feature")
    size = file_size(storage.locate(output).stat().st_size)
    say(
        f"{output}: {counted(len(knowledge.labels), 'label')}, {features}, {size}.",
        lead="Wrote",
        colour="green",
    )


def _taught(output: str) -> frozenset[int]:
    """The digests of what a model learnt after training, if there is a sound one."""
    with suppress(ModelError):
        return storage.load(output).learned.taught
    return frozenset()
