"""Leaving out functions and arms by name."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from banditdim.instances.arrays import Bools, Ints
from banditdim.instances.errors import InputError, unknown
from banditdim.instances.messages import Message, Option
from banditdim.instances.names import as_among, composed, matches, numbered
from banditdim.instances.options import Options
from banditdim.instances.table.cells import AnyGrid


def names_where(names: Sequence[str], is_kept: Bools) -> tuple[str, ...]:
    if is_kept.all():
        return tuple(names)
    return tuple(names[place] for place in np.flatnonzero(is_kept).tolist())


def kept_names(names: Sequence[str], excluded: Sequence[str], kind: str) -> Bools:
    """Which of the names of functions or arms are not excluded. A name may stand many times."""
    if not excluded:
        return np.ones(len(names), dtype=bool)
    option = Option(f"exclude_{kind}")
    for name in excluded:
        if as_among(name, names) not in names:
            raise unknown(Message(option, " name"), name, dict.fromkeys(names))
    dropped = {composed(name) for name in excluded}
    is_kept = np.array([composed(name) not in dropped for name in names])
    if not is_kept.any():
        raise InputError(option, f" leaves no {kind}s.")
    return is_kept


@dataclass(frozen=True)
class Kept:
    """The places and the names of the rows and columns that are wanted, as they stand in the source."""

    rows: Ints
    columns: Ints
    row_names: tuple[str, ...]
    column_names: tuple[str, ...]
    class_place: int | None
    """Of the arm that holds the classes. It is not kept."""

    @classmethod
    def of(cls, grid: AnyGrid, options: Options) -> "Kept":
        count, width = grid.shape
        row_letter, column_letter = "xf" if options.transpose else "fx"
        rows = grid.rows or numbered(row_letter, count)
        columns = grid.columns or numbered(column_letter, width)
        row_kind, column_kind = ("arm", "function") if options.transpose else ("function", "arm")
        is_kept_row = kept_names(rows, options.excluded_rows, row_kind)
        is_kept_column = kept_names(columns, options.excluded_columns, column_kind)
        if options.columns:
            is_kept_column &= np.array([matches(name, options.columns) for name in columns])
            if not is_kept_column.any():
                kind = Message("column of rewards that matches ", Option("columns"))
                raise unknown(kind, options.columns[0], columns)
        arms, is_kept_arm = (rows, is_kept_row) if options.transpose else (columns, is_kept_column)
        class_place = _class_place(grid, arms, options)
        if class_place is not None:
            is_kept_arm[class_place] = False
            if not is_kept_arm.any():
                raise InputError("there is no arm besides the column of ", Option("classes"), ".")
        return cls(
            class_place=class_place,
            rows=np.flatnonzero(is_kept_row),
            columns=np.flatnonzero(is_kept_column),
            row_names=names_where(rows, is_kept_row),
            column_names=names_where(columns, is_kept_column),
        )

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.columns)


def _class_place(grid: AnyGrid, arms: Sequence[str], options: Options) -> int | None:
    """Arms that have no names go by their numbers."""
    if options.classes is None:
        return None
    if grid.sheet is not None and grid.sheet.class_column is not None:
        return grid.sheet.class_column
    has_names = (grid.rows if options.transpose else grid.columns) is not None
    called = arms if has_names else numbered("", len(arms))
    name = as_among(options.classes, called)
    if name not in called:
        raise unknown(Message(Option("classes"), " column"), name, called)
    return called.index(name)
