"""Every command and public method, on a small input and a large one."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import nbclass
from nbclass import TextClassifier

from . import bulk
from .measure import BIN, DATA, Table, labelled, process, seconds

CORPORA = ("sms", "enron")
WORDS = ["free", "call", "today"]


def commands(name: str, folder: Path) -> dict[str, str]:
    train, test = (DATA / "text" / name / f"{half}.jsonl.gz" for half in ("train", "test"))
    model, other, one = folder / "model.nb", folder / "other.nb", folder / "one.txt"
    texts, labels = labelled(test)
    one.write_text(texts[0])
    some = bulk.write(folder / "some.csv", zip(texts[:200], labels, strict=False))
    make, use = ["train", train, "--force", "-o"], ["-m", model]
    lines = {
        "train": [*make, model],
        "train --stem english": [*make, other, "--stem", "english"],
        "train --features chars": [*make, other, "--features", "chars"],
        "train --max-features 10000": [*make, other, "--max-features", 10_000],
        "classify, one text": ["classify", *use, one],
        "classify, 200 texts": ["classify", *use, some],
        "classify, the test set": ["classify", *use, test],
        "classify -m language, the test set": ["classify", "-m", "language", test],
        "classify --spans, the test set": ["classify", "-m", "language", "--spans", test],
        "explain, one text": ["explain", *use, one],
        "explain, 200 texts": ["explain", *use, some],
        "query": ["query", *use, "--present", WORDS[0], "--absent", WORDS[1]],
        "query --suggest": ["query", *use, "--present", WORDS[0], "--suggest"],
        "evaluate": ["evaluate", *use, test],
        "evaluate --folds 5": ["evaluate", "--folds", 5, train],
        "info": ["info", *use],
        "merge": ["merge", model, model, "-o", other, "--force"],
        "tune": ["tune", "-m", other, test],
        "learn, one text": ["learn", "-m", other, f"spam={one}"],
        "forget, one text": ["forget", "-m", other, one],
        "learn, the test set": ["learn", "-m", other, test],
        "forget, the test set": ["forget", "-m", other, test],
    }
    times = {}
    for title, line in lines.items():
        if title == "tune":
            shutil.copy(model, other)
        # A lesson that is repeated changes nothing, and so takes less time.
        runs = 1 if line[0] in ("learn", "forget") else 2
        times[title] = f"{process(BIN / 'nbclass', *line, repeat=runs).seconds:.2f}"
    return times


def methods(name: str, folder: Path) -> dict[str, str]:
    (texts, labels), (new, truth) = (
        labelled(DATA / "text" / name / f"{half}.jsonl.gz") for half in ("train", "test")
    )
    clf, path, language = (
        TextClassifier().fit(texts, labels),
        folder / "m.nb",
        nbclass.load("language"),
    )
    model = clf.model_

    def in_batches() -> None:
        learner = TextClassifier()
        for at in range(0, len(texts), 100):
            learner.partial_fit(texts[at : at + 100], labels[at : at + 100])

    def online() -> None:
        learner = nbclass.Model(model.knowledge)
        for text, label in zip(new[:200], truth, strict=False):
            learner.classify(text)
            learner.learn([text], [label])

    works: dict[str, Callable[[], object]] = {
        "fit": lambda: clf.fit(texts, labels),
        "partial_fit, in batches of 100": in_batches,
        "predict, the test set": lambda: clf.predict(new),
        "predict_proba, one text": lambda: clf.predict_proba(new[:1]),
        "classify, 200 texts in turn": lambda: list(map(model.classify, new[:200])),
        "explain, 200 texts in turn": lambda: list(map(model.explain, new[:200])),
        "spans, 200 texts in turn": lambda: list(map(language.spans, new[:200])),
        "classify and learn, 200 texts in turn": online,
        "query": lambda: model.query(WORDS[:2], WORDS[2:]),
        "suggest": lambda: model.suggest(WORDS[:2]),
        "network": lambda: model.network(WORDS),
        "save": lambda: model.save(path),
        "load": lambda: nbclass.load(path),
    }
    return {title: f"{1000 * seconds(work, 2):,.1f}" for title, work in works.items()}


def run() -> Iterator[Table]:
    method = (
        "The small corpus is sms: 3,909 training texts, of 0.3 MB. The large one is enron: 23,616, "
        "of 36 MB. Each test set is three sevenths of that."
    )
    with tempfile.TemporaryDirectory() as folder:
        for measure, title, unit in (
            (commands, "Every command", f"Wall seconds, each in a new process. {method}"),
            (methods, "Every method", "Wall milliseconds on those corpora, with kernels loaded."),
        ):
            small, large = (measure(name, Path(folder)) for name in CORPORA)
            rows = [[job, time, large[job]] for job, time in small.items()]
            yield Table(title, unit, ["Job", "Small", "Large"], rows)
