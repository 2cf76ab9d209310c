"""The spam filter beside Debian's bogofilter and SpamAssassin (apt: bogofilter spamc spamd)."""

import pickle
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import psutil
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

import nbclass
from corpora import parse_message

from . import mail_filters as filters
from .mail_filters import Bogofilter, Mail, Score, SpamAssassin
from .measure import BIN, DATA, Table, labelled, process

BULK = 50_000
ENDURANCE = 100_000
SCRIPT = """import pickle, sys
print(pickle.load(open(sys.argv[1], "rb")).predict_proba([sys.stdin.buffer.read()]))"""


def run() -> Iterator[Table]:
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor() as background:
        folder = Path(name)
        folder.chmod(0o755)  # for spamd, which will not run as root
        with tarfile.open(DATA / "mail" / "spamassassin.tar.xz") as archive:
            archive.extractall(folder, filter="data")
        index = [line.split() for line in (folder / "index").read_text().splitlines()]
        mail = [Mail(label, folder / path) for label, path, _ in index]
        train, test = ([x for x in mail if x.path.parts[-3] == part] for part in ("train", "test"))

        # What is not timed shares the cores. Nothing is timed until all of it has ended.
        assassin = background.submit(SpamAssassin(folder / "assassin").learn, train)
        bogo_online = background.submit(Bogofilter(folder / "online").online, mail)
        model, bogofilter = filters.trained(train), Bogofilter(folder / "shared").learn(train)
        model.save(folder / "mail.nb")
        cut = len(mail) * 7 // 10
        past, future = mail[:cut], mail[cut:]
        early, bogo_early = filters.trained(past), Bogofilter(folder / "arrival").learn(past)
        rows = [
            errors("Shared", "nbclass", test, [filters.judged(model, x) for x in test]),
            errors("Shared", "bogofilter", test, bogofilter.judge(test)),
            errors("By arrival", "nbclass", future, [filters.judged(early, x) for x in future]),
            errors("By arrival", "bogofilter", future, bogo_early.judge(future)),
            errors("Online", "nbclass", mail, filters.online(mail)),
        ]
        messages = [each.path.read_bytes() for each in test]
        with filters.serving(folder / "mail.nb") as ours:
            endurance = endured(ours, messages)
            rows.append(errors("Online", "bogofilter", mail, bogo_online.result()))
            with assassin.result().serving() as theirs:
                replies, spamd_row = loaded("spamd", theirs, messages)
            served = [loaded("nbclass serve", ours, messages * 2)[1], spamd_row]
            single = one_at_a_time(folder, train, test, bogofilter, ours.port)
        rows.insert(
            2, errors("Shared", "SpamAssassin", test, list(map(SpamAssassin.score, replies)))
        )

        yield Table(
            "Accuracy",
            "The SpamAssassin public corpus, labelled by Justin Mason: 6,046 messages. *Shared* "
            "splits it 70/30 by hash, and *by arrival* by time. *Online* starts empty, and judges "
            "and then learns each message in order of arrival. Spam needs 0.99. SpamAssassin runs "
            "its Bayes classifier alone, and reports four decimals. nbclass's defaults for mail "
            "were chosen on the training part of the shared split, which the other two overlap.",
            ["Split", "Filter", "1-AUC %", "Ham lost", "Spam missed"],
            rows,
        )
        yield corrections(model, test)
        yield starter()
        yield single
        yield Table(
            "Serving",
            f"{filters.CLIENTS} clients send the test messages over loopback, from the same "
            f"machine. spamd runs Bayes alone, with its default five children. {endurance}",
            ["Server", "Messages a second", "Errors"],
            served,
        )
        yield bulk(folder, mail)


def errors(split: str, name: str, mail: Sequence[Mail], scores: Sequence[Score]) -> list[object]:
    spam = np.array([each.is_spam for each in mail])
    probabilities, called = map(np.array, zip(*scores, strict=True))
    return [
        split,
        name,
        f"{100 * (1 - roc_auc_score(spam, probabilities)):.3f}",
        f"{(called & ~spam).sum()} of {(~spam).sum():,}",
        f"{(~called & spam).sum()} of {spam.sum():,}",
    ]


def corrections(model: nbclass.Model, test: Sequence[Mail]) -> Table:
    def chance(judge: nbclass.Model, message: object, label: str) -> float:
        return judge.classify(message).probabilities[label]

    changes = []
    for each in test:
        message = parse_message(each.path.read_bytes())
        if (before := chance(model, message, each.label)) < filters.THRESHOLD:
            taught = nbclass.Model(model.knowledge)
            taught.learn([message], [each.label])
            changes.append((each.is_spam, before, chance(taught, message, each.label)))
    spam, before, after = map(np.array, zip(*changes, strict=True))
    kinds = [
        ("The wrong label is the more probable", before < 0.5, 0.5),
        ("Spam that stayed under 0.99", spam, filters.THRESHOLD),
    ]
    return Table(
        "Correcting a mistake",
        "Each test message that the shared split's model misjudged is taught to a fresh copy.",
        ["Mistake", "Messages", "Moved the right way", "Put right"],
        [
            [name, wrong.sum(), (after > before)[wrong].sum(), (after[wrong] >= needed).sum()]
            for name, wrong, needed in kinds
        ],
    )


