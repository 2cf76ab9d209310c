"""`nbclass learn` and `nbclass forget`."""

from collections.abc import Callable
from typing import Any

import click

import corpora
from nbclass import storage
from nbclass.errors import ModelFileError
from nbclass.features.texts import Text, as_texts
from nbclass.learning import Outcome

from . import options
from .terminal import counted, progress, say, warn

# Up to this many characters are one transaction. More would take memory without bound.
LESSON_CHARACTERS = 16_000_000


@click.command()
@options.model
@click.option("--create", is_flag=True, help="Start an empty model, if there is none.")
@options.sources
def learn(location: str, create: bool, sources: tuple[str, ...], **how: Any) -> None:
    """Teach a model more labelled documents.

    One that the model knows already counts once, and moves if its label has changed. For a single
    message: nbclass learn -m mail.nb spam=- < message.eml
    """
    if not storage.writable(location).exists() and not create:
        raise ModelFileError(f"{location} does not exist: check the name, or give --create.")
    corpus, file = corpora.read(*sources, **how), storage.ModelFile(location)
    before = None if not file.path.exists() else file.read().labels

    def lesson(texts: list[Text], labels: list[Any]) -> Outcome:
        if create:
            storage.ModelFile(location, create=True)
        return file.learn(texts, labels)

    outcome = _teach(corpus, "Learning", lesson)
    moved = f", and moved {outcome.moved:,} from another label" if outcome.moved else ""
    known = f"; {outcome.unchanged:,} known already" if outcome.unchanged else ""
    say(f"{counted(outcome.learned, 'document')}{moved}{known}.", lead="Learnt", colour="green")
    model = file.read()
    if before and (new := [repr(label) for label in model.labels if label not in before]):
        warn([f"New to the model: the label {label}." for label in new[:10]])


@click.command()
@options.model
@options.sources
def forget(location: str, sources: tuple[str, ...], **how: Any) -> None:
    """Take documents back out of a model, exactly. They need no labels."""
    storage.writable(location)
    corpus, file = corpora.read(*sources, labelled=False, **how), storage.ModelFile(location)
    outcome = _teach(corpus, "Forgetting", lambda texts, _: file.forget(texts))
    unknown = f"; {outcome.unchanged:,} not in the model" if outcome.unchanged else ""
    say(f"{counted(outcome.forgotten, 'document')}{unknown}.", lead="Forgot", colour="green")


def _teach(
    corpus: corpora.Corpus, doing: str, lesson: Callable[[list[Text], list[Any]], Outcome]
) -> Outcome:
    texts: list[Text] = []
    labels: list[Any] = []
    outcomes, size = [], 0
    with progress(doing, lambda: None) as shown:
        for batch in corpus.batches():
            checked = as_texts(batch.texts)
            texts, labels, size = (
                texts + checked,
                [*labels, *batch.labels],
                size + sum(map(len, checked)),
            )
            if size >= LESSON_CHARACTERS:
                outcomes.append(lesson(texts, labels))
                texts, labels, size = [], [], 0
            shown.advance(len(batch))
        if texts:
            spellings = corpus.report.spellings
            outcomes.append(lesson(texts, [spellings.get(label) for label in labels]))
    warn(corpus.report.warnings())
    if not outcomes:
        raise click.ClickException("The sources hold no documents: check that they are not empty.")
    return Outcome(*map(sum, zip(*outcomes, strict=True)))
