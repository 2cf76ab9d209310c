"""From a model's probability to spam, ham or unsure."""

import math
from typing import TYPE_CHECKING, Literal, NamedTuple

from nbclass.errors import ModelError

if TYPE_CHECKING:
    from nbclass.labels import Label
    from nbclass.model import Model

REQUIRED_POINTS = 5.0  # SpamAssassin's threshold, which its users' rules assume


class Verdict(NamedTuple):
    kind: Literal["spam", "ham", "unsure"]
    probability: float  # of spam
    points: float  # its log odds, shifted so that spam and only spam has `REQUIRED_POINTS`

    @property
    def is_spam(self) -> bool:
        return self.kind == "spam"


class Policy(NamedTuple):
    """Losing good mail costs far more than seeing spam, so a wide band is left unsure."""

    threshold: float = 0.99
    ham_threshold: float = 0.5
    spam_label: str = "spam"

    def judge(self, model: "Model", message: bytes) -> Verdict:
        """The verdict on a message, as it was received."""
        from corpora import parse_message

        return self.weigh(model, parse_message(message))

    def weigh(self, model: "Model", text: object) -> Verdict:
        """The verdict on a text, or on a message that is already parsed."""
        spam, result = self.label(model, spam=True), model.classify(text)
        probability = result.probabilities.get(spam, 0.0) if result.labels else 0.5
        points = round(REQUIRED_POINTS + _log_odds(probability) - _log_odds(self.threshold), 1)
        if result.label is not None and probability >= self.threshold:
            return Verdict("spam", probability, points)
        ham = result.label is not None and probability < self.ham_threshold
        return Verdict("ham" if ham else "unsure", probability, min(points, REQUIRED_POINTS - 0.1))

    def label(self, model: "Model", *, spam: bool) -> "Label":
        """What a model calls spam, or ham."""
        wanted = self.spam_label.casefold()
        ours = [label for label in model.labels if str(label).casefold() == wanted]
        others = [label for label in model.labels if label not in ours]
        if not ours and len(others) > 1:
            raise ModelError(
                f"The model has no label {self.spam_label!r}: name one with --spam-label, "
                f"such as {str(others[-1])!r}."
            )
        if spam:
            return ours[0] if ours else self.spam_label
        return others[0] if len(others) == 1 else "ham"


def _log_odds(probability: float) -> float:
    return math.log(max(probability, 1e-16) / max(1 - probability, 1e-16))
