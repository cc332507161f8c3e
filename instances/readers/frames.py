"""Data frames of any library that narwhals knows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from banditdim.instances.errors import InputError
from banditdim.instances.limits import check_size
from banditdim.instances.messages import Message, Place
from banditdim.instances.names import check_distinct, names_of
from banditdim.instances.options import LONG, Options
from banditdim.instances.readers import labels
from banditdim.instances.readers.arrays import array_grid, masked, named, rows_grid
from banditdim.instances.readers.layout import table_under
from banditdim.instances.readers.lines import Line
from banditdim.instances.readers.raw_cells import is_text
from banditdim.instances.readers.wide import grid_of
from banditdim.instances.table.cells import Cells, Grid, SheetFacts
from banditdim.instances.wording import quoted


@dataclass(frozen=True)
class _Index:
    """A frame's labels for its rows. One that `is_a_count` gives way to a column of names."""

    labels: Sequence[object]
    is_a_count: bool


def read(data: Any, options: Options) -> Cells:
    """What is no frame is taken for a sequence of rows."""
    frame = _frame_of(data)
    if frame is None:
        if isinstance(data, Mapping) and (options.long or options.name_column or options.columns):
            return _of_columns(data, options)
        return rows_grid(data, options)
    row_numbers = None
    if frame.implementation.is_pyarrow():
        table, options, row_numbers = _with_stored_index(frame.to_native(), options)
        frame = nw.from_native(table, eager_only=True)
    count, width = frame.shape
    if count == 0 or width == 0:
        raise InputError("the DataFrame has no rows or no columns.")
    check_size(count, width)

    index = _Index(row_numbers or range(count), is_a_count=True)
    own_index = nw.maybe_get_index(frame)
    if own_index is not None:
        index = _Index(own_index, is_a_count=own_index.name is None and own_index.dtype.kind in "iu")
        if _is_asked_for(own_index.names, frame.columns, options):
            frame = nw.from_native(frame.to_native().reset_index(), eager_only=True)
    options = replace(options, header=True)
    is_square = len(frame.columns) - count in (0, 1)
    if options.long or (options.graph and not is_square):
        return table_under(frame.columns, _lines(frame), options)
    if options.labels:
        return _of_labels(frame, index, options)
    return _grid(frame, index, options)


def _frame_of(data: Any) -> nw.DataFrame[Any] | None:
    try:
        frame = nw.from_native(data, pass_through=True)
    except nw.exceptions.DuplicateError:
        check_distinct(names_of(getattr(data, "column_names", data.columns)), "column")
        raise
    if isinstance(frame, nw.LazyFrame):
        return frame.collect()
    if isinstance(frame, nw.DataFrame):
        return frame
    if hasattr(data, "columns"):  # Going through such a thing may give its columns, not its rows.
        raise InputError(
            f"a {type(data).__name__} is not a data frame that narwhals knows. Convert it to one."
        )
    return None


def _with_stored_index(table: Any, options: Options) -> tuple[Any, Options, range | None]:
    """An index that pandas stored in an Arrow table names the rows, unless it only numbers them."""
    import pyarrow

    try:
        stored = (table.schema.pandas_metadata or {}).get("index_columns", ())
        range_name, row_numbers = _range_in(stored, table.num_rows)
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError("what pandas stored about the table's index is damaged. Save it again.") from None
    index = [level for level in stored if isinstance(level, str) and level in table.column_names]
    unnamed = [level for level in index if level.startswith("__index")]
    counters = [level for level in unnamed if pyarrow.types.is_integer(table[level].type)]
    if range_name is not None and range_name not in table.column_names:
        table = table.append_column(range_name, pyarrow.array(row_numbers))
        index = [range_name]
    if index != counters and not options.long and not options.name_column:
        options = replace(options, name_column=tuple(index))
    unwanted = [level for level in counters if level not in options.name_column]
    return table.drop_columns(unwanted), options, row_numbers


def _range_in(stored_index: Any, count: int) -> tuple[str | None, range | None]:
    """pandas stores a RangeIndex as its name and its ends, and not as a column."""
    for level in stored_index:
        if isinstance(level, dict) and level.get("kind") == "range":
            numbers = range(level["start"], level["stop"], level["step"])
            if len(numbers) == count:  # Otherwise another program has changed the rows since.
                return None if level["name"] is None else str(level["name"]), numbers
    return None, None


def _is_asked_for(index_names: Sequence[object], columns: Sequence[str], options: Options) -> bool:
    """Whether an option speaks of a level of the index as if it were a column."""
    asked = (*options.long, *options.name_column, *options.where, *options.minimize_where)
    names = [str(name) for name in index_names if name is not None and name not in columns]
    return any(name in words for name in names for words in asked)


