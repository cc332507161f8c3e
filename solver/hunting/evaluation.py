"""The claim's standing on many classes at once."""

import math
from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np

from banditdim.instances.arrays import Bools, Ints
from banditdim.solver.conjecture.claim import Conjecture, Standing
from banditdim.solver.conjecture.reals import Real
from banditdim.solver.hunting.quick_values import has_quick_value, quick_values
from banditdim.solver.hunting.scope import Scope
from banditdim.solver.kernels.small_classes import UNIT, UNKNOWN
from banditdim.solver.measures.context import Context
from banditdim.solver.measures.evaluation import evaluate
from banditdim.solver.measures.registry import MEASURES
from banditdim.solver.search.budget import Budget
from banditdim.solver.search.strategy import CALL

MEASURE_STEPS = 2000 * CALL
"""What an ordinary measure of a small class costs."""
_KERNEL_CALL_STEPS = 50 * CALL


@dataclass
class Tally:
    """What some classes showed. Nothing is counted after one that breaks the claim.

    `closest` is the class that leaves the claim least `room`.
    """

    counts: Counter[Standing] = field(default_factory=Counter)
    room: float = math.inf
    closest: tuple[int, ...] = ()
    broken: tuple[int, ...] = ()
    steps: int = 0

    def add(self, other: "Tally") -> None:
        self.counts += other.counts
        self.steps += other.steps
        self.broken = self.broken or other.broken
        if not other.closest:
            return
        if not self.closest or (other.room, len(other.closest)) < (self.room, len(self.closest)):
            self.room = other.room
            self.closest = other.closest


class Evaluator:
    """Each line of `classes` has a class in its first `sizes` places. An ordinary measure gets `seconds`.

    If they `are_cyclic`, all its classes are closed under rotating the arms.
    """

    def __init__(self, scope: Scope, budget: Budget, seconds: float, are_cyclic: bool = False) -> None:
        self.scope = scope
        self.budget = budget
        self.tally = Tally()
        self._seconds = seconds
        self._are_cyclic = are_cyclic

    def quick(self, name: str, classes: Ints, sizes: Ints, threshold: int = UNKNOWN) -> Ints:
        if not has_quick_value(self.scope, name):
            return np.full(len(classes), UNKNOWN)
        values, work = quick_values(
            self.scope, name, classes, sizes, self.budget, threshold, self._are_cyclic
        )
        self.tally.steps += work + _KERNEL_CALL_STEPS
        return values

    def value(self, name: str, rows: Ints, quick: int | None = None) -> Real:
        """`quick` is the kernel's answer, if it has been asked."""
        if quick is None:
            quick = int(self.quick(name, rows[None], np.array([len(rows)]))[0])
        if quick != UNKNOWN:
            return Real.of(Fraction(quick, UNIT))
        context = Context(self.scope.table(rows), self.scope.parameters, self.budget.within(self._seconds))
        result = evaluate(MEASURES[name], context)
        self.budget.check()
        self.tally.steps += MEASURE_STEPS
        return Real.of(result.lower, result.upper)

    def stay_within(self, name: str, limit: Fraction, classes: Ints, sizes: Ints) -> Bools:
        """Whether the measure is at most the limit; or at least, if it falls as rows are added."""
        values = self.quick(name, classes, sizes, threshold=int(limit))
        is_within: Bools = (values <= int(limit * UNIT)) & (sizes > 0)
        for place in np.flatnonzero(is_within & (values == UNKNOWN)).tolist():
            value = self.value(name, classes[place, : sizes[place]], UNKNOWN)
            is_within[place] = value.low >= limit if MEASURES[name].falls else value.high <= limit
        return is_within

    def count(self, classes: Ints, sizes: Ints) -> None:
        """Add the classes to the tally, up to the first that breaks the claim."""
        values = np.zeros((len(classes), len(self.scope.measures)), np.int64)
        for column, name in enumerate(self.scope.measures):
            values[:, column] = self.quick(name, classes, sizes)
        firsts, kind_of = _kinds(sizes, values)
        counts = np.bincount(kind_of)
        standing_of: dict[int, Standing] = {}
        for place in np.sort(firsts).tolist():
            rows = classes[place, : sizes[place]]
            kind = kind_of[place]
            standing, room = self.standing(rows, values[place].tolist())
            standing_of[kind] = standing
            self.tally.add(Tally(Counter({standing: int(counts[kind])}), room, tuple(rows.tolist())))
            if standing is Standing.BROKEN:
                self.tally.broken = tuple(rows.tolist())
                counted_early = [standing_of[later] for later in kind_of[place + 1 :] if later in standing_of]
                self.tally.counts -= Counter(counted_early)
                return

    def standing(self, rows: Ints, quick: list[int] | None = None) -> tuple[Standing, float]:
        """And the room that is left in the claim."""
        self.budget.check()
        claim = self.scope.claim
        if not isinstance(claim, Conjecture):
            self.tally.steps += MEASURE_STEPS
            return Standing.HOLDS if claim(self.scope.table(rows)) else Standing.BROKEN, 0
        values = {}
        for place, name in enumerate(claim.measures):
            values[name] = self.value(name, rows, None if quick is None else quick[place])
        return claim.judge(self.scope.named(len(rows), values))


def _kinds(sizes: Ints, values: Ints) -> tuple[Ints, Ints]:
    """Classes with one size and the same known values stand alike.

    Give the first of each kind, and the kinds.
    """
    is_known = (values != UNKNOWN).all(axis=1) & (values.shape[1] > 0)
    own_number = np.where(is_known, -1, np.arange(len(sizes)))
    keys = np.column_stack([sizes, values, own_number])
    as_bytes = keys.view(f"V{keys.itemsize * keys.shape[1]}").ravel()  # Far quicker than `axis=0`.
    _, firsts, kind_of = np.unique(as_bytes, return_index=True, return_inverse=True)
    return firsts, kind_of
