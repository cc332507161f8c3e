"""Data frames of any library that narwhals knows."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from banditdim.instances.cells import Grid, Runs, check_distinct
from banditdim.instances.doubts import doubted
from banditdim.instances.errors import InputError, check_size, quoted
from banditdim.instances.options import Options, names_of
from banditdim.instances.readers.collector import is_text
from banditdim.instances.readers.layout import table_under
from banditdim.instances.readers.lines import Line
from banditdim.instances.readers.memory import array_grid, masked, named, rows_grid
from banditdim.instances.readers.wide import grid_of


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
        if isinstance(data, Mapping) and (options.long or options.name_column or options.columns):
            return _of_columns(data, options)
        return rows_grid(data, options)
    if not all(frame.shape):
        raise InputError("the DataFrame has no rows or no columns.")
    check_size(*frame.shape)
    index, options = nw.maybe_get_index(frame), replace(options, header=True)
    asked = (*options.long, *options.name_column, *options.where, *options.minimize_where)
    if index is not None and any(
        f"{name}" in each and name not in (None, *frame.columns) for name in index.names for each in asked
    ):
        frame = nw.from_native(frame.to_native().reset_index(), eager_only=True)
    if options.long or (options.graph and len(frame.columns) - len(frame) not in (0, 1)):
        return table_under(frame.columns, _lines(frame), options)
    return doubted(_grid(frame, index, options), options)


def _of_columns(data: Mapping[Any, Any], options: Options) -> Grid | Runs:
    """A mapping of columns, as scikit-learn's `cv_results_` is."""
    try:
        rows = list(zip(*data.values(), strict=True))
    except (TypeError, ValueError):
        raise InputError("each value of the mapping must be a column, and all of one length.") from None
    cells = ([None if cell is np.ma.masked else cell for cell in row] for row in rows)
    return table_under(list(data), itertools.starmap(Line, enumerate(cells, 1)), options)


def _grid(frame: nw.DataFrame[Any], index: Any, options: Options) -> Grid:
    rows, columns = names_of(range(len(frame)) if index is None else index), names_of(frame.columns)
    kinds = frame.schema.dtypes()
    # Without an index of its own, a frame may have its names in a column.
    is_counted = index is None or (index.name is None and index.dtype.kind in "iu")
    has_ids = kinds[0].is_integer() and any(kind.is_float() for kind in kinds)
    texts = (any(map(is_text, _cells(each))) for each in frame.iter_columns() if not each.dtype.is_numeric())
    if (
        options.row_names
        or options.name_column
        or (is_counted and options.row_names is None and (has_ids or any(texts)))
    ):
        grid = grid_of(frame.columns, _lines(frame), options)
        return replace(grid, rows=grid.rows or rows)
    if all(kind == nw.Float64 for kind in kinds) and not (options.columns or options.excluded[1]):
        grid = array_grid(frame.to_numpy())
    else:
        grid = grid_of(columns, _lines(frame), replace(options, row_names=False))
        kept = grid.columns or ()
        columns = columns if len(kept) == len(columns) else kept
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
