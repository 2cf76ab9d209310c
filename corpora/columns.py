"""Which row of a table is its header, and which columns hold the text, the label and the id."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from corpora.document import Request
from corpora.errors import CorpusError
from corpora.report import label_key

Rows = Sequence[Sequence[str]]


def _names(*tiers: str) -> tuple[frozenset[str], ...]:
    return tuple(frozenset(tier.split()) for tier in tiers)


# A name in an earlier tier wins outright; two names in one tier are a tie.
TEXT_NAMES = _names(
    "text message content body",
    "description review tweet sentence comment document sms msg texts messages contents "
    "reviewtext tweettext commenttext emailtext messagetext smstext fulltext messagebody emailbody "
    "ticketdescription utterance abstract article feedback",
)
LABEL_NAMES = _names(
    "label class category",
    "labels target sentiment intent topic classification classname classindex labelname "
    "isspam spam spamham",
    "tag type language lang",  # As often a mere detail, so these count only in finding the header.
)
(TITLE_NAMES,) = _names("subject title headline ticketsubject")
(ID_NAMES,) = _names("id uid uuid docid documentid messageid ticketid rowid tweetid reviewid")
(COMMON_LABELS,) = _names("spam ham pos neg positive negative neutral yes no true false")
HEADER_WITHIN = 30  # rows; a report's title and export details take a handful


class Columns(NamedTuple):
    names: tuple[str, ...]
    texts: tuple[int, ...]
    label: int | None
    id: int | None


def name_key(name: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def filled(row: Sequence[str]) -> int:
    """The width of a row without the empty cells at its end."""
    return next((i for i in range(len(row), 0, -1) if row[i - 1].strip()), 0)


def header_score(row: Sequence[str], request: Request) -> int:
    """For how many of the roles (text, label, id) a row holds a name."""
    keys = {name_key(cell) for cell in row if len(cell) < 200} - {""}
    asked = {name_key(c) for c in (*request.text_columns, request.label_column or "")}
    roles = [
        TITLE_NAMES.union(*TEXT_NAMES),
        frozenset().union(*LABEL_NAMES) - COMMON_LABELS,
        ID_NAMES,
        {key for key in asked if not key.isdigit()},
    ]
    return sum(not keys.isdisjoint(names) for names in roles)


def find_header(rows: Rows, request: Request) -> tuple[int, bool]:
    """Where the table starts, below any title, and whether it starts with a header."""
    widths = [filled(row) for row in rows]
    if not any(widths):
        return len(rows), False
    usual = Counter(filter(None, widths)).most_common(1)[0][0]

    def merit(i: int) -> tuple[int, int]:
        score = header_score(rows[i], request)
        if score != 1:
            return score, min(widths[i], usual)
        below_title = all(0 in widths[j:i] or widths[j] < widths[i] for j in range(i))
        lone_cell = widths[i] == 1 < usual and (request.needs_labels or any(widths[:i]))
        believable = below_title and not lone_cell and not _recurs(rows, i)
        return int(believable), min(widths[i], usual)

    best = max(range(min(len(rows), HEADER_WITHIN)), key=merit)
    if merit(best)[0]:
        return best, True
    start = next(i for i, width in enumerate(widths) if width >= min(usual, 2))
    if usual > 1 and _looks_like_header(rows[start:]):
        return start, True
    # With no header to go by, a title is known by a cell alone in its row and a gap below.
    first = next(i for i, width in enumerate(widths) if width)
    gap = next((i for i in range(first, min(len(rows), HEADER_WITHIN)) if not widths[i]), 0)
    if usual > 1 and gap and widths[first] == 1 and any(widths[gap:]):
        gap = next(i for i in range(gap, len(rows)) if widths[i])
        return gap, _looks_like_header(rows[gap:])
    return first, False


def _recurs(rows: Rows, at: int) -> bool:
    """Whether one of a row's cells comes again in its column, as labels do and names do not."""
    keys = [cell.strip().casefold() for cell in rows[at]]
    alike = (
        sum(
            bool(key) and key == cell.strip().casefold()
            for key, cell in zip(keys, row, strict=False)
        )
        for row in rows[at + 1 :]
        if row != rows[at]
    )
    return sum(map(bool, alike)) > 1 + len(rows) // 100


