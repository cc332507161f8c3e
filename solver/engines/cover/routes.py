"""Which method suits a cover. It goes by the structure alone, and not by the order of rows or columns."""

import math

import numpy as np

from banditdim.instances.arrays import Bools
from banditdim.solver.kernels.words import packed
from banditdim.solver.search.strategy import Strategy


def is_local(hits: Bools, strategy: Strategy) -> bool:
    """Whether columns are far apart, as on a map: from a typical one, a few steps leave others unreached."""
    if np.count_nonzero(hits) * hits.shape[1] > 2e9:  # The sets below would take too much memory.
        return bool(hits.mean() < 0.002)
    hits = hits[:, hits.any(axis=0)]
    of_row, of_column = (np.nonzero(each) for each in (hits, hits.T))
    near = packed(np.eye(hits.shape[1], dtype=bool))
    for members in (of_row, of_column) * strategy.local_steps:
        near = np.bitwise_or.reduceat(near[members[1]], np.flatnonzero(np.diff(members[0], prepend=-1)))
    return bool(2 * (np.bitwise_count(near).sum(axis=1) == len(near)).sum() < len(near))


def suits_branching(hits: Bools, upper: int, strategy: Strategy) -> bool:
    """Whether there are few sets of columns to try. The last column of a smaller cover costs no branching."""
    return (
        min(upper, hits.shape[1] - upper) <= 30
        and math.comb(hits.shape[1], upper - 2) <= strategy.branching_sets
    )


def plain_nodes(hits: Bools, strategy: Strategy) -> int:
    """How long CBC may branch with no cuts."""
    return 0 if is_local(hits, strategy) else strategy.plain_work // int(np.count_nonzero(hits))


def suits_maxsat(hits: Bools, gap: int, strategy: Strategy) -> bool:
    """Short clauses propagate well, and a wide gap leaves the LP nothing to prune with."""
    longest = strategy.local_maxsat_row if is_local(hits, strategy) else strategy.maxsat_row
    return bool(hits.sum(axis=1).mean() <= longest and gap >= 2)
