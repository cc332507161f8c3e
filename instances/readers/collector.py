"""Raw cells to exact numbers, a block at a time."""

import math
import re
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum, auto
from fractions import Fraction
from typing import Any

import msgspec
import numpy as np

from banditdim.instances.arrays import Bools, Floats, Ints
from banditdim.instances.errors import InputError
from banditdim.instances.messages import Message, Option, Part, Place, Together
from banditdim.instances.numbers import EXACT_INTEGERS, Cell
from banditdim.instances.options import FIRST_NUMBER, IF_LABELS, MISSING_WORST, THOUSANDS_MARKS, Options
from banditdim.instances.readers.raw_cells import (
    first_number_in,
    is_annotated,
    is_marker,
    is_text,
    number_in,
    thousands_mark_in,
    ungrouped,
)
from banditdim.instances.table.cells import Example, SheetFacts
from banditdim.instances.table.scale import Scale, ranked
from banditdim.instances.wording import quoted

AS_MISSING = Message("With ", Together((FIRST_NUMBER, MISSING_WORST)), ", a cell with no number is missing.")
_DECIMAL_COMMA = Option("decimal_comma", True)
_SURE_POINT = re.compile(r"(?<![\d])0?\.|\d{4}\.|\.(?!\d{3}(?![\deE]))")
"""A point that cannot be grouping thousands."""

_UNIT = re.compile(r"(?<=\d)\s?([nuµμm]?s|secs?|min|[mhkKMG]|[kKMGT]i?B|B)(?![^\W\d])")
_MORE_DIGITS = re.compile(f"[{THOUSANDS_MARKS['space']}'’]" + r"\d{3}(?!\d)")


_INEXACT = (float, np.floating, str)


class BadNumber(InputError):
    """The `fault` says what is wrong with a cell, without the advice."""

    def __init__(self, fault: Message, *advice: Part) -> None:
        super().__init__(fault, " ", *advice)
        self.fault = fault


class _Mark(Enum):
    """What stands within a number."""

    POINT = auto()
    COMMA = auto()
    COMMA_BEFORE_THREE_DIGITS = auto()
    GROUPING_COMMA = auto()
    """As in 1,600.25 or 1,600,000."""
    GROUPING_POINT = auto()


