"""Options that replace a table's values: a common scale for each row, or the rows' superlevel sets."""

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np

from banditdim.instances.arrays import Ints
from banditdim.instances.errors import InputError
from banditdim.instances.limits import check_size
from banditdim.instances.messages import Message, Option
from banditdim.instances.numbers import Cell, cell_of, spelled
from banditdim.instances.options import Options
from banditdim.instances.table.cells import Grid
from banditdim.instances.table.scale import MISSING, Scale, compacted, ranked, ranked_cells, ranked_ratios
from banditdim.instances.wording import counted

RANGE_CELLS = 1_000_000
"""Each becomes a fraction of its own."""


def normalized(grid: Grid, options: Options) -> Grid:
    """Missing cells stay missing."""
    if options.normalize == "range":
        ranks, scale = _by_range(grid.ranks, grid.scale, bool(options.minimize))
        note = Message("scaled each row so that its best is 1 and its worst 0")
    else:
        ranks, scale = _by_rank(grid.ranks, bool(options.minimize))
        note = Message("replaced each cell by its rank in its row, 1 the best")
    return replace(grid, ranks=ranks, scale=scale, raw=grid).noting(note)


def _by_range(ranks: Ints, scale: Scale, minimize: bool) -> tuple[Ints, Scale]:
    """The best cell becomes 1 and the worst 0."""
    if ranks.size > RANGE_CELLS:
        raise InputError(
            Option("normalize", "range"),
            f" has a limit of {RANGE_CELLS:,} cells. Pass ",
            Option("normalize", "rank"),
            ".",
        )
    values = scale.values()
    cells: list[Cell] = []
    for row in ranks.tolist():
        worst_first = sorted(set(row) - {MISSING}, reverse=minimize)
        worst = values[worst_first[0]]
        span = values[worst_first[-1]] - worst
        share_of = {rank: cell_of((values[rank] - worst) / span) if span else 1.0 for rank in worst_first}
        cells += [share_of.get(rank, math.nan) for rank in row]
    new_ranks, new_scale = ranked_cells(cells)
    return new_ranks.reshape(ranks.shape), new_scale


def _by_rank(ranks: Ints, minimize: bool) -> tuple[Ints, Scale]:
    """The best cell becomes 1, and equal cells share the mean of their places."""
    from scipy.stats import rankdata

    is_missing = ranks == MISSING
    places = rankdata(np.where(is_missing, np.inf, ranks if minimize else -ranks), axis=1)
    return ranked(np.where(is_missing, np.nan, places))


def superlevel_sets(grid: Grid, options: Options) -> Grid:
    """All the distinct rows 1(f > c), for c ≥ 0. Only c = 0 and each row's own values give new ones."""
    superlevel = Option("superlevel", True)
    if options.minimize or grid.scale[0] < 0:
        raise InputError(superlevel, " needs rewards of 0 or more, with higher better.")
    if options.resolution is not None:
        raise InputError(
            superlevel, " makes a 0/1 table, which leaves ", Option("resolution"), " nothing to do. Drop one."
        )
    count, width = grid.shape
    first_positive = grid.scale.first_above(Fraction(0))
    positive_ranks = [np.unique(row[row >= first_positive]).tolist() for row in grid.ranks]
    check_size(sum(map(len, positive_ranks)) + 1, width)

    name_of_set: dict[bytes, str] = {}
    for name, row, own_ranks in zip(grid.rows or (), grid.ranks, positive_ranks, strict=True):
        name_of_set.setdefault((row >= first_positive).tobytes(), f"{name}>0")
        for rank in own_ranks:
            above = (row > rank).tobytes()
            if above not in name_of_set:
                name_of_set[above] = f"{name}>{spelled(grid.scale[rank])}"
    cells = np.frombuffer(b"".join(name_of_set), dtype=np.int8).reshape(len(name_of_set), width)
    ranks, scale = compacted(*ranked_ratios(cells))
    note = Message(f"replaced {counted(count, 'function')} by their {len(name_of_set)} superlevel sets")
    return Grid(
        ranks, scale, rows=tuple(name_of_set.values()), columns=grid.columns, notes=(*grid.notes, note)
    )
