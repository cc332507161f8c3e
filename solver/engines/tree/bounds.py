"""The depth below which no tree has room for all the rows."""

from bisect import bisect_left

import numpy as np

from banditdim.formulations.problems import Goal
from banditdim.solver.engines.tree.nodes import Builder
from banditdim.solver.engines.tree.partitions import split
from banditdim.solver.kernels.trees import room


def counting_bound(builder: Builder) -> int:
    if end := builder.last_node(builder.rows):
        return end.depth
    count, is_pulled = len(builder.rows), builder.problem.goal is Goal.PULL
    found, served = split(builder.codes, builder.budget), max(1, int(builder.problem.good.sum(axis=0).max()))
    removed = np.sort(count - found.largest.astype(np.int64))[::-1].tolist()

    def fits(pulls: int) -> bool:
        """Whether there is room for the rows, and after some first pull, for its largest part."""
        limits = (served, served * is_pulled, int(found.parts.max()), removed)
        return room(*limits, pulls, count) >= count and room(*limits, pulls - 1, count) >= found.largest.min()

    return is_pulled + bisect_left(range(len(removed)), True, 1, key=fits)
