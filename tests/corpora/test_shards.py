"""Where a file is cut changes nothing; nothing but CorpusError comes of any bytes; the limits."""

import contextlib
import csv
import gzip
import io
import json
import os
import pickle
import subprocess
import sys
import tarfile
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import corpora
from corpora import CorpusError, Report
from corpora.formats.dialect import CELL_END, Dialect

texts = st.text('ab ,;\t"\n\\é😀', max_size=40).map("x{}".format)
tables = st.lists(st.tuples(st.sampled_from(["a", "b"]), texts), min_size=30, max_size=60)


def apart(path, **options):
    """Read each shard after a trip through pickle, last first."""
    corpus = corpora.read(path, **options)
    shards = [pickle.loads(pickle.dumps(shard)) for shard in corpus.shards()]
    assert len(shards) >= corpus.size // 1000
    parts = [list(shard) for shard in reversed(shards)]
    assert sum(shard.size for shard in shards) == corpus.size
    report = sum((shard.report for shard in shards), Report())
    return [document for part in reversed(parts) for document in part], report


@given(tables, st.sampled_from(",;"), st.sampled_from(["\n", "\r\n"]), st.booleans())
def test_csv_is_cut_between_rows(save, small_shards, rows, delimiter, end, compressed):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter, lineterminator=end).writerows([("label", "text"), *rows])
    data = out.getvalue().encode()
    documents, report = apart(save("a.csv", gzip.compress(data) if compressed else data))
    assert [(d.id, d.label, d.text) for d in documents] == [(i, *r) for i, r in enumerate(rows, 1)]
    assert report.documents == len(rows)


@given(tables, st.sampled_from([None, 1, "lines"]))
def test_json_is_cut_between_records(save, small_shards, rows, indent):
    records = [{"label": label, "text": text} for label, text in rows]
    if indent == "lines":
        content = "\n".join(map(json.dumps, records))
    else:
        content = json.dumps(records, indent=indent, ensure_ascii=False)
    documents, _ = apart(save("a.json", content))
    assert [(d.id, d.label, d.text) for d in documents] == [(i, *r) for i, r in enumerate(rows, 1)]


@settings(max_examples=1000)
@given(
    st.lists(st.sampled_from(["a", ",", '"', '""', '",', ',"', "\n", "\r\n", '"\n']), min_size=1)
)
def test_the_quick_split_equals_the_csv_module(pieces):
    text = "".join(pieces)
    for width in (1, 2, 3):
        if flat := Dialect(",").flatten(text.encode(), width):
            rows = csv.reader(io.StringIO(text.replace("\r\n", "\n")), strict=True)
            assert flat.decode().split(CELL_END)[:-1] == [c for row in rows for c in row or [""]]


def test_stray_quotes_do_not_move_the_cuts(save, small_shards):
    rows = ['a,5" disk', 'b,"two\nlines"', 'a,"Hi" I said', "b,plain"] * 50
    documents, _ = apart(save("a.csv", "\n".join(["label,text", *rows])))
    assert [d.text for d in documents] == ['5" disk', "two\nlines", '"Hi" I said', "plain"] * 50
    assert [d.id for d in documents] == list(range(1, 201))


def test_an_error_in_a_late_shard_names_its_line(save, small_shards):
    path = save("a.csv", "Title\n\ntext,label\n" + '"two\nlines",a\n' * 100 + "x,y,z\n")
    with pytest.raises(CorpusError, match="line 204:") as caught:
        apart(path)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_spellings_do_not_depend_on_the_order_of_shards(save, small_shards):
    rows = ["SPAM,x"] * 50 + ["spam,x"] * 60 + ["ham,x", "Ham,x"]
    for order in (rows, rows[::-1]):
        _, report = apart(save("a.csv", "\n".join(["label,text", *order])))
        assert report.labels == {"spam": 110, "Ham": 2}


@pytest.mark.parametrize(
    ("first", "lines"),
    [("hello\n", True), ('{"text": "hello"}\n', False), ("id,text\n1,hello\n", False)],
)
def test_a_slow_pipe_is_answered_line_by_line(first, lines, monkeypatch):
    out, into = os.pipe()
    os.set_blocking(out, False)  # Waiting for more would raise, rather than hang the test.
    with os.fdopen(out) as pipe, os.fdopen(into, "wb", buffering=0) as feed:
        monkeypatch.setattr("sys.stdin", pipe)
        documents = iter(corpora.read("-", lines=lines, labelled=False))
        for sent in (first, first.splitlines(keepends=True)[-1]):
            feed.write(sent.encode())
            assert next(documents).text == "hello"
        feed.close()
        assert list(documents) == []


