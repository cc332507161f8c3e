"""The claim's standing on many classes at once."""

import math
from collections import Counter
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache

import numpy as np

from banditdim.instances.arrays import Bools, Ints
from banditdim.solver.conjecture.claim import Conjecture, Standing
from banditdim.solver.conjecture.reals import Real
from banditdim.solver.hunting.scope import Scope
from banditdim.solver.kernels import small_classes as kernel
from banditdim.solver.kernels.running import Runner
from banditdim.solver.kernels.words import WORK
from banditdim.solver.measures.registry import MEASURES
from banditdim.solver.measures.run import Run
from banditdim.solver.search.budget import Budget, Effort

MEASURE_STEPS, _CALL_STEPS, _PATIENCE = 2_000_000, 50_000, 50_000_000
"""What an ordinary measure of a small class costs; a call of the kernel; and the most for one class in it."""

_COVERS = ("zero-teaching", "level-set-teaching", "portfolio", "max-queries", "adaptive-level-set-teaching")
_METHODS = {
    **dict.fromkeys((*_COVERS, "query-complexity"), kernel.COVER),
    **{"vc": kernel.VC, "star": kernel.STAR, "eluder": kernel.ELUDER, "disagreement": kernel.DISAGREEMENT},
    **{
        "teaching": kernel.TEACHING,
        "recursive-teaching": kernel.RECURSIVE,
        "extended-teaching": kernel.EXTENDED,
    },
    **{"littlestone": kernel.LITTLESTONE, "membership-queries": kernel.MEMBERSHIP},
}
"""On a 0/1 table the first reply of 1 ends the search, so six measures come from one cover."""


@dataclass
class Tally:
    """What some classes showed. `closest` and `broken` are classes, and nothing is counted after a broken
    one.
    """

    counts: Counter[Standing] = field(default_factory=Counter)
    room: float = math.inf
    closest: tuple[int, ...] = ()
    broken: tuple[int, ...] = ()
    steps: int = 0

    def add(self, other: "Tally") -> None:
        self.counts += other.counts
        self.steps, self.broken = self.steps + other.steps, self.broken or other.broken
        if other.closest and (
            not self.closest or (other.room, len(other.closest)) < (self.room, len(self.closest))
        ):
            self.room, self.closest = other.room, other.closest


def is_compiled(scope: Scope, name: str) -> bool:
    if name not in _METHODS or not scope.is_binary:
        return False
    if _METHODS[name] == kernel.COVER and scope.parameters.tolerance.floor(Fraction(1)) <= 0:
        return False
    return scope.arms <= (8 if _METHODS[name] >= kernel.LITTLESTONE else 16)


@lru_cache(4)
def _sets(arms: int, up_to_rotation: bool) -> tuple[Ints, Ints]:
    sets = np.arange(1 << arms)
    if up_to_rotation:
        turns = (sets[:, None] << np.arange(arms) | sets[:, None] >> arms - np.arange(arms)) % (1 << arms)
        sets = np.unique(turns.min(axis=1))
    sizes = (sets[:, None] >> np.arange(arms) & 1).sum(axis=1)
    return sets[sizes.argsort(kind="stable")], np.sort(sizes).searchsorted(np.arange(arms + 2))


