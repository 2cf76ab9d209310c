"""What users hand over as a text, checked once and laid out for the kernels."""

import functools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from .keys import FIELDS, key_of

LONGEST_TEXT = 32 << 20  # characters: ten times War and Peace
BATCH_SIZE = 1 << 17  # characters: a batch's arrays stay in the processor's cache

_NO_FIELD, _ONE_PART = np.zeros(1, np.int64), np.arange(2, dtype=np.int64)


class Part(NamedTuple):
    """A piece of a structured text. Words under a name, such as a header's, count apart."""

    text: str
    name: str = ""  # running text has none
    group: int = FIELDS


@dataclass(frozen=True)
class Structured:
    """A text of several parts, such as a mail message.

    They lie end to end, in plain tuples: a corpus of these is sent between processes.
    """

    text: str
    lengths: tuple[int, ...]
    fields: tuple[tuple[str, int], ...]  # each part's name and group

    @classmethod
    def of(cls, parts: Sequence[Part]) -> Self:
        texts = [part.text for part in parts]
        return cls("".join(texts), tuple(map(len, texts)), tuple([part[1:] for part in parts]))

    @property
    def parts(self) -> list[Part]:
        spans = pairwise(accumulate(self.lengths, initial=0))
        return [
            Part(self.text[start:end], *field)
            for (start, end), field in zip(spans, self.fields, strict=True)
        ]

    def __len__(self) -> int:
        return len(self.text)

    def __str__(self) -> str:
        return "\n".join(part.text for part in self.parts if not part.name)


Text = str | Structured


class Batch(NamedTuple):
    """Documents end to end. A plain text is a document of one part."""

    text: str
    bounds: NDArray[np.int64]  # (parts + 1,) part i is text[bounds[i]:bounds[i + 1]]
    fields: NDArray[np.int64]  # (parts,) the key of each part's name, or 0 for running text
    documents: NDArray[np.int64]  # (documents + 1,) bounds among the parts

    @property
    def codes(self) -> NDArray[np.uint32]:
        return np.frombuffer(self.text.encode("utf-32-le", "surrogatepass"), np.uint32)


def as_text(value: object) -> Text:
    """Check one text. A `corpora.Message` is a text too."""
    if not isinstance(value, str | Structured):
        from . import mail

        if isinstance(value, mail.Message):
            return mail.structured(value)
        missing = value is None or isinstance(value, float) or type(value).__name__ == "NAType"
        mend = 'drop it, or make it "" with fillna("")' if missing else "convert it to str"
        raise ValueError(f"A text must be a string, not {value!r:.40}: {mend}.")
    if len(value) > LONGEST_TEXT:
        raise ValueError(
            f"A text of {len(value):,} characters is over the limit of {LONGEST_TEXT:,}: split it."
        )
    return value


def as_texts(values: Iterable[Any]) -> list[Text]:
    """Check a list, array, Series or single column of texts."""
    texts = list(each_of(values, "texts"))
    if set(map(type, texts)) <= {str} and max(map(len, texts), default=0) <= LONGEST_TEXT:
        return texts
    return [as_text(text) for text in texts]


def each_of(values: Any, what: str) -> Iterable[Any]:
    """The items of one column, as Python's own values where they were in an array."""
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise ValueError(f"Expected a list of {what}, not {values!r:.40}: put it in a list.")
    shape = getattr(values, "shape", None)
    if shape is None:
        return values
    if shape[1:] not in ((), (1,)):
        raise ValueError(f"Expected one column of {what}, not shape {shape}: pick or join columns.")
    return np.asarray(values, dtype=object).ravel().tolist()  # type: ignore[no-any-return]


def split(texts: Sequence[Text], size: int = BATCH_SIZE, overhead: int = 1) -> Iterator[slice]:
    """Cut a list into runs of about `size` characters, each text counting for `overhead` more."""
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    runs = np.cumsum(lengths + overhead) // size
    cuts = np.flatnonzero(np.diff(runs, prepend=-1)).tolist()
    return (slice(start, stop) for start, stop in pairwise([*cuts, len(texts)]))


def pack(texts: Sequence[Text]) -> Batch:
    """Lay checked texts end to end."""
    if len(texts) == 1 and isinstance(text := texts[0], str):  # the commonest call
        return Batch(text, np.array((0, len(text)), np.int64), _NO_FIELD, _ONE_PART)
    if Structured not in map(type, texts):
        fields, documents = np.zeros(len(texts), np.int64), np.arange(len(texts) + 1)
        return Batch("".join(texts), _bounds(map(len, texts)), fields, documents)  # type: ignore[arg-type]
    each = [text if isinstance(text, Structured) else Structured.of([Part(text)]) for text in texts]
    return Batch(
        "".join([text.text for text in each]),
        _bounds([length for text in each for length in text.lengths]),
        np.array([_field(*field) for text in each for field in text.fields], np.int64),
        _bounds([len(text.fields) for text in each]),
    )


def _bounds(lengths: Iterable[int]) -> NDArray[np.int64]:
    return np.fromiter(accumulate(lengths, initial=0), np.int64)


@functools.lru_cache(maxsize=4096)
def _field(name: str, group: int) -> int:
    return key_of(name, group) if name else 0