FRAGMENTS = [
    *(bytes([c]) for c in b'\n\r\t ,;|"\\{}[]:\0\xff\xe9a1'),
    *b'label text id sep= __label__ null "text": "label": \\ud83d \xef\xbb\xbf \xff\xfe'.split(),
    *(b"label,text\n", b'{"text": "a", "label": "b"}\n', b"From a@b 1:00\nTo: x\n", b"PK\3\4"),
    *(b"Content-Length: 5\n\n", b"\x1f\x8b\x08", b"PAR1\x15", b"\xd0\xcf\x11\xe0"),
]


@settings(max_examples=600)
@given(
    st.lists(st.sampled_from(FRAGMENTS), max_size=30).map(b"".join),
    st.sampled_from(["a", "a.csv", "a.json", "a.jsonl", "a.eml"]),
    st.fixed_dictionaries({"labelled": st.booleans(), "lines": st.booleans()}),
)
def test_any_bytes_give_documents_or_a_clear_error(save, data, name, options):
    corpus = corpora.read(save(name, data), **options)
    with contextlib.suppress(CorpusError):
        documents = list(corpus)
        assert corpus.report.documents == len(documents)
        json.dumps(documents, ensure_ascii=False).encode()  # No half characters come out.


@pytest.mark.parametrize(
    ("name", "start"), [("a.txt", ""), ("a.csv", 'text\n"'), ("a.jsonl", '{"text": "')]
)
def test_a_document_past_the_limit(name, start, save, small_shards, monkeypatch):
    for module in ("stream", "formats.jsons"):
        monkeypatch.setattr(f"corpora.{module}.MAX_RECORD_BYTES", 4000)
    with pytest.raises(CorpusError, match="longer than the limit"):
        corpora.read(save(name, start + "x" * 100_000), labelled=False).load()


def test_the_limit_is_exact(save):
    most = "x" * corpora.MAX_CHARACTERS
    assert corpora.read(save("a.txt", most), labelled=False, lines=True).load()[0] == [most]
    with pytest.raises(CorpusError, match="row 2: a document is longer"):
        corpora.read(save("a.txt", f"x\n{most}x"), labelled=False, lines=True).load()


def test_expansion_past_the_limit(save, tmp_path, monkeypatch):
    monkeypatch.setattr("corpora.errors.FREE_EXPANSION_BYTES", 1000)
    plain = save("plain", b"a\n" * 500_000)
    save("a.gz", gzip.compress(plain.read_bytes()))
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(plain, "a/1")
    with tarfile.open(tmp_path / "a.tgz", "w:gz") as archive:
        archive.add(plain, "a/1")
    for name in ("a.gz", "a.zip", "a.tgz"):
        with pytest.raises(CorpusError, match="expands past the limit"):
            corpora.read(tmp_path / name, labelled=False).load()


def test_control_codes_do_not_reach_the_terminal(save):
    corpus = corpora.read(save("a.csv", "label,text\n\x1b[2J,x\n"))
    corpus.load()
    assert "\\x1b[2J 1" in str(corpus.report)
    assert "\x1b" not in str(CorpusError("\x1b[2J"))


def test_reading_a_table_imports_nothing_heavy():
    heavy = "numpy numba chardet pooch pyarrow python_calamine tarfile nltk nbclass bncore"
    code = (
        "import sys, corpora.samples; corpora.read(corpora.samples.MESSAGES).load();"
        f"print(*sys.modules.keys() & {heavy.split()})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


@pytest.mark.parametrize("form", ["{}\n", "[{}]"])
def test_json_may_nest_500_levels(form, save):
    record = '{"text": "x", "n": NaN, "deep": ' + "[" * 500 + "]" * 500 + "}"
    assert corpora.read(save("a.json", form.format(record)), labelled=False).load()[0] == ["x"]


def test_a_bad_line_is_named_past_the_first_shards(save):
    good = '{"text": "%s", "label": "a"}\n' % ("word " * 200)
    with pytest.raises(CorpusError, match="line 15001 "):
        corpora.read(save("big.jsonl", good * 15_000 + "{oops\n")).load()
