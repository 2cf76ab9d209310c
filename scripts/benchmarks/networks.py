"""bncore beside pyAgrum, on ten networks of the bnlearn repository."""

import gzip
import multiprocessing
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import pyagrum

import bncore
from bncore import Network, Node, jit

from .measure import DATA, Table, process, seconds

NETWORKS = "alarm hepar2 win95pts andes pigs pathfinder munin water barley link".split()  # noqa: SIM905
ROWS = 1000
PEER_SECONDS = 0.6  # after this long, pyAgrum's time is the mean of the calls made so far
PEER_DEADLINE = 5.0  # and after this long in one call, it is stopped

Evidence = dict[str, str]
Times = tuple[float, float | None]  # ours and pyAgrum's, in seconds


def run() -> Iterator[Table]:
    jit.compile_from_now_on()
    pyagrum.setNumberOfThreads(1)
    _contests("asia")  # loads the kernels
    results = defaultdict(dict)
    for name in NETWORKS:
        for contest, times in _contests(name).items():
            results[contest][name] = times
    yield Table(
        "Bayesian networks",
        f"Milliseconds for bncore / pyAgrum {pyagrum.__version__} (lazy propagation), and how many "
        "times faster bncore is; one thread each. Evidence is a forward sample's states on a "
        "random tenth of the variables, and no call sees evidence that an earlier one saw. One "
        "posterior is the mean of 100 random targets, and all marginals the mean of 10 calls. In a "
        "batch the target is fixed and the rows observe either their own variables or all the same "
        "ones; it is the mean of 3 batches (1 on munin and link). "
        f"pyAgrum stops after {PEER_SECONDS} s of a task, "
        "and its time is scaled up from the calls that it made. Where one call took over "
        f"{PEER_DEADLINE:.0f} s it has no time, and the network is left out of the mean.",
        ["Network", *results],
        [
            *([name, *(_cell(times[name]) for times in results.values())] for name in NETWORKS),
            ["Geometric mean", *(_mean(times) for times in results.values())],
        ],
    )
    yield _extremes()


def _contests(name: str) -> dict[str, Times]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"{name}.bif"
        path.write_bytes(gzip.decompress((DATA / "networks" / f"{name}.bif.gz").read_bytes()))
        reading = seconds(lambda: bncore.read(path)), seconds(lambda: pyagrum.loadBN(str(path)))
        net, peer = bncore.read(path), pyagrum.loadBN(str(path))
    rng = np.random.default_rng(0)
    return {
        "One posterior": _one_posterior(net, peer, rng),
        "All marginals": _all_marginals(net, peer, rng),
        "1,000 rows, own variables": _batches(net, peer, rng, same=False),
        "1,000 rows, same variables": _batches(net, peer, rng, same=True),
        "2,000 samples": (
            seconds(lambda: net.sample(2000)),
            seconds(lambda: pyagrum.BNDatabaseGenerator(peer).drawSamples(2000), repeat=1),
        ),
        "Read BIF": reading,
    }


