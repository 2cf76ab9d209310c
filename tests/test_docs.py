"""Run the manual: each page's `pycon` and `console` blocks, in order, in a folder of its own."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(pycon|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
LENIENT = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_python(block, namespace, page):
    test = doctest.DocTestParser().get_doctest(block, namespace, page.name, str(page), 0)
    report = []
    result = doctest.DocTestRunner(optionflags=LENIENT).run(test, None, report.append, False)
    namespace.update(test.globs)
    assert not result.failed, "".join(report)


def run_shell(block):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for command, expected in COMMAND.findall(block):
        # The scripts only install the project, which is done, and run its command.
        command = re.sub(r"\bscripts/(train|classify)\b", r"nbclass \1", command)
        run = subprocess.run(
            ["bash", "-c", command],
            env=os.environ | {"PATH": path},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        if expected.strip():
            assert doctest.OutputChecker().check_output(expected, run.stdout, LENIENT), (
                f"$ {command}\n{run.stdout}"
            )
        else:
            assert run.returncode == 0, f"$ {command}\n{run.stdout}"


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda p: p.name
)
def test_examples(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "corpora" / "samples", tmp_path / "corpora" / "samples")
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for language, block in BLOCK.findall(page.read_text("utf-8")):
        if language == "pycon":
            run_python(block, namespace, page)
        else:
            run_shell(block)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
