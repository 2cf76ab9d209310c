import sys

import pytest

import nbclass
from corpora import parse_message


def letter(text):
    return f"From: pat@example.org\nTo: sam@example.org\nSubject: Hello\n\n{text}\n".encode()


@pytest.fixture(scope="session")
def spam():
    return letter(
        "WIN a FREE cash prize now! Click the link to claim your free reward, urgent offer!"
    )


@pytest.fixture(scope="session")
def ham():
    return letter("Are we still meeting for lunch tomorrow? I can bring the notes.")


@pytest.fixture(scope="session")
def mail_knowledge(messages):
    texts, labels = messages
    return nbclass.train([parse_message(letter(text)) for text in texts], labels).knowledge


@pytest.fixture
def model_path(mail_knowledge, tmp_path):
    nbclass.Model(mail_knowledge).save(tmp_path / "mail.nb")
    return tmp_path / "mail.nb"


@pytest.fixture(scope="session")
def program():
    return [sys.executable, "-m", "nbclass"]
