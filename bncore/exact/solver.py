"""Each exact question as a choice of tables, a plan for them, and a way to run it."""

import math
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from bncore.errors import ImpossibleEvidence, TooLarge
from bncore.exact import elimination
from bncore.exact.plan import MAX_WORK, Plan, make_plan
from bncore.packed import Packed
from bncore.pruning import ancestral, requisite
from bncore.tables import MISSING, NOTHING, Codes, Flags, Floats, Ints

PLANS_KEPT = 32

# What making a plan costs, counted in the clique entries that could be visited in that time.
PLAN_WORK = 15_000
PLAN_WORK_PER_TABLE = 200


class Solver:
    """Exact inference on one network, with or without sensors. It remembers its recent plans."""

    def __init__(self, net: Packed) -> None:
        self._sensors_start = len(net.families)
        self._plans: dict[tuple[object, ...], Plan] = {}

    def plan(
        self, net: Packed, tables: Flags, hidden: Flags, kept: Ints, passes: int = 1, runs: int = 1
    ) -> Plan:
        """`make_plan`, unless the same was asked lately."""
        hidden = hidden & tables
        sensors = net.families[self._sensors_start :]
        key: tuple[object, ...] = (
            tables.tobytes(),
            hidden.tobytes(),
            kept.tobytes(),
            sensors.tobytes(),
        )
        key += (passes, runs.bit_length())
        plan = self._plans.get(key)
        if plan is None:
            if len(self._plans) >= PLANS_KEPT:
                self._plans.clear()  # unlike evicting the oldest, safe among threads
            plan = self._plans[key] = make_plan(net, tables, hidden, kept, passes, runs)
        return plan

    def posterior_plan(self, net: Packed, hidden: Flags, targets: Ints, runs: int = 1) -> Plan:
        """The plan for P(targets | the variables not hidden), on the tables that it needs."""
        tables = requisite(net, ancestral(net, hidden, targets), hidden, targets)
        return self.plan(net, tables, hidden, targets, runs=runs)

    def posterior(self, net: Packed, codes: Codes, targets: Ints) -> Floats:
        """P(targets | codes), flat, by variable elimination."""
        plan = self.posterior_plan(net, codes == MISSING, targets)
        return elimination.joint(net, plan, codes[np.newaxis])[0].ravel()

    def log_evidence(self, net: Packed, codes: Codes) -> float:
        """ln P(codes)."""
        hidden = codes == MISSING
        plan = self.plan(net, ancestral(net, hidden, NOTHING), hidden, NOTHING)
        try:
            return elimination.joint(net, plan, codes[np.newaxis])[1].item()
        except ImpossibleEvidence:
            return -math.inf

    def check_possible(self, net: Packed, codes: Codes) -> None:
        """Raise `ImpossibleEvidence` if that can be shown in about a second."""
        hidden = codes == MISSING
        with suppress(TooLarge):
            plan = self.posterior_plan(net, hidden, NOTHING)
            if plan.work < MAX_WORK / 100:
                elimination.joint(net, plan, codes[np.newaxis])

    def most_probable(self, net: Packed, codes: Codes) -> tuple[Codes, float]:
        """The best completion of `codes`, and its log probability."""
        plan = self.plan(net, np.ones(len(codes), bool), codes == MISSING, NOTHING)
        return elimination.most_probable(net, plan, codes)

    def junction_tree(self, net: Packed, codes: Codes, targets: Ints) -> Floats:
        """P(targets | codes), flat, from a tree of the whole network, rooted at the targets."""
        if len(targets) == 1:
            return self.marginals(net, codes, whole=True)[targets[0]]
        plan = self.plan(net, np.ones(len(codes), bool), codes == MISSING, targets)
        return elimination.joint(net, plan, codes[np.newaxis])[0].ravel()

    def marginals(self, net: Packed, codes: Codes, whole: bool) -> dict[int, Floats]:
        """Every variable's posterior, from one junction tree if `whole` or if that is best.

        Parents are neighbours only through their child, and an unobserved leaf tells nothing about
        the rest. So a tree for each leaf's ancestors can be far cheaper than one tree for all.
        """
        hidden = codes == MISSING
        try:
            plans = [self.plan(net, np.ones(len(codes), bool), hidden, NOTHING, passes=2)]
        except TooLarge:
            if whole:
                raise
            plans = list(self._leaf_plans(net, hidden))
        else:
            if not whole:
                plans = _if_cheaper(self._leaf_plans(net, hidden), plans[0].work) or plans
        found = {v: np.zeros(net.sizes[v]) for v in np.flatnonzero(~hidden).tolist()}
        for v, certain in found.items():
            certain[codes[v]] = 1
        for plan in plans:
            found |= elimination.marginals(net, plan, codes)
        return found

    def _leaf_plans(self, net: Packed, hidden: Flags) -> Iterator[Plan]:
        done = np.zeros(len(hidden), bool)
        for node in net.order[::-1].tolist():
            if not done[node]:
                tables = ancestral(net, hidden, np.array([node]))
                done |= tables
                yield self.plan(net, tables, hidden, NOTHING, passes=2)

    def posteriors(self, net: Packed, rows: Codes, targets: Ints) -> Floats:
        """P(targets | row), flat, for rows that each observe their own variables.

        One plan can serve them all, since running it skips whatever a row observes. A plan for each
        pattern of gaps is smaller, and is made when that repays the planning.
        """
        if not len(rows):
            return np.empty(0)
        gaps = rows == MISSING
        ever, always = gaps.any(axis=0), gaps.all(axis=0)
        if (ever == always).all():
            return _each_once(net, self.posterior_plan(net, ever, targets, len(rows)), rows)
        with suppress(TooLarge):
            plan = self.plan(net, ancestral(net, always, targets), ever, targets)
            if _typical_work(net, plan, gaps) < _planning(plan):
                return _each_once(net, plan, rows)

        found = []
        for alike in _grouped(gaps):
            plan = self.posterior_plan(net, gaps[alike[0]], targets, len(alike))
            found.append((alike, _run_rows(net, plan, rows, alike)))
        answers = np.empty((len(rows), found[0][1].shape[1]))
        for alike, posteriors in found:
            answers[alike] = posteriors
        return answers


