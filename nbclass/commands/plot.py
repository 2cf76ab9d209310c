"""An evaluation as a picture."""

import warnings
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from nbclass.evaluation import Evaluation

from .terminal import excerpt

LABELS_DRAWN = 30  # the largest
CELLS_NUMBERED = 10  # labels


def draw(result: Evaluation, path: str) -> None:
    """The confusion matrix, the calibration, and accuracy against coverage, side by side."""
    # A label is never a formula, and one in a script that the font lacks is no cause for alarm.
    with rc_context({"text.parse_math": False}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        figure = Figure(figsize=(15, 5.2), layout="constrained")
        panels = _confusion, _calibration, _coverage
        for panel, axes in zip(panels, figure.subplots(1, 3), strict=True):
            panel(result, axes)
        figure.suptitle(f"Accuracy {result.accuracy:.2%} on {len(result.truth):,} documents")
        figure.savefig(path, dpi=120)


def _confusion(result: Evaluation, axes: Any) -> None:
    sizes = {label: score.documents for label, score in result.scores.items()}
    largest = set(sorted(sizes, key=lambda label: -sizes[label])[:LABELS_DRAWN])
    labels = [label for label in result.labels if label in largest]
    counts = np.array([[result.confusion[a, b] for b in labels] for a in labels])
    shares = counts / np.array([[max(sizes[label], 1)] for label in labels])
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    names, few = [excerpt(str(label), 24) for label in labels], len(labels) <= CELLS_NUMBERED
    axes.set_xticks(range(len(names)), names, rotation=45, ha="right", size=10 if few else 7)
    axes.set_yticks(range(len(names)), names, size=10 if few else 7)
    for (row, column), documents in np.ndenumerate(counts) if few else ():
        colour = "white" if shares[row, column] > 0.5 else "black"
        axes.text(column, row, f"{documents:,}", ha="center", va="center", color=colour)
    axes.set(title="Confusion matrix", xlabel="predicted", ylabel="true")


def _calibration(result: Evaluation, axes: Any) -> None:
    _, sizes, expected, accuracy = np.array(result.calibration()).T
    axes.plot([0, 1], [0, 1], "--", color="grey", linewidth=1)
    axes.scatter(expected, accuracy, s=10 + 200 * np.sqrt(sizes / sizes.sum()), zorder=2)
    title = f"Calibration (error {result.calibration_error:.2%})"
    axes.set(title=title, xlabel="probability of the predicted label", ylabel="accuracy")
    _finish(axes)


def _coverage(result: Evaluation, axes: Any) -> None:
    thresholds = np.quantile(result.confidence, np.linspace(0, 1, 101), method="lower")
    _, sizes, _, accuracy = np.array(result.coverage(np.unique(thresholds))).T
    axes.plot(sizes / len(result.truth), accuracy, ".-", markersize=3)
    axes.set(title="Accuracy against coverage", xlabel="documents labelled", ylabel="accuracy")
    _finish(axes)


def _finish(axes: Any) -> None:
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.3)
