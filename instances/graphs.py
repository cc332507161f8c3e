"""A graph's table: a row and an arm for each vertex, and ones on its closed neighbourhood."""

from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from banditdim.instances.cells import Grid, check_distinct, grid_of_ones
from banditdim.instances.errors import InputError, check_sparse
from banditdim.instances.hits import is_sparse, nonzeros, of_pairs
from banditdim.instances.numbers import spelled
from banditdim.instances.options import names_of
from banditdim.instances.scale import MISSING


def neighbourhoods(
    starts: ArrayLike, ends: ArrayLike, count: int, names: tuple[str, ...] | None = None
) -> Grid:
    """Each end dominates its start, and each vertex itself."""
    if not count:
        raise InputError("the graph has no vertices.")
    check_sparse(count, count, count + np.size(starts))
    rows, columns = (np.append(np.asarray(each, np.intp), np.arange(count)) for each in (starts, ends))
    return replace(grid_of_ones(of_pairs(rows, columns, (count, count))), rows=names, columns=names)


def of_networkx(graph: Any) -> Grid:
    """In a directed graph, a vertex dominates those that it points to."""
    neighbours, place = graph.pred if graph.is_directed() else graph.adj, {v: i for i, v in enumerate(graph)}
    check_distinct(names := names_of(graph), "function")
    starts = np.repeat(np.arange(len(place)), [len(neighbours[node]) for node in place])
    return neighbourhoods(
        starts, [place[other] for node in place for other in neighbours[node]], len(place), names
    )


def of_matrix(grid: Grid) -> Grid:
    """A square's cells other than 0 are edges, whichever way they point. Two columns are a list of edges."""
    (count, width), notes = grid.ranks.shape, grid.notes
    names = grid.rows or grid.columns
    if count == width:
        zero = range(grid.scale.first_at_least(Fraction(0)), grid.scale.first_above(Fraction(0)))
        is_edge = grid.ranks if is_sparse(grid.ranks) else ~np.isin(grid.ranks, [MISSING, *zero])
        starts, ends = is_edge.nonzero()
        if grid.rows and grid.columns and set(grid.rows) == set(grid.columns):
            place = {name: row for row, name in enumerate(grid.rows)}
            ends = np.array([place[name] for name in grid.columns])[ends]
        elif grid.columns:  # A frame numbers its rows.
            names = grid.columns
        is_edge = of_pairs(starts, ends, (count, count))
        notes += ("read each edge as going both ways",) * bool(nonzeros(is_edge != is_edge.T))
    elif width == 2 and not is_sparse(grid.ranks) and grid.ranks.min() != MISSING:
        used, places = np.unique(grid.ranks, return_inverse=True)
        (starts, ends), count = places.reshape(-1, 2).T, len(used)
        names = tuple(spelled(grid.scale[rank]) for rank in used)
    else:
        raise InputError(f"--graph needs a square matrix or a list of edges, not {count} × {width} cells.")
    pairs = of_pairs(np.append(starts, ends), np.append(ends, starts), (count, count)).nonzero()
    is_loop = pairs[0] == pairs[1]
    return replace(neighbourhoods(pairs[0][~is_loop], pairs[1][~is_loop], count, names), notes=notes)
