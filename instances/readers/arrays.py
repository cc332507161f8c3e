"""Arrays, nested lists and sparse matrices."""

from collections.abc import Sized
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from banditdim.instances.arrays import Bools, Floats
from banditdim.instances.errors import InputError
from banditdim.instances.limits import check_size, check_sparse
from banditdim.instances.messages import Place
from banditdim.instances.names import check_distinct, names_of
from banditdim.instances.options import Options
from banditdim.instances.readers import labels
from banditdim.instances.readers.collector import Collector
from banditdim.instances.readers.raw_cells import is_sequence
from banditdim.instances.table.cells import AnyGrid, Grid, SparseGrid, by_number, grid_of_ones
from banditdim.instances.table.incidence import Incidence
from banditdim.instances.table.scale import ranked, ranked_ratios
from banditdim.instances.wording import counted, quoted

GridT = TypeVar("GridT", bound=AnyGrid)


def sparse_grid(matrix: Any, options: Options) -> AnyGrid:
    """A matrix of zeros and ones stays sparse, as does a graph's."""
    if matrix.ndim != 2 or not all(matrix.shape) or matrix.dtype.kind not in "biuf":
        raise InputError(
            f"the matrix has shape {matrix.shape} and holds {matrix.dtype}. It needs rows of real numbers."
        )
    count, width = matrix.shape
    check_sparse(count, width, matrix.nnz)
    summed = matrix.tocsr(copy=True)
    summed.sum_duplicates()
    is_adjacency = options.graph and count == width
    if not is_adjacency and not np.isin(summed.data, (0, 1)).all():
        check_size(count, width)
        return array_grid(summed.toarray())
    rows, columns = summed.nonzero()
    ones = Incidence.of_pairs(rows, columns, (count, width))
    return SparseGrid(ones) if options.graph and ones.is_sparse else grid_of_ones(ones)


def array_grid(array: NDArray[Any]) -> Grid:
    if array.ndim != 2 or array.size == 0:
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
        raise InputError(by_number(row, column), ": the cell is not finite. Correct it.")
    return Grid(*ranked(_doubles(array)), has_doubles=True)


def _doubles(array: NDArray[Any]) -> Floats:
    """Each float as the double of the shortest decimal that prints it at its own precision."""
    if array.dtype.itemsize >= 8:
        return np.asarray(array, dtype=np.float64)
    distinct, place_of_cell = np.unique(array, return_inverse=True)
    doubles = np.fromiter((float(str(value)) for value in distinct), np.float64, len(distinct))
    return doubles[place_of_cell].reshape(array.shape)


def masked(array: NDArray[Any], is_missing: Bools) -> NDArray[Any]:
    """The cells as Python objects, with None for those that are missing."""
    cells = _doubles(array) if array.dtype.kind == "f" else array
    return np.where(is_missing, np.array(None), cells.astype(object))


def rows_grid(rows: Any, options: Options) -> Grid:
    if options.labels:
        return Grid.of_labels(labels.of_objects(rows))
    if not is_sequence(rows):
        raise InputError(f"a table is a list of rows of numbers, not {type(rows).__name__}.")
    collector = Collector(options)
    count = 0
    width = 0
    for row in rows:
        count += 1
        if not is_sequence(row):
            raise InputError(Place(f"row {count}"), f" is {quoted(row)}, not a list of numbers.")
        cells = list(row)
        width = width or len(cells)
        if not cells or len(cells) != width:
            first = f", but row 1 has {width}" if width else ""
            raise InputError(
                Place(f"row {count}"), f" has {counted(len(cells), 'cell')}{first}. Give one for each arm."
            )
        check_size(len(rows) if isinstance(rows, Sized) else count, width)
        collector.add(cells, count - 1, range(width))
    if count == 0:
        raise InputError("there are no rows.")
    ranks, scale = collector.finish(count, range(width), by_number)
    return Grid(ranks, scale, has_doubles=collector.has_doubles)


def named(grid: GridT, functions: object, arms: object) -> GridT:
    """The grid with these names, where they are not None."""
    count, width = grid.shape
    rows = grid.rows if functions is None else _checked_names(functions, "function", count)
    columns = grid.columns if arms is None else _checked_names(arms, "arm", width)
    return replace(grid, rows=rows, columns=columns)


def _checked_names(given: object, kind: str, count: int) -> tuple[str, ...]:
    names = names_of(given)
    if len(names) != count:
        raise InputError(f"there are {counted(count, kind)} but {counted(len(names), 'name')} for them.")
    check_distinct(names, kind)
    return names
