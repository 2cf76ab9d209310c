"""Runs of one language in mixed text."""

from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nbclass
from nbclass import ModelError, spans

ENGLISH = "I will be home a little late tonight, so do not wait for me. "
FRENCH = "Je rentrerai un peu tard ce soir, alors ne m'attendez pas. "
SPANISH = "¿Dónde dejaste las llaves del coche anoche? "
RUSSIAN = "Вчера мы долго гуляли по берегу реки. "
CHINESE = "你昨天晚上把钥匙放在哪里了？"


@pytest.fixture(scope="module")
def model():
    return nbclass.load("language")


def runs(model, text, among=None):
    return [(span.label, span.text) for span in model.spans(text, among)]


def test_each_sentence_gets_its_language(model):
    parts = [("en", ENGLISH), ("es", SPANISH), ("ru", RUSSIAN), ("zh", CHINESE), ("fr", FRENCH)]
    assert runs(model, "".join(text for _, text in parts)) == parts


def test_a_change_within_a_sentence(model):
    first, second = "She looked at me and said that ", "je ne veux plus jamais te revoir ici"
    assert runs(model, first + second) == [("en", first), ("fr", second)]


@pytest.mark.parametrize(
    "text", [FRENCH, "We had crème brûlée at the Café de Flore with Jean-Pierre.", ENGLISH * 300]
)
def test_one_language_stays_whole(model, text):
    result = model.classify(text)
    assert model.spans(text) == [(0, len(text), result.label, result.probability, text)]


def test_runs_longer_than_one_block_of_words(model):
    assert runs(model, ENGLISH * 200 + FRENCH * 200) == [
        ("en", ENGLISH * 200),
        ("fr", FRENCH * 200),
    ]


def test_among_limits_the_labels(model):
    assert {label for label, _ in runs(model, ENGLISH + SPANISH + RUSSIAN, ["en", "ru"])} == {
        "en",
        "ru",
    }


@given(st.lists(st.sampled_from([ENGLISH, FRENCH, CHINESE, "a", "½ ", "ﬁ", "www.a.org ", "\n"])))
def test_spans_tile_the_text(model, parts):
    found = model.spans(text := "".join(parts))
    assert "".join(span.text for span in found) == text
    assert all(text[span.start : span.end] == span.text for span in found)
    assert all(a.end == b.start and a.label != b.label for a, b in pairwise(found))


@pytest.mark.parametrize("seed", range(10))
def test_the_path_is_the_best_of_all(seed):
    random = np.random.default_rng(seed)
    scores, costs, log_prior = random.normal(size=(6, 3)), random.random(6), -random.random(3)

    def worth(path):
        changes = sum(
            log_prior[b] - costs[i + 1] for i, (a, b) in enumerate(pairwise(path)) if a != b
        )
        return log_prior[path[0]] + scores[range(6), path].sum() + changes

    costs[0] = np.inf
    best = max(product(range(3), repeat=6), key=worth)
    paths, since, began = log_prior.copy(), np.zeros(3, np.int64), np.empty(6, np.int64)
    spans._advance(paths, since, began, 0, scores, costs, log_prior)
    assert paths.max() == pytest.approx(worth(best))
    assert began[-1] == max([0, *(i + 1 for i, (a, b) in enumerate(pairwise(best)) if a != b)])


def test_a_model_of_your_own():
    texts = [*ENGLISH.split(), *RUSSIAN.split()]
    labels = ["latin" if text.isascii() else "cyrillic" for text in texts]
    own = nbclass.train(texts, labels, features="chars")
    assert runs(own, ENGLISH * 2 + RUSSIAN * 4) == [
        ("latin", ENGLISH * 2),
        ("cyrillic", RUSSIAN * 4),
    ]
    with pytest.raises(ModelError, match="chars"):
        nbclass.train(texts, labels).spans(ENGLISH)
