"""Tables that are already Python objects: arrays, nested lists and DataFrames."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from instances.cells import Collector, Grid, Runs, check_distinct
from instances.errors import InputError, check_size, counted, quoted
from instances.options import Options, names_of
from instances.readers.layout import Line, grid_of, is_text, runs_of
from instances.scale import ranked, ranked_ratios


def read(data: Any, options: Options) -> Grid | Runs:
    if hasattr(data, "columns") and hasattr(data, "iloc"):
        return _frame(data, options)
    if isinstance(data, np.ma.MaskedArray):
        return rows_grid(_objects(data.data, np.ma.getmaskarray(data)))
    if isinstance(data, np.ndarray):
        return array_grid(np.asarray(data))
    return rows_grid(data)


def array_grid(array: NDArray[Any]) -> Grid:
    if array.ndim != 2 or not array.size:
        raise InputError(
            f"the array has shape {array.shape}. It needs functions as rows and arms as columns."
        )
    check_size(*array.shape)
    if array.dtype.kind in "biu":
        return Grid(*ranked_ratios(array))
    if array.dtype.kind in "OU":
        return rows_grid(array)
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


def _objects(array: NDArray[Any], missing: NDArray[np.bool_]) -> NDArray[Any]:
    return np.where(
        missing, np.array(None), (_doubles(array) if array.dtype.kind == "f" else array).astype(object)
    )


def _is_sequence(data: object) -> bool:
    scalar = isinstance(data, np.ndarray) and data.ndim == 0
    return isinstance(data, Iterable) and not scalar and not isinstance(data, str | bytes | Mapping | set)


def rows_grid(rows: Any) -> Grid:
    if not _is_sequence(rows):
        raise InputError(f"a table is a list of rows of numbers, not {type(rows).__name__}.")
    collector, width = Collector(), 0
    for number, row in enumerate(rows, 1):
        if not _is_sequence(row):
            raise InputError(f"row {number} is {quoted(row)}, not a list of numbers.")
        cells = list(row)
        width = width or len(cells)
        if not cells or len(cells) != width:
            first = f", but row 1 has {width}" if width else ""
            raise InputError(f"row {number} has {counted(len(cells), 'cell')}{first}. Give one for each arm.")
        check_size(len(rows) if hasattr(rows, "__len__") else number, width)
        collector.add(cells, 0)
    if not width:
        raise InputError("there are no rows.")
    return Grid(*collector.finish(0, lambda row, column: f"row {row + 1}, column {column + 1}"))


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


def _frame(frame: Any, options: Options) -> Grid | Runs:
    if not frame.size:
        raise InputError("the DataFrame has no rows or no columns.")
    check_size(*frame.shape)
    if options.long:
        frame = frame.reset_index() if set(options.long) & set(frame.index.names) else frame
        return runs_of(list(frame.columns), _frame_lines(frame), options)
    # An index that only counts is pandas' default, so the names may still be in the first column.
    counter = frame.index.name is None and frame.index.dtype.kind in "iu"
    first = frame.iloc[:, 0]
    ids = first.dtype.kind in "iu" and any(kind.kind == "f" for kind in frame.dtypes)
    if options.row_names or (
        counter and options.row_names is None and (ids or any(map(is_text, first.dropna())))
    ):
        grid = grid_of(list(frame.columns), _frame_lines(frame), options)
        return replace(grid, rows=grid.rows or names_of(frame.index))
    if all(kind == np.float64 for kind in frame.dtypes):
        grid = array_grid(frame.to_numpy())
    else:
        grid = grid_of(list(frame.columns), _frame_lines(frame), replace(options, row_names=False))
    rows, columns = names_of(frame.index), names_of(frame.columns)
    check_distinct(rows, "row", "If each row is one run, pass long=(FUNCTION, ARM, REWARD), as --long does.")
    grid = replace(
        grid, place=lambda row, column: f"row {quoted(rows[row])}, column {quoted(columns[column])}"
    )
    return named(grid, rows, columns)


def _frame_lines(frame: Any) -> Iterator[Line]:
    columns = [_objects(column.to_numpy(), column.isna().to_numpy()) for _, column in frame.items()]
    return (Line(number, cells) for number, cells in enumerate(zip(*columns, strict=True), 1))
