"""Parquet, through Arrow."""

from dataclasses import replace
from typing import BinaryIO

from banditdim.instances.cells import Grid, Runs
from banditdim.instances.errors import InputError, check_size, printable
from banditdim.instances.options import Options


def read(stream: BinaryIO, options: Options) -> Grid | Runs:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise InputError("reading Parquet needs an extra: pip install 'banditdim[parquet]'.") from None
    from banditdim.instances.readers import frames

    try:
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(stream.read()))
        check_size(file.metadata.num_rows, file.metadata.num_columns)
        table = file.read()
        # pandas stores its index as the last columns, unless that is a plain count.
        index = [
            each
            for each in (table.schema.pandas_metadata or {}).get("index_columns", ())
            if isinstance(each, str)
        ]
        counters = [
            each
            for each in index
            if each.startswith("__index") and pyarrow.types.is_integer(table[each].type)
        ]
    except InputError:
        raise
    except (pyarrow.ArrowException, OSError, ValueError, KeyError) as error:
        raise InputError(
            f"the file is not Parquet, or is truncated: {printable(str(error)).rstrip('.')}."
        ) from None
    if index != counters and not (options.long or options.name_column):
        options = replace(options, name_column=tuple(index))
    return frames.read(
        table.drop_columns([each for each in counters if each not in options.name_column]), options
    )
