"""The likeliest languages of a text, and its runs of one language."""

from typing import Any

from nbclass.labels import Label
from nbclass.languages.names import NAMES
from nbclass.model import Model

LANGUAGES_LISTED = 5


def answer(model: Model, text: str) -> dict[str, Any]:
    result = model.classify(text)
    best = {} if result.label is None else result.best(LANGUAGES_LISTED)
    return {
        "best": [(*_named(label), probability) for label, probability in best.items()],
        "spans": [
            (*_named(span.label), span.probability, span.text)
            for span in (model.spans(text) if best else [])
        ],
    }


def _named(label: Label | None) -> tuple[str, str]:
    code = "" if label is None else str(label)
    return code, NAMES.get(code, code or "Unknown")
