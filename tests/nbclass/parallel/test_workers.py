import subprocess
import sys
import time
from itertools import islice
from operator import length_hint

import numpy as np
import pytest

from nbclass.parallel import forks, streamed

forking = pytest.mark.skipif(sys.platform != "linux", reason="workers are forked on Linux only")
RUNNERS = [streamed, pytest.param(forks.forked, marks=forking)]


@pytest.mark.parametrize("live", [False, True])
@pytest.mark.parametrize("spread", RUNNERS)
def test_results_keep_their_order_and_do_not_pile_up(spread, live):
    def work(number):
        time.sleep(0.01 * (number % 3 == 0))
        return np.full(number, number)

    numbers = iter(range(30))
    results = spread(work, numbers, 2, live=live)
    assert [part.tolist() for part in islice(results, 10)] == [[n] * n for n in range(10)]
    time.sleep(0.05)
    assert length_hint(numbers) >= 15
    assert len(list(results)) == 20


@pytest.mark.parametrize("spread", RUNNERS)
def test_a_workers_error_is_raised_in_its_place(spread):
    results = spread(int, ["1", "2", "three", "4"], 2)
    assert list(islice(results, 2)) == [1, 2]
    with pytest.raises(ValueError, match="three"):
        next(results)


MISHAP = """
import os, signal, sys, time
import corpora.document, nbclass.parallel.shards
from nbclass.commands import main
corpora.document.SHARD_BYTES = nbclass.parallel.shards.TASK_BYTES = 1000
parent, read = os.getpid(), corpora.Shard.read
turn, giver = os.pipe()
os.write(giver, b"!")  # for one worker only
os.close(giver)
def mishap(shard):
    if os.getpid() != parent and shard.size and os.read(turn, 1):
        {}
        time.sleep(100)
    return read(shard)
corpora.Shard.read = mishap
main()
"""


@forking
@pytest.mark.parametrize(
    ("mishap", "status", "words"),
    [
        ("os.kill(os.getpid(), signal.SIGKILL)", 1, "A worker process died"),
        ("os.killpg(0, signal.SIGINT)", 130, "Interrupted"),
    ],
)
def test_a_mishap_gets_a_sentence_and_leaves_the_model(mishap, status, words, model, folders):
    model.save(path := folders.parent / "old.nb")
    before = path.read_bytes()
    done = subprocess.run(
        [
            sys.executable,
            "-c",
            MISHAP.format(mishap),
            "train",
            folders,
            "-o",
            path,
            "--force",
            "-j2",
        ],
        capture_output=True,
        text=True,
        timeout=90,  # a worker that was left behind would hold the pipes open for longer
        start_new_session=True,
    )
    assert (done.returncode, len(done.stderr.strip().splitlines())) == (status, 1)
    assert words in done.stderr
    assert path.read_bytes() == before
