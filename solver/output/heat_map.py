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
from banditdim.instances.table.ranked import RankedTable

_MOST_ROWS = 800
_MOST_COLUMNS = 500
_SHADES = 31
"""Few shades keep the picture small."""

GOOD = (27, 158, 119)
SERVING = (217, 72, 1)
MISSING_CELL = (190, 190, 190)


@dataclass(frozen=True)
class HeatMap:
    """`rows` and `columns` are those that are drawn, in order. The first `marked` columns are the witness."""

    png: bytes
    rows: list[int]
    columns: list[int]
    marked: int
    darkest: float


def heat_map(table: RankedTable, good: Bools, witness: Sequence[int]) -> HeatMap:
    """Rows are grouped by the arm that serves them. A large table is thinned evenly."""
    regrets = RegretTable(table, np.unique(table.row_of, return_index=True)[1])
    turn_that_serves = table.ranks[:, list(witness)].argmax(axis=1)
    serving = np.array(witness)[turn_that_serves]
    marked = list(witness[:_MOST_COLUMNS])
    by_rows_served = (-good.sum(axis=0)).argsort(kind="stable").tolist()
    columns = marked + _thinned([arm for arm in by_rows_served if arm not in witness], _MOST_COLUMNS)
    rows = _thinned(np.lexsort((-good.sum(axis=1), turn_that_serves)).tolist(), _MOST_ROWS)

    block = np.ix_(rows, columns)
    lost = regrets.rough[block]
    is_finite = np.isfinite(lost)
    darkest = float(np.percentile(lost[is_finite], 95)) if is_finite.any() else 0
    shade = np.round(np.minimum(lost / (darkest or 1), 1) * _SHADES) / _SHADES
    pixels = colormaps["Blues"](0.03 + 0.85 * shade, bytes=True)[..., :3]
    pixels[good[block]] = GOOD
    pixels[serving[rows, None] == np.array(columns)] = SERVING
    pixels[~is_finite] = MISSING_CELL
    stream = io.BytesIO()
    imsave(stream, np.ascontiguousarray(pixels), format="png")
    return HeatMap(stream.getvalue(), rows, columns, len(marked), darkest * float(regrets.magnitude))


def _thinned(items: list[int], most: int) -> list[int]:
    return items[:: max(1, math.ceil(len(items) / most))]
