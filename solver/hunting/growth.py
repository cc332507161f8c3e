"""Classes that are as large as a ceiling allows.

Most measures only grow when rows are added. So those that should be small get a ceiling, rows or whole orbits
are added while it holds, and the others are worked out on what is left at the end.
"""

from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from typing import NamedTuple, TypeAlias

import numpy as np

from banditdim.instances.arrays import Ints
from banditdim.solver.conjecture.claim import Conjecture
from banditdim.solver.conjecture.formula import Expression, Quantity, Values
from banditdim.solver.conjecture.reals import Real, Undefined, Unknown
from banditdim.solver.hunting.evaluation import Evaluator
from banditdim.solver.hunting.quick_values import most_quick_rows
from banditdim.solver.hunting.scope import Scope
from banditdim.solver.hunting.shattering import Shattering
from banditdim.solver.hunting.structures import random_order
from banditdim.solver.measures.registry import MEASURES
from banditdim.solver.search.strategy import CALL

Ceilings: TypeAlias = tuple[tuple[Quantity, Fraction], ...]

_VC = Quantity("vc")
_MOST_ROWS = 512
_POOL = 4096
"""How many rows are offered to a class."""
_LONGEST_GROWTH = 400_000_000
"""In steps. The classes are then tried as they are."""


class Group(StrEnum):
    """Under which permutations of the arms a class is closed."""

    NONE = "none"
    CYCLIC = "cyclic"
    RANDOM = "random"


class Recipe(NamedTuple):
    ceilings: Ceilings
    group: Group


class _Offers(NamedTuple):
    """Orbits of rows, which repeat to fill a line; their lengths; and an order of them for each try."""

    orbits: Ints
    lengths: Ints
    orders: Ints


@dataclass(frozen=True)
class Growth:
    """A job: grow so many classes side by side. Without `ceilings`, a random class sets them."""

    seed: tuple[int, int]
    group: Group
    ceilings: Ceilings | None
    tries: int

    @property
    def are_cyclic(self) -> bool:
        return self.group is Group.CYCLIC

    def run(self, evaluator: Evaluator) -> Recipe:
        scope = evaluator.scope
        rng = np.random.default_rng(self.seed)
        offers = self._offers(scope, rng)
        orbits, _, orders = offers
        if len(orbits) == 0:
            return Recipe((), self.group)
        ceilings = self.ceilings
        if ceilings is None:
            ceilings = _ceilings(evaluator, np.unique(orbits[orders[0, : _some(scope, orbits, rng)]]), rng)
        quick_rows = (most_quick_rows(scope, each, evaluator.budget.strategy) for each, _ in ceilings)
        most_rows = min(_MOST_ROWS, scope.functions, *(rows or _MOST_ROWS for rows in quick_rows))
        if not ceilings or rng.random() < 1 / 8:  # Some measures fall again on a class that is full.
            most_rows = min(most_rows, _some(scope, orbits, rng) * orbits.shape[1])

        classes, sizes = self._grown(evaluator, offers, dict(ceilings), most_rows)
        evaluator.count(classes[sizes > 0], sizes[sizes > 0])
        return Recipe(ceilings, self.group)

    def _grown(
        self, evaluator: Evaluator, offers: _Offers, ceilings: dict[Quantity, Fraction], most_rows: int
    ) -> tuple[Ints, Ints]:
        """The classes, as the lines of one array; and their sizes."""
        scope = evaluator.scope
        tally = evaluator.tally
        orbits, lengths, orders = offers
        shattering = None
        if _VC in ceilings and Shattering.fits(scope, int(ceilings[_VC]), orbits):
            shattering = Shattering(scope, int(ceilings.pop(_VC)), orbits, len(orders), self.are_cyclic)
            tally.steps += shattering.steps_to_start

        line = orbits.shape[1]
        classes = np.zeros((len(orders), most_rows + line), np.int64)
        sizes = np.zeros(len(orders), np.int64)
        for offered in orders.T:
            evaluator.budget.check()
            # Each class gets its offer behind its rows, and keeps it by taking the larger size.
            np.put_along_axis(classes, sizes[:, None] + np.arange(line), orbits[offered], axis=1)
            larger = sizes + lengths[offered]
            larger[larger > most_rows] = 0
            if shattering:
                larger[~shattering.allows(offered)] = 0
            for quantity, ceiling in ceilings.items():
                larger[~evaluator.stay_within(quantity, ceiling, classes, larger)] = 0
            if shattering:
                shattering.add(offered, larger > 0)
                tally.steps += shattering.steps_of_an_offer
            sizes = np.maximum(sizes, larger)
            tally.steps += 10 * line * len(orders) + 20 * CALL
            if (sizes == most_rows).all() or tally.steps > _LONGEST_GROWTH:
                break
        return classes, sizes

    def _offers(self, scope: Scope, rng: np.random.Generator) -> _Offers:
        base = len(scope.values)
        is_even = scope.swaps_labels or rng.random() < 0.5
        shares = np.full(base, 1 / base) if is_even else rng.dirichlet(np.ones(base))
        if scope.rows <= _POOL:
            digits = scope.digits(np.arange(scope.rows))
        else:
            digits = rng.choice(base, (_POOL, scope.arms), p=shares)
        powers = self._powers(scope.arms, rng)
        orbits = np.column_stack([digits[:, power] @ scope.places for power in powers])
        lengths = len(powers) // (orbits == orbits[:, :1]).sum(axis=1)
        distinct = np.unique(orbits.min(axis=1), return_index=True)[1]
        kept = distinct[lengths[distinct] <= scope.functions]
        # Sorting by log-likelihood plus Gumbel noise draws them in proportion, without replacement.
        likelihoods = np.log(shares + 1e-9)[digits[kept]].sum(axis=1)
        keys = likelihoods + rng.gumbel(size=(self.tries, len(kept)))
        return _Offers(orbits[kept], lengths[kept], (-keys).argsort(axis=1))

    def _powers(self, arms: int, rng: np.random.Generator) -> list[Ints]:
        """Of one permutation of the arms. If it has too many, the class is closed under none."""
        identity = np.arange(arms)
        if self.group is Group.NONE:
            return [identity]
        order = np.roll(identity, 1) if self.group is Group.CYCLIC else random_order(arms, rng)
        powers: list[Ints] = [identity]
        while not np.array_equal(powers[-1][order], identity):
            if len(powers) > 2 * arms:
                return [identity]
            powers.append(powers[-1][order])
        return powers


