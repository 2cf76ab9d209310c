"""Which format a file is in. Its content decides, and its name only where the content cannot."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from corpora.columns import header_score
from corpora.document import Batch, Request, Shard
from corpora.errors import CorpusError
from corpora.formats import delimited, jsons, lines, mail, single
from corpora.report import Report
from corpora.stream import HEAD_BYTES, Stream

TABLE_SUFFIXES = (*delimited.SUFFIXES, *jsons.SUFFIXES, ".xlsx", ".xls", ".ods", ".parquet")
_FENCE = re.compile(rb"\s*```\w*\r?\n")


def look(stream: Stream, request: Request) -> None:
    """Read enough to judge by. Of a slow pipe, that is one line if the line says it all."""
    while stream.eager and b"\n" not in stream.head[:HEAD_BYTES] and len(stream.head) < HEAD_BYTES:
        if not stream.more():
            break
    first = stream.head[:4096].partition(b"\n")[0].decode(errors="replace")
    header = header_score(re.split("[,;\t|]", first), request)
    if not (stream.eager and (request.lines or jsons.holds_json(stream) or header)):
        stream.fill(HEAD_BYTES)
    stream.decompress()


def shards(stream: Stream, request: Request, tables: bool = True) -> Iterator[Shard]:
    """The shards of a stream that has been looked at, and is no archive."""
    name, suffix = stream.name, stream.suffix
    if tables and stream.head.startswith(b"PAR1\x15"):
        from corpora.formats import parquet

        return parquet.shards(stream, request)
    if tables and stream.head.startswith(b"\xd0\xcf\x11\xe0") and suffix not in (".doc", ".msg"):
        from corpora.formats import excel

        return excel.shards(stream, stream.container(), request)
    if not stream.head.strip() and stream.ended and request.needs_labels:
        raise CorpusError(f"{name} is empty; export it again.")
    if not stream.head and suffix in (".mbox", ".mbx"):
        return iter(())
    if stream.head.startswith(b"From ") and b"\n" not in stream.head:
        stream.recode(request.encoding)  # The mailboxes of classic Mac OS end their lines in CR.
    blank = len(stream.head) - len(stream.head.lstrip(b"\r\n\xef\xbb\xbf"))
    if mail.is_mailbox(stream.head[blank : blank + 4096]) and suffix not in mail.SUFFIXES:
        _need_label(stream, request, "a mailbox")
        stream.skip(blank)
        return mail.shards(stream, request)
    if suffix in mail.SUFFIXES or (
        suffix not in TABLE_SUFFIXES and not request.lines and mail.is_message(stream.head)
    ):
        return _one(stream, request, "a mail message", request.encoding)
    if single.is_binary(stream.head, request.encoding):
        raise CorpusError(f"{name} is not text, a table or mail; save it as text, CSV or JSON.")

    stream.recode(request.encoding)
    request = request._replace(encoding=request.encoding and "utf-8")
    by_line = request.lines and not request.needs_labels
    if tables:
        if suffix in TABLE_SUFFIXES and _FENCE.match(stream.head):
            raise CorpusError(f"{name}, line 1 is a Markdown code fence; remove the ``` lines.")
        if suffix in jsons.SUFFIXES or (not by_line and jsons.holds_json(stream)):
            return jsons.shards(stream, request)
        if suffix not in delimited.SUFFIXES and lines.holds_fasttext(stream):
            return lines.shards(stream, request)
        if not by_line and (suffix in delimited.SUFFIXES or delimited.holds_table(stream, request)):
            return delimited.shards(stream, request)
    if request.lines:
        _need_label(stream, request, "plain text")
        return lines.shards(stream, request)
    return _one(stream, request, "plain text", request.encoding)


def _one(stream: Stream, request: Request, form: str, encoding: str | None) -> Iterator[Shard]:
    _need_label(stream, request, form)
    stream.report.formats[stream.name] = form
    yield stream.shard(partial(_parse_one, stream.whole(), stream.name, encoding), request)


def _parse_one(data: bytes, name: str, encoding: str | None) -> Batch:
    report = Report()
    return Batch([single.parse(data, name, encoding, report)], (), [name], report=report)


def _need_label(stream: Stream, request: Request, form: str) -> None:
    if request.needs_labels:
        path = "-" if stream.name == "<stdin>" else stream.name
        raise CorpusError(f"{stream.name} is {form} with no labels; give it one, as LABEL={path}.")
