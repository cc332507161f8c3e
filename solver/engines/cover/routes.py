"""Which method suits a cover. It goes by the structure alone, and not by the order of rows or columns."""

import math

import numpy as np

from banditdim.instances.hits import Hits, is_sparse, nonzeros
from banditdim.solver.kernels.words import packed
from banditdim.solver.search.budget import Budget
from banditdim.solver.search.strategy import Strategy
from banditdim.solver.symmetry import symmetries


def is_large(hits: Hits, strategy: Strategy) -> bool:
    count, width = hits.shape
    return bool(min(count, width) > strategy.large_columns and nonzeros(hits) < 20 * (count + width))


def suits_orbits(hits: Hits, budget: Budget) -> bool:
    """Whether orbits hold ten columns on average. The few mirror images of a grid do not repay the
    branching.
    """
    return not is_sparse(hits) and 10 * len(np.unique(symmetries(hits, budget).orbits)) <= hits.shape[1]


def is_local(hits: Hits, strategy: Strategy) -> bool:
    """Whether columns are far apart, as on a map: from a typical one, a few steps leave others unreached."""
    if is_sparse(hits) or nonzeros(hits) * hits.shape[1] > 2e9:  # The sets below would take too much memory.
        return bool(hits.sum(axis=1).mean() < 10)
    hits = hits[:, hits.any(axis=0)]
    of_row, of_column = (np.nonzero(each) for each in (hits, hits.T))
    near = packed(np.eye(hits.shape[1], dtype=bool))
    for members in (of_row, of_column) * strategy.local_steps:
        near = np.bitwise_or.reduceat(near[members[1]], np.flatnonzero(np.diff(members[0], prepend=-1)))
    return bool(2 * (np.bitwise_count(near).sum(axis=1) == len(near)).sum() < len(near))


def suits_branching(hits: Hits, upper: int, strategy: Strategy) -> bool:
    """Whether there are few sets of columns to try. The last column of a smaller cover costs no branching."""
    return (
        min(upper, hits.shape[1] - upper) <= 30
        and math.comb(hits.shape[1], upper - 2) <= strategy.branching_sets
    )


def suits_frontier(hits: Hits, gap: int, strategy: Strategy) -> bool:
    """A solver soon closes a small gap, and a cover that is not local is never narrow."""
    is_small = not is_sparse(hits) and hits.shape[1] <= strategy.large_columns
    return bool(strategy.frontier_rows and gap >= 2 and is_small and is_local(hits, strategy))


def plain_nodes(hits: Hits, strategy: Strategy) -> int:
    """How long CBC may branch with no cuts."""
    return 0 if is_local(hits, strategy) else strategy.plain_work // nonzeros(hits)


def suits_cores(hits: Hits, gap: int, strategy: Strategy) -> bool:
    """On a local cover, MaxSAT often needs few conflicts."""
    return is_local(hits, strategy) and suits_maxsat(hits, gap, strategy)


def suits_maxsat(hits: Hits, gap: int, strategy: Strategy) -> bool:
    """Short clauses propagate well, and a wide gap leaves the LP nothing to prune with."""
    longest = strategy.local_maxsat_row if is_local(hits, strategy) else strategy.maxsat_row
    return bool(hits.sum(axis=1).mean() <= longest and gap >= 2)
