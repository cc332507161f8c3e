"""Random classes. Rows are added while the measures that help the claim keep within limits."""

from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple, TypeAlias

import numpy as np

from banditdim.instances.arrays import Ints
from banditdim.solver.conjecture.claim import Conjecture, Standing
from banditdim.solver.conjecture.reals import Real, Undefined, Unknown
from banditdim.solver.hunting.evaluation import Evaluator, Tally
from banditdim.solver.hunting.quick_values import has_quick_value
from banditdim.solver.hunting.scope import Scope
from banditdim.solver.measures.registry import MEASURES
from banditdim.solver.search.budget import Budget, OutOfTime
from banditdim.solver.search.strategy import CALL

Limits: TypeAlias = tuple[tuple[str, Fraction], ...]

_MOST_ROWS = 512
_POOL = 4096
"""How many rows are offered to a class."""
_POOL_FOR_ORDINARY_MEASURES = 60
_MOST_TRIES = 512


class _Offers(NamedTuple):
    """Orbits of rows, which repeat to fill a line; their lengths; and an order of them for each try."""

    orbits: Ints
    lengths: Ints
    orders: Ints


@dataclass(frozen=True)
class Growth:
    """A job: grow so many classes side by side. Without `limits`, a random class sets them."""

    seed: tuple[int, int]
    limits: Limits | None = None
    tries: int = 4
    are_cyclic: bool = False

    def run(self, evaluator: Evaluator) -> Limits:
        scope = evaluator.scope
        rng = np.random.default_rng(self.seed)
        orbits, lengths, orders = self._offers(scope, rng)
        if len(orbits) == 0:
            return ()
        limits = self.limits or _limits(evaluator, orbits[orders[0]], rng)
        on_measures = dict(limits)
        most_rows = min(int(on_measures.pop("functions", _MOST_ROWS)), scope.functions)
        if not all(has_quick_value(scope, name) for name in on_measures):
            orders = orders[: max(1, self.tries // 4), :_POOL_FOR_ORDINARY_MEASURES]

        line = orbits.shape[1]
        classes = np.zeros((len(orders), most_rows + line), np.int64)
        sizes = np.zeros(len(orders), np.int64)
        for offered in orders.T:
            # Each class gets its offer behind its rows, and keeps it by taking the larger size.
            np.put_along_axis(classes, sizes[:, None] + np.arange(line), orbits[offered], axis=1)
            larger = sizes + lengths[offered]
            larger[larger > most_rows] = 0
            for name, limit in on_measures.items():
                larger[~evaluator.stay_within(name, limit, classes, larger)] = 0
            sizes = np.maximum(sizes, larger)
            if (sizes == most_rows).all():
                break
        evaluator.tally.steps += 100 * orders.size + 10 * CALL * orders.shape[1]
        evaluator.count(classes[sizes > 0], sizes[sizes > 0])
        return limits

    def _offers(self, scope: Scope, rng: np.random.Generator) -> _Offers:
        base = len(scope.values)
        is_even = scope.swaps_labels or rng.random() < 0.5
        shares = np.full(base, 1 / base) if is_even else rng.dirichlet(np.ones(base))
        if scope.rows <= _POOL:
            digits = scope.digits(np.arange(scope.rows))
        else:
            digits = rng.choice(base, (_POOL, scope.arms), p=shares)
        turns = scope.arms if scope.is_cyclic else 1
        orbits = np.column_stack([np.roll(digits, turn, axis=1) @ scope.places for turn in range(turns)])
        lengths = turns // (orbits == orbits[:, :1]).sum(axis=1)
        distinct = np.unique(orbits.min(axis=1), return_index=True)[1]
        kept = distinct[lengths[distinct] <= scope.functions]
        # Sorting by log-likelihood plus Gumbel noise draws them in proportion, without replacement.
        likelihoods = np.log(shares + 1e-9)[digits[kept]].sum(axis=1)
        keys = likelihoods + rng.gumbel(size=(self.tries, len(kept)))
        return _Offers(orbits[kept], lengths[kept], (-keys).argsort(axis=1))


def _limits(evaluator: Evaluator, orbits: Ints, rng: np.random.Generator) -> Limits:
    """The values, on a random class, of whatever makes the claim safer as rows are added."""
    scope = evaluator.scope
    most_orbits = max(1, min(scope.functions, 8 * scope.arms) / orbits.shape[1])
    rows = np.unique(orbits[: round(most_orbits ** rng.random())])
    limits: dict[str, Fraction] = {}
    claim = scope.claim
    if isinstance(claim, Conjecture):
        values = scope.named(len(rows), {name: evaluator.value(name, rows) for name in claim.measures})
        side = Real.of(int(rng.choice([-1, 1])) if claim.comparison == "==" else 1)
        for name in (*claim.measures, "functions"):
            now = values[name]
            falls = name in MEASURES and MEASURES[name].falls
            with_more_rows = Real.of(now.low / 3 if falls else 2 * now.high + 2)
            with suppress(Undefined, Unknown):
                gain = side * (claim.gap(values | {name: with_more_rows}) - claim.gap(values))
                if gain.high > 1e-30:
                    limits[name] = now.low if falls else now.high
    if not limits or rng.random() < 1 / 8:  # Some measures fall again on a class that is full.
        limits["functions"] = Fraction(len(rows))
    return tuple(limits.items())


class _Experience(NamedTuple):
    least_room: float
    steps_of_a_try: float


class RandomSearch:
    """Of four jobs, two go to the limits that have left least room, one to any, and one to new ones."""

    def __init__(self, scope: Scope, seed: int) -> None:
        self.tally = Tally()
        self._scope = scope
        self._seed = seed
        self._jobs_made = 0
        self._rng = np.random.default_rng(seed)
        self._known: dict[Limits, _Experience] = {}

    def jobs(self, count: int, steps: int) -> list[Growth]:
        return [self._job(steps) for _ in range(count)]

    def _job(self, steps: int) -> Growth:
        self._jobs_made += 1
        turn = self._jobs_made % 4
        job = Growth((self._seed, self._jobs_made), are_cyclic=self._scope.is_cyclic)
        if not self._known or turn == 0:
            return job
        candidates = list(self._known)
        if turn != 2:
            least = min(each.least_room for each in self._known.values())
            candidates = [limits for limits in candidates if self._known[limits].least_room == least]
        limits = candidates[self._rng.integers(len(candidates))]
        tries = min(_MOST_TRIES, 1 + steps / self._known[limits].steps_of_a_try)
        return replace(job, limits=limits, tries=int(tries))

    def take(self, job: Growth, tally: Tally, limits: Limits) -> None:
        self.tally.add(tally)
        self.tally.steps += 1000 * CALL
        if not limits:
            return
        room = tally.room
        if limits in self._known:
            room = min(room, self._known[limits].least_room)
        self._known[limits] = _Experience(room, (1 + tally.steps) / job.tries)


def shrunk(scope: Scope, rows: Ints, budget: Budget, seconds: float) -> tuple[Scope, Ints]:
    """The class without the rows and arms that it does not need to break the claim, as far as time allows."""

    def is_broken(within: Scope, smaller: Ints) -> bool:
        standing, _ = Evaluator(within, budget, seconds).standing(smaller)
        return standing is Standing.BROKEN

    with suppress(OutOfTime):
        has_shrunk = True
        while has_shrunk:
            has_shrunk = False
            for row in rows[::-1]:
                if len(rows) > 1 and is_broken(scope, rows[rows != row]):
                    rows = rows[rows != row]
                    has_shrunk = True
            for arm in reversed(range(scope.arms)):
                narrower = replace(scope, arms=scope.arms - 1)
                cut = np.unique(np.delete(scope.digits(rows), arm, axis=1) @ narrower.places)
                if narrower.arms > 0 and is_broken(narrower, cut):
                    scope = narrower
                    rows = cut
                    has_shrunk = True
    return scope, np.sort(rows)