def _of_columns(data: Mapping[Any, Any], options: Options) -> Cells:
    """A mapping of columns, as scikit-learn's `cv_results_` is."""
    try:
        rows = list(zip(*data.values(), strict=True))
    except (TypeError, ValueError):
        raise InputError("each value of the mapping must be a column, and all of one length.") from None
    lines = []
    for number, row in enumerate(rows, 1):
        lines.append(Line(number, [None if cell is np.ma.masked else cell for cell in row]))
    return table_under(list(data), lines, options)


def _of_labels(frame: nw.DataFrame[Any], index: _Index, options: Options) -> Grid:
    """The index names the rows. If it only counts them, the first column does."""
    if options.row_names or options.name_column or (index.is_a_count and options.row_names is None):
        return labels.table_under(frame.columns, _lines(frame), options)
    grid = labels.table_under(frame.columns, _lines(frame), replace(options, row_names=False))
    return named(grid, None if index.is_a_count else index.labels, None)


def _grid(frame: nw.DataFrame[Any], index: _Index, options: Options) -> Grid:
    rows = names_of(index.labels)
    may_have_names = index.is_a_count and options.row_names is None and _has_ids_or_text(frame)
    if options.row_names or options.name_column or may_have_names:
        grid = grid_of(frame.columns, _lines(frame), options)
        return replace(grid, rows=grid.rows or rows)

    columns = names_of(frame.columns)
    is_all_doubles = all(kind == nw.Float64 for kind in frame.schema.dtypes())
    if is_all_doubles and not options.columns and not options.excluded_columns:
        grid = replace(array_grid(frame.to_numpy()), sheet=SheetFacts())
    else:
        grid = grid_of(columns, _lines(frame), replace(options, row_names=False))
        if grid.shape[1] < len(columns):
            columns = grid.columns or ()
    check_distinct(rows, "row", Message("If each row is one run, pass ", LONG, "."))

    def place(row: int, column: int) -> Place:
        return Place(f"row {quoted(rows[row])}, column {quoted(columns[column])}")

    return named(replace(grid, place=place), rows, columns)


def _has_ids_or_text(frame: nw.DataFrame[Any]) -> bool:
    kinds = frame.schema.dtypes()
    if kinds[0].is_integer() and any(kind.is_float() for kind in kinds):
        return True
    others = (column for column in frame.iter_columns() if not column.dtype.is_numeric())
    return any(is_text(cell) for column in others for cell in _cells(column))


def _cells(column: nw.Series[Any]) -> NDArray[Any]:
    """An array would turn whole numbers into doubles if one is missing, and a list would widen a float32."""
    if column.dtype == nw.Categorical:
        column = _decoded(column)
    if column.dtype.is_float():
        cells = column.to_numpy()
    else:
        values = _arrow_values(column.to_native()) if column.implementation.is_pyarrow() else column.to_list()
        cells = np.fromiter(values, object, len(column))
    return masked(cells, column.is_null().to_numpy())


def _decoded(column: nw.Series[Any]) -> nw.Series[Any]:
    """A categorical column in the type of its categories, which keeps a float32 from being widened."""
    native = column.to_native()
    if column.implementation.is_pyarrow():
        native = native.cast(native.type.value_type)
    elif column.implementation.is_pandas_like() and native.dtype.name == "category":
        kind = native.cat.categories.dtype
        native = native.astype(kind) if kind.kind == "f" else native
    decoded: nw.Series[Any] = nw.from_native(native, series_only=True)
    return decoded


def _arrow_values(column: Any) -> list[Any]:
    """Python's times end at the microsecond, and without pandas Arrow refuses to give finer ones."""
    import pyarrow

    kind = column.type
    if getattr(kind, "unit", None) != "ns":
        return list(column.to_pylist())
    if not pyarrow.types.is_timestamp(kind):
        coarser = pyarrow.duration("us") if pyarrow.types.is_duration(kind) else pyarrow.time64("us")
        return list(column.cast(coarser, safe=False).to_pylist())
    microseconds, nanoseconds = np.divmod(column.cast(pyarrow.int64()).fill_null(0).to_numpy(), 1000)
    times = pyarrow.array(microseconds, pyarrow.timestamp("us", kind.tz)).to_pylist()
    return [_with_nanoseconds(time, more) for time, more in zip(times, nanoseconds.tolist(), strict=True)]


def _with_nanoseconds(time: Any, nanoseconds: int) -> str:
    """As pandas writes it."""
    if nanoseconds == 0:
        return str(time)
    text = time.isoformat(" ", "microseconds")
    end = len("2000-01-01 00:00:00.000000")
    return f"{text[:end]}{nanoseconds:03}{text[end:]}"


def _lines(frame: nw.DataFrame[Any]) -> Iterator[Line]:
    rows = zip(*map(_cells, frame.iter_columns()), strict=True)
    return (Line(number, cells) for number, cells in enumerate(rows, 1))