def _some(scope: Scope, orbits: Ints, rng: np.random.Generator) -> int:
    """A random number of orbits. Each order of magnitude is as likely."""
    most = max(1, min(scope.functions, 8 * scope.arms) / orbits.shape[1])
    return round(float(most ** rng.random()))


def _ceilings(evaluator: Evaluator, rows: Ints, rng: np.random.Generator) -> Ceilings:
    """The value on these rows of each measure that more rows would turn against the score or a condition."""
    scope = evaluator.scope
    question = scope.question
    values = scope.constants(rows)
    values |= {quantity.name: evaluator.value(quantity, rows) for quantity in question.quantities}
    side = int(rng.choice([-1, 1]))
    ceilings = {}
    for quantity in question.quantities:
        now = values[quantity.name]
        falls = MEASURES[quantity.measure].falls
        later = values | {quantity.name: Real.of(now.low / 3 if falls else 2 * now.high + 2)}
        gains = [_gain(question.aim, values, later, side)] if question.aim else []
        # An equation among the conditions needs a ceiling whichever side the measure is on.
        gains += [-_gain(each, values, later, sign) for each in question.conditions for sign in (-1, 1)]
        if min(gains, default=0) < 0:
            ceilings[quantity] = now.low if falls else now.high
    return tuple(ceilings.items())


def _gain(formula: Conjecture | Expression, now: Values, later: Values, side: int) -> int:
    """1 if its score rises, and −1 if it falls. An equation can break on either `side`."""
    with suppress(Undefined, Unknown):
        if isinstance(formula, Expression):
            gain = formula.value(later) - formula.value(now)
        else:
            gain = formula.excess(later) - formula.excess(now)
            if formula.comparison == "==":
                gain *= Real.of(side)
        if gain.low > 0 or gain.high < 0:
            return 1 if gain.low > 0 else -1
    return 0
