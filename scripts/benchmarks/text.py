"""The word classifier beside scikit-learn's pipelines and fastText."""

import pickle
import random
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.naive_bayes import ComplementNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from nbclass import TextClassifier
from nbclass.evaluation import evaluate

from .measure import BIN, DATA, Table, labelled, process, seconds

SHORT_TEXT = "Congratulations, you have won a free ticket. Call now to claim it!"
CREDIT = (
    "The labels are the work of Metsis, Androutsopoulos and Paliouras (enron); Almeida, Gómez "
    "Hidalgo and Yamakami (sms); Lang, with Rennie's split by date (20news); and Pang and Lee "
    "(polarity)."
)


class Split(NamedTuple):
    texts: list[str]
    labels: list[str]
    test_texts: list[str]
    test_labels: list[str]


def counts_nb():
    return make_pipeline(CountVectorizer(), MultinomialNB())


def tfidf_svm():
    return make_pipeline(TfidfVectorizer(), LinearSVC())


def tfidf_complement():
    return make_pipeline(TfidfVectorizer(), ComplementNB())


def shared(name: str) -> Split:
    folder = DATA / "text" / name
    return Split(*labelled(folder / "train.jsonl.gz"), *labelled(folder / "test.jsonl.gz"))


def shuffled(rows) -> Split:
    """Distinct texts, split 70/30."""
    rows = list(dict(rows).items())
    random.Random(0).shuffle(rows)
    texts, labels = map(list, zip(*rows, strict=True))
    cut = len(rows) * 7 // 10
    return Split(texts[:cut], labels[:cut], texts[cut:], labels[cut:])


def from_nltk() -> dict[str, Split]:
    from nltk.corpus import brown, movie_reviews, nps_chat, qc, reuters

    single = [(f, *c) for f in reuters.fileids() if len(c := reuters.categories(f)) == 1]
    halves = [
        [(reuters.raw(file), label) for file, label in single if file.startswith(half)]
        for half in ("training", "test")
    ]
    return {
        "Reuters": Split(*(list(column) for half in halves for column in zip(*half, strict=True))),
        "TREC, coarse": shuffled((text, label.split(":")[0]) for label, text in qc.tuples()),
        "TREC, fine": shuffled((text, label) for label, text in qc.tuples()),
        "Movie reviews": shuffled((movie_reviews.raw(f), f[:3]) for f in movie_reviews.fileids()),
        "Chat acts": shuffled((post.text, post.get("class")) for post in nps_chat.xml_posts()),
        "Brown genres": shuffled(
            (" ".join(word for sentence in paragraph for word in sentence), genre)
            for genre in brown.categories()
            for paragraph in brown.paras(categories=genre)
        ),
    }


def accuracy(title: str, method: str, splits: dict[str, Split]) -> Table:
    rows = []
    for name, (texts, labels, test_texts, test_labels) in splits.items():
        model = TextClassifier().fit(texts, labels).model_
        ours = evaluate(model, test_texts, test_labels)
        peers = (peer().fit(texts, labels) for peer in (counts_nb, tfidf_svm, tfidf_complement))
        rows.append([
            f"{name} ({len(model.labels)})",
            f"**{100 * ours.accuracy:.2f}**",
            *(f"{100 * peer.score(test_texts, test_labels):.2f}" for peer in peers),
            f"{ours.log_loss:.3f}",
            f"{100 * ours.calibration_error:.1f}",
        ])  # fmt: skip
    peer_names = ["Count + MultinomialNB", "Tfidf + LinearSVC", "Tfidf + ComplementNB"]
    header = ["Corpus (labels)", "nbclass", *peer_names, "Our log loss", "Our calibration error %"]
    return Table(title, method, header, rows)


def fasttext_predictor(split: Split, folder: Path) -> Callable[[], object]:
    import fasttext

    lines = (
        f"__label__{label} {' '.join(text.split())}\n"
        for text, label in zip(split.texts, split.labels, strict=True)
    )
    (folder / "fasttext.txt").write_text("".join(lines))
    # One epoch: more would not change how fast it predicts.
    model = fasttext.train_supervised(
        str(folder / "fasttext.txt"), epoch=1, wordNgrams=2, verbose=0
    )
    return lambda: model.predict([text.replace("\n", " ") for text in split.test_texts], k=-1)


