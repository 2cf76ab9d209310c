"""Parquet, through the `parquet` extra."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from corpora import document
from corpora.document import Request, Shard
from corpora.errors import CorpusError, check_expansion, damaged
from corpora.formats import records
from corpora.stream import Stream
from corpora.table import SAMPLE_ROWS

MAX_ROWS_A_SHARD = 50_000


def shards(stream: Stream, request: Request) -> Iterator[Shard]:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise CorpusError(
            f"{stream.name} is Parquet, which needs an extra: "
            """run pip install ".[parquet]" in nbclass's folder."""
        ) from None
    data = b"" if stream.path else stream.container()
    source = stream.path or pyarrow.BufferReader(data)
    size = stream.path.stat().st_size if stream.path else len(data)
    place = partial("{}, row {}".format, stream.name)
    try:
        with pyarrow.parquet.ParquetFile(source) as file:
            total = file.metadata.num_rows
            if not total:
                return
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            check_expansion(stream.name, size, sum(group.total_byte_size for group in groups))
            sample = next(file.iter_batches(SAMPLE_ROWS))
            table = records.lay_out(stream.name, sample.to_pylist(), request)
            table.describe("Parquet", stream.report)
            names, texts, label, id_column = table.columns
            used = [names[i] for i in {*texts, label, id_column} if i is not None]
            rows = document.SHARD_BYTES * len(sample) // max(sample.nbytes, 1)
            rows, first = max(1, min(rows, MAX_ROWS_A_SHARD)), 1
            for part in file.iter_batches(rows, columns=used if request.labelled else None):
                numbers = range(first, first + len(part))
                parse = partial(records.batch, table, part.to_pylist(), numbers, place)
                shard = stream.shard(parse, request)
                shard.size = size * (numbers.stop - 1) // total - size * (first - 1) // total
                yield shard
                first = numbers.stop
    except (pyarrow.ArrowException, OSError, UnicodeError) as error:
        raise damaged(stream.name, error) from None
