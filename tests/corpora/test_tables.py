"""One table in every form that people save it in, and the errors for those that are ambiguous."""

import bz2
import csv
import gzip
import io
import json
import lzma
import zipfile

import openpyxl
import pandas as pd
import pytest

import corpora
from corpora import CorpusError
from corpora.samples import MESSAGES, TICKETS

ROWS = [
    ("spam", "Win £100, it’s free; click now"),
    ("ham", 'She said "see you at the café"'),
    ("ham", "Lunch?\nAt noon, or later"),
    ("spam", "NA"),
    ("ham", "The meeting moved to three"),
]
RECORDS = [{"label": label, "text": text} for label, text in ROWS]
FRAME = pd.DataFrame(RECORDS)


def table(header=("label", "text"), rows=ROWS, **dialect):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n", **dialect}).writerows([header, *rows])
    return out.getvalue()


def workbook(**sheets):
    book, out = openpyxl.Workbook(write_only=True), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(out)
    return out.getvalue()


def zipped(**members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


CSV = table()
BODY = CSV.partition("\n")[2]
JSONL = "".join(json.dumps(record) + "\n" for record in RECORDS)
SHEET = [("label", "text"), *ROWS]
FORMS = {
    "clean.csv": CSV,
    "no-extension": CSV,
    "semicolons.csv": table(delimiter=";"),
    "tabs.csv": table(delimiter="\t"),
    "bars.txt": table(delimiter="|"),
    "all-quoted.csv": table(quoting=csv.QUOTE_ALL),
    "backslashes.csv": table(quoting=csv.QUOTE_ALL, doublequote=False, escapechar="\\"),
    "spaced.csv": table(quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "crlf.csv": CSV.replace("\n", "\r\n"),
    "cr.csv": CSV.replace("\n", "\r"),
    "cr-cr-lf.csv": table(lineterminator="\r\r\n"),
    "unfinished.csv": CSV.rstrip(),
    "bom.csv": table(quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
    "windows.csv": CSV.encode("cp1252"),
    "unicode-text.txt": table(delimiter="\t").replace("\n", "\r\n").encode("utf-16"),
    "utf-16-unmarked.csv": CSV.encode("utf-16-le"),
    "utf-32.csv": CSV.encode("utf-32"),
    "declared.csv": "sep=;\n" + table(delimiter=";"),
    "title.csv": "Messages, March\n\n" + CSV,
    "padded-title.csv": "Messages;\n;\n" + table(delimiter=";"),
    "details.csv": "Exported by,Ann\nDescription,All messages\n" + CSV,
    "gaps.csv": CSV.replace("spam,NA", "\n,\n   \nspam,NA") + ",\n\n",
    "joined.csv": CSV.replace("spam,NA", "label,text\nspam,NA"),
    "reversed.csv": table((" Message", "CLASS "), [row[::-1] for row in ROWS]),
    "others.csv": table(("date", "body", "by", "category"), [(1, t, "a", c) for c, t in ROWS]),
    "foreign.csv": table(("Art", "Nachricht"), delimiter=";"),
    "foreign-title.csv": "Export\n\n" + table(("Art", "Nachricht"), delimiter=";"),
    "headerless.csv": BODY,
    "headerless-title.csv": "Export\n\n" + BODY,
    "headerless.txt": table(delimiter="\t").partition("\n")[2],
    "pandas.csv": FRAME.to_csv(),
    "r.tsv": table(rows=[(i, *row) for i, row in enumerate(ROWS, 1)], delimiter="\t"),
    "a.csv.gz": gzip.compress(CSV.encode()),
    "a.csv.bz2": bz2.compress(CSV.encode("utf-16")),
    "a.jsonl.xz": lzma.compress(JSONL.encode()),
    "a.zip": zipped(messages=CSV, readme="About these messages"),
    "a.jsonl": JSONL,
    "lines.json": "\n" + JSONL.replace("\n", "\r\n\r\n"),
    "powershell.jsonl": JSONL.encode("utf-16"),
    "nan.jsonl": JSONL.replace("}", ', "score": NaN}'),
    "key-case.jsonl": JSONL.replace('"text": "NA"', '"Text": "NA"'),
    "array.json": json.dumps(RECORDS),
    "array.txt": json.dumps(RECORDS, indent=2, ensure_ascii=False),
    "arrays.json": json.dumps(ROWS),
    "jq.json": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    "wrapped.json": json.dumps({"count": 5, "data": RECORDS}),
    "lists.json": json.dumps(FRAME.to_dict("list")),
    **{f"{o}.json": FRAME.to_json(orient=o) for o in ("columns", "index", "split", "table")},
    "a.xlsx": workbook(data=SHEET),
    "notes.xlsx": workbook(notes=[["Read me"]], data=[["Title"], [], *SHEET]),
    "sheets.xlsx": workbook(may=SHEET[:3], june=[SHEET[0], *SHEET[3:]]),
    "a.parquet": FRAME.astype({"label": "category"}).to_parquet(),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_documents(name, save, pairs):
    path = save(name, FORMS[name])
    assert pairs(path) == ROWS
    assert pairs(path, labelled=False) == [(None, text) for _, text in ROWS]


@pytest.mark.parametrize("name", FORMS)
def test_every_form_is_read_from_standard_input(name, save, pairs, monkeypatch):
    with save(name, FORMS[name]).open() as file:
        monkeypatch.setattr("sys.stdin", file)
        if name != "arrays.json":  # Only its name says that it is JSON.
            assert pairs("-") == ROWS


@pytest.mark.parametrize(
    ("name", "ham", "spam"), [("SMSSpamCollection", 4827, 747), ("spam.csv", 4825, 747)]
)
def test_the_sms_collection_as_it_is_published(data, name, ham, spam):
    corpus = corpora.read(data / "files" / name)
    texts, _ = corpus.load()
    assert corpus.report.labels == {"ham": ham, "spam": spam}
    assert any("Britney. FML, PO Box 5249, MK17" in text for text in texts)
    assert len(list(corpora.read(data / "files" / name, labelled=False))) == ham + spam


def test_the_samples():
    messages, tickets = corpora.read(MESSAGES), corpora.read(TICKETS)
    assert (len(list(messages)), len(list(tickets))) == (240, 100)
    assert tickets.report.columns == {str(TICKETS): (("subject", "description"), "category")}


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1251", "Встреча перенесена на завтра, приходите после обеда"),
        ("shift_jis", "会議は明日の午後に変更になりました。表を見てください"),
        ("gbk", "会议改到明天下午，请准时参加我们的讨论"),
        ("cp1252", "Die Besprechung wurde auf nächste Woche verschoben, schöne Grüße"),
        ("cp1252", "Un café"),
    ],
)
def test_old_encodings(encoding, text, save, pairs):
    rows = [("a", text), ("b", "plain words")]
    path = save("a.csv", table(rows=rows).encode(encoding))
    assert pairs(path) == pairs(path, encoding=encoding) == rows


def test_an_old_encoding_that_shows_only_late(save, pairs, small_shards):
    rows = [("a", "plain words")] * 200 + [("b", "It’s £5 for the café’s lunch")]
    assert pairs(save("a.csv", table(rows=rows).encode("cp1252"))) == rows


def test_a_stray_byte_does_not_spoil_utf8(save):
    corpus = corpora.read(save("a.csv", CSV.encode() + b"ham,cut \xc3\n"))
    assert corpus.load()[0] == [*(text for _, text in ROWS), "cut \ufffd"]
    assert "not UTF-8" in str(corpus.report)


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.tsv", 'ham\t"Open\nspam\tshut"\nham\t"Hi" I said\n', ['"Open', 'shut"', '"Hi" I said']),
        ("a.tsv", 'ham\t"Open\nspam\tshut"\nham\tok\n', ['"Open', 'shut"', "ok"]),
        ("a.csv", 'label,text\na,"Hi, Jo" I said\nb,5" disk\n', ['"Hi, Jo" I said', '5" disk']),
        ("a.csv", "label,text\na,one, two, three\nb,four\n", ["one, two, three", "four"]),
        ("a.csv", "ham,see you\nspam,text\nham,label\n", ["see you", "text", "label"]),
        ("a.txt", "__label__a one two\nthree __label__b four\n", ["one two", "three four"]),
        ("a.jsonl", '{"text": "cut \\ud83d", "label": "a"}\n', ["cut \ufffd"]),
        ("a.json", '[{"text": "cut \\ud83d", "label": "a"}]', ["cut \ufffd"]),
        ("a.csv", "label,text\na," + "x" * 2**21 + "\nb,y\n", ["x" * 2**21, "y"]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_awkward_texts_are_kept(name, content, texts, save):
    assert corpora.read(save(name, content)).load()[0] == texts


def test_labels_stay_as_typed(save):
    values = [0, 1, True, "NA", "null", ["one"], 2.5]
    lines = "".join(json.dumps({"text": "x", "label": value}) + "\n" for value in values)
    labels = corpora.read(save("a.jsonl", lines)).load()[1]
    assert labels == ["0", "1", "true", "NA", "null", "one", "2.5"]
    sheet = workbook(data=[("text", "label"), ("x", 0), (12, 1)])
    assert corpora.read(save("a.xlsx", sheet)).load() == (["x", "12"], ["0", "1"])


def test_the_report_accounts_for_every_row(save):
    content = "label,text\nSpam,a\nspam,b\n spam ,c\nham,\n,d\n\nham,e\n"
    corpus = corpora.read(path := save("a.csv", content))
    assert {document.label for document in corpus} == {"Spam", "ham"}
    assert corpus.load()[1] == ["spam", "spam", "spam", "ham"]
    assert str(corpus.report).replace(str(path), "a.csv").splitlines() == [
        "Read a.csv as a comma-separated table; text from 'text', label from 'label'.",
        "4 documents: spam 3, ham 1.",
        "Merged ' spam ', 'Spam' into the label 'spam'.",
        "Skipped 1 (an empty row), first at a.csv, line 7.",
        "Skipped 1 (no text), first at a.csv, row 4.",
        "Skipped 1 (no label), first at a.csv, row 5.",
    ]


def test_classifying_keeps_every_row_and_its_cells(save):
    path = save("a.csv", "id,subject,body,n\nA,Hi,there,1\nB,,,2\n,, you,3\n")
    documents = list(corpora.read(path, labelled=False))
    assert [(d.id, d.text) for d in documents] == [("A", "Hi\n\nthere"), ("B", ""), (3, " you")]
    assert documents[1].columns == ("id", "subject", "body", "n")
    assert list(documents[1].cells) == ["B", "", "", "2"]
    path = save("a.jsonl", '{"id": 0, "text": null, "n": [1]}\n{"id": 7, "text": "x"}\n')
    assert [(d.id, d.text, d.cells) for d in corpora.read(path, labelled=False)] == [
        (0, "", ("0", "", "[1]")),
        (7, "x", ("7", "x", "")),
    ]


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ('text\none, two\n""\n\nthree\n\n\n', ["one, two", "", "", "three"]),
        ("text\none, two\nthree, four\nfive, six\n", ["one, two", "three, four", "five, six"]),
        ("See you soon\nWin, win\nCall me\n", ["See you soon", "Win, win", "Call me"]),
    ],
)
def test_a_table_of_one_column(content, texts, save):
    assert corpora.read(save("a.csv", content), labelled=False).load()[0] == texts


def test_columns_by_name_or_number(save, pairs):
    path = save("a.csv", "Q,A,Kind,Team\nwhy,because,x,red\nhow,,x,blue\n")
    wanted = [("red", "because\n\nwhy"), ("blue", "how")]
    assert pairs(path, text_columns=["a", "Q"], label_column="team") == wanted
    assert pairs(path, text_columns=["2", "1"], label_column="4") == wanted
    assert pairs(f"all={path}", text_columns="Q") == [("all", "why"), ("all", "how")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "text,body,label\na,b,c\n", "'text' or 'body'.*--text-column"),
        ("a.csv", "text,label,category\na,b,c\n", "'label' or 'category'.*--label-column"),
        ("a.csv", "id,text\n1,a\n2,b\n", "no column looks like labels"),
        ("a.csv", 'text,label\n"a\nb",x\nc, d,y\n', "line 4: the row has 3 cells"),
        ("a.csv", 'label,text\nx,a\ny,"open\nx,b\nx,"c"\n', "line 3: a quote is left open"),
        ("a.csv", "text,lang,mood\na,en,sad\nb,en,sad\n", "'lang' or 'mood'"),
        ("a.csv", "", "is empty"),
        ("a.csv", "```csv\nlabel,text\n```\n", "code fence"),
        ("a.jsonl", JSONL + "{oops\n" + JSONL, "line 6 is not valid JSON"),
        ("a.jsonl", '{"text": "a", "label": ["x", "y"]}', "line 1 has 2 labels"),
        ("a.jsonl", '{"text": {"en": "a"}, "label": "x"}', "nested values"),
        ("a.jsonl", JSONL + "[" * 100_000, "line 6: JSON is nested too deeply"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.json", json.dumps(RECORDS)[:-1], "never closed"),
        ("a.txt", "__label__a x\n__label__a __label__b y\n", "line 2 has the labels 'a' and 'b'"),
        ("a.txt", "Dear Ann,\nall is well.\n", "LABEL="),
        ("a.txt", "Hello, Ann\nWell, I never\nSo, there it is\nYes, quite\n", "LABEL="),
        ("a.csv.gz", gzip.compress(CSV.encode())[:-20], "cut short"),
        ("a.xlsx", FORMS["a.xlsx"][:-40], "cut short"),
        ("a.parquet", FORMS["a.parquet"][:-40], "cut short"),
        ("a.pdf", b"%PDF-1.4\n", "not text"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_errors_name_the_file_and_the_cause(name, content, message, save):
    with pytest.raises(CorpusError, match=f"{name}.*{message}"):
        corpora.read(save(name, content)).load()


def test_a_named_encoding_is_held_to(save):
    path = save("a.csv", "label,text\na,plain\nb,café\n".encode("cp1252"))
    with pytest.raises(CorpusError, match="line 3: the bytes there are not utf-8"):
        corpora.read(path, encoding="utf8").load()
    with pytest.raises(CorpusError, match="not an encoding"):
        corpora.read(path, encoding="base64")


def test_a_sample_that_stops_inside_a_cell(save, pairs, small_shards):
    rows = [("ham", "see you soon")] * 3 + [("spam", "a line\n" * 200 + "end")]
    assert pairs(save("a.txt", table(rows[0], rows[1:], delimiter="\t"))) == rows
