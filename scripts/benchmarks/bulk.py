"""Corpora of any size, made from 20 Newsgroups' training set."""

import csv
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import orjson

from .measure import DATA, labelled

TRAIN = DATA / "text" / "20news" / "train.jsonl.gz"
TEST = DATA / "text" / "20news" / "test.jsonl.gz"
Row = tuple[str, str]


def spliced(megabytes: float, new_words: int = 0) -> Iterator[Row]:
    """Distinct documents: the start of one post and the end of another of its group.

    Each also gets so many words that no other has, as names, numbers and typing errors are.
    """
    chance, posts = random.Random(0), defaultdict(list)
    texts, labels = labelled(TRAIN)
    for text, label in zip(texts, labels, strict=True):
        posts[label].append(text.split("\n"))
    letters, size = str.maketrans("0123456789", "ghijklmnop"), 0
    while size < megabytes * 1e6:
        label = chance.choice(labels)
        first, second = chance.choices(posts[label], k=2)
        lines = first[: chance.randint(1, len(first))] + second[chance.randrange(len(second)) :]
        coined = chance.randbytes(5 * new_words).hex(" ", 5).translate(letters)
        text = "\n".join([*lines, coined])
        size += len(text)
        yield text, label


def many_labels(labels: int, each: int) -> Iterator[Row]:
    """Documents of 40 words: a label's own post gives a third, and any other post the rest."""
    chance = random.Random(0)
    posts = [text.split() for text in labelled(TRAIN)[0]]
    for _ in range(each):
        for label in range(labels):
            words = chance.choices(posts[label], k=13) + chance.choices(chance.choice(posts), k=27)
            yield " ".join(words), f"post{label}"


def write(path: Path, rows: Iterable[Row]) -> Path:
    """Save as CSV or JSON Lines, whichever the path's ending says."""
    if path.suffix == ".csv":
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["text", "label"])
            writer.writerows(rows)
    else:
        with path.open("wb") as lines:
            lines.writelines(orjson.dumps({"text": t, "label": x}) + b"\n" for t, x in rows)
    return path
