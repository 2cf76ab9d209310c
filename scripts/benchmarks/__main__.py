"""Run sections of the benchmark, and put their tables in docs/benchmarks.md."""

import argparse
import importlib
import os
import platform
import re
from pathlib import Path

from .measure import ROOT

PAGE = ROOT / "docs" / "benchmarks.md"


def hardware() -> str:
    cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    name = cpu[1] if cpu else platform.machine()
    return f"Measured on {os.cpu_count()} cores of {name}, Python {platform.python_version()}.\n"


def main() -> None:
    sections = re.findall(r"<!-- begin (\w+) -->", PAGE.read_text())
    parser = argparse.ArgumentParser("scripts/benchmark", description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(sections)}; default all")
    parser.add_argument("--dry-run", action="store_true", help="print, and leave the page alone")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(sections):
        parser.error(f"no section {min(unknown)}; choose from {', '.join(sections)}")
    for section in options.sections or sections:
        parts = [hardware()]
        for table in importlib.import_module(f"{__package__}.{section}").run():
            print(table, flush=True)
            parts.append(str(table))
        if not options.dry_run:
            before, begin, rest = PAGE.read_text().partition(f"<!-- begin {section} -->\n")
            after = rest[rest.index(f"<!-- end {section} -->") :]
            PAGE.write_text(before + begin + "\n".join(parts) + after)


if __name__ == "__main__":
    main()
