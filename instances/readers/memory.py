"""Tables that are already Python objects: arrays, nested lists, sparse matrices and graphs."""

import sys
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from banditdim.instances.cells import ZERO_AND_ONE, Grid, Runs, check_distinct, grid_of_ones
from banditdim.instances.errors import InputError, check_size, check_sparse, counted, quoted
from banditdim.instances.graphs import of_networkx
from banditdim.instances.hits import is_sparse, of_pairs
from banditdim.instances.options import Options, names_of
from banditdim.instances.readers.collector import Collector
from banditdim.instances.scale import ranked, ranked_ratios


def read(data: Any, options: Options) -> Grid | Runs:
    if isinstance(data, np.ma.MaskedArray):
        return rows_grid(masked(data.data, np.ma.getmaskarray(data)), options)
    if isinstance(data, np.ndarray):
        return rows_grid(data, options) if options.first_number else array_grid(np.asarray(data))
    if isinstance(data, list | tuple):
        return rows_grid(data, options)
    if (sparse := sys.modules.get("scipy.sparse")) and sparse.issparse(data):
        return sparse_grid(data, options)
    if (networkx := sys.modules.get("networkx")) and isinstance(data, networkx.Graph):
        return of_networkx(data)
    from banditdim.instances.readers import frames

    return frames.read(data, options)


def sparse_grid(matrix: Any, options: Options) -> Grid:
    """A matrix of zeros and ones stays sparse, as does a graph's."""
    if matrix.ndim != 2 or not all(matrix.shape) or matrix.dtype.kind not in "biuf":
        raise InputError(
            f"the matrix has shape {matrix.shape} and holds {matrix.dtype}. It needs rows of real numbers."
        )
    count, width = matrix.shape
    check_sparse(count, width, matrix.nnz)
    (summed := matrix.tocsr(copy=True)).sum_duplicates()
    if not np.isin(summed.data, (0, 1)).all() and not (options.graph and count == width):
        check_size(count, width)
        return array_grid(summed.toarray())
    rows, columns = summed.nonzero()
    ones = of_pairs(rows, columns, (count, width))
    return Grid(ones, ZERO_AND_ONE) if options.graph and is_sparse(ones) else grid_of_ones(ones)


def array_grid(array: NDArray[Any]) -> Grid:
    if array.ndim != 2 or not array.size:
        raise InputError(
            f"the array has shape {array.shape}. It needs functions as rows and arms as columns."
        )
    check_size(*array.shape)
    if array.dtype.kind in "biu":
        return Grid(*ranked_ratios(array))
    if array.dtype.kind in "OU":
        return rows_grid(array, Options())
    if array.dtype.kind != "f":
        raise InputError(f"the array holds {array.dtype}, not real numbers.")
    if np.isinf(array).any():
        row, column = np.argwhere(np.isinf(array))[0]
        raise InputError(f"row {row + 1}, column {column + 1}: the cell is not finite. Correct it.")
    return Grid(*ranked(_doubles(array)))


def _doubles(array: NDArray[Any]) -> NDArray[np.float64]:
    """Each float as the double of the shortest decimal that prints it at its own precision."""
    if array.dtype.itemsize >= 8:
        return np.asarray(array, dtype=np.float64)
    distinct, back = np.unique(array, return_inverse=True)
    doubles = np.fromiter(map(float, map(str, distinct)), np.float64, len(distinct))
    return doubles[back].reshape(array.shape)


def masked(array: NDArray[Any], missing: NDArray[np.bool_]) -> NDArray[Any]:
    """The cells as Python objects, with None for those that are missing."""
    return np.where(
        missing, np.array(None), (_doubles(array) if array.dtype.kind == "f" else array).astype(object)
    )


def _is_sequence(data: object) -> bool:
    scalar = isinstance(data, np.ndarray) and data.ndim == 0
    return isinstance(data, Iterable) and not scalar and not isinstance(data, str | bytes | Mapping | set)


def rows_grid(rows: Any, options: Options) -> Grid:
    if not _is_sequence(rows):
        raise InputError(f"a table is a list of rows of numbers, not {type(rows).__name__}.")
    collector, width, number = Collector(options), 0, 0
    for number, row in enumerate(rows, 1):
        if not _is_sequence(row):
            raise InputError(f"row {number} is {quoted(row)}, not a list of numbers.")
        cells = list(row)
        width = width or len(cells)
        if not cells or len(cells) != width:
            first = f", but row 1 has {width}" if width else ""
            raise InputError(f"row {number} has {counted(len(cells), 'cell')}{first}. Give one for each arm.")
        check_size(len(rows) if hasattr(rows, "__len__") else number, width)
        collector.add(cells, number - 1, range(width))
    if not width:
        raise InputError("there are no rows.")
    return Grid(
        *collector.finish(number, range(width), lambda row, column: f"row {row + 1}, column {column + 1}")
    )


def named(grid: Grid, functions: object, arms: object) -> Grid:
    """The grid with these names, where they are not None."""
    found = []
    for names, kind, count in zip((functions, arms), ("function", "arm"), grid.ranks.shape, strict=True):
        found.append(None if names is None else names_of(names))
        if (given := found[-1]) is not None:
            if len(given) != count:
                raise InputError(
                    f"there are {counted(count, kind)} but {counted(len(given), 'name')} for them."
                )
            check_distinct(given, kind)
    return replace(grid, rows=found[0] or grid.rows, columns=found[1] or grid.columns)
