"""Large corpora, workers and many labels. NBCLASS_BENCHMARK_MB=100 gives a quick run."""

import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import islice, product
from pathlib import Path

import corpora
import nbclass
from nbclass.evaluation import evaluate
from nbclass.features import Scheme
from nbclass.training.rows import Rows
from nbclass.training.running_sum import RunningSum
from nbclass.training.tally import Tally, tally

from . import bulk
from .measure import BIN, Table, Usage, labelled, process, seconds

MEGABYTES = int(os.environ.get("NBCLASS_BENCHMARK_MB", 1000))
NEW_WORDS = 30
LABELS = 10_000

# Our commonest features: which words, and pairs of them, a text has. It is given both cores.
HASHING = """
import itertools, json, multiprocessing, sys
from pathlib import Path
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.naive_bayes import MultinomialNB

hasher = HashingVectorizer(ngram_range=(1, 2), binary=True, norm=None, alternate_sign=False)

def hashed(lines):
    rows = [json.loads(line) for line in lines]
    return hasher.transform([row["text"] for row in rows]), [row["label"] for row in rows]

test, truth = hashed(open(sys.argv[2]))
model, lines = MultinomialNB(), open(sys.argv[1])
with multiprocessing.get_context("fork").Pool(2) as pool:
    batches = iter(lambda: list(itertools.islice(lines, 10_000)), [])
    pending = [pool.apply_async(hashed, [batch]) for batch in itertools.islice(batches, 2)]
    while pending:
        pending += [pool.apply_async(hashed, [batch]) for batch in itertools.islice(batches, 1)]
        model.partial_fit(*pending.pop(0).get(), classes=sorted(set(truth)))
Path(sys.argv[3]).write_text(str(model.score(test, truth)))
"""


def run() -> Iterator[Table]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _train(bulk.TEST)  # so that the kernels are compiled
        yield from _large(folder)
        yield _many_labels(folder)
        yield _costs(folder)


def _train(source: Path, *options: object, model: Path | None = None) -> Usage:
    with tempfile.TemporaryDirectory() as name:
        output = model or Path(name, "model.nb")
        return process(BIN / "nbclass", "train", source, "-o", output, "--force", *options)


def _large(folder: Path) -> Iterator[Table]:
    model, score, (texts, labels) = folder / "model.nb", folder / "score", labelled(bulk.TEST)
    test = bulk.write(folder / "test.jsonl", zip(texts, labels, strict=True))
    rows, times = [], {}
    for new_words, size in product((0, NEW_WORDS), (MEGABYTES // 10, MEGABYTES)):
        source = bulk.write(folder / "corpus.jsonl", bulk.spliced(size, new_words))
        ours = _train(source, "--jobs", 2, model=model)
        trained, name = nbclass.load(model), f"{size:,} MB, {'growing' if new_words else 'steady'}"
        name += ", pruned" * trained.learned.counts.pruned
        accuracy = evaluate(trained, texts, labels).accuracy
        peer = process(sys.executable, "-c", HASHING, source, test, score)
        ratio, times[new_words, size] = peer.seconds / ours.seconds, ours.seconds
        rows.append([name, "nbclass", *_cells(ours), f"{accuracy:.1%}", f"{ratio:.1f}"])
        rows.append(["", "scikit-learn", *_cells(peer), f"{float(score.read_text()):.1%}", ""])
        if (new_words, size) == (0, MEGABYTES):
            turns = [[_train(source, "--jobs", n).seconds for n in (1, 2)] for _ in range(2)]
    yield Table(
        "Training on a large corpus",
        "`nbclass train` on JSON Lines, against HashingVectorizer (words and pairs, present or "
        "absent) with `MultinomialNB.partial_fit`, each on two cores. A document is spliced from "
        "two training posts of 20 Newsgroups, so near-copies abound; in the growing corpus it also "
        f"has {NEW_WORDS} words of its own. Accuracy is on that set's real test posts. Memory is "
        "the peak over all of a command's processes together.",
        ["Corpus", "Trained by", "Seconds", "MB", "Accuracy", "Times as fast"],
        rows,
    )
    growth = [times[new, MEGABYTES] / times[new, MEGABYTES // 10] for new in (0, NEW_WORDS)]
    one, two = map(min, zip(*turns, strict=True))
    yield Table(
        "Scaling",
        "Ratios of the wall times above. The workers take turns on the steady "
        f"{MEGABYTES:,} MB, and the better of two runs counts.",
        ["Ratio", "Value"],
        [
            ["Ten times the corpus, steady", f"{growth[0]:.1f}"],
            ["Ten times the corpus, growing", f"{growth[1]:.1f}"],
            ["One worker against two", f"{one / two:.2f}"],
        ],
    )


def _many_labels(folder: Path) -> Table:
    source, model = bulk.write(folder / "many.jsonl", bulk.many_labels(LABELS, 10)), folder / "m.nb"
    trained = _train(source, model=model)
    some = bulk.write(folder / "some.jsonl", bulk.many_labels(LABELS, 1))
    classified = process(BIN / "nbclass", "classify", "-m", model, some, "--format", "jsonl")
    return Table(
        f"{LABELS:,} labels",
        "Generated documents of 40 words: ten a label to train on, and one a label to classify.",
        ["Command", "Seconds", "MB"],
        [["train", *_cells(trained)], ["classify", *_cells(classified)]],
    )


def _costs(folder: Path) -> Table:
    source = bulk.write(folder / "corpus.jsonl", bulk.spliced(150, NEW_WORDS))
    shards, scheme = list(islice(corpora.read(source).shards(), 16)), Scheme()

    def count(shard: corpora.Shard) -> Tally:
        batch = shard.read()
        return tally(scheme, [Rows(batch.texts, batch.labels)], 1, cutoff=0)

    def merge() -> None:
        total = RunningSum(scheme, 1)
        for at in range(0, len(parts), 4):  # as many as wait for one another in training
            total.add(parts[at : at + 4])

    parts = [count(shard).counts for shard in shards]
    counting, merging = seconds(lambda: count(shards[1])), seconds(merge, 1) / len(parts)
    sent = len(pickle.dumps(parts[1]))
    models = [folder / "a.nb", folder / "b.nb"]
    for model in models:
        _train(bulk.TRAIN, model=model)
    command = [BIN / "nbclass", "merge", *models, "-o", folder / "c.nb", "--force"]
    merged = seconds(lambda: subprocess.run(command, check=True, capture_output=True))
    # Each worker of a hundred counts and merges its own share; then their models are merged.
    share = 1e12 / shards[1].size / 100
    return Table(
        "Shard and merge costs",
        f"One core, on the growing corpus. A shard is {shards[1].size / 1e6:.1f} MB. The last two "
        "rows are estimates, worked out as [Scale](scale.md#one-terabyte) says.",
        ["Step", "Cost"],
        [
            ["Reading and counting a shard", f"{counting:.2f} s"],
            ["Its counts, as sent", f"{sent / 1e6:.0f} MB"],
            ["Adding them to the sum", f"{merging:.2f} s"],
            [
                f"`nbclass merge` of two {models[0].stat().st_size / 1e6:.0f} MB models",
                f"{merged:.1f} s",
            ],
            ["Estimate: 1 TB, 100 workers, one `train`", f"{100 * share * merging / 60:.0f} min"],
            [
                "Estimate: 1 TB, 100 of `train`, before `merge`",
                f"{share * (counting + merging) / 60:.0f} min",
            ],
        ],
    )


def _cells(usage: Usage) -> list[str]:
    return [f"{usage.seconds:.1f}", f"{usage.megabytes:,.0f}"]