def starter() -> Table:
    texts, labels = labelled(DATA / "text" / "enron" / "test.jsonl.gz")
    chances = nbclass.load("spam").predict_proba(texts)[:, 1]
    mail = [Mail(label, Path()) for label in labels]
    scores = [Score(chance, chance >= filters.THRESHOLD) for chance in chances]
    return Table(
        "The starter model on other mail",
        "The test part of Enron-Spam (Metsis, Androutsopoulos and Paliouras, 2006), as plain text: "
        "a company's mail, and spam of up to 2005. The model counted none of that corpus, but its "
        "builder's settings were chosen with the training part in view. Spam needs 0.99.",
        ["Mail", "Model", "1-AUC %", "Ham lost", "Spam missed"],
        [errors("Enron-Spam", "`-m spam`", mail, scores)],
    )


def loaded(name: str, server: filters.Daemon, messages: list[bytes]) -> tuple[list[bytes], list]:
    start = time.perf_counter()
    replies = server.ask_all(messages)
    rate = len(messages) / (time.perf_counter() - start)
    return replies, [name, f"{rate:,.0f}", failures(replies)]


def failures(replies: Sequence[bytes]) -> int:
    return sum(not reply.startswith(b"SPAMD/1.1 0 EX_OK") for reply in replies)


def endured(server: filters.Daemon, messages: list[bytes]) -> str:
    stream, failed, sizes = cycle(messages), 0, []
    for _ in range(10):
        failed += failures(server.ask_all(list(islice(stream, ENDURANCE // 10))))
        sizes.append(psutil.Process(server.pid).memory_info().rss / 1e6)
    return (
        f"Over {ENDURANCE:,} more messages `nbclass serve` made {failed} errors, and its resident "
        f"memory was {sizes[0]:.0f} MB after the first tenth and {sizes[-1]:.0f} MB at the end."
    )


def one_at_a_time(
    folder: Path, train: Sequence[Mail], test: Sequence[Mail], bogofilter: Bogofilter, port: int
) -> Table:
    pipeline = make_pipeline(TfidfVectorizer(encoding="latin-1"), MultinomialNB())
    pipeline.fit([x.path.read_bytes() for x in train], [x.label for x in train])
    (folder / "pipeline").write_bytes(pickle.dumps(pipeline))
    model, taught = folder / "mail.nb", shutil.copy(folder / "mail.nb", folder / "taught.nb")
    commands = {
        "spamc, to `nbclass serve`": (200, ["spamc", *filters.address(port)]),
        "spamc, with no message (`-K`)": (200, ["spamc", *filters.address(port), "-K"]),
        "bogofilter": (200, [*bogofilter.command, "-p", "-e"]),
        "`nbclass filter`": (7, [BIN / "nbclass", "filter", "-m", model]),
        "`nbclass learn`": (7, [BIN / "nbclass", "learn", "-m", taught, "spam=-"]),
        "A scikit-learn script": (3, [sys.executable, "-c", SCRIPT, folder / "pipeline"]),
    }

    def milliseconds(command: list[object], each: Mail) -> float:
        message, start = each.path.read_bytes(), time.perf_counter()
        subprocess.run(command, input=message, capture_output=True, check=True)
        return 1000 * (time.perf_counter() - start)

    times: dict[str, list[float]] = {name: [] for name in commands}
    for turn, each in enumerate(test[:: len(test) // 200]):
        for name, (runs, command) in commands.items():
            if turn % (200 // runs) == 0:
                times[name].append(milliseconds(command, each))
    return Table(
        "One message, as a new process",
        "The median wall time over test messages, with the commands taking turns. The "
        "script unpickles TfidfVectorizer and "
        "MultinomialNB, trained on the same mail, and classifies one message.",
        ["Command", "ms"],
        [[name, f"{np.median(own):,.1f}"] for name, own in times.items()],
    )


def bulk(folder: Path, mail: Sequence[Mail]) -> Table:
    ham, spam = folder / "bulk" / "ham", folder / "bulk" / "spam"
    for label in (ham, spam):
        label.mkdir(parents=True)
    originals = cycle([(each.label, each.path.read_bytes()) for each in mail])
    for n, (label, message) in enumerate(islice(originals, BULK)):
        distinct = message.replace(b"\nSubject:", b"\nSubject: copy%d" % n, 1)
        (folder / "bulk" / label / str(n)).write_bytes(distinct)
    ours, theirs = BIN / "nbclass", Bogofilter(folder / "many").command

    def bogofilter(*arguments: object) -> float:
        start = time.perf_counter()
        if subprocess.run([*theirs, *arguments], stdout=subprocess.DEVNULL).returncode > 2:
            raise RuntimeError("bogofilter failed.")
        return time.perf_counter() - start

    model = folder / "many.nb"
    training = process(ours, "train", f"ham={ham}", f"spam={spam}", "-o", model).seconds
    classifying = process(ours, "classify", "-m", model, ham, spam, "--format", "jsonl").seconds
    seconds = {
        "nbclass": (training, classifying),
        "bogofilter -B": (
            bogofilter("-n", "-B", ham) + bogofilter("-s", "-B", spam),
            bogofilter("-T", "-B", ham, spam),
        ),
    }
    return Table(
        f"{BULK:,} messages by command",
        "Wall time, on the corpus repeated with a number in each subject, a message to a file.",
        ["Filter", "Train, s", "Classify, s"],
        [[name, *(f"{each:.1f}" for each in pair)] for name, pair in seconds.items()],
    )
