"""For each number of arms, the least worst regret, found by searching among the table's own regrets."""

import math
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from banditdim.formulations.problems import PartialCover
from banditdim.formulations.regrets import Regret, RegretTable
from banditdim.solver.engines.cover.partial_cover import search_partial_cover
from banditdim.solver.engines.cover.search import CoverAnswer
from banditdim.solver.search.anytime import is_decided, until_decided
from banditdim.solver.search.budget import Budget, OutOfTime

_SAMPLE = 15


@dataclass
class WorstRegretBounds:
    """For one size: `columns` have a worst regret of `upper`, and none have one below `lower`.

    `proof` is the cover that set `lower`. Below `tried`, the quick methods found nothing.
    """

    columns: tuple[int, ...] = ()
    lower: Regret = Fraction(0)
    upper: Regret = math.inf
    tried: Regret = Fraction(0)
    proof: CoverAnswer | None = None


class WorstRegretCurve:
    """Every cover that is found, and every one that is ruled out, serves all the sizes."""

    def __init__(
        self, regrets: RegretTable, sizes: Iterable[int], max_uncovered: int = 0, keep: tuple[int, ...] = ()
    ) -> None:
        self.at = {size: WorstRegretBounds() for size in sorted(sizes)}
        self._regrets = regrets
        self._max_uncovered = max_uncovered
        self._keep = keep
        self._rng = np.random.RandomState(0)

    def offer(self, columns: Collection[int]) -> None:
        worst = self._regrets.worst(columns, self._max_uncovered)
        for size, bounds in self.at.items():
            if size < len(columns):
                continue
            if worst >= bounds.upper:
                break
            bounds.columns = tuple(columns)
            bounds.upper = worst

    def narrow(self, budget: Budget) -> Iterator[None]:
        """Yield after each cover. Quick methods go over all the sizes first, so a time-out leaves a curve."""
        waiting = self._rng.permutation(list(self.at)).tolist()
        while waiting:
            for size in waiting:
                bounds = self.at[size]
                if bounds.tried < bounds.upper:
                    self._probe(size, self._between(bounds.tried, bounds.upper), budget, is_quick=True)
                    yield None
            waiting = [size for size in waiting if self.at[size].tried < self.at[size].upper]
        for size, bounds in self.at.items():
            # The known cover is mostly the best, and then one proof settles the size.
            is_halving = False
            while bounds.lower < bounds.upper:
                limit = self._between(bounds.lower, bounds.upper) if is_halving else bounds.upper
                self._probe(size, limit, budget, is_quick=False)
                yield None
                is_halving = not is_halving

    def _between(self, low: Regret, high: Regret) -> Regret:
        """A regret of the table, above `low` and at most `high`: the median of a sample of those."""
        regrets = self._regrets
        cells = np.flatnonzero(regrets.within(high) & ~regrets.within(low))
        if len(cells) == 0:
            return high
        sample = cells[self._rng.randint(len(cells), size=_SAMPLE)]
        tasks, arms = np.divmod(sample, regrets.width)
        _, median = regrets.least(regrets.ranks[tasks, arms], tasks, _SAMPLE // 2 + 1)
        return median

    def _probe(self, size: int, limit: Regret, budget: Budget, is_quick: bool) -> None:
        """Ask whether that many arms keep the worst regret below the limit."""
        budget.check()
        problem = PartialCover(self._regrets.within(limit, strictly=True), self._max_uncovered, self._keep)
        hint = next((bounds.columns for bounds in self.at.values() if bounds.upper < limit), ())
        found = until_decided(search_partial_cover(problem, budget, size, hint, is_quick), size)
        self.offer(found.columns)
        for other, bounds in self.at.items():
            is_too_small = other < found.lower
            if is_too_small and bounds.lower < limit:
                bounds.lower = limit
                bounds.proof = found.plain
            if is_too_small or (other == size and size < found.upper):
                bounds.tried = max(bounds.tried, limit)
        if not is_quick and not is_decided(found, size):
            raise OutOfTime
