"""Public corpora, downloaded from their publishers into a cache and checked against a hash."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from corpora.errors import CorpusError


class Download(NamedTuple):
    url: str
    sha256: str
    label: str | None = None
    """The label of every message in it, if the corpus comes as an archive for each label."""


class Published(NamedTuple):
    description: str
    credit: str
    downloads: tuple[Download, ...]
    train: str = ""
    """The folder inside the archive, where the publisher has split the corpus."""
    test: str = ""


class Fetched(NamedTuple):
    path: Path
    """A source to train on."""
    test_path: Path | None
    credit: str


def _spamassassin(name: str, label: str, sha256: str) -> Download:
    url = f"https://spamassassin.apache.org/old/publiccorpus/{name}.tar.bz2"
    return Download(url, sha256, label)


# Each address and hash agrees with those that at least two independent projects have recorded.
PUBLISHED: Mapping[str, Published] = {
    "sms": Published(
        "SMS Spam Collection: 5,574 text messages, spam or ham",
        "Tiago Almeida, José María Gómez Hidalgo and Akebo Yamakami, 2011; "
        "from the UCI Machine Learning Repository, under CC BY 4.0.",
        (
            Download(
                "https://archive.ics.uci.edu/static/public/228/sms+spam+collection.zip",
                "1587ea43e58e82b14ff1f5425c88e17f8496bfcdb67a583dbff9eefaf9963ce3",
            ),
        ),
    ),
    "spamassassin": Published(
        "SpamAssassin public corpus: 6,046 whole mail messages, spam or ham",
        "Justin Mason and Apache SpamAssassin; copyright in each message stays with its sender.",
        (
            _spamassassin(
                "20030228_easy_ham",
                "ham",
                "2b7b65904bcfcc31d2b5f51946f2d261370b257402cbbd62930b46ab83367438",
            ),
            _spamassassin(
                "20030228_easy_ham_2",
                "ham",
                "b4bd3dc5ae5b40f38e99a0e41ad7d16b428b56e818e3a6ffa07330d62004dd38",
            ),
            _spamassassin(
                "20030228_hard_ham",
                "ham",
                "ce2ce67880643dbde65ea7f85bffbfe4417349c4bd80b6b0de56262ae6b0a9c9",
            ),
            _spamassassin(
                "20030228_spam",
                "spam",
                "c08debc32413804949a866be45ef78195cec2cbafd1da744ed76cdb860589743",
            ),
            _spamassassin(
                "20050311_spam_2",
                "spam",
                "44280a0e28bf7645b2279e8e42659271ad82c6f40bf8d364dbda7f1df344a765",
            ),
        ),
    ),
    "20news": Published(
        "20 Newsgroups: 18,846 posts on 20 topics, split by date",
        "Ken Lang, 1995; split by Jason Rennie.",
        (
            Download(
                "http://qwone.com/~jason/20Newsgroups/20news-bydate.tar.gz",
                "8f1b2514ca22a5ade8fbb9cfa5727df95fa587f4c87b786e15c759fa66d95610",
            ),
        ),
        train="20news-bydate-train",
        test="20news-bydate-test",
    ),
}


def fetch(
    name: str,
    cache: str | os.PathLike[str] | None = None,
    catalogue: Mapping[str, Published] = PUBLISHED,
) -> Fetched:
    """Download a corpus of `PUBLISHED`, unless the cache has a sound copy.

    The cache is `$NBCLASS_CACHE`, or else `nbclass` in the system's folder for caches.
    """
    if name not in catalogue:
        raise CorpusError(f"There is no corpus {name!r}; choose one of {', '.join(catalogue)}.")
    import pooch

    corpus = catalogue[name]
    root = cache or os.environ.get("NBCLASS_CACHE") or pooch.os_cache("nbclass")
    folder = Path(root).expanduser() / name
    pooch.get_logger().setLevel("WARNING")
    files = []
    for url, sha256, _ in corpus.downloads:
        try:
            file = pooch.retrieve(url, f"sha256:{sha256}", url.rpartition("/")[2], folder)
        except ValueError:
            raise CorpusError(
                f"{url} does not have the published hash, so it was discarded; try again later."
            ) from None
        except OSError as error:  # The errors of `requests` are among these.
            status = getattr(getattr(error, "response", None), "status_code", None)
            cause = f"HTTP {status}" if status else error.strerror or type(error).__name__
            raise CorpusError(
                f"{url} could not be fetched ({cause}); check the connection and that the cache "
                f"can be written, or save the file yourself in {folder}."
            ) from None
        files.append(Path(file))
    if corpus.downloads[0].label:
        files = [_gather(corpus, files, folder / f"{name}.zip")]
    test_path = files[0] / corpus.test if corpus.test else None
    return Fetched(files[0] / corpus.train, test_path, corpus.credit)


def _gather(corpus: Published, files: list[Path], target: Path) -> Path:
    """Make one archive of label folders out of an archive for each label."""
    import tarfile
    import zipfile

    if target.exists():
        return target
    draft = target.with_suffix(f".{os.getpid()}.part")
    try:
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as gathered:
            for download, file in zip(corpus.downloads, files, strict=True):
                with tarfile.open(file) as archive:
                    for member in archive:
                        content = archive.extractfile(member)
                        # SpamAssassin's folders hold a script, `cmds`, beside the messages.
                        if content and Path(member.name).name != "cmds":
                            gathered.writestr(f"{download.label}/{member.name}", content.read())
        return draft.replace(target)
    except OSError as error:
        raise CorpusError(f"{target} cannot be written ({error.strerror}); make room.") from None
    finally:
        draft.unlink(missing_ok=True)
