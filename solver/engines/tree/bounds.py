"""The depth below which no tree has room for all the rows."""

from bisect import bisect_left

import numpy as np

from banditdim.formulations.problems import Goal
from banditdim.solver.engines.tree.builder import Builder
from banditdim.solver.engines.tree.partitions import split
from banditdim.solver.kernels.trees import capacity


def counting_bound(builder: Builder) -> int:
    end = builder.last_node(builder.rows)
    if end is not None:
        return end.depth
    count = len(builder.rows)
    ends_at_good = builder.problem.goal is Goal.PULL
    splits = split(builder.codes, builder.budget)
    served = max(1, int(builder.problem.good.sum(axis=0).max()))
    settled = served if ends_at_good else 0
    replies = int(splits.parts.max())
    removed = np.sort(count - splits.largest.astype(np.int64))[::-1].tolist()

    def has_room(pulls: int) -> bool:
        """Whether a tree has room for all the rows, and after some first pull for its largest part."""
        if capacity(served, settled, replies, removed, pulls, count) < count:
            return False
        return capacity(served, settled, replies, removed, pulls - 1, count) >= int(splits.largest.min())

    pulls = bisect_left(range(len(removed)), True, lo=1, key=has_room)
    return pulls + 1 if ends_at_good else pulls
