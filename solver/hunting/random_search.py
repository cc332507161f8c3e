"""Sharing the random tries among their sources. More go to those that have been paying."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

import numpy as np

from banditdim.solver.hunting.evaluation import Tally
from banditdim.solver.hunting.growth import Group, Growth, Recipe
from banditdim.solver.hunting.records import Records
from banditdim.solver.hunting.scope import Scope
from banditdim.solver.hunting.structures import SOURCES, Draws

Source: TypeAlias = str | Recipe
"""The name of a structure, or a way of growing classes."""

_FIRST_DRAWS = 20
_FIRST_GROWTHS = 2
_MOST_TRIES = 2000
_MOST_GROWTHS = 512
_LEADERS = 8


@dataclass
class _Experience:
    """`dry_jobs` have passed since the source last bettered its `highest` score, or set a record."""

    highest: Fraction | float = -math.inf
    dry_jobs: int = 0
    steps_of_a_try: float | None = None


class RandomSearch:
    """Each structure has a first job. After that, one job in eight seeks new ceilings."""

    def __init__(self, scope: Scope, records: Records, seed: int, jobs_made: int = 0) -> None:
        self.tally = Tally()
        self.jobs_made = jobs_made
        self._scope = scope
        self._records = records
        self._seed = seed
        self._rng = np.random.default_rng((seed, jobs_made))
        self._groups = [Group.CYCLIC] if scope.is_cyclic else list(Group)
        self._untried: list[str] = ["orbits"] if scope.is_cyclic else list(SOURCES)
        self._known: dict[Source, _Experience] = {}

    def jobs(self, count: int, steps: int) -> list[Draws | Growth]:
        return [self._job(steps) for _ in range(count)]

    def _job(self, steps: int) -> Draws | Growth:
        self.jobs_made += 1
        seed = (self._seed, self.jobs_made)
        if self._untried:
            return Draws(seed, self._untried.pop(0), _FIRST_DRAWS, self._leaders())
        if not self._known or self._rng.random() < 1 / 8:
            group = self._groups[self._rng.integers(len(self._groups))]
            return Growth(seed, group, None, _FIRST_GROWTHS)
        source = self._drawn(steps)
        tries = int(min(_MOST_TRIES, 1 + steps / (self._known[source].steps_of_a_try or steps)))
        if isinstance(source, str):
            return Draws(seed, source, tries, self._leaders())
        return Growth(seed, source.group, source.ceilings, min(tries, _MOST_GROWTHS))

    def _drawn(self, steps: int) -> Source:
        """A source's share of the work falls with the rank of its score, and slowly while it is dry."""
        scores = sorted({each.highest for each in self._known.values()}, reverse=True)
        rank_of = {score: rank for rank, score in enumerate(scores, 1)}
        weights = []
        for each in self._known.values():
            share = 1 / rank_of[each.highest] / math.sqrt(1 + each.dry_jobs)
            weights.append(share / max(steps, each.steps_of_a_try or 0))
        return list(self._known)[self._rng.choice(len(weights), p=np.array(weights) / sum(weights))]

    def _leaders(self) -> list[tuple[int, ...]]:
        best_first = sorted(self._records.by_size.values(), key=lambda each: (-each.low, len(each.rows)))
        return [each.rows for each in best_first[:_LEADERS]]

    def take(self, job: Draws | Growth, tally: Tally, source: Source, has_paid: bool) -> None:
        self.tally.add(tally)
        known = self._known.setdefault(source, _Experience())
        known.dry_jobs = 0 if has_paid or tally.highest > known.highest else known.dry_jobs + 1
        known.highest = max(known.highest, tally.highest)
        known.steps_of_a_try = (1 + tally.steps) / job.tries
