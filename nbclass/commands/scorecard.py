"""An evaluation in print."""

from nbclass.evaluation import THRESHOLDS, Evaluation

from .results import as_json
from .terminal import Cell, bar, excerpt, heading, page_width, printable, show, table, width

WIDEST_MATRIX = 10  # labels; with more, the commonest confusions are listed
LABELS_SHOWN = 50  # with more, the largest


def print_json(result: Evaluation, mistakes: int) -> None:
    figures = {
        "documents": len(result.truth),
        "accuracy": result.accuracy,
        "macro_f1": result.macro_f1,
        "log_loss": result.log_loss,
        "calibration_error": result.calibration_error,
        "labels": {label: score._asdict() for label, score in result.scores.items()},
        "confusion": [
            {"label": label, "predicted": predicted, "documents": documents}
            for (label, predicted), documents in result.confusion.most_common()
        ],
        "calibration": [each._asdict() for each in result.calibration()],
        "coverage": [each._asdict() for each in result.coverage()],
        "mistakes": [each._asdict() for each in result.mistakes[:mistakes]],
    }
    show(as_json(figures))


def print_tables(result: Evaluation, mistakes: int) -> None:
    total, right = len(result.truth), round(result.accuracy * len(result.truth))
    summary: list[list[str | Cell]] = [
        [
            "Accuracy",
            Cell(f"{result.accuracy:.2%}", "bold"),
            Cell(f"{right:,} of {total:,}", "dim"),
        ],
        ["Macro F1", f"{result.macro_f1:.2%}", ""],
        ["Log loss", f"{result.log_loss:.4f}", ""],
        ["Calibration error", f"{result.calibration_error:.2%}", ""],
    ]
    table((), summary, "<><")
    _labels(result)
    (_matrix if len(result.labels) <= WIDEST_MATRIX else _confusions)(result)
    _probabilities(result)
    if mistakes and result.mistakes:
        _mistakes(result, mistakes)


def _labels(result: Evaluation) -> None:
    scores = list(result.scores.items())
    if many := len(scores) > LABELS_SHOWN:
        scores = sorted(scores, key=lambda item: -item[1].documents)[:LABELS_SHOWN]
    heading(f"The {LABELS_SHOWN} largest of {len(result.labels):,} labels" if many else "Labels")
    rows = (
        [str(label), *(f"{x:.1%}" for x in score[:3]), f"{score.documents:,}", bar(score.f1)]
        for label, score in scores
    )
    table(["label", "precision", "recall", "F1", "documents", ""], rows, "<>>>><")


def _matrix(result: Evaluation) -> None:
    def cell(documents: int, right: bool) -> Cell:
        return Cell(f"{documents:,}", "dim" if not documents else "green" if right else "red")

    heading("Confusion matrix")
    labels = result.labels
    room = max(page_width() // (len(labels) + 1) - 2, 5)
    rows = ([str(a), *(cell(result.confusion[a, b], a == b) for b in labels)] for a in labels)
    header = ["true \\ predicted", *(excerpt(str(label), room) for label in labels)]
    table(header, rows, "<" + ">" * len(labels))


def _confusions(result: Evaluation) -> None:
    rows = [[str(a), str(b), f"{n:,}"] for (a, b), n in result.confusion.most_common() if a != b]
    if rows:
        heading("Commonest confusions")
        table(["true", "predicted", "documents"], rows[:WIDEST_MATRIX], "<<>")


def _probabilities(result: Evaluation) -> None:
    heading("Calibration")
    upper = dict(zip(THRESHOLDS, [*THRESHOLDS[1:], 1], strict=True))
    rows = [
        [f"{least:g} to {upper[least]:g}", f"{size:,}", f"{expected:.2%}", f"{accuracy:.2%}"]
        for least, size, expected, accuracy in result.calibration(THRESHOLDS)
    ]
    table(["probability", "documents", "expected", "accuracy"], rows, "<>>>")
    heading("Accuracy against coverage")
    rows = [
        [f"{least:g}", f"{size / len(result.truth):.2%}", f"{accuracy:.2%}"]
        for least, size, _, accuracy in result.coverage()
    ]
    table(["--min-probability", "coverage", "accuracy"], rows, "<>>")


def _mistakes(result: Evaluation, most: int) -> None:
    heading("Most confident mistakes")
    worst = result.mistakes[:most]
    header = ["true", "predicted", "probability", "id"]
    rows = [[str(m.label), str(m.predicted), f"{m.probability:.4f}", str(m.id)] for m in worst]
    used = sum(
        max(width(printable(c)) for c in column) + 2 for column in zip(header, *rows, strict=True)
    )
    room = max(page_width() - used, 20)
    texts = (excerpt(mistake.text, room) for mistake in worst)
    table([*header, "text"], ([*r, t] for r, t in zip(rows, texts, strict=True)), "<<><<")
