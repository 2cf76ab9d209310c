"""The models that a server answers from, kept in step with their files."""

import functools
import os
import re
import threading
import time
from collections.abc import Callable
from pathlib import Path

from nbclass.model import Model
from nbclass.storage import Location, ModelFile

from .spamd import Refusal

USERS_IN_MEMORY = 32
# Two writes this close together may leave the same time on a file, on the coarsest file systems.
CLOCK_TICK_SECONDS = 2

_USER = re.compile(r"\w[\w.@+=-]*")
_LONGEST_USER = 200  # bytes, which leaves room in a file name for a draft's and a journal's suffix

Signature = tuple[int, int, int]


class LiveModel:
    """A model file that is opened again only when it may have changed.

    If it is `optional`, it is empty until it exists, and the first lesson creates it.
    """

    def __init__(self, location: Location, *, optional: bool = False) -> None:
        self._file, self._optional = ModelFile(location), optional
        self._last: tuple[Signature, Model] | None = None
        self._reading = threading.Lock()

    def at_hand(self) -> Model | None:
        """The model as it now stands, if that needs no reading."""
        last = self._last
        return last[1] if last and last[0] == self._signature() else None

    def read(self) -> Model:
        """The model as it now stands."""
        with self._reading:
            if model := self.at_hand():
                return model
            signature = self._signature()
            if self._optional and not os.path.lexists(self._file.path):
                return Model.empty()
            model = self._file.read()
            self._last = signature and (signature, model)
            return model

    def file(self) -> ModelFile:
        """The file, to teach."""
        if self._optional:
            ModelFile(self._file.path, create=True)
        return self._file

    def _signature(self) -> Signature | None:
        """What any further write would change, if there is such a thing."""
        try:
            status = self._file.path.stat()
        except OSError:
            return None
        if abs(time.time() - status.st_ctime) < CLOCK_TICK_SECONDS:
            return None
        return status.st_ino, status.st_size, status.st_ctime_ns


def one_for_all(location: Location) -> Callable[[str], LiveModel]:
    """The same model, whoever the user is."""
    model = LiveModel(location)
    return lambda user: model


def one_each(folder: Path) -> Callable[[str], LiveModel]:
    """Each user's own model, which is USER.nb in the folder."""
    folder = folder.resolve()
    opened = functools.lru_cache(USERS_IN_MEMORY)(lambda path: LiveModel(path, optional=True))

    def model_of(user: str) -> LiveModel:
        if _USER.fullmatch(user) and len(user.encode()) <= _LONGEST_USER:
            path = Path(os.path.realpath(folder / f"{user}.nb"))
            if path.parent == folder:  # a link may make one user another's alias, and no more
                return opened(path)
        raise Refusal("User must name a model in the server's folder", os.EX_NOUSER)

    return model_of
