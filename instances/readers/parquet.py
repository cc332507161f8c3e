"""Parquet, through Arrow."""

from dataclasses import replace
from typing import Any, BinaryIO

from banditdim.instances.cells import Cells
from banditdim.instances.errors import InputError
from banditdim.instances.limits import check_size
from banditdim.instances.options import Options
from banditdim.instances.readers import frames
from banditdim.instances.wording import printable


def read(stream: BinaryIO, options: Options) -> Cells:
    """An index that pandas stored names the rows, unless it only numbers them."""
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise InputError("reading Parquet needs pyarrow. Run pip install 'banditdim[parquet]'.") from None

    try:
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(stream.read()))
        check_size(file.metadata.num_rows, file.metadata.num_columns)
        table = file.read()
        stored = (table.schema.pandas_metadata or {}).get("index_columns", ())
        index = [level for level in stored if isinstance(level, str)]
        unnamed = [level for level in index if level.startswith("__index")]
        counters = [level for level in unnamed if pyarrow.types.is_integer(table[level].type)]
        range_name, row_numbers = _range_in(stored, table.num_rows)
        if range_name is not None and range_name not in table.column_names:
            table = table.append_column(range_name, pyarrow.array(row_numbers))
            index = [range_name]
    except InputError:
        raise
    except (pyarrow.ArrowException, OSError, ValueError, KeyError, TypeError) as error:
        reason = printable(str(error)).rstrip(".")
        raise InputError(f"the file is not Parquet, or is truncated: {reason}.") from None
    if index != counters and not options.long and not options.name_column:
        options = replace(options, name_column=tuple(index))
    unwanted = [level for level in counters if level not in options.name_column]
    return frames.read(table.drop_columns(unwanted), options, row_numbers)


def _range_in(stored_index: Any, count: int) -> tuple[str | None, range | None]:
    """pandas stores a RangeIndex as its name and its ends, and not as a column."""
    for level in stored_index:
        if isinstance(level, dict) and level.get("kind") == "range":
            numbers = range(level["start"], level["stop"], level["step"])
            if len(numbers) == count:  # Otherwise another program has changed the rows since.
                return None if level["name"] is None else str(level["name"]), numbers
    return None, None
