"""Tables that are already Python objects. Each kind goes to its reader."""

import sys
from typing import Any

import numpy as np

from banditdim.instances.options import Options
from banditdim.instances.readers import arrays
from banditdim.instances.table.cells import Cells
from banditdim.instances.table.graphs import of_networkx


def read(data: Any, options: Options) -> Cells:
    if isinstance(data, np.ma.MaskedArray):
        return arrays.rows_grid(arrays.masked(data.data, np.ma.getmaskarray(data)), options)
    if isinstance(data, np.ndarray) and not options.first_number and not options.labels:
        return arrays.array_grid(np.asarray(data))
    if isinstance(data, np.ndarray | list | tuple):
        return arrays.rows_grid(data, options)
    # An object of one of these libraries means that the library has been imported.
    if "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(data):
        return arrays.sparse_grid(data, options)
    if "networkx" in sys.modules and isinstance(data, sys.modules["networkx"].Graph):
        return of_networkx(data)
    from banditdim.instances.readers import frames  # It imports narwhals.

    return frames.read(data, options)