def speed_rows(name: str, split: Split, folder: Path) -> Iterator[list[str]]:
    texts, labels, test_texts, _ = split
    plain = counts_nb()
    plain_fit = seconds(lambda: plain.fit(texts, labels))
    plain_predict = seconds(lambda: plain.predict_proba(test_texts))
    tuned, textbook = (
        [TextClassifier(event_model=kind, n_jobs=jobs) for jobs in (1, 2)]
        for kind in ("tuned", "multinomial")
    )
    svm_fit = seconds(lambda: tfidf_svm().fit(texts, labels))
    fasttext_predict = seconds(fasttext_predictor(split, folder))

    def fit(ours):
        return ours.fit(texts, labels)

    def predict(ours):
        return ours.predict_proba(test_texts)

    for job, work, both, peer, theirs in [
        ("`fit`", fit, tuned, "Tfidf + LinearSVC", svm_fit),
        ("`predict_proba`", predict, tuned, "Count + MultinomialNB", plain_predict),
        ("`predict_proba`", predict, tuned, "fastText", fasttext_predict),
        ("multinomial `fit`", fit, textbook, "Count + MultinomialNB", plain_fit),
        ("multinomial `predict_proba`", predict, textbook, "Count + MultinomialNB", plain_predict),
    ]:
        one, two = (seconds(lambda ours=ours, work=work: work(ours)) for ours in both)
        times = [f"{time:.3f}" for time in (theirs, one, two)]
        yield [name, job, peer, *times, f"{theirs / one:.1f}", f"**{theirs / two:.1f}**"]


def one_text_rows(name: str, split: Split, folder: Path) -> Iterator[list[str]]:
    plain = counts_nb().fit(split.texts, split.labels)
    model = TextClassifier().fit(split.texts, split.labels).model_
    theirs = seconds(lambda: [plain.predict_proba([SHORT_TEXT]) for _ in range(100)]) / 100
    ours = seconds(lambda: [model.classify(SHORT_TEXT) for _ in range(2000)]) / 2000
    times = [f"{time * 1e6:,.0f} µs" for time in (theirs, ours)]
    yield [name, "`model.classify`", *times, f"**{theirs / ours:.1f}**"]

    model.save(folder / "model.nb")
    (folder / "model.pickle").write_bytes(pickle.dumps(plain))
    script = "import pickle, sys; print(pickle.load(open(sys.argv[1], 'rb')).predict(sys.argv[2:]))"
    runs = (
        process(sys.executable, "-c", script, folder / "model.pickle", SHORT_TEXT, repeat=3),
        process(
            BIN / "nbclass", "classify", "-m", folder / "model.nb", "--text", SHORT_TEXT, repeat=3
        ),
    )
    usage = [f"{run.seconds:.2f} s, {run.megabytes:.0f} MB" for run in runs]
    yield [name, "a new process", *usage, f"**{runs[0].seconds / runs[1].seconds:.1f}**"]


def run() -> Iterator[Table]:
    splits = {name: shared(name) for name in ("enron", "sms", "20news", "polarity")}
    method = (
        "Accuracy in % on the test split, everything at its defaults. Calibration error is that "
        "of the top label, in 15 equal bins. The constants were chosen on training data, but the "
        "recipe's first outline was chosen with these test splits in view."
    )
    yield accuracy("Accuracy", f"{method} {CREDIT}", splits)
    timed = {name: splits[name] for name in ("enron", "20news")}
    try:
        others = from_nltk()
    except LookupError:
        print("Skipping nltk's corpora: set NLTK_DATA to a folder of them.", file=sys.stderr)
    else:
        method = (
            "The same, on corpora that nltk distributes, labelled by their authors: Reuters-21578 "
            "(Lewis; documents with one topic), TREC questions (Li and Roth), movie reviews (Pang "
            "and Lee), NPS Chat (Forsyth, Lin and Martell) and Brown (Francis and Kučera). These "
            "splits were among those that the model's constants were chosen on."
        )
        yield accuracy("Accuracy on development corpora", method, others)
        timed["Brown genres"] = others["Brown genres"]

    with TemporaryDirectory() as scratch:
        yield Table(
            "Training and predicting",
            "Wall seconds from strings, the best of three. `fit` includes tuning. The "
            "training texts are 36 MB (enron), 22 MB (20news) and 4 MB (Brown).",
            ["Corpus", "Job", "Peer", "Peer s", "1 core", "2 cores", "Ratio, 1 core", "2 cores"],
            [row for item in timed.items() for row in speed_rows(*item, Path(scratch))],
        )
        yield Table(
            "One text",
            "One short text, beside Count + MultinomialNB. The new process is `nbclass classify`, "
            "beside a script that loads a pickle of that pipeline.",
            ["Model", "Job", "Peer", "nbclass", "Ratio"],
            [
                row
                for name in ("enron", "20news")
                for row in one_text_rows(name, splits[name], Path(scratch))
            ],
        )
