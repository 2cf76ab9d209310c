"""What was read, as what, and what was left out. Reports of shards add up."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from corpora.errors import printable

LABELS_SHOWN = 20


def label_key(label: str) -> str:
    """What the spellings of one label have in common.

    >>> label_key(" Spam") == label_key("ｓｐａｍ.") and label_key("1.0") == label_key("1")
    True
    """
    key = " ".join(unicodedata.normalize("NFKC", label).casefold().split())
    return re.sub(r"^(-?\d+)\.0+$|(?<=\w)\.$", r"\1", key)


def tidy(label: str) -> str:
    return unicodedata.normalize("NFC", label.strip())


@dataclass
class Report:
    documents: int = 0
    formats: dict[str, str] = field(default_factory=dict)
    """The format of each source, by its name."""
    columns: dict[str, tuple[tuple[str, ...], str | None]] = field(default_factory=dict)
    """The text columns and the label column of each table, by its name."""
    raw_labels: Counter[str] = field(default_factory=Counter)
    """Documents for each label as it was typed."""
    skipped: Counter[str] = field(default_factory=Counter)
    """Rows and files left out, by the reason."""
    notes: Counter[str] = field(default_factory=Counter)
    """How often each liberty was taken, such as guessing an encoding."""
    first: dict[str, str] = field(default_factory=dict)
    """Where each reason and each note first applied."""

    def skip(self, reason: str, place: str, count: int = 1) -> None:
        self.skipped[reason] += count
        self.first.setdefault(reason, place)

    def note(self, remark: str, place: str, count: int = 1) -> None:
        self.notes[remark] += count
        self.first.setdefault(remark, place)

    def __iadd__(self, other: Report) -> Report:
        self.documents += other.documents
        self.formats.update(other.formats)
        self.columns.update(other.columns)
        self.raw_labels.update(other.raw_labels)
        self.skipped.update(other.skipped)
        self.notes.update(other.notes)
        self.first = other.first | self.first
        return self

    def __add__(self, other: Report) -> Report:
        total = Report()
        total += self
        total += other
        return total

    @property
    def spellings(self) -> dict[str, str]:
        """Every raw label's final spelling: the commonest, and of equals the first in order.

        >>> Report(raw_labels=Counter({"Spam": 2, "spam": 2, " spam ": 1})).spellings
        {'Spam': 'spam', 'spam': 'spam', ' spam ': 'spam'}
        """
        groups: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for raw, count in self.raw_labels.items():
            groups[label_key(raw)][tidy(raw)] += count
        final = {key: max(sorted(group), key=group.__getitem__) for key, group in groups.items()}
        return {s: final[label_key(raw)] for raw in self.raw_labels for s in (raw, tidy(raw))}

    @property
    def labels(self) -> dict[str, int]:
        """Documents for each label under its final spelling, the commonest first."""
        spellings, counts = self.spellings, Counter[str]()
        for raw, count in self.raw_labels.items():
            counts[spellings[raw]] += count
        return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))

    @property
    def merged(self) -> dict[str, list[str]]:
        """The other spellings of each label that had several."""
        spellings, others = self.spellings, defaultdict(list)
        for raw in sorted(self.raw_labels):
            others[spellings[raw]].append(raw)
        return {
            label: [raw for raw in raws if raw != label]
            for label, raws in others.items()
            if len(raws) > 1
        }

    def warnings(self) -> list[str]:
        """A sentence for each kind of thing that was merged, skipped or mended."""
        lines = [
            f"Merged {', '.join(map(repr, others))} into the label {label!r}."
            for label, others in self.merged.items()
        ]
        if len(lines) > LABELS_SHOWN:
            lines[LABELS_SHOWN:] = [f"Merged spellings of {len(lines) - LABELS_SHOWN:,} more."]
        for reason, count in self.skipped.items():
            lines.append(f"Skipped {count:,} ({reason}), first at {self.first[reason]}.")
        for remark, count in self.notes.items():
            times = f"{count:,} times, first at " if count > 1 else ""
            lines.append(f"Note: {remark} ({times}{self.first[remark]}).")
        return [printable(line) for line in lines]

    def __str__(self) -> str:
        lines = []
        for name, form in self.formats.items():
            texts, label = self.columns.get(name, ((), None))
            used = f"; text from {' + '.join(map(repr, texts))}" if texts else ""
            used += f", label from {label!r}" if label is not None else ""
            lines.append(f"Read {name} as {form}{used}.")
        counts = [f"{label} {count:,}" for label, count in self.labels.items()]
        if len(counts) > LABELS_SHOWN:
            counts[LABELS_SHOWN:] = [f"and {len(counts) - LABELS_SHOWN:,} more labels"]
        total = f"{self.documents:,} document{'s' * (self.documents != 1)}"
        lines.append(f"{total}: {', '.join(counts)}." if counts else f"{total}.")
        return "\n".join([*map(printable, lines), *self.warnings()])
