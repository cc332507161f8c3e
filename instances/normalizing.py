"""Putting each row on a common scale. Missing cells stay missing."""

import math

import numpy as np

from banditdim.instances.arrays import Ints
from banditdim.instances.errors import InputError
from banditdim.instances.numbers import Cell, cell_of
from banditdim.instances.scale import MISSING, Scale, ranked, ranked_cells

RANGE_CELLS = 1_000_000
"""Each becomes a fraction of its own."""


def by_range(ranks: Ints, scale: Scale, minimize: bool) -> tuple[Ints, Scale]:
    """The best cell becomes 1 and the worst 0."""
    if ranks.size > RANGE_CELLS:
        raise InputError(f"--normalize range has a limit of {RANGE_CELLS:,} cells. Pass --normalize rank.")
    values, cells = [scale[rank] for rank in range(len(scale))], list[Cell]()
    for row in ranks.tolist():
        present = sorted(set(row) - {MISSING}, reverse=minimize)
        worst, span = values[present[0]], values[present[-1]] - values[present[0]]
        share = {rank: cell_of((values[rank] - worst) / span) if span else 1.0 for rank in present}
        cells += [share.get(rank, math.nan) for rank in row]
    new, new_scale = ranked_cells(cells)
    return new.reshape(ranks.shape), new_scale


def by_rank(ranks: Ints, minimize: bool) -> tuple[Ints, Scale]:
    """The best cell becomes 1, and equal cells share the mean of their places."""
    from scipy.stats import rankdata

    is_missing = ranks == MISSING
    places = rankdata(np.where(is_missing, np.inf, ranks if minimize else -ranks), axis=1)
    return ranked(np.where(is_missing, np.nan, places))
