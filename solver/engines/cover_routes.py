"""Which method suits a cover, from its structure alone. The benchmark suite is the evidence for each rule."""

import math

import numpy as np

from banditdim.instances.arrays import Bools


def _is_local(hits: Bools) -> bool:
    """Whether some columns are far apart, as on a map or a grid."""
    near = hits[0]
    for _ in range(3):
        near = hits[hits[:, near].any(axis=1)].any(axis=0)
    return not near.all()


def suits_branching(hits: Bools, lower: int, upper: int) -> bool:
    """Whether there are few sets of columns to try, or not too many and the LP is no help.

    The last column of a smaller cover costs no branching.
    """
    most = 10**12 if 3 * lower <= 2 * upper else 10**9
    return min(upper, hits.shape[1] - upper) <= 20 and math.comb(hits.shape[1], upper - 2) <= most


def plain_nodes(hits: Bools) -> int:
    """How long CBC may branch with no cuts. From a good cover that wins, unless the gap is in many places."""
    return 0 if _is_local(hits) else 200_000_000 // int(np.count_nonzero(hits))


def suits_maxsat(hits: Bools, lower: int, upper: int) -> bool:
    """Short clauses propagate well, and a wide gap leaves the LP nothing to prune with."""
    return bool(hits.sum(axis=1).mean() <= (5 if _is_local(hits) else 3) and upper - lower >= 2)
