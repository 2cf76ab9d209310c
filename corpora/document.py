"""Documents, singly and in batches, and the shards that batches are read from."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress, repeat
from typing import Any, NamedTuple

from corpora.errors import MAX_CHARACTERS, too_long
from corpora.message import Message
from corpora.report import Report

# Large enough that a shard's overhead vanishes, small enough to keep every worker busy.
SHARD_BYTES = 6 << 20


class Document(NamedTuple):
    text: str | Message
    label: str | None
    id: str | int
    """The table's own id, or else the row or line number, the path, or `mailbox:position`."""
    cells: Sequence[str] = ()
    """The whole row, if it comes from a table that is read with `labelled=False`."""
    columns: tuple[str, ...] = ()
    """The names of those cells."""


class Request(NamedTuple):
    """How the user asked for one source to be read."""

    text_columns: tuple[str, ...] = ()
    label_column: str | None = None
    lines: bool = False
    encoding: str | None = None
    labelled: bool = True
    label: str | None = None
    """The label of everything in the source."""
    among_others: bool = False
    """There are several sources, so a row's number alone would not find it."""

    @property
    def needs_labels(self) -> bool:
        return self.labelled and self.label is None

    def ids(self, name: str, numbers: Sequence[int]) -> Sequence[str | int]:
        return [f"{name}:{number}" for number in numbers] if self.among_others else numbers


@dataclass
class Batch:
    """A shard's documents as parallel sequences: the quickest way to consume them."""

    texts: Sequence[str | Message] = ()
    labels: Sequence[str | None] = ()
    ids: Sequence[str | int] = ()
    cells: Sequence[Sequence[str]] = ()
    columns: tuple[str, ...] = ()
    report: Report = field(default_factory=Report)

    def __len__(self) -> int:
        return len(self.texts)

    def __iter__(self) -> Iterator[Document]:
        cells = self.cells or repeat(())
        fields = zip(self.texts, self.labels, self.ids, cells, repeat(self.columns))
        # Document's own constructor is written in Python, and takes three times as long.
        return map(tuple.__new__, repeat(Document), fields)


@dataclass
class Shard:
    """A part of a corpus that can be pickled, and read anywhere that its files can be reached."""

    parse: Callable[[], Batch] = field(repr=False)
    name: str
    size: int
    """The bytes of the source that it accounts for."""
    request: Request = field(repr=False)
    remarks: Report = field(default_factory=Report, repr=False)
    """What was noticed while it was being cut."""
    report: Report = field(default_factory=Report, repr=False, init=False)
    """Filled in by reading."""

    def __iter__(self) -> Iterator[Document]:
        return iter(self.read())

    def read(self) -> Batch:
        batch = self.parse()
        self.report = batch.report = self.remarks + batch.report
        if not self.request.needs_labels:
            batch.labels = [self.request.label] * len(batch)
        texts: Sequence[Any] = batch.texts
        if set(map(type, texts)) != {str}:
            texts = [text for text in texts if isinstance(text, str)]
        if max(map(len, texts), default=0) > MAX_CHARACTERS:
            raise too_long(self._place(batch.ids[batch.texts.index(max(texts, key=len))]))
        if self.request.labelled:
            if not all(texts) or any(map(str.isspace, texts)):
                has_text = [not isinstance(t, str) or bool(t.strip()) for t in batch.texts]
                self._keep(batch, has_text, "no text")
            counts = Counter(batch.labels)
            named = {label: n for label, n in counts.items() if label and not label.isspace()}
            if len(named) < len(counts):
                self._keep(batch, [label in named for label in batch.labels], "no label")
            self.report.raw_labels.update(named)
        self.report.documents = len(batch)
        return batch

    def _keep(self, batch: Batch, wanted: list[bool], reason: str) -> None:
        self.report.skip(reason, self._place(batch.ids[wanted.index(False)]), wanted.count(False))
        batch.texts = list(compress(batch.texts, wanted))
        batch.labels = list(compress(batch.labels, wanted))
        batch.ids = list(compress(batch.ids, wanted))

    def _place(self, id: str | int) -> str:
        return str(id) if str(id).startswith(self.name) else f"{self.name}, row {id}"
