"""Files that a release wrote. They are never written again: a new format gets new ones."""

import shutil
from pathlib import Path

import pytest

import nbclass
from corpora import parse_message

FOLDER = Path(__file__).with_name("released")
MAIL = (
    b"From: Shop <deals@shop.example>\nTo: you@home.example\nMessage-ID: <a1.22@shop.example>\n"
    b"Subject: =?utf-8?q?Caf=C3=A9_offer?=\nContent-Type: text/html\n\n"
    b"<p>Fr<b></b>ee <a href='https://shop.example/x'>coffee</a><i hidden>no</i>"
)
# All but the last were trained on, and that one is in the file's log of changes.
DOCUMENTS = [
    ("WIN a free, free prize: call 0800-123 now!", "spam"),
    ("Ｇｒößere Preise für İstanbul, 免费奖品 🎁", "spam"),
    (parse_message(MAIL), "spam"),
    ("Lunch at noon? नमस्ते, до завтра", "ham"),
    ("See you at the meet\u00ading tomorrow", "ham"),
    ("Running late for the meetings", "ham"),
]
ASKED = "Free lunch at the meeting? 免费"
CHANCE_OF_SPAM = {"v1-words": 0.1022818, "v1-chars": 0.3484812, "v1-stemmed": 0.0369688}


@pytest.mark.parametrize("name", CHANCE_OF_SPAM)
def test_it_gives_the_answer_that_it_gave(name):
    chance = nbclass.load(FOLDER / f"{name}.nb").classify(ASKED).probabilities["spam"]
    assert chance == pytest.approx(CHANCE_OF_SPAM[name], abs=1e-6)


@pytest.mark.parametrize("name", CHANCE_OF_SPAM)
def test_texts_are_cut_and_hashed_as_they_were(name, tmp_path):
    file = nbclass.ModelFile(shutil.copy(FOLDER / f"{name}.nb", tmp_path))
    assert file.forget([text for text, _ in DOCUMENTS]).forgotten == len(DOCUMENTS)
    assert file.read().learned.counts.features.size == 0
