"""What the signs look at."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from banditdim.instances.arrays import Floats, Ints
from banditdim.instances.messages import Option
from banditdim.instances.names import composed
from banditdim.instances.options import Options
from banditdim.instances.review import words
from banditdim.instances.shaping.selecting import Kept
from banditdim.instances.table.cells import Grid
from banditdim.instances.table.scale import MISSING, Scale

FIRST_LINES = 3
LAST_LINES = 6
"""So many lines are at the ends of a table, where summaries and counts are put."""

_MOST_POSITIONS = 30


def doubles_of(ranks: Ints, scale: Scale) -> Floats:
    """With NaN for a missing cell."""
    return np.where(ranks == MISSING, np.nan, scale.doubles[ranks])


@dataclass(frozen=True, eq=False)
class Lines:
    """The rows, or the columns, of a wide sheet as they stand in the file, but for those left out.

    `ranks` has a row for each line, and a column for each of some positions along it.
    """

    noun: str
    names: Sequence[str]
    has_names: bool
    ranks: Ints
    scale: Scale
    options: Options

    @classmethod
    def both_of(cls, grid: Grid, options: Options) -> tuple["Lines", "Lines"]:
        """The rows and the columns."""
        kept = Kept.of(grid, options)
        along_rows = kept.columns[_positions(kept.column_names)]
        along_columns = kept.rows[_positions(kept.row_names)]
        rows = grid.ranks[np.ix_(kept.rows, along_rows)]
        columns = grid.ranks[np.ix_(along_columns, kept.columns)].T
        return (
            cls("row", kept.row_names, grid.rows is not None, rows, grid.scale, options),
            cls("column", kept.column_names, grid.columns is not None, columns, grid.scale, options),
        )

    @cached_property
    def cells(self) -> Floats:
        """At the positions that hold something."""
        cells = doubles_of(self.ranks, self.scale)
        return cells[:, ~np.isnan(cells).all(axis=0)]

    @property
    def are_tasks(self) -> bool:
        return (self.noun == "row") != self.options.transpose

    @cached_property
    def ends(self) -> list[int]:
        count = len(self.names)
        return sorted({*range(min(FIRST_LINES, count)), *range(max(0, count - LAST_LINES), count)})

    def stands_out(self, line: int) -> bool:
        """It does not if the user has named it outright, or if it is numbered as most others are."""
        name = self.names[line]
        if self.noun == "column" and composed(name) in map(composed, self.options.columns):
            return False
        return not self.has_names or words.series_of(name) not in self._usual_series

    @cached_property
    def _usual_series(self) -> set[str]:
        some = self.names[:: 1 + len(self.names) // 1000]
        counts = Counter(map(words.series_of, some))
        return {series for series, count in counts.items() if series and 2 * count > len(some) > 1}

    def excluding(self, lines: Sequence[int]) -> Option:
        names = [self.names[line] for line in lines]
        return (
            self.options.excluding_rows(names)
            if self.noun == "row"
            else self.options.excluding_columns(names)
        )


def _positions(names: Sequence[str]) -> list[int]:
    """A few, spread evenly. A summary of the other axis would spoil the comparisons, so it is left out."""
    count = len(names)
    spread = range(0, count, 1 + count // _MOST_POSITIONS)
    return [place for place in spread if not words.is_summary(names[place])] or list(spread)
