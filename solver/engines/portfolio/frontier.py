"""For each number of arms, the least worst regret, found by searching among the table's own regrets."""

import math
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from banditdim.formulations.problems import PartialCover
from banditdim.formulations.regrets import Regret, RegretTable
from banditdim.solver.engines.cover.search import CoverAnswer
from banditdim.solver.engines.portfolio.partial_cover import search_partial_cover
from banditdim.solver.search.budget import Budget, OutOfTime


@dataclass
class Reach:
    """For one size: `columns` have a worst regret of `upper`, and none have one below `lower`.

    `proof` is the cover that set `lower`. Below `tried`, the quick methods found nothing.
    """

    columns: tuple[int, ...] = ()
    lower: Regret = Fraction(0)
    upper: Regret = math.inf
    tried: Regret = Fraction(0)
    proof: CoverAnswer | None = None


class Frontier:
    """Every cover that is found, and every one that is ruled out, serves all the sizes."""

    def __init__(
        self, regrets: RegretTable, sizes: Iterable[int], spare: int = 0, keep: tuple[int, ...] = ()
    ) -> None:
        self._regrets, self._spare, self._keep = regrets, spare, keep
        self.reaches = {size: Reach() for size in sorted(sizes)}
        self._random = np.random.RandomState(0)

    def offer(self, columns: Collection[int]) -> None:
        worst = self._regrets.worst(columns, self._spare)
        for size, reach in self.reaches.items():
            if size >= len(columns):
                if worst >= reach.upper:
                    break
                reach.columns, reach.upper = tuple(columns), worst

    def narrow(self, budget: Budget) -> Iterator[None]:
        """Yield after each cover. Quick methods go over all the sizes first, so a time-out leaves a curve."""
        waiting = self._random.permutation(list(self.reaches)).tolist()
        while waiting:
            for size in waiting:
                reach = self.reaches[size]
                if reach.tried < reach.upper:
                    self._probe(size, self._between(reach.tried, reach.upper), budget, prove=False)
                    yield None
            waiting = [size for size in waiting if self.reaches[size].tried < self.reaches[size].upper]
        for size, reach in self.reaches.items():
            # The known cover is mostly the best, and then one proof settles the size.
            is_halving = False
            while reach.lower < reach.upper:
                limit = self._between(reach.lower, reach.upper) if is_halving else reach.upper
                self._probe(size, limit, budget, prove=True)
                yield None
                is_halving = not is_halving

    def _between(self, low: Regret, high: Regret) -> Regret:
        """A regret of the table, above `low` and at most `high`, near the middle of those."""
        cells = np.flatnonzero(self._regrets.within(high) & ~self._regrets.within(low))
        if not len(cells):
            return high
        tasks, arms = np.divmod(cells[self._random.randint(len(cells), size=15)], self._regrets.width)
        return self._regrets.least(self._regrets.ranks[tasks, arms], tasks, 8)[1]

    def _probe(self, size: int, limit: Regret, budget: Budget, prove: bool) -> None:
        """Ask whether that many arms keep the worst regret below the limit."""
        budget.check()
        problem = PartialCover(self._regrets.within(limit, strictly=True), self._spare, self._keep)
        hint = next((reach.columns for reach in self.reaches.values() if reach.upper < limit), ())
        with closing(search_partial_cover(problem, budget, size, hint, prove)) as search:
            found = next(search)
            try:
                while found.lower <= size < found.upper and (later := next(search, None)):
                    found = later
            finally:
                self.offer(found.columns)
                for smaller, reach in self.reaches.items():
                    if smaller < found.lower and reach.lower < limit:
                        reach.lower, reach.proof = limit, found.plain
                    if smaller < found.lower or smaller == size < found.upper:
                        reach.tried = max(reach.tried, limit)
        if prove and found.lower <= size < found.upper:
            raise OutOfTime
