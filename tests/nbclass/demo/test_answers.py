import math

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import nbclass
from nbclass.demo import message, networks, words
from nbclass.occurrence import ROOT

PIECES = ["free", "prize", "meeting", "😀", "𝒳", "你好", "é", "$5", " ", "\n", "!"]
MAIL = b"From: a@example.com\nSubject: Free prize\n\nSee you at the meeting\n"


@pytest.fixture(scope="module")
def trained(messages):
    return nbclass.train(*messages)


@given(st.lists(st.sampled_from(PIECES)).map("".join).filter(str.strip))
@example(MAIL.decode())
def test_the_words_votes_add_up_to_the_verdict(trained, typed):
    text = message.read(typed.encode())
    found = message.answer(trained, text)
    votes = sum(weight for _, pieces in found["parts"] for _, weight in pieces)
    listed = sum(weight for *_, weight in found["features"]) + found["others"][1]
    ham, spam = trained.predict_log_proba([text])[0]
    assert found["sides"] == ["spam", "ham"]
    assert found["probability"] == pytest.approx(math.exp(spam))
    for total in (found["logOdds"], found["baseline"] + votes, found["baseline"] + listed):
        assert total == pytest.approx(spam - ham, abs=1e-4)


def test_weights_stay_on_their_words_after_astral_characters(trained):
    text = "😀😀😀 𝒳𝒳 zzz prize zzz zzz meeting"
    ((_, pieces),) = message.answer(trained, text)["parts"]
    assert "".join(piece for piece, _ in pieces) == text
    ranked = sorted(pieces, key=lambda piece: piece[1])
    assert (ranked[0][0], ranked[-1][0]) == ("meeting", "prize")


@pytest.mark.parametrize("start", [b"", b"\xef\xbb\xbf", b"From a@b Mon Jan  1 10:00:00 2024\n"])
@pytest.mark.parametrize("end", [b"\n", b"\r\n"])
def test_mail_is_known_by_its_headers(start, end):
    text = message.read((start + MAIL).replace(b"\n", end))
    assert [part.text.strip() for part in text.parts[:2]] == [
        "Free prize",
        "See you at the meeting",
    ]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"%PDF-1.7", "not text or mail"),
        (b"word " * 20_001, "100,000 characters"),
        (2 * (b"From a@b Mon Jan  1 10:00:00 2024\n" + MAIL + b"\n"), "whole mailbox"),
    ],
    ids=["binary", "long", "mailbox"],
)
def test_what_is_not_one_message_is_refused(data, cause):
    with pytest.raises(ValueError, match=cause):
        message.read(data)


def test_a_query_agrees_with_enumeration_over_the_whole_network(trained):
    found = words.answer(trained, {"FREE": "present", "meeting": "absent", "call now": None})
    marginals = trained.network(["free", "meeting", "call", "now"]).marginals(
        {"free": "present", "meeting": "absent"}, method="enumeration"
    )
    assert found["posterior"] == pytest.approx([marginals[ROOT][x] for x in found["labels"]])
    assert {word: chance for word, state, chance in found["words"] if not state} == pytest.approx(
        {word: marginals[word]["present"] for word in ("call", "now")}
    )
    rows = [found["prior"], *(chances for *_, chances in found["factors"])]
    products = [math.prod(column) / math.exp(found["logZ"]) for column in zip(*rows, strict=True)]
    assert products == pytest.approx(found["posterior"])


def test_a_query_holds_only_so_many_words(trained):
    with pytest.raises(ValueError, match="remove one"):
        words.answer(trained, dict.fromkeys(sorted(trained.knowledge.words)[-40:]))


@pytest.mark.parametrize("name", networks.NETWORKS)
def test_arrows_join_each_parent_to_its_child(name):
    network = networks.NETWORKS[name]
    found = networks.answer(network, {})
    at = {node["place"]: node["name"] for node in found["nodes"]}
    assert {(at[arrow[0]], at[arrow[-1]]) for arrow in found["arrows"]} == {
        (parent, node.name) for node in network.nodes for parent in node.parents
    }
