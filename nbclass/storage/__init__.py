"""The model file: one record of knowledge, then a short log of changes. See docs/model-file.md."""

import os
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from nbclass.errors import ModelFileError, NotAModel
from nbclass.features.texts import Text, as_texts
from nbclass.knowledge import Knowledge, Learned
from nbclass.labels import Label, as_labels
from nbclass.learning import Outcome, lesson
from nbclass.model import Model

from . import container, records
from .container import Container, Stamp

BUILT_IN = Path(__file__).parents[1] / "builtin"
BUILT_IN_NAMES = ("language", "spam")

# Every reader replays the log, at about 0.2 ms a change, so it is folded in when this long.
LONGEST_LOG = 100

Location = str | os.PathLike[str]


def locate(model: Location) -> Path:
    """A model's file. The bare names of the built-in models mean them; `./spam` is a file."""
    if model in BUILT_IN_NAMES:
        return BUILT_IN / f"{model}.nb"
    return Path(os.path.expanduser(model))  # noqa: PTH111 (Path.expanduser raises on `~nobody`)


def load(model: Location) -> Model:
    """Read a model file, or the built-in model "language" or "spam"."""
    return ModelFile(model).read()


def save(knowledge: Knowledge, model: Location, *, replace: bool = True) -> None:
    """Write a model file whole. Unless told to `replace` it, leave any file that is there."""
    path, record = writable(model).resolve(), records.of_knowledge(knowledge)
    private = record.facts.get("private")
    if replace and path.exists():
        # In place, since others would go on teaching a file that had been renamed away.
        with suppress(NotAModel):
            with container.opened(path, writing=True) as file:
                file.read(file.stamps()[0])  # a damaged file is better replaced whole
                file.replace(record)
                if private:
                    _make_private(path)
            return
    draft = path.with_name(f".{path.name}.{os.urandom(6).hex()}.draft")
    try:
        draft.touch(0o600 if private else 0o666, exist_ok=False)
        container.initialise(draft)
        with container.opened(draft, writing=True) as file:
            file.append(record)
        _publish(draft, path, replace)
    except OSError as error:
        raise ModelFileError(
            f"{path} cannot be written ({error.strerror}): check its folder."
        ) from error
    finally:
        draft.unlink(missing_ok=True)


class ModelFile:
    """A model on disk, which any number of threads and processes may read and teach at once.

    With `create`, a file that does not exist starts as an empty model.
    """

    def __init__(self, model: Location, *, create: bool = False) -> None:
        self._given, self.path = model, locate(model)
        self._seen: tuple[list[Stamp], Knowledge] | None = None
        self._teaching = threading.Lock()  # threads queue here, since SQLite makes them poll
        if create and not self.path.exists():
            save(Model.empty().knowledge, model, replace=False)

    def read(self) -> Model:
        """The model as it now stands. Only what changed since the last call is read."""
        with container.opened(self.path) as file:
            self._seen = seen = self._catch_up(file)
        return Model(seen[1])

    def learn(self, texts: Iterable[Any], labels: Iterable[Label]) -> Outcome:
        """`Model.learn`, on the disk by the time that it returns."""
        checked = as_texts(texts)
        return self._teach(checked, as_labels(labels, len(checked)))

    def forget(self, texts: Iterable[Any]) -> Outcome:
        """`Model.forget`, on the disk by the time that it returns."""
        return self._teach(as_texts(texts), None)

    def rewrite(self, revise: Callable[[Learned], Learned]) -> None:
        """Replace the model with a revision of it, losing nothing that others teach meanwhile."""
        with self._teaching, container.opened(writable(self._given), writing=True) as file:
            file.replace(records.of_knowledge(revise(Model(self._catch_up(file)[1]).learned)))

    def _teach(self, texts: list[Text], labels: list[Label] | None) -> Outcome:
        path = writable(self._given)
        self.read()  # the long part, before other learners are kept waiting
        with self._teaching:
            with container.opened(path, writing=True) as file:
                stamps, knowledge = self._catch_up(file)
                before = Model(knowledge).learned
                change, outcome = lesson(before, texts, labels)
                if change is None:
                    return outcome
                if change.counts.private:
                    _make_private(path)
                after = before.after([change])
                if after.recent is None or len(stamps) > LONGEST_LOG:
                    after = after.settle()
                    stamps = [file.replace(records.of_knowledge(after))]
                else:
                    stamps = [*stamps, file.append(records.of_change(change))]
            self._seen = stamps, after
        return outcome

    def _catch_up(self, file: Container) -> tuple[list[Stamp], Knowledge]:
        stamps, seen = file.stamps(), self._seen
        if seen is None or seen[0] != stamps[: len(seen[0])]:
            seen = stamps[:1], records.to_knowledge(file.read(stamps[0]))
        changes = [records.to_change(file.read(stamp)) for stamp in stamps[len(seen[0]) :]]
        return stamps, Model(seen[1]).learned.after(changes) if changes else seen[1]


def writable(model: Location) -> Path:
    """The file of a model that is about to change."""
    if model in BUILT_IN_NAMES:
        raise ModelFileError(
            f"{model!r} names a built-in model, which cannot change: use a path such as {model}.nb."
        )
    return locate(model)


def _make_private(path: Path) -> None:
    """Mail is for the model's owner alone, unless they have chosen to share it with a group."""
    if path.stat().st_mode & 0o007:
        with suppress(PermissionError):  # another user's, who has chosen to let anyone teach it
            path.chmod(0o600)


def _publish(draft: Path, path: Path, replace: bool) -> None:
    if replace:
        Path(f"{path}-journal").unlink(missing_ok=True)  # it would be played back into the new file
        draft.replace(path)
    else:
        try:
            path.hardlink_to(draft)
        except FileExistsError:
            return
    if os.name == "posix":
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
