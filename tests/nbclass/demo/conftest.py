import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

QUIET_CHROMIUM = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="session")
def serve():
    """Run `nbclass demo` for a block, and give its address. It must log nothing, and end well."""

    @contextmanager
    def running(*arguments):
        command = [sys.executable, "-m", "nbclass", "demo", "--port", "0", *arguments]
        environment = os.environ | {"NBCLASS_MODEL": ""}
        with subprocess.Popen(
            command, stderr=subprocess.PIPE, text=True, env=environment
        ) as server:
            try:
                line = server.stderr.readline()
                address = re.search(r"http://127\.0\.0\.1:\d+", line)
                assert address, line
                yield address[0]
            finally:
                server.send_signal(signal.SIGINT)
            assert (server.stderr.read(), server.wait()) == ("", 0)

    return running


@pytest.fixture(scope="session")
def address(serve):
    with serve() as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if not chromium:
        pytest.skip("needs chromium on PATH: apt install chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET_CHROMIUM)


@pytest.fixture
def page(browser):
    """A tab, in which no script may fail and nothing may be loaded from another host."""
    faults = []
    with browser.new_context() as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda sent: "//127.0.0.1:" in sent.url or faults.append(sent.url))
        yield page
    assert not faults
