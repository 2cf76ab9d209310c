"""NaiveBayes beside imputation, gradient boosting, CategoricalNB and pyAgrum."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyagrum
import sklearn
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedKFold
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

import bncore
from bncore import jit
from nbclass import NaiveBayes

from .measure import DATA, Table, seconds

TARGETS = {"alarm": "INTUBATION", "hepar2": "Cirrhosis"}
# The smoothing was chosen without these, so they show how it carries over.
OTHER_TARGETS = {"asia": "lung", "survey": "E", "pathfinder": "Fault"}
SHARES = (0.0, 0.2, 0.4, 0.6)
ROWS = 10_000
MILLION, COLUMNS, STATES, CLASSES = 1_000_000, 30, 5, 3
PEER_ROWS = 2_000
MODELS = ["Star", "Tree", "Imputation", "Boosting", "Tree / imputation"]


def run() -> Iterator[Table]:
    jit.compile_from_now_on()
    pyagrum.setNumberOfThreads(1)
    with threadpool_limits(1):
        yield _networks()
        yield _measurements()
        yield _speed()


def _networks() -> Table:
    cases = [(name, ROWS, share, share) for name in TARGETS for share in SHARES]
    cases += [(name, *case) for name in TARGETS for case in [(ROWS, 0.0, 0.4), (300, 0.4, 0.4)]]
    cases += [(name, 1000, 0.4, 0.4) for name in OTHER_TARGETS]
    return Table(
        "Tables with missing cells: rows sampled from networks",
        f"Log loss, in nats, on {ROWS:,} new rows; lower is better. Cells are blanked at random. "
        "Imputation fills in the most frequent value for CategoricalNB. Boosting is "
        "HistGradientBoostingClassifier, told that the columns are categorical, and trained on "
        f"the same gaps. Both are scikit-learn {sklearn.__version__}, and all settings are "
        "defaults. The tree's smoothing was chosen on other samples from seven networks, which "
        "include alarm and hepar2 but not the last three here.",
        ["Network, class", "Training rows", "Missing in training", "Missing in test", *MODELS],
        [_network_row(*case) for case in sorted(cases, key=lambda c: (c[0] not in TARGETS, c[0]))],
    )


def _network_row(name: str, rows: int, in_training: float, in_test: float) -> list[str]:
    net = bncore.read(DATA / "networks" / f"{name}.bif.gz")
    target = (TARGETS | OTHER_TARGETS)[name]
    column, rng = net.variables.index(target), np.random.default_rng(0)
    codes = net.sample(rows + ROWS, seed=2027).codes
    X, y = np.delete(codes, column, axis=1), codes[:, column]
    sizes = [len(node.states) for node in net.nodes if node.name != target]
    models = [
        NaiveBayes(),
        NaiveBayes(structure="tree"),
        make_pipeline(SimpleImputer(strategy="most_frequent"), CategoricalNB(min_categories=sizes)),
        HistGradientBoostingClassifier(categorical_features=[True] * len(sizes), random_state=0),
    ]
    known = rows + np.flatnonzero(np.isin(y[rows:], y[:rows]))  # none can name a class never seen
    train, test = _blanked(X[:rows], in_training, rng), _blanked(X[known], in_test, rng)
    losses = [
        log_loss(y[known], model.fit(train, y[:rows]).predict_proba(test), labels=model.classes_)
        for model in models
    ]
    return [f"{name}, {target}", f"{rows:,}", f"{in_training:.0%}", f"{in_test:.0%}", *_row(losses)]


def _measurements() -> Table:
    models = [
        NaiveBayes(),
        NaiveBayes(structure="tree"),
        make_pipeline(SimpleImputer(), GaussianNB()),
        HistGradientBoostingClassifier(random_state=0),
    ]
    rows = []
    for name, load in {"wine": load_wine, "breast cancer": load_breast_cancer}.items():
        whole, y = load(return_X_y=True)
        folds = list(StratifiedKFold(5, shuffle=True, random_state=0).split(whole, y))
        for share in SHARES:
            X = _blanked(whole, share, np.random.default_rng(0))
            losses = [
                np.mean([log_loss(y[b], m.fit(X[a], y[a]).predict_proba(X[b])) for a, b in folds])
                for m in models
            ]
            rows.append([name, f"{share:.0%}", *_row(losses)])
    return Table(
        "Tables with missing cells: measurements",
        "Log loss in five-fold cross-validation on data that scikit-learn ships, with cells "
        "blanked at random throughout. Imputation fills in the mean for GaussianNB.",
        ["Data", "Missing", *MODELS],
        rows,
    )


def _speed() -> Table:
    rng = np.random.default_rng(0)
    y = rng.integers(CLASSES, size=MILLION)
    X = rng.integers(STATES, size=(MILLION, COLUMNS))
    for j in range(1, COLUMNS):  # so that there is a tree to find
        copied = (X[:, rng.integers(j)] + y) % STATES
        X[:, j] = np.where(rng.random(MILLION) < 0.3, copied, X[:, j])

    rows = []
    for form, table in {"array": X, "data frame": pd.DataFrame(X).astype("category")}.items():
        models = NaiveBayes(), CategoricalNB()
        fits = [seconds(partial(m.fit, table, y)) for m in models]
        rows.append(_race(f"Star, fit, {form}", "CategoricalNB", *fits))
        for method in "predict", "predict_proba":
            times = [seconds(partial(getattr(m, method), table)) for m in models]
            rows.append(_race(f"Star, {method}, {form}", "CategoricalNB", *times))

    gappy, tree = _blanked(X, 0.4, rng), NaiveBayes(structure="tree")
    rows.append(["Tree, fit", f"{seconds(lambda: tree.fit(gappy, y), 1):.2f}", "", "", ""])
    tree.predict_proba(gappy[:10])
    ours = seconds(lambda: tree.predict_proba(gappy), 1)
    theirs = _pyagrum_seconds(tree, gappy[:PEER_ROWS]) * MILLION / PEER_ROWS
    rows.append(_race("Tree, predict_proba", f"pyAgrum {pyagrum.__version__}", ours, theirs))
    return Table(
        "Tables: speed",
        f"Seconds on one thread for {MILLION:,} rows of {COLUMNS} columns, with {STATES} "
        f"categories each and {CLASSES} classes. The star's rows are complete, as CategoricalNB "
        "needs, and the tree's lack 40% of their cells. pyAgrum answers the same tree row by row, "
        f"with the faster of its two exact engines; its time is scaled up from {PEER_ROWS:,} rows, "
        "on which its answers are checked against ours.",
        ["Task", "NaiveBayes", "Peer", "Its time", "Times faster"],
        rows,
    )


def _pyagrum_seconds(tree: NaiveBayes, X: np.ndarray) -> float:
    net = tree.network()
    names = {name: f"v{i}" for i, name in enumerate(net)}
    plain = bncore.Network(
        bncore.Node(names[n.name], n.states, n.table, [names[p] for p in n.parents])
        for n in net.nodes
    )
    with tempfile.TemporaryDirectory() as folder:
        bncore.write(plain, path := Path(folder) / "tree.bif")
        peer = pyagrum.loadBN(str(path))
    evidence = [{names[j]: int(v) for j, v in enumerate(row) if v == v} for row in X]

    def timed(engine: pyagrum.LazyPropagation) -> float:
        engine.addTarget("v0")
        answers = []

        def answer() -> None:
            for row in evidence:
                engine.setEvidence(row)
                answers.append(engine.posterior("v0").tolist())

        taken = seconds(answer, 1)
        np.testing.assert_allclose(answers, tree.predict_proba(X), atol=1e-5)
        return taken

    return min(timed(pyagrum.LazyPropagation(peer)), timed(pyagrum.VariableElimination(peer)))


def _blanked(X: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
    return np.where(rng.random(X.shape) < share, np.nan, X)


def _row(losses: list[float]) -> list[str]:
    return [*(f"{loss:.3f}" for loss in losses), f"{losses[1] / losses[2]:.2f}"]


def _race(task: str, peer: str, ours: float, theirs: float) -> list[str]:
    return [task, f"{ours:.2f}", peer, f"{theirs:.2f}", f"{theirs / ours:.1f}"]
