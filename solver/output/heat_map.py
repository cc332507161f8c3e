"""A table's regrets as a picture, with one pixel to a cell and a portfolio's columns first."""

import io
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib import colormaps
from matplotlib.image import imsave

from banditdim.formulations.regrets import RegretTable
from banditdim.instances.arrays import Bools
from banditdim.instances.function_class import FunctionClass

_ROWS, _COLUMNS = 800, 500
GOOD, SERVING, MISSING_CELL = (27, 158, 119), (217, 72, 1), (190, 190, 190)


@dataclass(frozen=True)
class HeatMap:
    """`rows` and `columns` are those that are drawn, in order. The first `marked` columns are the witness."""

    png: bytes
    rows: list[int]
    columns: list[int]
    marked: int
    darkest: float


def heat_map(table: FunctionClass, good: Bools, witness: Sequence[int]) -> HeatMap:
    """Rows are grouped by the arm that serves them. A large table is thinned evenly."""
    regrets = RegretTable(table, np.unique(table.row_of, return_index=True)[1])
    serving = np.array(witness)[table.ranks[:, list(witness)].argmax(axis=1)]
    first, turn = list(witness[:_COLUMNS]), np.zeros(regrets.width)
    turn[list(witness)] = range(len(witness))
    others = [c for c in (-good.sum(axis=0)).argsort(kind="stable").tolist() if c not in witness]
    columns = first + others[:: math.ceil(len(others) / _COLUMNS) or 1]
    rows = np.lexsort((-good.sum(axis=1), turn[serving]))[:: math.ceil(regrets.count / _ROWS)]
    block = np.ix_(rows, np.array(columns))
    lost = regrets.rough[block]
    is_finite = np.isfinite(lost)
    darkest = float(np.percentile(lost[is_finite], 95)) if is_finite.any() else 0
    shade = np.round(np.minimum(lost / (darkest or 1), 1) * 31) / 31
    pixels = colormaps["Blues"](0.03 + 0.85 * shade, bytes=True)[..., :3]
    pixels[good[block]], pixels[~is_finite] = GOOD, MISSING_CELL
    pixels[(serving[rows, None] == np.array(columns)) & is_finite] = SERVING
    with io.BytesIO() as stream:
        imsave(stream, np.ascontiguousarray(pixels), format="png")
        return HeatMap(
            stream.getvalue(), rows.tolist(), columns, len(first), darkest * float(regrets.magnitude)
        )
