"""Sharing the random tries among their sources. More go to those that have been paying."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias, TypeVar

import numpy as np

from banditdim.solver.hunting.evaluation import Tally
from banditdim.solver.hunting.growth import Ceilings, Group, Growth, Recipe
from banditdim.solver.hunting.records import Records
from banditdim.solver.hunting.scope import Scope
from banditdim.solver.hunting.structures import SOURCES, Draws, Starts

Source: TypeAlias = str | Recipe
"""The name of a structure, or a way of growing classes."""
S = TypeVar("S", bound=Source)

_FIRST_DRAWS = 20
_FIRST_GROWTHS = 2
_MOST_TRIES = 2000
_MOST_GROWTHS = 512
_LEADERS = 8
_SHARE_OF_GROUP = {Group.CYCLIC: 4, Group.RANDOM: 2, Group.NONE: 1}
"""A larger group leaves fewer orbits to choose among, and so its classes are quicker to grow."""


@dataclass
class _Experience:
    """`dry_jobs` have passed since the source last bettered its `highest` score, or set a record."""

    highest: Fraction | float = -math.inf
    dry_jobs: int = 0
    most_rows: int = 1
    steps_of_a_try: float | None = None


class RandomSearch:
    """The user's own classes come first, and then a job for each structure.

    After that, one job in eight seeks new ceilings.
    """

    def __init__(self, scope: Scope, records: Records, seed: int, jobs_made: int = 0) -> None:
        self.tally = Tally()
        self.jobs_made = jobs_made
        self._scope = scope
        self._records = records
        self._seed = seed
        self._rng = np.random.default_rng((seed, jobs_made))
        self._groups = [Group.CYCLIC] if scope.is_cyclic else list(Group)
        self._untried: list[str] = ["orbits"] if scope.is_cyclic else list(SOURCES)
        self._are_starts_untried = bool(scope.starts)
        self._known: dict[Source, _Experience] = {}

    def jobs(self, count: int, steps: int) -> Sequence[Starts | Draws | Growth]:
        if self._are_starts_untried:
            self._are_starts_untried = False
            return [Starts()]
        return [self._job(steps) for _ in range(count)]

    def _job(self, steps: int) -> Draws | Growth:
        self.jobs_made += 1
        seed = (self._seed, self.jobs_made)
        if self._untried:
            return Draws(seed, self._untried.pop(0), _FIRST_DRAWS, self._leaders())
        if not any(isinstance(source, str) for source in self._known) or self._rng.random() < 1 / 8:
            group = self._groups[self._rng.integers(len(self._groups))]
            return Growth(seed, group, None, _FIRST_GROWTHS)
        source = self._drawn(steps)
        tries = int(
            min(_MOST_TRIES, 1 + steps / (self._known[source].steps_of_a_try or steps / _FIRST_GROWTHS))
        )
        if isinstance(source, str):
            return Draws(seed, source, tries, self._leaders())
        return Growth(seed, source.group, source.ceilings, min(tries, _MOST_GROWTHS))

    def _drawn(self, steps: int) -> Source:
        """Structures pay early or not at all, so they yield to growth. That picks its ceilings, then a group.

        A higher ceiling mostly starts with a lower score. So it is not held against those of the structures.
        """
        structures = [source for source in self._known if isinstance(source, str)]
        recipes = [source for source in self._known if not isinstance(source, str)]
        dry_jobs = min(self._known[source].dry_jobs for source in structures)
        if not recipes or self._rng.random() < max(1 / 5, 3 / (4 + dry_jobs)):
            return self._by_merit(structures, steps)
        best_with: dict[Ceilings, Recipe] = {}
        for recipe in sorted(recipes, key=lambda recipe: self._known[recipe].highest):
            best_with[recipe.ceilings] = recipe
        ceilings = self._by_merit(list(best_with.values()), steps).ceilings
        return self._by_merit(
            [recipe for recipe in recipes if recipe.ceilings == ceilings], steps, by_group=True
        )

    def _by_merit(self, sources: Sequence[S], steps: int, by_group: bool = False) -> S:
        """A source's share of the work falls with the rank of its score, and while it is dry.

        Small classes are soon exhausted, so a source of large ones gets more tries.
        """
        experiences = [self._known[source] for source in sources]
        scores = sorted({each.highest for each in experiences}, reverse=True)
        rank_of = {score: rank for rank, score in enumerate(scores, 1)}
        weights = []
        for source, each in zip(sources, experiences, strict=True):
            share = 1 / rank_of[each.highest] / (1 + each.dry_jobs / each.most_rows)
            if by_group and isinstance(source, Recipe):
                share *= _SHARE_OF_GROUP[source.group]
            weights.append(share / max(steps, each.steps_of_a_try or 0))
        return sources[self._rng.choice(len(weights), p=np.array(weights) / sum(weights))]

    def _leaders(self) -> list[tuple[int, ...]]:
        best_first = sorted(self._records.by_size.values(), key=lambda each: (-each.low, len(each.rows)))
        return [*self._scope.starts, *(each.rows for each in best_first[:_LEADERS])]

    def take(self, job: Draws | Growth, tally: Tally, source: Source, has_paid: bool) -> None:
        self.tally.add(tally)
        known = self._known.setdefault(source, _Experience())
        known.dry_jobs = 0 if has_paid or tally.highest > known.highest else known.dry_jobs + 1
        known.most_rows = max(known.most_rows, tally.most_rows)
        known.highest = max(known.highest, tally.highest)
        known.steps_of_a_try = (1 + tally.steps) / job.tries
        if isinstance(source, Recipe):  # Each group gets a turn at these ceilings.
            for group in self._groups:
                self._known.setdefault(Recipe(source.ceilings, group), _Experience(known.highest))
