"""A table's hash, as docs/proofs.md defines it. Saved results hold it, so it can never change."""

import hashlib
import json

import numpy as np

from banditdim.instances.limits import CELL_LIMIT
from banditdim.instances.table.cells import ZERO_AND_ONE, AnyGrid, Grid

_CELLS_AT_ONCE = 2**21


def sha256_of(grid: AnyGrid) -> str:
    """A table that could be held in full has the same hash however it is held."""
    scale = grid.scale if isinstance(grid, Grid) else ZERO_AND_ONE
    exceptions = [(rank, str(value)) for rank, value in sorted(scale.exceptions.items())]
    digest = hashlib.sha256(json.dumps([grid.rows, grid.columns, exceptions]).encode())
    digest.update(scale.doubles.astype("<f8", order="C", copy=False).data)
    if isinstance(grid, Grid):
        digest.update(grid.ranks.astype(grid.ranks.dtype.newbyteorder("<"), order="C", copy=False).data)
    elif grid.ones.size <= CELL_LIMIT:
        count, width = grid.shape
        step = max(1, _CELLS_AT_ONCE // width)
        for start in range(0, count, step):
            digest.update(grid.ones.with_rows(np.arange(start, min(start + step, count))).array.data)
    else:
        digest.update(grid.ones.by_row.starts.astype("<i8").data)
        digest.update(grid.ones.by_row.members.astype("<i8").data)
    if isinstance(grid, Grid) and grid.labels is not None:
        digest.update(json.dumps(grid.labels.texts).encode())
        digest.update(grid.labels.codes.astype("<i4", order="C").data)
    if isinstance(grid, Grid) and (grid.label_sets is not None or grid.classes is not None):
        digest.update(json.dumps([grid.label_sets, grid.classes]).encode())
    return digest.hexdigest()
