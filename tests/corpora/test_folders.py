"""Label folders on disk and in archives, plain files, Maildirs and nltk's readers."""

import gzip
import shutil

import pytest

import corpora
from corpora import CorpusError

FILES = {"ham/1.txt": "a,b\nc,d\n", "ham/old/2.txt": "café", "spam/3.csv": "label,text\nx,y\n"}
WANTED = [(name.split("/")[0], text) for name, text in FILES.items()]
MAIL = "From: ann@example.com\nSubject: {}\n\nHello\n"


@pytest.fixture
def tree(save, tmp_path):
    for name, text in FILES.items():
        save(f"corpus/{name}", text)
    for name in (".DS_Store", "ham/Thumbs.db", "__MACOSX/ham/._1.txt", "README", "ham/a.png"):
        save(f"corpus/{name}", b"\x89PNG\0\0")
    return tmp_path / "corpus"


def test_label_folders(tree):
    (tree / "ham" / "loop").symlink_to(tree)
    (tree / "ham" / "up").symlink_to(tree.parent)
    (tree / "ham" / "self").symlink_to("self")
    corpus = corpora.read(tree)
    assert [(d.label, d.text) for d in corpus] == WANTED
    assert next(iter(corpus)).id == str(tree / "ham" / "1.txt")
    assert corpus.report.skipped["a link that loops"] == 2
    assert corpus.report.skipped["not text"] == 1


@pytest.mark.parametrize("form", ["zip", "tar", "gztar", "bztar", "xztar"])
@pytest.mark.parametrize("base", [".", "corpus"])
def test_archives_are_read_in_place(form, base, tree, tmp_path_factory, pairs):
    root = tree if base == "." else tree.parent
    archive = shutil.make_archive(tmp_path_factory.mktemp("out") / "a", form, root, base)
    assert sorted(pairs(archive)) == sorted(WANTED)
    assert pairs(f"x={archive}/{base}/ham/old") == [("x", "café")]
    assert pairs(f"x={archive}/{base}/spam") == [("x", FILES["spam/3.csv"])]


def test_files_in_a_folder_may_be_compressed_large_or_in_any_encoding(save, pairs, small_shards):
    text = "It’s the café’s turn.\n" * 20
    forms = [gzip.compress(text.encode()), text.encode("utf-16"), text.encode("utf-16-le")]
    forms += [text.encode("cp1252"), text.replace("\n", "\r\n").encode("utf-8-sig")]
    for i, content in enumerate(forms):
        path = save(f"c/a/{i}", content)
    assert pairs(path.parents[1]) == [("a", text)] * len(forms)


def test_lines(save, pairs):
    path = save("c/pos/all.txt", "good\r\n\r\nfine, really\u2028yes\r\n")
    lines = ["good", "", "fine, really\u2028yes"]
    documents = corpora.read(path, lines=True, labelled=False)
    assert [(d.id, d.text) for d in documents] == list(enumerate(lines, 1))
    assert pairs(path.parents[1], lines=True) == [("pos", lines[0]), ("pos", lines[2])]
    assert pairs(path, labelled=False) == [(None, "\n".join(lines) + "\n")]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Hello, Ann\nWell, I never\nSo, there it is\n",
        "Please reply to this text, message or call.\n",
        "Hi,\n\nthe subject, as ever, is lunch.\nSend a text, please\n",
        "\tAn indented paragraph.\n\tAnd another.\n\tAnd a third.\n\tAnd more.\n",
        "From here on, at 10:30\nNote: all is well\n",
        "Subject: lunch\n\nAt noon?\n",
        "[1] A footnote\n",
        "Call, text, or write to us",
    ],
)
def test_prose_is_one_document(text, save, pairs):
    assert pairs(save("a.txt", text), labelled=False) == [(None, text)]


def test_label_equals_path(save, pairs, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    save("year=2024/a.txt", "hello")
    assert pairs("spam=~/year=2024") == [("spam", "hello")]
    assert pairs("year=2024/a.txt", labelled=False) == [(None, "hello")]
    with pytest.raises(CorpusError, match=r"^gone does not exist"):
        corpora.read("spam=gone")


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["train/a/1", "train/b/1", "test/a/1"], "one level down.*train"),
        (["1.txt", "2.txt"], "no subfolders"),
        (["cur/1", "new/2"], "Maildir with no labels"),
    ],
)
def test_folders_whose_subfolders_are_not_labels(names, message, save, tmp_path):
    for name in names:
        save(name, "hello")
    with pytest.raises(CorpusError, match=message):
        corpora.read(tmp_path).load()


def test_a_folder_of_tables(save, pairs, tmp_path):
    save("part-0.csv", "label,text\na,one\n")
    save("part-1.jsonl", '{"label": "b", "text": "two"}\n')
    save("_SUCCESS", "")
    assert pairs(tmp_path) == [("a", "one"), ("b", "two")]


def test_maildir(save, tmp_path):
    for name in ("cur/1:2,S", "new/2", "new/3", "new/4", "tmp/5", ".Junk/cur/6", "dovecot-uidlist"):
        save(name, MAIL.format(name))
    shards = list(corpora.read(f"ham={tmp_path}", f"spam={tmp_path}/.Junk").shards())
    (tmp_path / "new/2").rename(tmp_path / "cur/2:2,S")
    (tmp_path / "new/3").unlink()
    found = [(d.label, d.text.header("subject")) for shard in shards for d in shard]
    assert found == [
        ("ham", "cur/1:2,S"),
        ("ham", "new/2"),
        ("ham", "new/4"),
        ("spam", ".Junk/cur/6"),
    ]
    assert sum((s.report for s in shards), corpora.Report()).skipped["a file that vanished"] == 1


def test_an_nltk_reader(tree, pairs, monkeypatch):
    import nltk
    from nltk.corpus.reader import CategorizedPlaintextCorpusReader

    monkeypatch.setattr(nltk.data, "path", [str(tree)])
    reader = CategorizedPlaintextCorpusReader(str(tree), list(FILES), cat_pattern=r"(\w+)/")
    assert pairs(reader) == WANTED
    reader = CategorizedPlaintextCorpusReader(str(tree), ["ham/1.txt"], cat_map={"ham/1.txt": "ab"})
    with pytest.raises(CorpusError, match="categories 'a' and 'b'"):
        pairs(reader)
