"""Matrix Market, through SciPy. A cell that is not listed is 0."""

import io
from dataclasses import replace
from typing import BinaryIO

from scipy.io import mminfo, mmread

from banditdim.instances.cells import Grid
from banditdim.instances.doubts import ADJACENCY
from banditdim.instances.errors import InputError, check_size, check_sparse, printable
from banditdim.instances.options import Options
from banditdim.instances.readers.memory import array_grid, sparse_grid
from banditdim.instances.readers.text import decoded


def read(stream: BinaryIO, options: Options) -> Grid:
    with decoded(stream, options.encoding) as text:
        content = "\n".join([*text.read().strip().replace("\0", "?").splitlines(), ""]).encode()
    try:
        rows, columns, entries, layout, field, symmetry = mminfo(io.BytesIO(content))
        if layout == "array":
            check_size(rows, columns)
        check_sparse(rows, columns, entries)
        if not rows or not columns or (symmetry != "general" and rows != columns):
            raise ValueError(f"it declares {rows} × {columns} cells, {symmetry}")
        if entries > len(content):
            raise ValueError(f"it is too short for {entries} entries")
        matrix = mmread(io.BytesIO(content), spmatrix=False)
    except InputError:
        raise
    except (ValueError, OverflowError) as error:
        raise InputError(
            f"the file is not Matrix Market, or is truncated: {printable(str(error)).rstrip('.')}."
        ) from None
    if layout == "array":
        return array_grid(matrix)
    grid = sparse_grid(matrix.astype(bool) if field == "pattern" else matrix, options)
    is_doubtful = (field, symmetry) == ("pattern", "symmetric") and not options.graph
    return replace(grid, notes=(ADJACENCY,) * is_doubtful)
