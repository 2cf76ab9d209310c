"""The commands on the built-in language model."""

MIXED = "I will be late tonight. Ne m'attendez pas pour le dîner."


def test_tables_name_the_language(run):
    assert "la Latin" in run("classify -m language --text", "Gallia est omnis divisa").out
    assert "fr French" in run("query -m language --present les --among en,fr").out
    assert run("explain -m language --text", "Wo wohnst du jetzt?").out.startswith("de German")


def test_rows_in_no_language_do_not_stop_a_batch(run):
    lines = "Wo wohnst du jetzt?\n\nhttps://example.org\n¿Dónde vives ahora?\n"
    found = run("classify -m language --lines --format jsonl", stdin=lines).lines
    assert [line["label"] for line in found] == ["de", None, None, "es"]


def test_spans_in_each_format(run):
    (line,) = run("classify -m language --spans --format jsonl --text", MIXED).lines
    spans = [(span["start"], span["end"], span["label"]) for span in line["spans"]]
    assert spans == [(0, 24, "en"), (24, 56, "fr")]
    header, *rows = run("classify -m language --spans --format csv --text", MIXED).out.splitlines()
    assert header.startswith("id,start,end,text,predicted_label")
    assert [row.split(",")[1:5:3] for row in rows] == [["0", "en"], ["24", "fr"]]
    assert "1:24-56" in run("classify -m language --spans --text", MIXED).out


def test_spans_need_a_language_model(run):
    assert run("classify -m spam.nb --spans --text", MIXED).failed_with("train one on chars")
