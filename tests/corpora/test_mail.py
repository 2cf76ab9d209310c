"""Messages, held equal to the standard library's reading of them, and mailboxes."""

import base64
import email
import re
import tarfile
from email.message import EmailMessage

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import corpora
from corpora import parse_message

ENVELOPE = b"From ann@example.com Mon Jan  1 10:00:00 2024\n"


def multipart(*parts, boundary=b"b"):
    body = b"".join(b"--" + boundary + b"\n" + part + b"\n" for part in parts)
    return b'Content-Type: multipart/mixed; boundary="%s"\n\n%s--%s--\n' % (
        boundary,
        body,
        boundary,
    )


def test_the_public_mail_reads_as_the_standard_library_reads_it(data):
    with tarfile.open(data / "mail" / "spamassassin.tar.xz") as archive:
        raws = [archive.extractfile(m).read() for m in archive if m.isfile() and "/" in m.name]
    compared = 0
    for raw in raws[::3]:
        ours, theirs = parse_message(raw), email.message_from_bytes(raw)
        assert ours == parse_message(raw.replace(b"\n", b"\r\n"))
        assert [name for name, _ in ours.headers] == theirs.keys()
        for (_, value), other in zip(ours.headers, theirs.values(), strict=True):
            if isinstance(other, str) and "=?" not in other:
                assert value.split() == other.split()
        leaves = [part for part in theirs.walk() if not part.is_multipart()]
        contents = [leaf.get_payload(decode=True) for leaf in leaves]
        if any(
            p.defects or p.get_content_type() == "message/delivery-status" for p in theirs.walk()
        ):
            continue  # Broken mail is mended differently; the cases below say how.
        for part, leaf, content in zip(ours.parts, leaves, contents, strict=True):
            assert leaf.get_content_type().startswith(part.content_type)
            if part.text is not None and content.isascii() and b"\x1b" not in content:
                assert part.text.split() == content.decode().split()
                compared += 1
    assert compared > 1800


words = st.text("abcXYZ019éßčЖя中文한😀", min_size=1, max_size=30)


@given(
    words,
    st.lists(words, min_size=1).map(" ".join),
    words,
    st.sampled_from(["base64", "quoted-printable", "8bit"]),
)
def test_what_the_standard_library_writes_comes_back(subject, body, filename, transfer):
    message = EmailMessage()
    message["Subject"] = subject
    message.set_content(body, cte=transfer)
    message.add_alternative(f"<p>{body}</p>", subtype="html", charset="gb18030", cte="base64")
    message.add_attachment(b"\0\1", "image", "png", filename=filename)
    parsed = parse_message(message.as_bytes())
    assert parsed.header("SUBJECT") == subject
    assert parsed.parts[0] == ("text/plain", None, body + "\n", False)
    assert parsed.parts[1] == ("text/html", None, f"<p>{body}</p>\n", False)
    assert parsed.parts[2] == ("image/png", filename, None, True)


@pytest.mark.parametrize(
    ("raw", "text"),
    [
        (b"no headers at all", "no headers at all"),
        (b"Content-Type: multipart/mixed\n\nhello", "hello"),
        (b"Content-Type: multipart/mixed; boundary=x\n\n--y\nhello", "--y\nhello"),
        (b"Content-Type: multipart/mixed; boundary=x\n\n--x\n\nnever closed", "never closed"),
        (multipart(multipart(b"\none"), b"\ntwo"), "one\n\ntwo"),
        (multipart(b"\n--bb\none", b"two", boundary=b"a:b"), "--bb\none\n\ntwo"),
        (b"Content-Type: text/plain; charset=nonsense\n\ncaf\xe9", "café"),
        (b"Content-Type: text/plain; charset=utf-8\n\ncaf\xe9 au lait", "café au lait"),
        (b"Content-Type: text/plain; charset=koi8-r\n\ncaf\xc3\xa9", "café"),
        (b"Content-Type: text/plain; charset=utf-16\n\nhello", "hello"),
        (b"Content-Type: text/plain; charset=zlib\n\nhello", "hello"),
        (
            b"Subject: \xc4\xc1\nContent-Type: text/plain; charset=KOI8-R\n\n\xce\xc5\xd4",
            "да\n\nнет",
        ),
        (b"Subject: =?utf-8?b?Y2Fmww==?=\n =?UTF-8?q?=A9_au?= lait\n\n", "café au lait"),
        (b"Content-Transfer-Encoding: base64\n\naGVs\n*bG8", "hello"),
        (b"Content-Transfer-Encoding: base64\n\naGk=\n-- \nthe list", "hi\n-- \nthe list"),
        (b"Content-Transfer-Encoding: base64\n\nnot base64 at all", "not base64 at all"),
        (b"Content-Type: message/rfc822\n\nTo: x\n\nforwarded", "forwarded"),
    ],
)
def test_broken_mail_keeps_its_text(raw, text):
    assert parse_message(raw).text == text


