import asyncio
import re
import shutil
import signal
import socket
import subprocess
import threading
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pytest

import nbclass
from corpora import parse_message
from nbclass.mail import LARGEST_MESSAGE, models, server
from nbclass.mail.service import Service
from nbclass.mail.verdict import Policy

needs_spamc = pytest.mark.skipif(not shutil.which("spamc"), reason="needs Debian's spamc")
TELL_SPAM = ("Message-class: spam", "Set: local")


def request(command, message, *headers, version="1.5"):
    lines = [f"{command} SPAMC/{version}", *headers, f"Content-length: {len(message)}", "", ""]
    return "\r\n".join(lines).encode() + message


def reply_on(link):
    return b"".join(iter(lambda: link.recv(1 << 16), b""))


class Running:
    """A server on loopback, in a thread of this process."""

    def __init__(self, model_of, allow_tell):
        self.log, self.stop = [], asyncio.Event()
        self.loop, listener = asyncio.new_event_loop(), socket.create_server(("127.0.0.1", 0))
        self.port = listener.getsockname()[1]
        serving = server.Server(Service(model_of, Policy(), allow_tell), self.log.append)
        work = serving.run(listener, self.stop)
        self.thread = threading.Thread(target=self.loop.run_until_complete, args=[work])
        self.thread.start()

    def close(self):
        self.loop.call_soon_threadsafe(self.stop.set)
        self.thread.join()
        self.loop.close()

    def connect(self):
        return socket.create_connection(("127.0.0.1", self.port), timeout=60)

    def ask(self, data):
        with self.connect() as link:
            link.sendall(data)
            link.shutdown(socket.SHUT_WR)
            return reply_on(link)

    def spamc(self, message, *options):
        command = ["spamc", "-d", "127.0.0.1", "-p", str(self.port), "-x", *options]
        return subprocess.run(command, input=message, capture_output=True)


@pytest.fixture
def start(model_path):
    with ExitStack() as stack:

        def started(model_of=None, allow_tell=True):
            running = Running(model_of or models.one_for_all(model_path), allow_tell)
            stack.callback(running.close)
            return running

        yield started


@needs_spamc
def test_spamc_gets_verdicts(start, spam, ham):
    spamc = start().spamc
    assert [spamc(message, "-c").returncode for message in (spam, ham)] == [1, 0]
    assert re.fullmatch(rb"-?\d+\.\d/5\.0\n", spamc(ham, "-c").stdout)
    assert spamc(spam, "-y").stdout == b"NBCLASS_SPAM"
    assert b"nbclass: ham" in spamc(ham, "-R").stdout
    assert (b"nbclass: spam" in spamc(spam, "-r").stdout, spamc(ham, "-r").stdout) == (True, b"")
    assert spamc(b"", "-K").returncode == 0
    for message in (spam, spam.replace(b"\n", b"\r\n")):
        output = spamc(b"X-Spam-Flag: NO" + message[message.index(b"org") + 3 :]).stdout
        assert re.findall(rb"X-Spam-Flag: (\w+)", output) == [b"YES"]
        assert spamc(message).stdout.endswith(message)
        assert spamc(message, "--headers").stdout == spamc(message).stdout


@needs_spamc
def test_spamc_teaches(start, model_path, spam):
    spamc, before = start().spamc, nbclass.load(model_path).learned.sizes
    for lesson, changed, sizes in [
        ("spam", True, [0, 1]),
        ("spam", False, [0, 1]),
        ("ham", True, [1, 0]),
        ("forget", True, [0, 0]),
        ("forget", False, [0, 0]),
    ]:
        assert (b"successfully" in spamc(spam, "-L", lesson).stdout) == changed
        assert (nbclass.load(model_path).learned.sizes - before).tolist() == sizes


@needs_spamc
def test_tell_is_off_by_default(start, model_path, spam):
    before, done = model_path.read_bytes(), start(allow_tell=False).spamc(spam, "-L", "spam")
    assert done.returncode != 0
    assert (done.stdout, model_path.read_bytes()) == (b"", before)


def test_exims_reply(start, spam):
    reply = start().ask(request("REPORT", spam, "User: nobody", version="1.2"))
    assert re.match(rb"SPAMD/1.1 0 EX_OK\r\nSpam: True ; \d+\.\d / 5\.0\r\n\r\nnbclass", reply)


def test_every_way_to_send_a_message_agrees(start, spam):
    ask = start().ask
    ways = [
        request("PROCESS", spam),
        request("PROCESS", zlib.compress(spam), "Compress: zlib"),
        b"PROCESS SPAMC/1.5\n\n" + spam,
    ] * 16
    with ThreadPoolExecutor(32) as clients:
        (reply,) = set(clients.map(ask, ways))
    assert reply.endswith(spam)


