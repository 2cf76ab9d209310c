"""The mail filters under test, each driven as its users drive it."""

import getpass
import os
import re
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import nbclass
from corpora import parse_message
from nbclass.mail.verdict import Policy

from .measure import BIN

CLIENTS = 32
THRESHOLD = Policy().threshold


class Mail(NamedTuple):
    label: str
    path: Path

    @property
    def is_spam(self) -> bool:
        return self.label == "spam"


class Score(NamedTuple):
    probability: float
    called_spam: bool


def trained(mail: Sequence[Mail]) -> nbclass.Model:
    messages = [parse_message(each.path.read_bytes()) for each in mail]
    return nbclass.train(messages, [each.label for each in mail])


def judged(model: nbclass.Model, each: Mail) -> Score:
    verdict = Policy().judge(model, each.path.read_bytes())
    return Score(verdict.probability, verdict.is_spam)


def online(mail: Sequence[Mail]) -> list[Score]:
    model, scores = nbclass.Model.empty(), []
    for each in mail:
        scores.append(judged(model, each))
        model.learn([parse_message(each.path.read_bytes())], [each.label])
    return scores


class Bogofilter:
    """With its default settings, and a word list in a new folder."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir()
        self.command = ["bogofilter", "-C", "-d", str(folder)]

    def learn(self, mail: Sequence[Mail]) -> "Bogofilter":
        for label in {each.label for each in mail}:
            self._run("-s" if label == "spam" else "-n", [x for x in mail if x.label == label])
        return self

    def judge(self, mail: Sequence[Mail]) -> list[Score]:
        values = [float(line.split()[-1]) for line in self._run("-TT", mail).splitlines()]
        return [Score(value, value >= THRESHOLD) for value in values]

    def online(self, mail: Sequence[Mail]) -> list[Score]:
        scores = [Score(0.5, False)]  # it fails without a word list
        for last, each in pairwise(mail):
            scores += self.learn([last]).judge([each])
        return scores

    def _run(self, flag: str, mail: Sequence[Mail]) -> str:
        names = "".join(f"{each.path}\n" for each in mail)
        done = subprocess.run(
            [*self.command, flag, "-b"], input=names, capture_output=True, text=True
        )
        if done.returncode > 2:
            raise RuntimeError(done.stderr)
        return done.stdout


class SpamAssassin:
    """Its Bayes classifier alone, which is also the fastest that spamd can run. No network."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        for name in ("rules", "site", "bayes"):
            (folder / name).mkdir(parents=True)
        for name in ("10_default_prefs.cf", "20_aux_tlds.cf", "23_bayes.cf"):
            shutil.copy(f"/usr/share/spamassassin/{name}", folder / "rules")
        plugins = [f"loadplugin Mail::SpamAssassin::Plugin::{x}\n" for x in ("Check", "Bayes")]
        (folder / "site/init.pre").write_text("".join(plugins))
        (folder / "site/local.cf").write_text(
            f"bayes_path {folder}/bayes/db\nbayes_file_mode 0777\nbayes_auto_learn 0\n"
            "bayes_auto_expire 0\nclear_report_template\nreport bayes=_BAYES_\n"
        )
        self.options = ["-L", "-C", folder / "rules", f"--siteconfigpath={folder}/site"]

    def learn(self, mail: Sequence[Mail]) -> "SpamAssassin":
        for label in ("ham", "spam"):
            names = self.folder / label
            names.write_text("".join(f"{x.path}\n" for x in mail if x.label == label))
            options = [*self.options, "-p", self.folder / "prefs", "--max-size=0", "-f", names]
            subprocess.run(["sa-learn", f"--{label}", *options], check=True, capture_output=True)
        return self

    @contextmanager
    def serving(self) -> Iterator["Daemon"]:
        user = "nobody" if os.getuid() == 0 else getpass.getuser()
        (self.folder / "bayes").chmod(0o777)
        port = free_port()
        options = [*self.options, "-x", "-u", user, "-s", "stderr", f"--listen=127.0.0.1:{port}"]
        with daemon([shutil.which("spamd") or "/usr/sbin/spamd", *options], port) as running:
            yield running

    @staticmethod
    def score(reply: bytes) -> Score:
        value = float(re.search(rb"bayes=([\d.]+)", reply)[1])
        return Score(value, value >= THRESHOLD)


class Daemon(NamedTuple):
    pid: int
    port: int

    def ask(self, message: bytes) -> bytes:
        with socket.create_connection(("127.0.0.1", self.port)) as link:
            link.sendall(
                b"REPORT SPAMC/1.5\r\nContent-length: %d\r\n\r\n%s" % (len(message), message)
            )
            link.shutdown(socket.SHUT_WR)
            return b"".join(iter(lambda: link.recv(1 << 16), b""))

    def ask_all(self, messages: Sequence[bytes]) -> list[bytes]:
        with ThreadPoolExecutor(CLIENTS) as clients:
            return list(clients.map(self.ask, messages))


@contextmanager
def serving(model: Path) -> Iterator[Daemon]:
    port = free_port()
    with daemon([BIN / "nbclass", "serve", "-m", model, "--port", port], port) as running:
        yield running


@contextmanager
def daemon(command: Sequence[object], port: int) -> Iterator[Daemon]:
    with subprocess.Popen(list(map(str, command)), stderr=subprocess.DEVNULL) as process:
        try:
            while subprocess.run(["spamc", *address(port), "-K"], capture_output=True).returncode:
                if process.poll() is not None:
                    raise subprocess.CalledProcessError(process.returncode, command)
                time.sleep(0.2)
            yield Daemon(process.pid, port)
        finally:
            process.terminate()


def address(port: int) -> list[str]:
    return ["-d", "127.0.0.1", "-p", str(port), "--connect-retries=1", "-x"]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
