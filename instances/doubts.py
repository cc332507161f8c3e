"""Signs that a table has been read, but is not what its owner meant. Each is a warning that names a flag."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from banditdim.instances.cells import Grid, Runs
from banditdim.instances.errors import quoted
from banditdim.instances.hits import is_sparse
from banditdim.instances.numbers import rounded
from banditdim.instances.options import Options
from banditdim.instances.scale import MISSING

ADJACENCY = "warning: the matrix is symmetric; if it is a graph's, --graph reads its closed neighbourhoods"
_EDGES = "warning: two columns of whole numbers that repeat may be edges; --graph reads them as a graph"
_FAR = 2
"""A column is far out if its median is beyond all other cells by so many times their range."""


def doubted(cells: Grid | Runs, options: Options) -> Grid | Runs:
    if isinstance(cells, Runs) or is_sparse(cells.ranks) or options.graph or not len(cells.scale):
        return cells
    found = (*cells.notes, *_like_a_graph(cells), *_far_columns(cells, options))
    return replace(cells, notes=tuple(dict.fromkeys(found)))


def _like_a_graph(grid: Grid) -> Iterator[str]:
    ranks, values = grid.ranks, grid.scale.doubles
    count, width = ranks.shape
    if (
        width == 2
        and len(values) > 2
        and ranks.min() != MISSING
        and (values % 1 == 0).all()
        and len(values) < ranks.size
    ):
        if grid.rows is None or grid.rows[0] == "0":
            yield _EDGES
    elif (
        count == width > 3
        and values[:3].tolist() == [0, 1]
        and not ranks.diagonal().any()
        and (ranks == ranks.T).all()
    ):
        yield ADJACENCY


def _far_columns(grid: Grid, options: Options) -> Iterator[str]:
    """A few columns may be far out together, so each of the first few is held against those after them."""
    if grid.columns is None or (options.normalize and options.transpose):
        return
    sample = grid.ranks[:: 1 + grid.ranks.size // 200_000]
    columns = np.flatnonzero(sample.max(axis=0) != MISSING)
    if len(columns) < 3 or len(sample) < 2:
        return
    for sign in (1, -1):
        cells = np.append(sign * grid.scale.doubles / 8, np.nan)[
            sample[:, columns]
        ]  # Differences stay finite.
        ordered, counts = np.sort(cells, axis=0), (sample[:, columns] != MISSING).sum(axis=0)
        lows, middles, highs = (ordered[at, np.arange(len(columns))] for at in (0, counts // 2, counts - 1))
        order = (-middles).argsort(kind="stable")
        low, high = (
            each.accumulate(of[order][::-1])[::-1][1:]
            for each, of in ((np.minimum, lows), (np.maximum, highs))
        )
        is_far = (middles[order][:-1] > high + _FAR * (high - low)) & (high > low)
        for column in columns[order[: 1 + np.flatnonzero(is_far[: len(columns) // 3]).max(initial=-1)]][
            :5
        ].tolist():
            name, own = grid.columns[column], grid.ranks[:, column]
            least, most = (rounded(grid.scale[rank]) for rank in (own[own != MISSING].min(), own.max()))
            yield (
                f"warning: the column {quoted(name)}, from {least} to {most}, lies far outside the others; "
                f"if it holds no rewards, {options.exclusion(name)} leaves it out"
            )
