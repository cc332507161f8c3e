"""What readers produce: cells in the user's own sign, either as a grid or as a list of runs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeAlias

import numpy as np

from banditdim.instances.arrays import Bools, Ints
from banditdim.instances.messages import Message, Place
from banditdim.instances.table.incidence import Incidence
from banditdim.instances.table.labels import LabelTable
from banditdim.instances.table.scale import Scale, ranked_ratios

ZERO_AND_ONE = Scale(np.array([0.0, 1.0]))


def by_number(row: int, column: int) -> Place:
    return Place(f"row {row + 1}, column {column + 1}")


@dataclass(frozen=True)
class Example:
    """A cell as it was written, and where it stands."""

    text: str
    place: Place


@dataclass(frozen=True, kw_only=True)
class SheetFacts:
    """What a reader saw in a sheet besides the cells that it took. The review goes by this."""

    other_columns: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """By heading: a wide table's skipped columns of text, or a long table's columns of few values."""

    columns_before_names: tuple[str, ...] = ()
    point_before_three_digits: Example | None = None
    """Such as 1.600, where commas mark decimals and no cell shows that points do."""

    units: Mapping[str, Example] = field(default_factory=dict)
    split_number: Example | None = None
    """Such as 1 600, of which only the 1 was read."""

    spaced_labels: tuple[str, str] | None = None
    """Two cells of a column that differ only in the spaces around them."""
    class_column: int | None = None
    """The column of the grid that holds the classes."""


@dataclass(frozen=True, kw_only=True)
class _Named:
    """The names of a grid's rows and columns, if the source has any; and each column's cost, as written."""

    rows: tuple[str, ...] | None = None
    columns: tuple[str, ...] | None = None
    notes: tuple[Message, ...] = ()
    costs: tuple[str, ...] = ()

    sheet: SheetFacts | None = None
    """An array, a JSON table or a family has none."""

    has_doubles: bool = False
    """Whether a cell was given as a double, and so may have a rounding error."""

    is_symmetric_pattern: bool = False

    def noting(self, *notes: Message) -> Self:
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
    label_sets: tuple[tuple[str, ...], ...] | None = None
    """If a cell may show several labels: those of each text in `labels`. None stand for any."""
    classes: tuple[str, ...] | None = None
    """Of each row, if they were given."""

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

    The cells come from the column with the `heading`. Those that are `negated` had the other sign there.
    An ASlib file has rules of its own for its direction and for runs that failed.
    """

    ranks: Ints
    scale: Scale
    functions: Sequence[str]
    arms: Sequence[str]
    cut_off: Bools
    place: Callable[[int], Place]
    heading: str
    negated: Bools
    sheet: SheetFacts
    has_doubles: bool
    notes: tuple[Message, ...] = ()
    is_aslib: bool = False


AnyGrid: TypeAlias = Grid | SparseGrid
Cells: TypeAlias = Grid | SparseGrid | Runs


def grid_of_ones(ones: Incidence) -> AnyGrid:
    """A sparse table stays so if each row's best arms are just its ones, and there is a 0 somewhere."""
    if ones.is_sparse and ones.row_sizes.all() and ones.nonzeros < ones.size:
        return SparseGrid(ones)
    return Grid(*ranked_ratios(ones.array.view(np.int8)))
