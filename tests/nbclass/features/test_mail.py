import base64
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nbclass
from corpora import parse_message
from nbclass.features import Scheme, mail
from nbclass.features.disguises import unmasked
from nbclass.features.html import render
from nbclass.features.texts import as_text

PLAIN = b"From: Ann <ann@example.org>\nSubject: Lunch\n\nAt noon?\nFrom the hall, turn left.\n"


def keys(data):
    return set(Scheme().bags([as_text(parse_message(data))]).keys.tolist())


def field(data, name=""):
    return " ".join(p.text for p in as_text(parse_message(data)).parts if p.name == name)


@pytest.mark.parametrize(
    "header",
    [
        b"Received: from a by b; Mon, 1 Jan 2024 10:00:00 +0000",
        b"Return-Path: <bounce@example.org>",
        b"Delivered-To: bob@example.org",
        b"Date: Mon, 1 Jan 2024 10:00:00 +0000",
        b"Status: RO",
        b"X-Keywords: Junk",
        b"Content-Length: 35",
        b"X-Spam-Status: Yes",
        b"X-Bogosity: Spam",
        b"X-Nbclass-Verdict: spam",
        b"X-A-Filter-Not-Yet-Written: spam",
        b"From ann@example.org Mon Jan  1 10:00:00 2024",
    ],
)
def test_what_delivery_and_filters_add_is_no_feature(header):
    assert keys(header + b"\n" + PLAIN) == keys(PLAIN)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"\n", b"\r\n"),
        (b"\nFrom the", b"\n>From the"),
        (b"left.\n", b"left.\n\n"),
        (b"Lunch", b"[SPAM] Lunch"),
        (b"Lunch", b"*****SPAM***** Lunch"),
        (b"Lunch", b"***SPAM(7.1)*** Lunch"),
        (b"Lunch", b"{Spam?} Lunch"),
        (b"Lunch", b"=?utf-8?b?THVuY2g=?="),
    ],
)
def test_a_message_is_the_same_however_it_was_stored(old, new):
    assert keys(PLAIN.replace(old, new)) == keys(PLAIN)


def test_a_subject_about_spam_keeps_its_words():
    assert "spam" in field(b"Subject: [ILUG] spam (again)\n\n")


def test_links_and_attachments_count():
    message = (
        b"Content-Type: multipart/mixed; boundary=b\n\n"
        b"--b\nContent-Type: text/html\nContent-Transfer-Encoding: base64\n\n"
        + base64.b64encode(b'<a href="https://bank.example@evil.test/x">Sign in</a>')
        + b'\n--b\nContent-Type: application/zip; name="bill.zip"\n\nUEsDBA==\n'
    )
    assert field(message).split() == ["Sign", "in"]
    assert field(message, "link") == "evil.test"
    assert field(message, "attachment") == "application/zip bill.zip"


def test_a_missing_part_is_unobserved():
    headed = [b"From: %s@x.test\n\n%s" % pair for pair in [(b"a", b"prize"), (b"b", b"lunch")]]
    model = nbclass.train(map(parse_message, headed), ["spam", "ham"])
    shares = model.explain(parse_message(b"\nprize")).shares
    assert {share.kind for share in shares} <= {"word", "opening", "form"}
    assert "from: a" in {share.feature for share in model.explain(parse_message(headed[0])).shares}


@pytest.mark.parametrize(
    ("source", "text", "tricks"),
    [
        ("V<b>ia</b>g<!-- x -->r<zz>a", "Viagra", ["split"]),
        ("<td>one</td><TD>two<br/>three", "one two three", []),
        ("&#86;iagr&#x61;&nbsp;&amp; co", "Viagra & co", []),
        ("&#" + "0" * 5000 + "86;ia", "Via", []),
        ("<style>p {}</style><script>x<y</script> hello", "hello", []),
        ('<a title="a > b">link</a> 1 < 2', "link 1 < 2", []),
        ('A <div style="DISPLAY: none"><div>x</div>y</div> B', "A B", ["hidden"]),
        ('<p title="a hidden display:none">shown</p>', "shown", []),
        ("A <p hidden>x</p> B", "A B", ["hidden"]),
        ('A <font style="font-size:0px">x</font> B', "A B", ["hidden"]),
        ('<td style="font-size:0"><p style="font-size:14px">shown</p></td>', "shown", []),
        ('<td style="font-size:0"> <p style="font-size:14px">shown</p></td>', "shown", []),
        ('<p><span style="display:none"></p>shown', "shown", []),
        (
            '<input type=hidden name=x><p style="opacity:0.9;overflow: hidden">shown</p>',
            "shown",
            [],
        ),
    ],
    ids=lambda value: str(value)[:30],
)
def test_html_gives_what_its_reader_sees(source, text, tricks):
    assert render(source)[:2] == (text, tricks)


@pytest.mark.parametrize(
    ("text", "plain", "tricks"),
    [
        ("V\u0456\u0430gr\u0430", "Viagra", ["lookalike"]),
        ("to \u0440\u0430\u0443 now", "to pay now", ["lookalike"]),
        ("Vi\u200bag\u00adra", "Viagra", ["invisible"]),
        ("Он сказал: а у нас сахар", "Он сказал: а у нас сахар", []),
        ("και το νερό", "και το νερό", []),
        ("می\u200cروم", "می\u200cروم", []),
    ],
)
def test_disguises_are_folded_and_noted(text, plain, tricks):
    assert unmasked(text) == (plain, tricks)
    assert set(tricks) <= set(field(b"Subject: x\n\n" + text.encode(), "form").split())


def noise(size):
    return random.Random(0).randbytes(size // 2).hex(" ", 4).encode()


@pytest.mark.parametrize(
    "padding", [b" " * 10**5, b"filler " * 10**4, b"x" * 10**5, noise(10**5)], ids=len
)
@pytest.mark.parametrize("layout", [b"%(pad)s buy pills", b"buy pills %(pad)s"])
def test_padding_does_not_hide_words(padding, layout):
    body = field(b"Subject: x\n\n" + layout % {b"pad": padding})
    assert "buy pills" in body
    assert len(body) < mail.LONGEST_BODY + 10


@pytest.mark.parametrize("count", [1, 3000])
def test_other_parts_do_not_crowd_one_out(count):
    padding = b"".join(b"--b\n\n%d %s\n" % (n, noise(10**5 // count)) for n in range(count))
    head = b"Content-Type: multipart/mixed; boundary=b\n\n"
    words = b"--b\n\nBuy our pills now, and tell all of your friends about them too\n"
    for body in (padding + words, words + padding):
        assert "Buy our pills now, and tell all" in field(head + body)


@given(st.lists(st.sampled_from([*"<>/=\"'&#;!- \n\0aа\u200b", "div", "hidden", "<!--", "://"])))
def test_any_markup_gives_features(pieces):
    assert keys(b"Subject: x\nContent-Type: text/html\n\n" + "".join(pieces).encode())


@pytest.mark.parametrize("data", [b"", b"\r\n\r\n", b"Status: RO\n\n \n"])
def test_an_empty_message_has_no_features(data):
    assert not as_text(parse_message(data)).text.strip()
