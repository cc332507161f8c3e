"""Parquet, through Arrow."""

from typing import BinaryIO

from banditdim.instances.errors import InputError
from banditdim.instances.limits import check_size
from banditdim.instances.options import Options
from banditdim.instances.readers import frames
from banditdim.instances.table.cells import Cells
from banditdim.instances.wording import printable


def read(stream: BinaryIO, options: Options) -> Cells:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise InputError("reading Parquet needs pyarrow. Run pip install 'banditdim[parquet]'.") from None

    try:
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(stream.read()))
        check_size(file.metadata.num_rows, file.metadata.num_columns)
        table = file.read()
    except InputError:
        raise
    except (pyarrow.ArrowException, OSError, ValueError, KeyError, TypeError) as error:
        reason = printable(str(error)).rstrip(".")
        raise InputError(f"the file is not Parquet, or is truncated: {reason}.") from None
    return frames.read(table, options)