class Judge:
    """Each line of `classes` has a class in its first `sizes` places. An ordinary measure gets `seconds`.

    If the judge `sees_rotations`, all its classes are closed under them.
    """

    def __init__(self, scope: Scope, budget: Budget, seconds: float, sees_rotations: bool = False) -> None:
        self.scope, self.budget, self.tally = scope, budget, Tally()
        self._seconds, self._sees_rotations = seconds, sees_rotations

    def compiled(self, name: str, classes: Ints, sizes: Ints, ceiling: int = -1) -> Ints:
        """Values in the kernel's unit, and −1 where the ordinary measure must serve."""
        values, arms = np.full(len(classes), -1), self.scope.arms
        if not is_compiled(self.scope, name):
            return values
        method = _METHODS[name]
        stride = int(sizes.max(initial=1)) << arms
        state = np.array([0, 0, 0, *classes.shape, arms, method, ceiling, min(_PATIENCE, 1000 * stride), 0])
        sets = _sets(arms, self._sees_rotations and method <= kernel.STAR and method != kernel.COVER)
        scratch = np.zeros((1 << arms * (1 + (method >= kernel.LITTLESTONE))) + arms, np.int32)
        rows, seen = np.ascontiguousarray(classes, np.int64), np.zeros(1 << arms, np.int32)
        runner = Runner(
            kernel.evaluate, stride, state, rows, sizes.astype(np.int64), values, *sets, seen, scratch
        )
        runner.run(Effort(math.inf, self.budget))
        self.tally.steps += int(state[WORK]) + _CALL_STEPS
        values[values > 0] -= kernel.UNIT * (name == "query-complexity")
        return values

    def value(self, name: str, rows: Ints, known: int | None = None) -> Real:
        if known is None:
            known = int(self.compiled(name, rows[None], np.array([len(rows)]))[0])
        if known >= 0:
            return Real.of(Fraction(known, kernel.UNIT))
        budget = replace(
            self.budget, deadline=min(self.budget.deadline, Budget.start(self._seconds).deadline)
        )
        result = MEASURES[name].result(Run(self.scope.table(rows), self.scope.parameters, budget))
        self.budget.check()
        self.tally.steps += MEASURE_STEPS
        return Real.of(result.lower, result.upper)

    def stay_within(self, name: str, limit: Fraction, classes: Ints, sizes: Ints) -> Bools:
        """Whether the measure is at most the limit; or at least, if it falls as rows are added."""
        values = self.compiled(name, classes, sizes, int(limit))
        within: Bools = (values <= int(limit * kernel.UNIT)) & (sizes > 0)
        for place in np.flatnonzero(within & (values < 0)).tolist():
            value = self.value(name, classes[place, : sizes[place]], -1)
            within[place] = value.low >= limit if MEASURES[name].falls else value.high <= limit
        return within

    def count(self, classes: Ints, sizes: Ints) -> None:
        """Add the classes to the tally, up to the first that breaks the claim. Equal values are
        judged once.
        """
        found = np.column_stack(
            [sizes, *(self.compiled(name, classes, sizes) for name in self.scope.measures)]
        )
        is_alone = (found < 0).any(axis=1) | (not self.scope.measures)
        keys = np.column_stack([found, np.arange(len(found)) * is_alone])
        kinds = keys.view(f"V{keys.itemsize * keys.shape[1]}").ravel()
        _, firsts, kind_of = np.unique(kinds, return_index=True, return_inverse=True)
        counts, judged = np.bincount(kind_of), dict[int, Standing]()
        for place in np.sort(firsts).tolist():
            rows = classes[place, : sizes[place]]
            standing, room = self.standing(rows, found[place, 1:].tolist())
            judged[kind_of[place]] = standing
            self.tally.add(
                Tally(Counter({standing: int(counts[kind_of[place]])}), room, tuple(rows.tolist()))
            )
            if standing is Standing.BROKEN:
                self.tally.broken = tuple(rows.tolist())
                self.tally.counts -= Counter(judged[kind] for kind in kind_of[place + 1 :] if kind in judged)
                return

    def standing(self, rows: Ints, known: list[int] | None = None) -> tuple[Standing, float]:
        self.budget.check()
        if not isinstance(claim := self.scope.claim, Conjecture):
            self.tally.steps += MEASURE_STEPS
            return Standing.HOLDS if claim(self.scope.table(rows)) else Standing.BROKEN, 0
        values = {
            name: self.value(name, rows, known[i] if known else None) for i, name in enumerate(claim.measures)
        }
        return claim.judge(self.scope.named(len(rows), values))