def _looks_like_header(rows: Rows) -> bool:
    """Whether a first row with none of the usual names is a header nevertheless."""
    first = [cell.strip() for cell in rows[0][: filled(rows[0])]]
    if first == [str(i) for i in range(len(first))]:  # What pandas writes for unnamed columns.
        return True
    if not all(re.fullmatch(r"([^\W\d][\w./#()-]*( [\w./#()?:-]+){0,3})?", c) for c in first):
        return False
    columns = [_values(rows[1:], i) for i in range(len(first))]
    if any(label_key(c) in map(label_key, set(v)) for c, v in zip(first, columns, strict=True)):
        return False
    # It must stand out: a word above numbers or sentences, or one all its own above repeats.
    return COMMON_LABELS.isdisjoint(map(name_key, first)) and any(
        repeats(values)
        or all(map(str.isdigit, values))
        or (" " not in name and all(value.count(" ") > 1 for value in values))
        for name, values in zip(first, columns, strict=True)
        if values
    )


def choose(name: str, names: Sequence[str], rows: Rows, request: Request) -> Columns:
    """Take the columns that were asked for, or else go by their names, or else by `rows`."""
    keys = [name_key(column) for column in names]

    def refuse(problem: str, option: str) -> CorpusError:
        listed = ", ".join(repr(column[:40]) for column in names[:40])
        return CorpusError(f"{name}: {problem}; choose with {option} among {listed}.")

    def only(found: list[int], role: str) -> int | None:
        if len(found) > 1:
            tied = " or ".join(repr(names[i][:40]) for i in found[:10])
            raise refuse(f"the {role} could be in column {tied}", f"--{role}-column")
        return found[0] if found else None

    def asked(column: str, role: str) -> int:
        found = [i for i, other in enumerate(names) if other == column]
        found = found or [i for i, key in enumerate(keys) if key and key == name_key(column)]
        found = found or [i for i in range(len(names)) if str(i + 1) == column]
        if (index := only(found, role)) is None:
            raise refuse(f"there is no column {column!r}", f"--{role}-column")
        return index

    def free() -> list[int]:
        return [i for i in range(len(names)) if i not in (*texts, label)]

    def named(*tiers: frozenset[str]) -> list[int]:
        return next(filter(None, ([i for i in free() if keys[i] in t] for t in tiers)), [])

    texts = [asked(column, "text") for column in request.text_columns]
    label = None
    if request.needs_labels and request.label_column is not None:
        label = asked(request.label_column, "label")
    if not texts:
        body, titles = only(named(*TEXT_NAMES), "text"), named(TITLE_NAMES)
        if body is not None:  # A column called `text` is all of the text; a body has a subject.
            texts = [body] if keys[body] == "text" else [*titles[:1], body]
    if request.needs_labels and label is None:
        label = only(named(*LABEL_NAMES[:-1]), "label")
    if not texts:
        others = [i for i in free() if keys[i] not in ID_NAMES.union(*LABEL_NAMES)]
        if (body := only(_wordiest(rows, others), "text")) is None:
            raise refuse("no column looks like text", "--text-column")
        texts = sorted({*named(TITLE_NAMES)[:1], body})
    if request.needs_labels and label is None:
        others = [i for i in free() if keys[i] not in ID_NAMES and _values(rows, i)]
        if len(others) > 1 or len(rows) > HEADER_WITHIN:
            others = [i for i in others if repeats(_values(rows, i))]
        if (label := only(others, "label")) is None:
            raise refuse("no column looks like labels", "--label-column (or write LABEL=PATH)")
    ids = named(frozenset({"id"}), ID_NAMES)
    return Columns(tuple(names), tuple(texts), label, ids[0] if ids else None)


def _values(rows: Rows, column: int) -> list[str]:
    return [cell for row in rows if column < len(row) and (cell := row[column].strip())]


def repeats(values: Sequence[str]) -> bool:
    return len(set(values)) <= 0.7 * len(values)


def _wordiest(rows: Rows, candidates: list[int]) -> list[int]:
    """The column with much the most distinct writing in it, or all that come near."""
    candidates = [
        i for i in candidates if not rows or {v.lower() for v in _values(rows, i)} - COMMON_LABELS
    ]
    if len(candidates) == 1:
        return candidates
    letters = {
        i: sum(c.isalpha() for value in set(_values(rows, i)) for c in value[:200])
        for i in candidates
    }
    most = max(letters.values(), default=0)
    return [i for i in candidates if 2 * letters[i] > most]