_GROUPING = {",": _Mark.GROUPING_COMMA, ".": _Mark.GROUPING_POINT}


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
        self._may_be_thousands: list[_Seen] = []
        self._has_a_sure_point = False
        self._first_with_unit: dict[str, _Seen] = {}
        self._first_split_number: _Seen | None = None
        self.has_doubles = False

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
            self.has_doubles = self.has_doubles or any(isinstance(cell, _INEXACT) for cell in cells)
        else:
            doubles = self._plain_texts(cells, text)
            self.has_doubles = True
        needs_care = ~(np.abs(doubles) < EXACT_INTEGERS)
        if self._options.thousands == "." and "." in text:
            needs_care |= np.array(["." in cell for cell in cells])
        if self._options.decimal_comma and not self._has_a_sure_point and "." in text:
            self._has_a_sure_point = bool(_SURE_POINT.search(text))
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
        return _doubles_in(cells)

    def _with_care(self, seen: _Seen) -> float:
        if isinstance(seen.cell, str):
            number = math.nan if is_marker(seen.cell) else self._number_in_text(seen.cell, seen)
        else:
            number = number_in(seen.cell)
        if number is None or math.isinf(number):
            earlier = self._first_fault_in_row.get(seen.row)
            if earlier is None or seen.column < earlier.column:
                self._first_fault_in_row[seen.row] = seen
            return math.nan
        if isinstance(number, Fraction):
            self._fractions[seen.row, seen.column] = number
        return float(number)

    def _number_in_text(self, text: str, seen: _Seen) -> Cell | None:
        """It notes the marks and the unit, which are judged once all cells have been seen."""
        number = self._number_with_marks(text, seen)
        if number is not None or not self._options.first_number:
            return number
        first, rest = first_number_in(text)
        if _MORE_DIGITS.match(rest) and self._options.thousands in ("space", "'"):
            first, rest = first_number_in(re.sub(rf"(?<=\d)(?={_MORE_DIGITS.pattern}).", "", text))
        if _MORE_DIGITS.match(rest) and self._first_split_number is None:
            self._first_split_number = seen
        for unit in _UNIT.findall(first + re.split(r"[(±]", rest)[0]):
            self._first_with_unit.setdefault("s" if unit.startswith("sec") else unit, seen)
        return self._number_with_marks(first, seen)

    def _number_with_marks(self, text: str, seen: _Seen) -> Cell | None:
        grouping = thousands_mark_in(text)
        has_several_marks = text.count(",") + text.count(".") > 1
        is_surely_grouped = has_several_marks and (grouping == "," or "," in text)
        if grouping is not None and (grouping == self._options.thousands or is_surely_grouped):
            text = ungrouped(text, grouping)
            if grouping in _GROUPING:
                self._first_with.setdefault(_GROUPING[grouping], seen)
            grouping = None
        number = number_in(text)
        if number is None or not math.isfinite(number):
            return number
        if "." in text:
            self._first_with.setdefault(_Mark.POINT, seen)
        elif grouping == ",":
            self._first_with.setdefault(_Mark.COMMA_BEFORE_THREE_DIGITS, seen)
            self._may_be_thousands.append(replace(seen, cell=text))
        elif "," in text:
            self._first_with.setdefault(_Mark.COMMA, seen)
        return number

    def facts(self, place: Callable[[int, int], Place]) -> SheetFacts:
        """What the review needs to know about how the numbers were written."""

        def example(seen: _Seen) -> Example:
            return Example(str(seen.cell).strip(), place(seen.row, seen.column))

        point = self._first_with.get(_Mark.POINT)
        is_in_doubt = self._options.decimal_comma and not self._has_a_sure_point
        may_be_grouped = point is not None and thousands_mark_in(first_number_in(str(point.cell))[0]) == "."
        return SheetFacts(
            point_before_three_digits=example(point) if point and is_in_doubt and may_be_grouped else None,
            units={unit: example(seen) for unit, seen in self._first_with_unit.items()},
            split_number=example(self._first_split_number) if self._first_split_number else None,
        )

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
        if _Mark.GROUPING_COMMA in self._first_with:
            for seen in self._may_be_thousands:
                doubles[seen.row, position_of[seen.column]] = number_in(ungrouped(str(seen.cell), ","))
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
            raise BadNumber(Message(opening, " is not finite."), advice(fault.row, fault.column))
        no_number = Message(opening, " is not a number.")
        if mark := thousands_mark_in(fault.cell):
            raise BadNumber(
                no_number, "If its thousands are grouped, pass ", Option("thousands", (mark,)), "."
            )
        has_a_first_number = is_annotated(fault.cell) and not is_text(first_number_in(str(fault.cell))[0])
        if has_a_first_number and not self._options.first_number:
            raise BadNumber(no_number, "Pass ", FIRST_NUMBER, " to read the first in it.")
        raise BadNumber(no_number, advice(fault.row, fault.column), IF_LABELS)

    def _refuse_mixed_marks(self, place: Callable[[int, int], Place]) -> None:
        """Each mark may be the decimal one or group thousands, but not both."""
        first_with = self._first_with
        for_a_point = first_with.get(_Mark.POINT) or first_with.get(_Mark.GROUPING_COMMA)
        for_a_comma = first_with.get(_Mark.COMMA) or first_with.get(_Mark.GROUPING_POINT)
        if for_a_point and for_a_comma:
            advice = Message("Write all the numbers in one way.")
            if not self._has_a_sure_point and thousands_mark_in(for_a_point.cell) == ".":
                advice = Message("If the point groups thousands, pass ", _DECIMAL_COMMA, ".")
            fault = (
                f": {quoted(for_a_comma.cell)} needs a decimal comma, but {quoted(for_a_point.cell)} a point."
            )
            raise BadNumber(Message(place(for_a_comma.row, for_a_comma.column), fault), advice)
        comma = first_with.get(_Mark.COMMA_BEFORE_THREE_DIGITS)
        if comma is None or for_a_comma or _Mark.GROUPING_COMMA in first_with:
            return
        opening = Message(place(comma.row, comma.column), f": {quoted(comma.cell)}")
        thousands = Message("If its comma groups thousands, pass ", Option("thousands", (",",)), ".")
        if for_a_point:
            raise BadNumber(
                Message(opening, f" has a comma, but {quoted(for_a_point.cell)} a point."), thousands
            )
        if not self._options.decimal_comma:
            decimal = Message(" If it is the decimal mark, pass ", _DECIMAL_COMMA, ".")
            raise BadNumber(Message(opening, " can be read in two ways."), thousands, decimal)


def _doubles_in(cells: Sequence[str]) -> Floats:
    """Most blocks are a list of numbers in JSON, which msgspec reads four times as fast as `float` does."""
    with suppress(msgspec.DecodeError):
        numbers = msgspec.json.decode(f"[{','.join(cells)}]", type=list[float])
        if len(numbers) == len(cells):
            return np.fromiter(numbers, np.float64, len(cells))
    return np.fromiter(map(_float_or_nan, cells), np.float64, len(cells))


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
