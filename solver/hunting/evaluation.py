"""Trying many classes at once. A class's measures are worked out only while it could still matter."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np

from banditdim.instances.arrays import Bools, Ints
from banditdim.instances.function_class import function_class
from banditdim.solver.conjecture.claim import Standing
from banditdim.solver.conjecture.formula import Quantity, Values
from banditdim.solver.conjecture.question import Outlook
from banditdim.solver.conjecture.reals import Real
from banditdim.solver.hunting.cheap_bounds import cheap_bounds
from banditdim.solver.hunting.quick_values import most_quick_rows, quick_values
from banditdim.solver.hunting.records import Records
from banditdim.solver.hunting.scope import Scope
from banditdim.solver.measures.context import Context
from banditdim.solver.measures.evaluation import evaluate
from banditdim.solver.measures.registry import MEASURES
from banditdim.solver.results.result import Bounds
from banditdim.solver.search.budget import Budget
from banditdim.solver.search.strategy import CALL

MEASURE_STEPS = 2000 * CALL
"""What an ordinary measure of a small class costs."""
_ANSWER_STEPS = 300 * CALL
"""And each better bound that it finds on the way, for each ten rows."""
_KERNEL_CALL_STEPS = 100 * CALL
_OUTLOOK_STEPS = 50 * CALL
_LOOK_UP_STEPS = 15 * CALL


@dataclass
class Tally:
    """What some classes showed. Nothing is counted after one that breaks the claim."""

    counts: Counter[Standing] = field(default_factory=Counter)
    broken: tuple[int, ...] = ()
    highest: Fraction | float = -math.inf
    """A score that one of them is sure to have."""
    most_rows: int = 0
    steps: int = 0

    def add(self, other: "Tally") -> None:
        self.counts += other.counts
        self.broken = self.broken or other.broken
        self.highest = max(self.highest, other.highest)
        self.most_rows = max(self.most_rows, other.most_rows)
        self.steps += other.steps


class _Enough(Exception):
    """Ends a search whose bounds already serve."""

    def __init__(self, value: Real) -> None:
        self.value = value


class Evaluator:
    """Each line of `classes` has a class in its first `sizes` places. An ordinary measure gets `seconds`.

    If they `are_cyclic`, all its classes are closed under rotating the arms.
    """

    def __init__(
        self, scope: Scope, records: Records, budget: Budget, seconds: float, are_cyclic: bool = False
    ) -> None:
        self.scope = scope
        self.records = records
        self.budget = budget
        self.tally = Tally()
        self._seconds = seconds
        self._are_cyclic = are_cyclic
        self._outlooks: dict[tuple[tuple[str, Fraction, Fraction], ...], Outlook] = {}
        # The conditions come first, and of each kind those that a kernel has.
        in_conditions = {each for condition in scope.question.conditions for each in condition.quantities}
        self._quantities = sorted(
            scope.question.quantities,
            key=lambda each: (not most_quick_rows(scope, each, budget.strategy), each not in in_conditions),
        )

    def quick(self, quantity: Quantity, classes: Ints, sizes: Ints, threshold: int | None = None) -> Ints:
        fractions, work = quick_values(
            self.scope, quantity, classes, sizes, self.budget, threshold, self._are_cyclic
        )
        self.tally.steps += work + _KERNEL_CALL_STEPS
        return fractions

    def value(self, quantity: Quantity, rows: Ints) -> Real:
        numerator, denominator = self.quick(quantity, rows[None], np.array([len(rows)]))[0].tolist()
        if denominator:
            return Real.of(Fraction(numerator, denominator))
        return self.ordinary(quantity, rows, lambda _: False)

    def ordinary(self, quantity: Quantity, rows: Ints, is_enough: Callable[[Real], bool]) -> Real:
        """Its search ends once its bounds are enough."""

        def watch(bounds: Bounds) -> None:
            self.tally.steps += _ANSWER_STEPS * (1 + len(rows) // 10)
            value = Real.of(bounds.lower, bounds.upper)
            if not value.is_exact and is_enough(value):
                raise _Enough(value)

        self.tally.steps += MEASURE_STEPS
        budget = self.budget.within(self._seconds)
        context = Context(self.scope.table(rows), self.scope.parameters_of(quantity), budget)
        try:
            result = evaluate(MEASURES[quantity.measure], context, watch)
        except _Enough as enough:
            return enough.value
        self.budget.check()
        return Real.of(result.lower, result.upper)

    def stay_within(self, quantity: Quantity, limit: Fraction, classes: Ints, sizes: Ints) -> Bools:
        """Whether the measure is at most the limit; or at least, if it falls as rows are added."""
        falls = MEASURES[quantity.measure].falls

        def is_sure(value: Real) -> bool:
            return value.low >= limit if falls else value.high <= limit

        def is_decided(value: Real) -> bool:
            return is_sure(value) or (value.high < limit if falls else value.low > limit)

        numerators, denominators = self.quick(quantity, classes, sizes, threshold=int(limit)).T
        excess = numerators - float(limit) * denominators  # This only guides a search, so doubles will do.
        is_within: Bools = ((-excess if falls else excess) <= 1e-9) & (sizes > 0)
        for place in np.flatnonzero(is_within & (denominators == 0)).tolist():
            is_within[place] = is_sure(self.ordinary(quantity, classes[place, : sizes[place]], is_decided))
        return is_within

    def count(self, classes: Ints, sizes: Ints) -> None:
        """Add the classes to the tally in order, up to the first that breaks the claim."""
        self.tally.most_rows = max(self.tally.most_rows, int(sizes.max(initial=0)))
        levels = self.scope.levels(classes, sizes)
        fractions = self._by_kernels(classes, sizes, levels)
        _, kind_of = _kinds(sizes, levels, fractions)
        standing_of_kind: dict[int, Standing] = {}
        counts = self.tally.counts
        for place, kind in enumerate(kind_of.tolist()):
            standing = standing_of_kind.get(kind)
            if standing is None:
                rows = classes[place, : sizes[place]]
                values = self._values(rows, fractions[place])
                standing = self._settled(rows, values)
                if standing is None:
                    standing = self._in_full(rows, values, fractions[place])
                else:  # Records only rise, so the others of its kind cannot matter either.
                    standing_of_kind[kind] = standing
            counts[standing] += 1
            if standing is Standing.BROKEN:
                self.tally.broken = tuple(classes[place, : sizes[place]].tolist())
                return

    def _by_kernels(self, classes: Ints, sizes: Ints, levels: Ints) -> Ints:
        """For each class and quantity, a numerator and a denominator."""
        fractions = np.zeros((len(classes), len(self._quantities), 2), np.int64)
        for column, quantity in enumerate(self._quantities):
            if not most_quick_rows(self.scope, quantity, self.budget.strategy):
                break
            firsts, kind_of = _kinds(sizes, levels, fractions)
            is_open = []
            for first in firsts.tolist():
                rows = classes[first, : sizes[first]]
                is_open.append(self._settled(rows, self._values(rows, fractions[first])) is None)
            open_sizes = np.where(np.array(is_open, bool)[kind_of], sizes, 0)
            fractions[:, column] = self.quick(quantity, classes, open_sizes)
        return fractions

    def _values(self, rows: Ints, fractions: Ints) -> dict[str, Real]:
        values = self.scope.constants(rows)
        for quantity, (numerator, denominator) in zip(self._quantities, fractions.tolist(), strict=True):
            if denominator:
                values[quantity.name] = Real.of(Fraction(numerator, denominator))
            elif bounds := cheap_bounds(quantity.measure, len(rows), self.scope.arms):
                values[quantity.name] = bounds
        return values

    def _outlook(self, values: Values) -> Outlook:
        self.budget.check()
        question = self.scope.question
        key = tuple((name, values[name].low, values[name].high) for name in question.names if name in values)
        self.tally.steps += _LOOK_UP_STEPS
        if key not in self._outlooks:
            self.tally.steps += _OUTLOOK_STEPS
            self._outlooks[key] = question.outlook(values)
        outlook = self._outlooks[key]
        if outlook.counts and outlook.score is not None:
            self.tally.highest = max(self.tally.highest, outlook.score.low)
        return outlook

    def _settled(self, rows: Ints, values: Values) -> Standing | None:
        """Its standing, if these values show that it can neither break the claim nor beat a record."""
        outlook = self._outlook(values)
        if outlook.standing is Standing.EXCLUDED or (
            outlook.standing is Standing.UNDEFINED and outlook.counts
        ):
            return outlook.standing
        if outlook.standing is not Standing.HOLDS:
            return None
        scored = self.scope.scored((), values, outlook.score)
        return None if scored.could_beat(self.records.by_size.get(len(rows))) else Standing.HOLDS

    def _in_full(self, rows: Ints, values: dict[str, Real], fractions: Ints) -> Standing:
        for quantity, denominator in zip(self._quantities, fractions[:, 1].tolist(), strict=True):
            if denominator == 0:

                def is_enough(value: Real, name: str = quantity.name) -> bool:
                    return self._settled(rows, values | {name: value}) is not None

                values[quantity.name] = self.ordinary(quantity, rows, is_enough)
                if standing := self._settled(rows, values):
                    return standing
        outlook = self._outlook(values)
        if self.scope.test is not None:
            outlook = self._by_the_function(rows, outlook)

        scored = self.scope.scored(rows.tolist(), values, outlook.score)
        if outlook.standing is Standing.UNDEFINED:
            return outlook.standing
        if outlook.counts and outlook.score is not None:
            self.records.offer(scored)
            return outlook.standing
        self.records.doubt(scored)
        is_safe = outlook.standing is Standing.HOLDS and not self.scope.question.is_maximum
        return Standing.HOLDS if is_safe else Standing.UNDECIDED

    def _by_the_function(self, rows: Ints, outlook: Outlook) -> Outlook:
        assert self.scope.test is not None
        self.tally.steps += MEASURE_STEPS
        if self.scope.question.is_maximum:
            score = self.scope.score_by_function(rows)
            if score is not None and outlook.counts:
                self.tally.highest = max(self.tally.highest, score.low)
            return Outlook(Standing.UNDEFINED if score is None else Standing.HOLDS, score, outlook.counts)
        holds = self.scope.test(function_class(self.scope.table(rows)))
        return Outlook(Standing.HOLDS if holds else Standing.BROKEN, Real.of(0), outlook.counts)


def _kinds(sizes: Ints, levels: Ints, fractions: Ints) -> tuple[Ints, Ints]:
    """A kind is a size with the values that are known. Give the first class of each, and each one's kind."""
    keys = np.column_stack([sizes, levels, fractions.reshape(len(sizes), fractions.shape[1] * 2)]).astype(
        np.int64
    )
    as_bytes = keys.view(f"V{keys.itemsize * keys.shape[1]}").ravel()  # Far quicker than `axis=0`.
    _, firsts, kind_of = np.unique(as_bytes, return_index=True, return_inverse=True)
    return firsts, kind_of
