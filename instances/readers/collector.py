"""Raw cells to exact numbers, a block at a time."""

import math
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from fractions import Fraction
from typing import Any

import numpy as np

from banditdim.instances.arrays import Bools, Floats, Ints
from banditdim.instances.errors import InputError
from banditdim.instances.messages import Message, Option, Part, Place
from banditdim.instances.numbers import EXACT_INTEGERS
from banditdim.instances.options import FIRST_NUMBER, IF_LABELS, MISSING_WORST, Options
from banditdim.instances.readers.raw_cells import first_number_in, is_annotated, is_marker, is_text, number_in
from banditdim.instances.scale import Scale, ranked
from banditdim.instances.wording import quoted

AS_MISSING = Message("With ", FIRST_NUMBER, " ", MISSING_WORST, ", a cell with no number is missing.")
_MAY_BE_THOUSANDS = re.compile(r"\s*[+\-−]?[1-9]\d{0,2},\d{3}\s*%?\s*")


class _Mark(Enum):
    """What stands within a number."""

    POINT = auto()
    COMMA = auto()
    COMMA_BEFORE_THREE_DIGITS = auto()


@dataclass(frozen=True)
class _Seen:
    row: int
    column: int
    cell: object


@dataclass(frozen=True)
class _Block:
    first_row: int
    columns: Sequence[int]
    doubles: Floats


