"""Fetching, from a server on the loopback interface."""

import hashlib
import http.server
import shutil
import threading
from functools import partial

import pytest

import corpora
from corpora.downloads import Download, Published


@pytest.fixture
def publish(tmp_path, save, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()

        def publish(name, files, label=None):
            for path, text in files.items():
                save(f"{name}/{path}", text)
            shutil.make_archive(tmp_path / "site" / name, "bztar", tmp_path / name)
            digest = hashlib.sha256((tmp_path / "site" / f"{name}.tar.bz2").read_bytes())
            url = f"http://127.0.0.1:{server.server_port}/{name}.tar.bz2"
            return Download(url, digest.hexdigest(), label)

        yield publish
        server.shutdown()


def test_a_corpus_is_downloaded_once(publish, tmp_path, pairs):
    download = publish("news", {"train/a/1": "one", "train/b/1": "two", "test/a/1": "three"})
    catalogue = {"news": Published("News", "Its authors.", (download,), "train", "test")}
    fetched = corpora.fetch("news", tmp_path / "cache", catalogue)
    shutil.rmtree(tmp_path / "site")
    assert corpora.fetch("news", tmp_path / "cache", catalogue) == fetched
    assert pairs(fetched.path) == [("a", "one"), ("b", "two")]
    assert pairs(fetched.test_path) == [("a", "three")]


def test_an_archive_for_each_label_becomes_one_source(publish, tmp_path, pairs):
    ham = publish("easy", {"easy/1": "one", "easy/cmds": "mv 1 2"}, "ham")
    spam = publish("junk", {"junk/1": "two"}, "spam")
    fetched = corpora.fetch("mail", tmp_path / "cache", {"mail": Published("", "", (ham, spam))})
    assert pairs(fetched.path) == [("ham", "one"), ("spam", "two")]


def test_a_failed_download_leaves_nothing(publish, tmp_path):
    good = publish("news", {"a/1": "one"})
    for download, message in [
        (good._replace(sha256="0" * 64), "does not have the published hash"),
        (good._replace(url=good.url + ".gone"), "HTTP 404"),
    ]:
        with pytest.raises(corpora.CorpusError, match=message):
            corpora.fetch("news", tmp_path / "cache", {"news": Published("", "", (download,))})
        assert not any((tmp_path / "cache" / "news").iterdir())


def test_an_unknown_name_lists_the_known():
    with pytest.raises(corpora.CorpusError, match="sms, spamassassin, 20news"):
        corpora.fetch("enron")
