"""The commands on large files, beside a script of pandas and scikit-learn."""

import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from . import bulk
from .measure import BIN, Table, process

MEGABYTES = int(os.environ.get("NBCLASS_BENCHMARK_MB", 200))

# Both scripts take the paths of the data and of the model.
READ = """
import sys, joblib, pandas
path, model = sys.argv[1:]
is_csv = path.endswith(".csv")
table = pandas.read_csv(path) if is_csv else pandas.read_json(path, lines=True)
"""
TRAIN = f"""{READ}
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
joblib.dump(make_pipeline(TfidfVectorizer(), LinearSVC()).fit(table.text, table.label), model)
"""
CLASSIFY = f"""{READ}
table["predicted_label"] = joblib.load(model).predict(table.text)
if is_csv:
    table.to_csv(sys.stdout, index=False)
else:
    table[["predicted_label"]].to_json(sys.stdout, orient="records", lines=True)
"""


def run() -> Iterator[Table]:
    rows, command = [], BIN / "nbclass"
    with tempfile.TemporaryDirectory() as name:
        ours, theirs = Path(name, "model.nb"), Path(name, "model.joblib")
        process(command, "train", bulk.TEST, "-o", ours)  # so that the kernels are compiled
        process(command, "classify", bulk.TEST, "-m", ours)
        for form, title in (("csv", "CSV"), ("jsonl", "JSON Lines")):
            source = bulk.write(Path(name, f"corpus.{form}"), bulk.spliced(MEGABYTES))
            for step, options, script in (
                ("train", ["-o", ours, "--force"], TRAIN),
                ("classify", ["-m", ours, "--format", form], CLASSIFY),
            ):
                us = process(command, step, source, *options)
                peer = process(sys.executable, "-c", script, source, theirs)
                figures = [
                    f"{us.seconds:.1f}",
                    f"{peer.seconds:.1f}",
                    f"{peer.seconds / us.seconds:.1f}",
                ]
                rows.append(
                    [step, title, *figures, f"{us.megabytes:,.0f}", f"{peer.megabytes:,.0f}"]
                )
    yield Table(
        f"A file of {MEGABYTES} MB",
        "Whole commands with default settings, against a script that reads with pandas and uses "
        "TfidfVectorizer and LinearSVC. The documents are spliced from 20 Newsgroups' training "
        "posts. Memory is the peak over all of a command's processes together.",
        ["Command", "File", "Seconds", "Script's", "Times as fast", "MB", "Script's"],
        rows,
    )
