"""What is shipped. `scripts/check-install` goes further, and runs it."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGES = ("nbclass", "bncore", "corpora")


def test_the_wheel_holds_every_file_of_the_packages_and_nothing_else(tmp_path):
    source = tmp_path / "source"
    for package in PACKAGES:
        litter = shutil.ignore_patterns("__pycache__", ".*")
        shutil.copytree(ROOT / package, source / package, ignore=litter)
    wanted = {file.relative_to(source).as_posix() for file in source.rglob("*") if file.is_file()}
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    build = "from setuptools.build_meta import build_wheel; build_wheel('..')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True)

    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == wanted
    assert wanted >= {f"{package}/py.typed" for package in PACKAGES}
    for model in ("language", "spam"):
        assert wanted >= {f"nbclass/builtin/{model}.nb", f"nbclass/builtin/{model}.NOTICE"}
