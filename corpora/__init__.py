"""Files to documents: tables, JSON, label folders, archives and mail, as people keep them."""

from corpora.corpus import Corpus, Source, read
from corpora.document import Batch, Document, Shard
from corpora.downloads import PUBLISHED, Fetched, fetch
from corpora.errors import MAX_CHARACTERS, CorpusError
from corpora.message import Message, Part, parse_message
from corpora.report import Report, label_key

__all__ = [
    "MAX_CHARACTERS",
    "PUBLISHED",
    "Batch",
    "Corpus",
    "CorpusError",
    "Document",
    "Fetched",
    "Message",
    "Part",
    "Report",
    "Shard",
    "Source",
    "fetch",
    "label_key",
    "parse_message",
    "read",
]