class Collector:
    """Gathers blocks of raw cells as doubles. Faults wait until it is known which rows are wanted."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._blocks: list[_Block] = []
        self._fractions: dict[tuple[int, int], Fraction] = {}
        self._first_with: dict[_Mark, _Seen] = {}
        self._first_fault_in_row: dict[int, _Seen] = {}

    @property
    def has_fractions(self) -> bool:
        return any((block.doubles > np.floor(block.doubles)).any() for block in self._blocks)

    def add(self, cells: Sequence[Any], first_row: int, columns: Sequence[int]) -> None:
        """Add the cells of these columns, row after row."""
        if not cells:
            return
        try:
            text = "\0".join(cells)
        except TypeError:
            text = ""
            doubles = _plain_objects(cells)
        else:
            doubles = self._plain_texts(cells, text)
        needs_care = ~(np.abs(doubles) < EXACT_INTEGERS)
        if _Mark.POINT not in self._first_with and "." in text:  # So that a comma elsewhere is noticed.
            with_a_point = (at for at, cell in enumerate(cells) if "." in cell and not needs_care[at])
            needs_care[next(with_a_point, 0)] = True
        for at in np.flatnonzero(needs_care).tolist():
            cell = cells[at]
            if not isinstance(cell, str) or cell:
                row, place = divmod(at, len(columns))
                doubles[at] = self._with_care(_Seen(first_row + row, columns[place], cell))
        self._blocks.append(_Block(first_row, columns, doubles.reshape(-1, len(columns))))

    def _plain_texts(self, cells: Sequence[str], text: str) -> Floats:
        """What a quick conversion reads just as `parse` would, with NaN for the rest."""
        if _Mark.COMMA in self._first_with and "." not in text:
            cells = [cell.replace(",", ".") for cell in cells]
        if not text.isascii() or "_" in text:  # Python's `float` takes other digits too, and 1_000.
            cells = [cell if cell.isascii() and "_" not in cell else "" for cell in cells]
        try:
            return np.fromiter(map(float, cells), np.float64, len(cells))
        except ValueError:
            return np.fromiter(map(_float_or_nan, cells), np.float64, len(cells))

    def _with_care(self, seen: _Seen) -> float:
        read = seen.cell
        number = math.nan if is_marker(read) else number_in(read)
        if number is None and self._options.first_number and isinstance(read, str):
            read = first_number_in(read)
            number = number_in(read)
        if number is None or math.isinf(number):
            earlier = self._first_fault_in_row.get(seen.row)
            if earlier is None or seen.column < earlier.column:
                self._first_fault_in_row[seen.row] = seen
            return math.nan
        if isinstance(read, str) and (mark := _mark_in(read)):
            self._first_with.setdefault(mark, seen)
        if isinstance(number, Fraction):
            self._fractions[seen.row, seen.column] = number
        return float(number)

    def finish(
        self,
        count: int,
        columns: Sequence[int],
        place: Callable[[int, int], Place],
        advice: Callable[[int, int], Part] = lambda row, column: "Correct it.",
        unread_rows: Collection[int] = (),
        is_negated: Bools | None = None,
    ) -> tuple[Ints, Scale]:
        """Ranks and scale of so many rows. What was never added is missing, and so are the `unread_rows`."""
        self._refuse_faults(place, advice, unread_rows)
        self._refuse_mixed_marks(place)
        position_of = np.zeros(max(columns) + 1, np.intp)
        position_of[columns] = np.arange(len(columns))
        doubles = np.full((count, len(columns)), np.nan)
        while self._blocks:  # Each is let go as soon as it is copied.
            block = self._blocks.pop()
            rows = slice(block.first_row, block.first_row + len(block.doubles))
            if len(block.columns) == len(columns):
                doubles[rows] = block.doubles
            else:
                doubles[rows, position_of[block.columns]] = block.doubles
        doubles[list(unread_rows)] = np.nan
        if is_negated is not None:
            doubles[is_negated] *= -1

        fractions = {}
        for (row, column), value in self._fractions.items():
            if row not in unread_rows:
                sign = -1 if is_negated is not None and is_negated[row] else 1
                fractions[row * len(columns) + int(position_of[column])] = sign * value
        return ranked(doubles, fractions)

    def _refuse_faults(
        self,
        place: Callable[[int, int], Place],
        advice: Callable[[int, int], Part],
        unread_rows: Collection[int],
    ) -> None:
        rows = self._first_fault_in_row.keys() - unread_rows
        if not rows:
            return
        fault = self._first_fault_in_row[min(rows)]
        opening = Message(place(fault.row, fault.column), f": {quoted(fault.cell)}")
        if not is_text(fault.cell):
            raise InputError(opening, " is not finite. ", advice(fault.row, fault.column))
        if is_annotated(fault.cell) and not self._options.first_number:
            raise InputError(opening, " is not a number. Pass ", FIRST_NUMBER, " to read the first in it.")
        raise InputError(opening, " is not a number. ", advice(fault.row, fault.column), IF_LABELS)

    def _refuse_mixed_marks(self, place: Callable[[int, int], Place]) -> None:
        sure_comma = self._first_with.get(_Mark.COMMA)
        comma = sure_comma or self._first_with.get(_Mark.COMMA_BEFORE_THREE_DIGITS)
        if comma is None:
            return
        opening = Message(place(comma.row, comma.column), f": {quoted(comma.cell)}")
        if point := self._first_with.get(_Mark.POINT):
            raise InputError(
                opening,
                f" has a comma, but {quoted(point.cell)} has a point. Save it with no thousands separator.",
            )
        if sure_comma is None and not self._options.decimal_comma:
            raise InputError(
                opening,
                " may have a thousands separator. Remove it, or pass ",
                Option("decimal_comma", True),
                ".",
            )


def _float_or_nan(text: str) -> float:
    try:
        return float(text) if text else math.nan
    except ValueError:
        return math.nan


def _plain_objects(cells: Sequence[Any]) -> Floats:
    """Python's own floats and integers, with NaN for the rest."""
    are_plain = (type(cell) is float or (type(cell) is int and abs(cell) < 1e99) for cell in cells)
    return np.array(
        [cell if is_plain else math.nan for cell, is_plain in zip(cells, are_plain, strict=True)], float
    )


def _mark_in(number: str) -> _Mark | None:
    if "." in number:
        return _Mark.POINT
    if "," not in number:
        return None
    return _Mark.COMMA_BEFORE_THREE_DIGITS if _MAY_BE_THOUSANDS.fullmatch(number) else _Mark.COMMA