def _evidence(
    net: Network, rng: np.random.Generator, count: int, target: str, same: bool = False
) -> list[Evidence]:
    others = [name for name in net.variables if name != target]
    rows, observed = [], []
    for world in net.sample(count, seed=int(rng.integers(1 << 30))):
        if not (same and observed):
            observed = [others[i] for i in rng.permutation(len(others))[: max(1, len(net) // 10)]]
        rows.append({name: world[name] for name in observed})
    return rows


def _target(net: Network, rng: np.random.Generator) -> str:
    return net.variables[rng.integers(len(net))]


def _peer_posterior(peer: pyagrum.BayesNet, target: str, evidence: Evidence) -> object:
    engine = pyagrum.LazyPropagation(peer)
    engine.setTargets({target})
    engine.setEvidence(evidence)
    return engine.posterior(target)


def _one_posterior(net: Network, peer: pyagrum.BayesNet, rng: np.random.Generator) -> Times:
    targets = [_target(net, rng) for _ in range(100)]
    cases = [(target, *_evidence(net, rng, 1, target)) for target in targets]
    ours = seconds(lambda: [net.query(*case) for case in cases], repeat=1) / len(cases)
    return ours, _peer_mean(lambda case: _peer_posterior(peer, *case), cases)


def _all_marginals(net: Network, peer: pyagrum.BayesNet, rng: np.random.Generator) -> Times:
    def theirs(evidence: Evidence) -> object:
        engine = pyagrum.LazyPropagation(peer)
        engine.setEvidence(evidence)
        engine.makeInference()
        return [engine.posterior(node) for node in peer.nodes()]

    cases = _evidence(net, rng, 10, target="")
    ours = seconds(lambda: [net.marginals(case) for case in cases], repeat=1) / len(cases)
    return ours, _peer_mean(theirs, cases)


def _batches(net: Network, peer: pyagrum.BayesNet, rng: np.random.Generator, same: bool) -> Times:
    times = [_batch(net, peer, rng, same) for _ in range(1 if len(net) > 500 else 3)]
    ours, theirs = zip(*times, strict=True)
    return float(np.mean(ours)), None if None in theirs else float(np.mean(theirs))


def _batch(net: Network, peer: pyagrum.BayesNet, rng: np.random.Generator, same: bool) -> Times:
    target = _target(net, rng)
    rows = _evidence(net, rng, ROWS, target, same)
    engine = pyagrum.LazyPropagation(peer)
    engine.setTargets({target})

    def theirs(row: Evidence) -> object:
        # Changing only the states observed lets pyAgrum keep its junction tree.
        (engine.updateEvidence if same else engine.setEvidence)(row)
        return engine.posterior(target)

    ours = seconds(lambda: net.query_many(target, rows), repeat=1)
    each = _peer_mean(theirs, rows, PEER_SECONDS / 3)
    return ours, each and each * ROWS


def _peer_mean(call: Callable, cases: list, budget: float = PEER_SECONDS) -> float | None:
    """The mean time of a call, in a child process that can be stopped."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def work() -> None:
        call(cases[-1])  # a forked process first has to copy the pages that it writes to
        start = time.perf_counter()
        for done, case in enumerate(cases[:-1], 1):  # noqa: B007
            call(case)
            if time.perf_counter() - start > budget:
                break
        sender.send((time.perf_counter() - start) / done)

    child = context.Process(target=work)
    child.start()
    mean = receiver.recv() if receiver.poll(budget + PEER_DEADLINE) else None
    child.kill()
    child.join()
    return mean


def _cell(times: Times) -> str:
    ours, theirs = times
    if theirs is None:
        return f"{_ms(ours)} / none"
    return f"{_ms(ours)} / {_ms(theirs)} (**{theirs / ours:.1f}×**)"


def _ms(duration: float) -> str:
    return f"{duration * 1000:,.0f}" if duration >= 0.01 else f"{duration * 1000:.2g}"


def _mean(times: dict[str, Times]) -> str:
    return f"**{geometric_mean(theirs / ours for ours, theirs in times.values() if theirs):.1f}×**"


def _extremes() -> Table:
    binary, noisy = ["F", "T"], [[0.9, 0.1], [0.2, 0.8]]
    root = Node(0, binary, [0.5, 0.5])
    star = Network([root, *(Node(i, binary, noisy, [0]) for i in range(1, 50_001))])
    chain = Network([root, *(Node(i, binary, noisy, [i - 1]) for i in range(1, 10_000))])
    leaves = {i: binary[i % 2] for i in range(1, 50_001)}
    link = DATA / "networks" / "link.bif.gz"
    whole = process(sys.executable, "-m", "bncore", "marginals", link, "--method", "junction-tree")
    first = process(
        sys.executable, "-m", "bncore", "query", "alarm", "B", "--given", "J=T", repeat=3
    )
    return Table(
        "Bayesian networks at the extremes",
        "bncore alone. The calls are timed once, planning included; a command is a new process.",
        ["Task", "Milliseconds", "Peak MB"],
        [
            [
                "A star with 50,000 observed children",
                _ms(seconds(lambda: star.query(0, leaves), 1)),
                "",
            ],
            [
                "All marginals of a chain of 10,000",
                _ms(seconds(lambda: chain.marginals({9999: "T"}), 1)),
                "",
            ],
            [
                "`bncore marginals` on link, as one junction tree",
                _ms(whole.seconds),
                f"{whole.megabytes:.0f}",
            ],
            ["`bncore query` on a small network", _ms(first.seconds), f"{first.megabytes:.0f}"],
        ],
    )
