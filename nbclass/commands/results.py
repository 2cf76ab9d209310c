"""The results of `classify` as a table, JSON Lines or CSV, laid out a column at a time."""

import functools
import json
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from nbclass.model import Verdicts
from nbclass.spans import Span

from . import terminal
from .terminal import GUTTER, excerpt, padded, printable, styled, width

FORMATS = ("table", "jsonl", "csv")
ADDED_COLUMNS = ("predicted_label", "predicted_probability")
WIDEST_LABEL = 30  # a wider one pushes its own row along, not every row

_FORMULA = re.compile(r"[\t\r]|\s*[-+=@＝＋－＠]")
_NUMBER = re.compile(r"\s*[-+]?(\d[\d.,]*|[.,]\d+)([eE][-+]?\d+)?%?\s*")
_CONTROL = re.compile(r"[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class Inputs(NamedTuple):
    """Texts that come from no file, in the shape of a `corpora.Batch`."""

    texts: Sequence[Any]
    ids: Sequence[str | int]
    cells: Sequence[Sequence[str]] = ()
    columns: tuple[str, ...] = ()

    @classmethod
    def of_spans(cls, ids: Sequence[str | int], spans: Sequence[Sequence[Span]]) -> Self:
        """Each span of some documents as an input of its own."""
        rows = [(id, span) for id, own in zip(ids, spans, strict=True) for span in own]
        return cls(
            [span.text for _, span in rows],
            [f"{id}:{span.start}-{span.end}" for id, span in rows],
            [(str(id), str(span.start), str(span.end), span.text) for id, span in rows],
            ("id", "start", "end", "text"),
        )


class Page(NamedTuple):
    """Some results, ready to write. Only the first page's header is written."""

    header: bytes
    body: bytes
    columns: tuple[str, ...] = ()  # on which all pages must agree


class Layout(NamedTuple):
    """All that a worker must know of standard output."""

    form: str
    encoding: str
    on_terminal: bool
    in_colour: bool
    page_width: int
    label_width: int
    captions: Mapping[Any, str]

    @classmethod
    def of(cls, form: str, captions: Mapping[Any, str]) -> Self:
        out = sys.stdout
        widest = max(width(printable(caption)) for caption in [*captions.values(), "label"])
        encoding = out.encoding if form == "table" else "utf-8"
        looks = out.isatty(), terminal.in_colour(out), terminal.page_width()
        return cls(form, encoding, *looks, min(widest, WIDEST_LABEL), captions)

    def page(self, inputs: Any, verdicts: Verdicts, spans: Sequence[list[Span]] = ()) -> Page:
        """Any `spans` are added to the JSON lines."""
        lay_out = {"table": self._table, "jsonl": self._jsonl, "csv": self._csv}[self.form]
        header, lines = lay_out(inputs, verdicts)
        if spans:
            lists = (as_json([span._asdict() for span in own]) for own in spans)
            lines = (f'{a[:-1]}, "spans": {b}}}' for a, b in zip(lines, lists, strict=True))
        header, body = header and header + "\n", "\n".join([*lines, ""])
        if self.on_terminal and self.form == "csv":
            header, body = (_CONTROL.sub(lambda c: printable(c[0]), t) for t in (header, body))
        encoded = (text.encode(self.encoding, "backslashreplace") for text in (header, body))
        return Page(*encoded, _columns(inputs) if self.form == "csv" else ())  # type: ignore[call-arg, arg-type]

    def _jsonl(self, inputs: Any, verdicts: Verdicts) -> tuple[str, Iterable[str]]:
        value, key = functools.cache(as_json), functools.cache(_json_key)
        chances = [_numbers(column) for column in verdicts.probabilities.T]
        columns = [
            inputs.ids if isinstance(inputs.ids, range) else map(as_json, inputs.ids),
            map(value, verdicts.labels.tolist()),
            chances[0] if chances else ["0.0"] * len(inputs.ids),
        ]
        for labels, column in zip(verdicts.best.T.tolist(), chances, strict=True):
            columns += [map(key, labels), column]
        entries = ", ".join(["%s: %s"] * len(chances))
        line = f'{{"id": %s, "label": %s, "probability": %s, "probabilities": {{{entries}}}}}'
        return "", map(line.__mod__, zip(*columns, strict=True))

    def _csv(self, inputs: Any, verdicts: Verdicts) -> tuple[str, Iterable[str]]:
        own = zip(*inputs.cells, strict=True)
        if not inputs.columns:
            own = [map(str, inputs.ids), map(gist, inputs.texts)]  # type: ignore[assignment]
        label = functools.cache(lambda label: "" if label is None else csv_cell(str(label)))
        chances = _numbers(verdicts.probabilities.max(axis=1, initial=0))
        columns = [*(map(csv_cell, c) for c in own), map(label, verdicts.labels.tolist()), chances]
        names = [f"previous_{n}" if n in ADDED_COLUMNS else n for n in _columns(inputs)]
        header = ",".join(map(csv_cell, [*names, *ADDED_COLUMNS]))
        return header, map(",".join, zip(*columns, strict=True))

    def _table(self, inputs: Any, verdicts: Verdicts) -> tuple[str, Iterable[str]]:
        def look(text: str, how: str) -> str:
            return styled(text, how) if self.in_colour else text

        @functools.cache
        def label(name: Any) -> str:
            text = padded(printable(self.captions.get(name, "-")), self.label_width)
            return look(text, "dim" if name is None else "cyan")

        ids = [printable(str(id)) for id in inputs.ids]
        id_width = max(map(width, [*ids, "id"]))
        room = max(self.page_width - self.label_width - id_width - 18, 20)
        names = padded("label", self.label_width), "probability", padded("id", id_width), "text"
        columns = (
            map(label, verdicts.labels.tolist()),
            map("{:11.4f}".format, verdicts.probabilities.max(axis=1, initial=0).tolist()),
            [padded(id, id_width) for id in ids],
            [excerpt(gist(text), room) for text in inputs.texts],
        )
        rows = map(GUTTER.join, zip(*columns, strict=True))
        return look(GUTTER.join(names), "dim"), map(str.rstrip, rows)


def write(pages: Iterable[Page]) -> None:
    """Print pages as they come."""
    first, out = None, sys.stdout.buffer
    for page in pages:
        if first is None:
            first = page
            out.write(page.header)
        elif page.columns != first.columns:
            raise ValueError(
                f"One CSV cannot hold both the columns {', '.join(first.columns)} and "
                f"{', '.join(page.columns)}: classify each source apart, or give --format jsonl."
            )
        out.write(page.body)
        out.flush()


def gist(text: Any) -> str:
    """What stands for a document in a list: its text, or a message's subject."""
    return text if isinstance(text, str) else text.header("subject")


def as_json(value: Any) -> str:
    """JSON that keeps every script readable, and escapes whatever a terminal would act on."""
    text = _readable(value)
    return text if text.isprintable() else json.dumps(value)


_readable = json.JSONEncoder(ensure_ascii=False).encode


def csv_cell(text: str) -> str:
    """A cell that no spreadsheet takes for a formula, or splits, whatever its delimiter.

    >>> csv_cell("=1+1"), csv_cell("-1.5"), csv_cell('a "b"')
    ("'=1+1", '-1.5', '"a ""b""\"')
    """
    if _FORMULA.match(text) and not _NUMBER.fullmatch(text):
        text = "'" + text
    if '"' in text:
        return '"' + text.replace('"', '""') + '"'
    if "," in text or "\n" in text or ";" in text or "\t" in text or "\r" in text:
        return f'"{text}"'
    return text


def _columns(inputs: Any) -> tuple[str, ...]:
    return inputs.columns or ("id", "text")


def _json_key(label: Any) -> str:
    return as_json(label if isinstance(label, str) else as_json(label))


def _numbers(values: Any) -> list[str]:
    """Each number's shortest exact spelling, ten times as fast as `repr` gives it."""
    import orjson

    spelt = orjson.dumps(np.ascontiguousarray(values), option=orjson.OPT_SERIALIZE_NUMPY)
    return spelt[1:-1].decode().split(",") if len(values) else []
