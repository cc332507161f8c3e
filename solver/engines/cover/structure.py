"""What kind of cover this is. No test depends on the order of its rows or columns."""

import numpy as np

from banditdim.instances.table.incidence import Incidence
from banditdim.solver.kernels.words import packed
from banditdim.solver.search.strategy import Strategy


def is_large(hits: Incidence, strategy: Strategy) -> bool:
    """Whether it is both long and wide, and sparse."""
    is_sparse = hits.nonzeros < strategy.sparse_degree * (hits.count + hits.width)
    return is_sparse and min(hits.shape) > strategy.large_columns


def is_local(hits: Incidence, strategy: Strategy) -> bool:
    """Whether columns are far apart, as on a map: from a typical one, a few steps leave others unreached."""
    bytes_needed = hits.nonzeros * hits.width // 8
    if hits.is_sparse or bytes_needed > strategy.cache_bytes:
        # With short rows, it takes many steps to reach so many columns.
        return bool(2 * hits.row_sizes.mean() < strategy.sparse_degree)
    if not hits.column_sizes.all():
        hits = hits.with_columns(np.flatnonzero(hits.column_sizes))
    near = packed(np.eye(hits.width, dtype=bool))
    for _ in range(strategy.local_steps):
        near_rows = np.bitwise_or.reduceat(near[hits.by_row.members], hits.by_row.starts[:-1])
        near = np.bitwise_or.reduceat(near_rows[hits.by_column.members], hits.by_column.starts[:-1])
    reaches_all = np.bitwise_count(near).sum(axis=1) == hits.width
    return bool(reaches_all.mean() < 1 / 2)


def suits_maxsat(hits: Incidence, gap: int, local: bool, strategy: Strategy) -> bool:
    """Short clauses propagate well, and a wide gap leaves the LP nothing to prune with."""
    longest = strategy.local_maxsat_row if local else strategy.maxsat_row
    return bool(hits.row_sizes.mean() <= longest) and gap >= strategy.wide_gap