def test_bad_requests_get_one_line(start, ham):
    running, too_long = start(), LARGEST_MESSAGE + 1
    for data, status in [
        (b"", 76),
        (b"GET / HTTP/1.1\r\n\r\n", 76),
        (b"x" * 100_000, 76),
        (request("CHECK", ham)[:-1], 76),
        (request("CHECK", ham, "no colon"), 76),
        (request("CHECK", ham, *(f"H{n}: x" for n in range(100))), 76),
        (request("CHECK", ham, "Compress: zlib"), 76),
        (request("CHECK", zlib.compress(ham)[:-9], "Compress: zlib"), 76),
        (request("CHECK", zlib.compress(bytes(too_long), 1), "Compress: zlib"), 65),
        (b"CHECK SPAMC/1.5\r\nContent-length: -1\r\n\r\n", 76),
        (b"CHECK SPAMC/1.5\r\nContent-length: %d\r\n\r\n" % too_long, 65),
        (request("TELL", ham), 76),
        (request("TELL", ham, "Set: local", "Message-class: eggs"), 76),
    ]:
        assert re.fullmatch(rb"SPAMD/1\.0 %d [^\r\n]+\r\n" % status, running.ask(data)), data[:60]
    assert b"Spam: False" in running.ask(request("CHECK", ham))
    assert "CHECK ham probability=0.0" in running.log[-1]
    assert not re.search("lunch|Hello|example", "".join(running.log))


def test_idle_clients_hold_up_no_one(start, ham, monkeypatch):
    monkeypatch.setattr(server, "MOST_CLIENTS", 5)
    running = start()
    with ExitStack() as stack:
        idle = [stack.enter_context(running.connect()) for _ in range(20)]
        assert b"Spam: False" in running.ask(request("CHECK", ham))
        with suppress(ConnectionResetError):
            assert reply_on(idle[0]) == b""


def test_slow_and_large_requests_are_bounded(start, ham, monkeypatch):
    monkeypatch.setattr(server, "MOST_BYTES", 0)
    running = start()
    assert running.ask(request("CHECK", bytes(1 << 20))).startswith(b"SPAMD/1.0 75 ")
    assert b"Spam: False" in running.ask(request("CHECK", ham))
    monkeypatch.setattr(server, "WAIT_SECONDS", 0.05)
    with running.connect() as link:
        link.sendall(request("CHECK", ham)[:-1])
        assert reply_on(link).startswith(b"SPAMD/1.0 75 ")


def test_it_follows_the_file(start, model_path, ham, monkeypatch):
    monkeypatch.setattr(models, "CLOCK_TICK_SECONDS", 0.02)
    running, check = start(), request("REPORT", ham)
    before = running.ask(check)
    nbclass.ModelFile(model_path).learn([parse_message(ham)], ["spam"])
    assert running.ask(check) != before
    aside = model_path.rename(model_path.with_name("aside"))
    assert running.ask(check).startswith(b"SPAMD/1.0 75 ")
    nbclass.ModelFile(aside).forget([parse_message(ham)])
    aside.rename(model_path)
    assert running.ask(check) == before


def test_each_user_has_a_model_inside_the_folder(start, model_path, tmp_path, spam):
    folder = tmp_path / "users"
    folder.mkdir()
    shutil.copy(model_path, folder / "ann.nb")
    (folder / "link.nb").symlink_to(model_path)
    ask, before = start(models.one_each(folder)).ask, model_path.read_bytes()
    assert b"nbclass: spam" in ask(request("REPORT", spam, "User: ann"))
    assert b"nbclass: unsure" in ask(request("REPORT", spam, "User: cy"))
    assert b"DidSet" in ask(request("TELL", spam, "User: bob@example.org", *TELL_SPAM))
    for name in ["../mail", str(tmp_path / "mail"), "..", "", "a/b", "a\0", "x" * 300, "link"]:
        assert ask(request("TELL", spam, f"User: {name}", *TELL_SPAM)).startswith(b"SPAMD/1.0 67 ")
    assert {path.name for path in folder.iterdir()} == {"ann.nb", "bob@example.org.nb", "link.nb"}
    assert (folder / "bob@example.org.nb").stat().st_mode & 0o077 == 0
    assert model_path.read_bytes() == before


def test_sigterm_lets_a_request_finish(program, model_path, tmp_path, spam):
    path, data = tmp_path / "socket", request("CHECK", spam)
    with socket.socket(socket.AF_UNIX) as stale:
        stale.bind(str(path))
    command = [*program, "serve", "-m", model_path, "--socket", path]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process, ExitStack() as stack:
        stack.callback(process.kill)
        assert process.stderr.readline().startswith(b"Listening on ")
        with pytest.raises(OSError, match="in use"), server.on_path(path, 0o600):
            pass
        slow, quick = (stack.enter_context(socket.socket(socket.AF_UNIX)) for _ in range(2))
        for link, piece in ((slow, data[:-9]), (quick, b"PING SPAMC/1.5\r\n\r\n")):
            link.connect(str(path))
            link.sendall(piece)
        assert reply_on(quick) == b"SPAMD/1.5 0 PONG\r\n"
        quick.close()
        process.send_signal(signal.SIGTERM)
        assert any(line.startswith(b"Stopping") for line in process.stderr)
        slow.sendall(data[-9:])
        assert b"Spam: True" in reply_on(slow)
        slow.close()
        assert process.wait() == 0
    assert not path.exists()
