"""One document a line: plain, or with fastText's `__label__x` anywhere among the words."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from corpora.document import Batch, Request, Shard
from corpora.encoding import decode
from corpora.errors import CorpusError
from corpora.report import Report
from corpora.stream import Block, Stream

_LABEL = re.compile(r"__label__(?<!\S__label__)(\S+)\s*")


def holds_fasttext(stream: Stream) -> bool:
    start = stream.head[: 1 << 16].decode(errors="replace").split("\n")
    lines = [line for line in start if line.strip()]
    return 2 * sum(bool(_LABEL.search(line)) for line in lines) > len(lines)


def shards(stream: Stream, request: Request) -> Iterator[Shard]:
    fasttext = holds_fasttext(stream)
    stream.report.formats[stream.name] = "fastText lines" if fasttext else "one document a line"
    return stream.shards(partial(_parse, request, fasttext), request)


def _parse(request: Request, fasttext: bool, block: Block) -> Batch:
    report = Report()
    text = decode(block.read(), request.encoding, block.name, report, block.line)
    lines = text.removesuffix("\n").split("\n")
    numbers = range(block.line, block.line + len(lines))
    labels: list[str | None] = [None] * len(lines)
    for i, pieces in enumerate(map(_LABEL.split, lines if fasttext else ())):
        if len(pieces) > 3 and request.needs_labels and len(set(pieces[1::2])) > 1:
            raise CorpusError(
                f"{block.name}, line {numbers[i]} has the labels {pieces[1]!r} and {pieces[3]!r}; "
                "a document takes one label, so keep one of them."
            )
        if len(pieces) > 1:
            lines[i], labels[i] = "".join(pieces[::2]).strip(), pieces[1]
    return Batch(lines, labels, request.ids(block.name, numbers), report=report)
