"""A graph's table: a row and an arm for each vertex, and ones on its closed neighbourhood."""

from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from banditdim.instances.arrays import Ints
from banditdim.instances.errors import InputError
from banditdim.instances.limits import check_sparse
from banditdim.instances.messages import Message
from banditdim.instances.names import check_distinct, names_of
from banditdim.instances.numbers import spelled
from banditdim.instances.options import GRAPH
from banditdim.instances.table.cells import AnyGrid, Grid, SparseGrid, grid_of_ones
from banditdim.instances.table.incidence import Incidence
from banditdim.instances.table.scale import MISSING


def neighbourhoods(starts: ArrayLike, ends: ArrayLike, count: int, names: tuple[str, ...] | None) -> AnyGrid:
    """Each end dominates its start, and each vertex itself."""
    if count == 0:
        raise InputError("the graph has no vertices.")
    check_sparse(count, count, count + np.size(starts))
    rows = np.append(np.asarray(starts, np.intp), np.arange(count))
    columns = np.append(np.asarray(ends, np.intp), np.arange(count))
    grid = grid_of_ones(Incidence.of_pairs(rows, columns, (count, count)))
    return replace(grid, rows=names, columns=names)


def of_networkx(graph: Any) -> AnyGrid:
    """In a directed graph, a vertex dominates those that it points to."""
    names = names_of(graph)
    check_distinct(names, "function")
    dominators_of = graph.pred if graph.is_directed() else graph.adj
    number_of = {vertex: number for number, vertex in enumerate(graph)}
    starts = np.repeat(np.arange(len(names)), [len(dominators_of[vertex]) for vertex in graph])
    ends = [number_of[other] for vertex in graph for other in dominators_of[vertex]]
    return neighbourhoods(starts, ends, len(names), names)


def of_matrix(grid: AnyGrid) -> AnyGrid:
    """A square is an adjacency matrix, and two columns are a list of edges. Directions are ignored."""
    count, width = grid.shape
    if count == width:
        return _of_adjacency(grid)
    if width == 2 and isinstance(grid, Grid) and grid.ranks.min() != MISSING:
        ranks, vertices = np.unique(grid.ranks, return_inverse=True)
        starts, ends = vertices.reshape(-1, 2).T
        names = tuple(spelled(grid.scale[rank]) for rank in ranks)
        return _undirected(starts, ends, len(names), names).noting(*grid.notes)
    raise InputError(GRAPH, f" needs a square matrix or a list of edges, not {count} × {width} cells.")


def _of_adjacency(grid: AnyGrid) -> AnyGrid:
    """A cell other than 0 is an edge."""
    count = grid.shape[0]
    if isinstance(grid, SparseGrid):
        starts, ends = grid.ones.pairs()
    else:
        zero = range(grid.scale.first_at_least(Fraction(0)), grid.scale.first_above(Fraction(0)))
        starts, ends = np.nonzero(~np.isin(grid.ranks, [MISSING, *zero]))
    names = grid.columns or grid.rows
    if grid.rows and grid.columns and set(grid.rows) == set(grid.columns):  # They may differ in their order.
        row_named = {name: row for row, name in enumerate(grid.rows)}
        ends = np.array([row_named[name] for name in grid.columns])[ends]
        names = grid.rows

    graph = _undirected(starts, ends, count, names).noting(*grid.notes)
    forwards = np.sort(starts.astype(np.int64) * count + ends)
    backwards = np.sort(ends.astype(np.int64) * count + starts)
    if np.array_equal(forwards, backwards):
        return graph
    return graph.noting(Message("read each edge as going both ways"))


def _undirected(starts: Ints, ends: Ints, count: int, names: tuple[str, ...] | None) -> AnyGrid:
    both_ways = Incidence.of_pairs(np.append(starts, ends), np.append(ends, starts), (count, count))
    rows, columns = both_ways.pairs()
    is_edge = rows != columns
    return neighbourhoods(rows[is_edge], columns[is_edge], count, names)
