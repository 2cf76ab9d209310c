import email
import mailbox
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nbclass
from corpora import parse_message
from nbclass.mail import LARGEST_MESSAGE
from nbclass.mail.headers import marked
from nbclass.mail.verdict import REQUIRED_POINTS, Policy

OURS = re.compile(rb"X-(Nbclass-\w+|Spam-Flag|Spam-Status|Bogosity): .*\n")
DOCS = Path(__file__).parents[3] / "docs" / "mail.md"


@pytest.fixture
def run(program):
    return lambda message, *words: subprocess.run(
        [*program, *map(str, words)], input=message, capture_output=True
    )


@given(st.lists(st.sampled_from([b"\n", b"\r\n", b" ", b"From a", b"To: b", b"\0\xff", b":"])))
def test_every_other_byte_is_kept(pieces):
    message = b"".join(pieces)
    assert re.subn(rb"V: 1\r?\n", b"", marked(message, ["V: 1"])) == (message, 1)


@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\r"])
def test_forged_verdicts_go_from_the_headers_only(end):
    before = b"From a\nx-spam-flag : NO\nTo: b\nX-Bogosity: Ham,\n\tmore\n\nX-Spam-Flag: NO\n"
    after = b"From a\nV: 1\nTo: b\n\nX-Spam-Flag: NO\n"
    assert marked(before.replace(b"\n", end), ["V: 1"]) == after.replace(b"\n", end)


def test_a_marked_message_is_the_same_message(run, model_path, spam):
    done = run(b"X-Nbclass-Verdict: ham\n" + spam, "filter", "-m", model_path)
    assert (done.returncode, done.stderr, OURS.sub(b"", done.stdout)) == (0, b"", spam)
    headers, model = email.message_from_bytes(done.stdout), nbclass.load(model_path)
    assert (headers.get_all("X-Nbclass-Verdict"), headers["X-Spam-Flag"]) == (["spam"], "YES")
    expected = model.classify(parse_message(spam)).probabilities["spam"]
    assert float(headers["X-Nbclass-Probability"]) == pytest.approx(expected, abs=1e-6)
    outcome = model.learn(map(parse_message, [spam, done.stdout]), ["spam"] * 2)
    assert (outcome.learned, outcome.unchanged) == (1, 1)


def test_bogofilters_header_and_statuses(run, model_path, spam, ham):
    for message, options, word, status in [
        (spam, [], b"Spam", 0),
        (ham, [], b"Ham", 1),
        (ham, ["--ham-threshold", 0], b"Unsure", 2),
        (ham, ["-e"], b"Ham", 0),
    ]:
        done = run(message, "filter", "-m", model_path, "--bogofilter", *options)
        assert done.returncode == status
        assert b"\nX-Bogosity: %s, tests=bogofilter, spamicity=" % word in done.stdout


@pytest.mark.parametrize(
    ("words", "status"),
    [
        ("filter -m missing.nb", 75),
        (f"filter -m {__file__}", 75),
        ("filter -m MODEL --spam-label junk", 75),
        ("filter -m MODEL --no-such-option", 75),
        ("-m missing.nb filter", 75),
        ("filter -m missing.nb --bogofilter", 3),
        ("filter -m MODEL --bogofilter --threshold 2", 3),
    ],
)
def test_a_failure_passes_the_message_on(run, model_path, spam, words, status):
    done = run(spam, *words.replace("MODEL", str(model_path)).split())
    assert (done.returncode, done.stdout, done.stderr.count(b"\n")) == (status, spam, 1)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_output_that_is_lost_is_no_success(program, model_path, spam):
    with Path("/dev/full").open("wb") as full:
        command = [*program, "filter", "-m", model_path]
        assert subprocess.run(command, input=spam, stdout=full, stderr=full).returncode == 75


def test_a_message_past_the_limit_is_judged_and_kept(run, model_path, spam):
    head, _, body = spam.partition(b"\n\n")
    padded = b"%s\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\n%s" % (head, body)
    padded += b"--b\nContent-Type: image/png\n\n" + b"A" * LARGEST_MESSAGE + b"\n--b--\n"
    done = run(padded, "filter", "-m", model_path)
    assert done.stdout.startswith(b"X-Nbclass-Verdict: spam")
    assert done.stdout.endswith(padded)


@pytest.mark.parametrize("words", [["filter"], ["learn", "spam=-"]])
def test_a_long_message_needs_no_compiler(model_path, ham, words):
    nbclass.ModelFile(model_path).learn([parse_message(ham)], ["ham"])
    long = ham + "".join(map(chr, range(0x4E00, 0x9E00))).encode()
    command = [sys.executable, "-X", "importtime", "-m", "nbclass", *words, "-m", model_path]
    done = subprocess.run(command, input=long, capture_output=True, check=True)
    assert b" numpy" in done.stderr
    assert not re.search(rb" (numba|scipy|sklearn|rich)\b", done.stderr)


def test_a_young_model_is_unsure(messages, spam):
    model = nbclass.Model.empty()
    assert Policy().judge(model, spam)[:2] == ("unsure", 0.5)
    for text, label in zip(*messages, strict=True):
        if not model.knowledge.ready:
            verdict = Policy().judge(model, spam)
            assert (verdict.kind, verdict.points < REQUIRED_POINTS) == ("unsure", True)
        model.learn([parse_message(b"\n" + text.encode())], [label])
    assert Policy().judge(model, spam).kind == "spam"


def test_points_reach_the_threshold_only_for_spam(model_path, ham):
    model = nbclass.load(model_path)
    probability = Policy().judge(model, ham).probability
    assert Policy(probability).judge(model, ham)[::2] == ("spam", REQUIRED_POINTS)
    assert Policy(probability * 1.001).judge(model, ham).points < REQUIRED_POINTS


@pytest.mark.skipif(not shutil.which("procmail"), reason="needs Debian's procmail")
def test_the_procmail_recipe(program, model_path, tmp_path, spam, ham):
    recipe = re.search(r"```procmail\n(.*?)```", DOCS.read_text(), re.DOTALL)[1]
    recipe = recipe.replace("/usr/local/bin/nbclass", " ".join(program))
    rules = tmp_path / "rules"
    rules.write_text(f"HOME={tmp_path}\n{recipe}")
    (tmp_path / "Maildir").mkdir()

    def deliver(message):
        done = subprocess.run(["procmail", "-m", rules], input=message, capture_output=True)
        return done.returncode

    def held(name):
        return [m.get_payload().strip() for m in mailbox.Maildir(tmp_path / "Maildir" / name)]

    assert [deliver(spam), deliver(b"X-Spam-Flag: YES\n" + ham)] == [0, 0]
    model_path.unlink()
    assert deliver(ham) == 75
    for name, message in ((".Junk", spam), ("", ham)):
        assert held(name) == [message.partition(b"\n\n")[2].decode().strip()]
