"""A cover whose rows are pairs is a vertex cover.

What a least one leaves out is a largest independent set.
"""

import numpy as np

from banditdim.instances.arrays import Bools, Ints
from banditdim.instances.table.incidence import Incidence
from banditdim.solver.kernels import independent_sets as kernel
from banditdim.solver.kernels.running import Outcome, Runner
from banditdim.solver.kernels.words import packed, words_for
from banditdim.solver.search.budget import Effort


class PairSearch:
    """For covers of fewer than `size` columns."""

    def __init__(self, hits: Incidence, size: int) -> None:
        width = hits.width
        ones, others = hits.by_row.members.reshape(-1, 2).T
        is_adjacent = np.zeros((width, width), bool)
        is_adjacent[ones, others] = is_adjacent[others, ones] = True
        self._order = _highest_degrees_last(is_adjacent)
        neighbours = packed(is_adjacent[np.ix_(self._order, self._order)])

        words = words_for(width)
        self._stack = kernel.Stack(
            taken=np.zeros((width + 1, words), np.uint64),
            sizes=np.zeros(width + 1, np.int64),
            free=np.zeros((width + 1, words), np.uint64),
            branches=np.zeros((width + 1, words), np.uint64),
        )
        self._stack.free[0] = packed(np.ones((1, width), bool))
        cliques = kernel.Cliques(
            members=np.zeros(width, np.int64),
            starts=np.zeros(width + 1, np.int64),
            clique_of=np.zeros(width, np.int64),
            unused=np.zeros(words, np.uint64),
            pool=np.zeros(words, np.uint64),
        )
        propagation = kernel.Propagation(
            alive=np.zeros(words, np.uint64),
            left=np.zeros(width, np.int64),
            causes=np.zeros(width, np.int64),
            queue=np.zeros(width, np.int64),
            is_in_conflict=np.zeros(width, bool),
        )
        start = kernel.Position(depth=0, is_new=True, best=width - size)
        data = (neighbours, self._stack, cliques, propagation)
        self._runner = Runner(kernel.search, data, start, stride=width * words)

    def smaller(self, effort: Effort) -> list[int] | None:
        """A cover that is smaller than the last, or None if there is none."""
        if self._runner.run(effort) is Outcome.EXHAUSTED:
            return None
        taken = self._stack.taken[self._runner.position.depth].astype("<u8")
        is_taken = np.unpackbits(taken.view(np.uint8), count=len(self._order), bitorder="little")
        return sorted(self._order[is_taken == 0].tolist())


def _highest_degrees_last(is_adjacent: Bools) -> Ints:
    """Again and again, a vertex of the highest degree is removed, and put before those removed so far."""
    degrees = is_adjacent.sum(axis=1)
    removed = []
    for _ in range(len(degrees)):
        vertex = int(degrees.argmax())
        removed.append(vertex)
        degrees -= is_adjacent[vertex]
        degrees[vertex] = -len(degrees)
    return np.array(removed[::-1])