def _grouped(rows: Flags | Codes) -> list[list[int]]:
    """The numbers of the rows, with equal rows together."""
    groups: dict[bytes, list[int]] = {}
    for number, row in enumerate(rows):
        groups.setdefault(row.tobytes(), []).append(number)
    return list(groups.values())


def _run_rows(net: Packed, plan: Plan, rows: Codes, chosen: list[int]) -> Floats:
    try:
        return elimination.joint(net, plan, rows[chosen])[0]
    except ImpossibleEvidence as error:
        raise ImpossibleEvidence(row=chosen[error.row]) from None


def _each_once(net: Packed, plan: Plan, rows: Codes) -> Floats:
    """Run a plan on all rows. If it is costly, rows that agree on what it reads share one run."""
    if plan.work < PLAN_WORK:
        return elimination.joint(net, plan, rows)[0]
    groups = _grouped(rows[:, np.unique(plan.scopes[: plan.scope_starts[-1]])])
    found = _run_rows(net, plan, rows, [alike[0] for alike in groups])
    answers = np.empty((len(rows), found.shape[1]))
    answers[np.concatenate(groups)] = found.repeat([len(alike) for alike in groups], axis=0)
    return answers


def _planning(plan: Plan) -> float:
    return PLAN_WORK + PLAN_WORK_PER_TABLE * len(plan.tables)


def _if_cheaper(plans: Iterator[Plan], budget: float) -> list[Plan]:
    """All the plans, or none as soon as they prove costlier than `budget`."""
    made: list[Plan] = []
    with suppress(TooLarge):
        while budget > PLAN_WORK:
            if (plan := next(plans, None)) is None:
                return made
            made.append(plan)
            budget -= plan.work + _planning(plan)
    return []


def _typical_work(net: Packed, plan: Plan, gaps: Flags) -> float:
    """The clique entries that an average row visits, and an eighth for each that it only clears."""
    extents = 1 + (net.sizes - 1) * gaps[:: len(gaps) // 1000 + 1].mean(axis=0)
    first = len(plan.tables) + len(plan.order) + 1
    bounds = plan.scope_starts[first:-1]
    running = np.append(0, np.log(extents[plan.scopes[: bounds[-1]]]).cumsum())
    visited = np.exp(np.diff(running[bounds])) @ extents[plan.order]
    return float(visited + (plan.addresses[-1] - plan.addresses[first]) / 8)
