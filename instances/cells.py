"""What readers produce: cells in the user's own sign, either as a grid or as a list of runs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, TypeAlias

import numpy as np

from banditdim.instances.arrays import Bools, Ints
from banditdim.instances.incidence import Incidence
from banditdim.instances.labels import LabelTable
from banditdim.instances.messages import Note, Place
from banditdim.instances.scale import Scale, ranked_ratios

ZERO_AND_ONE = Scale(np.array([0.0, 1.0]))


def by_number(row: int, column: int) -> Place:
    return Place(f"row {row + 1}, column {column + 1}")


@dataclass(frozen=True, kw_only=True)
class _Named:
    """The names of a grid's rows and columns, if the source has any; and each column's cost, as written."""

    rows: tuple[str, ...] | None = None
    columns: tuple[str, ...] | None = None
    notes: tuple[Note, ...] = ()
    costs: tuple[str, ...] = ()

    has_layout: bool = False
    """Whether the source had columns to pick from, as a sheet has and an array has not."""

    def noting(self, *notes: Note) -> Self:
        return replace(self, notes=(*self.notes, *notes))


@dataclass(frozen=True)
class Grid(_Named):
    """A cell for each row and column, as its rank in the `scale`."""

    ranks: Ints
    scale: Scale

    place: Callable[[int, int], Place] = by_number
    """Where a cell stands in the source."""

    is_priced: Bools | None = None
    """The cells that hold nothing but the penalty."""

    is_unknown: Bools | None = None
    """Those of the missing cells that were never run. The others failed."""

    raw: "Grid | None" = None
    """The cells before they were normalized."""

    dropped: tuple[str, ...] = ()
    """The functions that had no value."""

    labels: LabelTable | None = None
    """What a pull shows, if that is not the reward."""

    has_rewards: bool = True
    """A table of labels alone has a 0 in every cell."""

    @classmethod
    def of_labels(cls, labels: LabelTable, **others: Any) -> "Grid":
        zeros = np.zeros(labels.codes.shape, np.int8)
        return cls(zeros, Scale(np.zeros(1)), labels=labels, has_rewards=False, **others)

    @property
    def shape(self) -> tuple[int, int]:
        return self.ranks.shape[0], self.ranks.shape[1]


@dataclass(frozen=True)
class SparseGrid(_Named):
    """A large table of zeros and ones."""

    ones: Incidence

    @property
    def shape(self) -> tuple[int, int]:
        return self.ones.shape

    def in_full(self) -> Grid:
        ranks = self.ones.array.view(np.int8)
        return Grid(
            ranks, ZERO_AND_ONE, rows=self.rows, columns=self.columns, notes=self.notes, costs=self.costs
        )


@dataclass(frozen=True)
class Runs:
    """One cell to a line of the source, with the names of its function and its arm.

    `score` is the column that the cells come from, if the source is an ASlib scenario.
    """

    ranks: Ints
    scale: Scale
    functions: Sequence[str]
    arms: Sequence[str]
    cut_off: Bools
    place: Callable[[int], Place]
    notes: tuple[Note, ...] = ()
    score: str | None = None


AnyGrid: TypeAlias = Grid | SparseGrid
Cells: TypeAlias = Grid | SparseGrid | Runs


def grid_of_ones(ones: Incidence) -> AnyGrid:
    """A sparse table stays so if each row's best arms are just its ones, and there is a 0 somewhere."""
    if ones.is_sparse and ones.row_sizes.all() and ones.nonzeros < ones.size:
        return SparseGrid(ones)
    return Grid(*ranked_ratios(ones.array.view(np.int8)))
