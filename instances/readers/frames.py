"""Data frames of any library that narwhals knows."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from banditdim.instances.cells import Grid, Runs, check_distinct
from banditdim.instances.errors import InputError, check_size, quoted
from banditdim.instances.options import Options, names_of
from banditdim.instances.readers.layout import Line, grid_of, is_text, runs_of
from banditdim.instances.readers.memory import array_grid, masked, named, rows_grid


def read(data: Any, options: Options) -> Grid | Runs:
    """What is no frame is taken for a sequence of rows."""
    try:
        frame = nw.from_native(data, pass_through=True)
    except nw.exceptions.DuplicateError:
        check_distinct(names_of(getattr(data, "column_names", data.columns)), "column")
        raise
    if isinstance(frame, nw.LazyFrame):
        frame = frame.collect()
    if not isinstance(frame, nw.DataFrame):
        if hasattr(data, "columns"):  # Going through such a thing may give its columns, not its rows.
            raise InputError(f"a {type(data).__name__} is no frame that narwhals knows. Convert it to one.")
        return rows_grid(data)
    if not all(frame.shape):
        raise InputError("the DataFrame has no rows or no columns.")
    check_size(*frame.shape)
    index = nw.maybe_get_index(frame)
    if not options.long:
        return _grid(frame, index, options)
    if index is not None and set(options.long) & set(index.names):
        frame = nw.from_native(frame.to_native().reset_index(), eager_only=True)
    return runs_of(frame.columns, _lines(frame), options)


def _grid(frame: nw.DataFrame[Any], index: Any, options: Options) -> Grid:
    rows, columns = names_of(range(len(frame)) if index is None else index), names_of(frame.columns)
    first, kinds = next(frame.iter_columns()), frame.schema.dtypes()
    # Without an index of its own, a frame may have its names in the first column.
    is_counted = index is None or (index.name is None and index.dtype.kind in "iu")
    has_ids = first.dtype.is_integer() and any(kind.is_float() for kind in kinds)
    if options.row_names or (
        is_counted and options.row_names is None and (has_ids or any(map(is_text, _cells(first))))
    ):
        grid = grid_of(frame.columns, _lines(frame), options)
        return replace(grid, rows=grid.rows or rows)
    if all(kind == nw.Float64 for kind in kinds):
        grid = array_grid(frame.to_numpy())
    else:
        grid = grid_of(frame.columns, _lines(frame), replace(options, row_names=False))
    check_distinct(rows, "row", "If each row is one run, pass long=(FUNCTION, ARM, REWARD), as --long does.")
    grid = replace(
        grid, place=lambda row, column: f"row {quoted(rows[row])}, column {quoted(columns[column])}"
    )
    return named(grid, rows, columns)


def _cells(column: nw.Series[Any]) -> NDArray[Any]:
    """An array would turn whole numbers into doubles if one is missing, and a list would widen a float32."""
    cells = (
        column.to_numpy() if column.dtype.is_float() else np.fromiter(column.to_list(), object, len(column))
    )
    return masked(cells, column.is_null().to_numpy())


def _lines(frame: nw.DataFrame[Any]) -> Iterator[Line]:
    rows = zip(*map(_cells, frame.iter_columns()), strict=True)
    return (Line(number, cells) for number, cells in enumerate(rows, 1))