HIDDEN = b"Content-Transfer-Encoding: base64\n\n" + base64.b64encode(b"buy pills")


def nested(depth):
    opening = b"Content-Type: multipart/mixed; boundary=%d\n\n--%d\n"
    return b"".join(opening % (i, i) for i in range(depth)) + HIDDEN


@pytest.mark.parametrize(
    ("make", "truncated"),
    [
        (lambda: nested(5000), False),
        (lambda: multipart(b"Content-Type: image/png\n\n" + b"AAAA\n" * 2_000_000, HIDDEN), False),
        (lambda: multipart(*[b""] * 5000, HIDDEN), True),
        (lambda: multipart(*[b""] * 150_000, HIDDEN), True),
        (lambda: multipart(*[b"\nx"] * 5000, HIDDEN), False),
        (lambda: multipart(b"\n" + b"word " * 1_000_000, HIDDEN), True),
        (lambda: b"X-Pad: " + b"x" * 5_000_000 + b"\n" + HIDDEN, True),
        (lambda: b"".join(b"X-%d: x\n" % i for i in range(9000)) + b"Subject: buy pills\n", True),
        (lambda: b"\n" + b" " * 5_000_000 + b"buy pills" + b"\n" * 5_000_000, True),
    ],
)
def test_padding_does_not_hide_the_text(make, truncated):
    message = parse_message(make())
    assert "buy pills" in message.text
    assert message.truncated == truncated


FRAGMENTS = [
    *(
        b"\n",
        b"\n\n",
        b" ",
        b"--b",
        b"--b--",
        b"--c\n",
        b"--\n",
        b"\xff",
        b"\0",
        b"\x1b$B",
        b"+2D0-",
    ),
    *(b"Content-Type: ", b"multipart/digest", b"message/rfc822\n", b"text/html", b"; boundary="),
    *(b"b", b"c", b'"', b"; charset=", b"utf-7", b"utf-16", b"iso-2022-jp", b"; name*0*=a'b'%e"),
    *(b"Content-Transfer-Encoding: base64\n", b"Subject: ", b"=?", b"?b?", b"?q?", b"?=", b"="),
    b"Content-Type: multipart/mixed; boundary=b\n\n--b\n",
]


@settings(max_examples=1000)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=40).map(b"".join))
def test_any_bytes_are_a_message_whatever_their_line_ends(raw):
    message = parse_message(raw)
    assert message == parse_message(raw.replace(b"\n", b"\r\n"))
    assert not re.search("[\ud800-\udfff]", message.text + message.header("subject"))


bodies = st.lists(
    st.sampled_from([b"hi\n", b"\n", b"From me\n", b">From you\n", ENVELOPE + b"To: x\n"])
)


@given(st.lists(bodies.map(b"".join), min_size=1, max_size=12), st.booleans(), st.booleans())
def test_a_mailbox_gives_back_its_messages(save, small_shards, bodies, by_length, crlf):
    stored = b""
    for body in bodies:
        lines = body.splitlines(keepends=True)
        # A mailbox protects an envelope in a body either by its length or by quoting.
        quotable = (b">From ",) if by_length else (b">From ", b"From ")
        body = b"".join(b">" * line.startswith(quotable) + line for line in lines)
        length = len(body) + crlf * len(lines) if by_length else 10**6
        stored += ENVELOPE + b"Content-Length: %d\n\n%s\n" % (length, body)
    path = save("box", stored.replace(b"\n", b"\r\n") if crlf else stored)
    documents = list(corpora.read(f"ham={path}"))
    assert [d.text.parts[0].text.encode() for d in documents] == bodies
    assert [d.id for d in documents] == [f"{path}:{i + 1}" for i in range(len(bodies))]


def test_mail_is_known_in_every_wrapping(save, tmp_path):
    raw = b"From: ann@example.com\nSubject: hi\n\nFrom me, at 10:30\nPS: hello\n"
    save("ham/plain", raw)
    save("ham/envelope", ENVELOPE + raw)
    save("ham/box", (ENVELOPE + raw + b"\n") * 2)
    save("ham/1.emlx", b"%d\n%s<plist/>" % (len(raw), raw))
    assert corpora.read(tmp_path).load()[0] == [parse_message(raw)] * 5
    classic = save("mac", (ENVELOPE + raw).replace(b"\n", b"\r"))
    assert corpora.read(classic, labelled=False).load()[0] == [parse_message(raw)]
