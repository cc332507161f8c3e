"""Random classes. Rows are added while the measures that help the claim keep within limits."""

from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TypeAlias

import numpy as np

from banditdim.instances.arrays import Ints
from banditdim.solver.conjecture.claim import Conjecture, Standing
from banditdim.solver.conjecture.reals import Real, Undefined, Unknown
from banditdim.solver.hunting.judging import Judge, Tally, is_compiled
from banditdim.solver.hunting.scope import Scope
from banditdim.solver.measures.registry import MEASURES
from banditdim.solver.search.budget import OutOfTime

Limits: TypeAlias = tuple[tuple[str, Fraction], ...]
_LARGEST, _POOL, _ORDINARY_LOOKS = 512, 4096, 60
"""The most rows of a random class; and how many are offered to it, if its tests are compiled or not."""


@dataclass(frozen=True)
class Growth:
    """A job: grow so many classes side by side. Without `limits`, a random class sets them."""

    seed: tuple[int, int]
    limits: Limits | None = None
    tries: int = 4
    sees_rotations: bool = False

    def run(self, judge: Judge) -> Limits:
        scope, chance = judge.scope, np.random.default_rng(self.seed)
        orbits, lengths, order = self._offers(scope, chance)
        if not len(orbits):
            return ()
        limits = self.limits or _limits(judge, orbits[order[0]], chance)
        most = min(int(dict(limits).get("functions", _LARGEST)), scope.functions)
        tests = [(name, limit) for name, limit in limits if name != "functions"]
        if not all(is_compiled(scope, name) for name, _ in tests):
            order = order[: max(1, self.tries // 4), :_ORDINARY_LOOKS]
        classes, sizes = (
            np.zeros((len(order), most + orbits.shape[1]), np.int64),
            np.zeros(len(order), np.int64),
        )
        for offer in order.T:
            np.put_along_axis(classes, sizes[:, None] + np.arange(orbits.shape[1]), orbits[offer], axis=1)
            larger = (sizes + lengths[offer]) * (sizes + lengths[offer] <= most)
            for name, limit in tests:
                larger *= judge.stay_within(name, limit, classes, larger)
            if ((sizes := np.maximum(sizes, larger)) == most).all():
                break
        judge.tally.steps += 100 * order.size + 10_000 * order.shape[1]
        judge.count(classes[sizes > 0], sizes[sizes > 0])
        return limits

    def _offers(self, scope: Scope, chance: np.random.Generator) -> tuple[Ints, Ints, Ints]:
        """Orbits of rows, which repeat to fill a line; their lengths; and an order of them for each try."""
        base = len(scope.values)
        is_even = scope.swaps_labels or chance.random() < 0.5
        shares = np.full(base, 1 / base) if is_even else chance.dirichlet(np.ones(base))
        if scope.rows <= _POOL:
            digits = scope.digits(np.arange(scope.rows))
        else:
            digits = chance.choice(base, (_POOL, scope.arms), p=shares)
        turns = range(scope.arms if scope.is_cyclic else 1)
        orbits = np.column_stack([np.roll(digits, by, axis=1) @ scope.places for by in turns])
        firsts = np.unique(orbits.min(axis=1), return_index=True)[1]
        lengths = len(turns) // (orbits == orbits[:, :1]).sum(axis=1)
        firsts = firsts[lengths[firsts] <= scope.functions]
        keys = np.log(shares + 1e-9)[digits[firsts]].sum(axis=1) + chance.gumbel(
            size=(self.tries, len(firsts))
        )
        return orbits[firsts], lengths[firsts], (-keys).argsort(axis=1)


def _limits(judge: Judge, orbits: Ints, chance: np.random.Generator) -> Limits:
    """The values, on a random class, of whatever makes the claim safer as rows are added."""
    scope = judge.scope
    most = min(scope.functions, 8 * scope.arms) / orbits.shape[1]
    rows = np.unique(orbits[: max(1, round(max(1, most) ** chance.random()))])
    held: dict[str, Fraction] = {}
    if isinstance(claim := scope.claim, Conjecture):
        values = scope.named(len(rows), {name: judge.value(name, rows) for name in claim.measures})
        sign = Real.of(int(chance.choice([-1, 1])) if claim.comparison == "==" else 1)
        for name in (*claim.measures, "functions"):
            now, falls = values[name], name in MEASURES and MEASURES[name].falls
            later = Real.of(now.low / 3 if falls else 2 * now.high + 2)
            with suppress(Undefined, Unknown):
                if (sign * (claim.gap(values | {name: later}) - claim.gap(values))).high > 1e-30:
                    held[name] = now.low if falls else now.high
    if not held or chance.random() < 1 / 8:  # Some measures fall again on a class that is full.
        held["functions"] = Fraction(len(rows))
    return tuple(held.items())


class RandomSearch:
    """Half of the jobs go to the limits that have left the claim least room, and a quarter try new ones."""

    def __init__(self, scope: Scope, seed: int) -> None:
        self.tally, self._scope, self._seed, self._count = Tally(), scope, seed, 0
        self._chance = np.random.default_rng(seed)
        self._known: dict[Limits, tuple[float, float]] = {}
        """The least room so far, and the steps of a try."""

    def jobs(self, count: int, steps: int) -> list[Growth]:
        return [self._job(steps) for _ in range(count)]

    def _job(self, steps: int) -> Growth:
        self._count += 1
        job = Growth((self._seed, self._count), sees_rotations=self._scope.is_cyclic)
        if not self._known or self._count % 4 == 0:
            return job
        least = min(room for room, _ in self._known.values())
        best = [limits for limits, (room, _) in self._known.items() if room == least or self._count % 4 == 2]
        limits = best[self._chance.integers(len(best))]
        return replace(job, limits=limits, tries=int(min(512, 1 + steps / self._known[limits][1])))

    def take(self, job: Growth, tally: Tally, limits: Limits) -> None:
        self.tally.add(tally)
        self.tally.steps += 1_000_000
        if limits:
            room = min(tally.room, self._known.get(limits, (tally.room,))[0])
            self._known[limits] = room, (1 + tally.steps) / job.tries


def shrunk(scope: Scope, rows: Ints, judge: Judge) -> tuple[Scope, Ints]:
    """The class without the rows and arms that it does not need to break the claim, as far as time allows."""

    def is_broken(within: Scope, smaller: Ints) -> bool:
        judge.scope = within
        return judge.standing(smaller)[0] is Standing.BROKEN

    with suppress(OutOfTime):
        before = None
        while before != (before := (len(rows), scope.arms)):
            for row in rows[::-1]:
                if len(rows) > 1 and is_broken(scope, rows[rows != row]):
                    rows = rows[rows != row]
            for arm in range(scope.arms - 1, -1, -1):
                fewer = replace(scope, arms=scope.arms - 1)
                cut = np.unique(np.delete(scope.digits(rows), arm, axis=1) @ fewer.places)
                if fewer.arms and is_broken(fewer, cut):
                    scope, rows = fewer, cut
    return scope, np.sort(rows)
