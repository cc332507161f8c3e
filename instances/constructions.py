"""New tables from old ones. All cells are in the user's own sign."""

from collections.abc import Sequence

import numpy as np

from banditdim.instances.arrays import Ints
from banditdim.instances.cells import Grid, check_distinct
from banditdim.instances.errors import InputError, check_size, listed
from banditdim.instances.numbers import cell_of
from banditdim.instances.scale import MISSING, Scale, ranked_cells


def _on_one_scale(one: Grid, other: Grid) -> tuple[Ints, Ints, Scale]:
    ranks, scale = ranked_cells(
        [cell_of(grid.scale[rank]) for grid in (one, other) for rank in range(len(grid.scale))]
    )
    first, second = (np.append(own, MISSING).astype(ranks.dtype) for own in np.split(ranks, [len(one.scale)]))
    return first[one.ranks], second[other.ranks], scale


def _apart(one: Sequence[str], other: Sequence[str], kind: str) -> tuple[str, ...]:
    """If a name is on both sides, each gets the number of its side."""
    names = (*one, *other)
    if set(one) & set(other):
        names = (*(f"{name}/1" for name in one), *(f"{name}/2" for name in other))
    check_distinct(names, kind)
    return names


def product(one: Grid, other: Grid) -> Grid:
    check_size(len(one.ranks) * len(other.ranks), one.ranks.shape[1] + other.ranks.shape[1])
    left, right, scale = _on_one_scale(one, other)
    ranks = np.hstack([np.repeat(left, len(right), axis=0), np.tile(right, (len(left), 1))])
    check_distinct(rows := tuple(f"({f}, {g})" for f in one.rows or () for g in other.rows or ()), "function")
    return Grid(ranks, scale, rows, _apart(one.columns or (), other.columns or (), "arm"))


def union(one: Grid, other: Grid) -> Grid:
    arms, place_of = one.columns or (), {name: place for place, name in enumerate(other.columns or ())}
    if odd := sorted(set(arms) ^ place_of.keys()):
        raise InputError(f"a union needs the same arms on both sides, but only one has {listed(odd, 5)}.")
    check_size(len(one.ranks) + len(other.ranks), len(arms))
    upper, lower, scale = _on_one_scale(one, other)
    ranks = np.vstack([upper, lower[:, [place_of[name] for name in arms]]])
    return Grid(ranks, scale, _apart(one.rows or (), other.rows or (), "function"), arms)
