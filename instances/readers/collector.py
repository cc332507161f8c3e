"""Raw cells to exact numbers, a block at a time."""

import math
import re
from collections.abc import Callable, Collection, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from banditdim.instances.arrays import Bools, Floats, Ints
from banditdim.instances.errors import InputError, quoted
from banditdim.instances.numbers import EXACT_INTEGERS, Cell, parse
from banditdim.instances.options import Options
from banditdim.instances.scale import Scale, ranked

Place = Callable[[int, int], str]
AS_MISSING = "With --first-number --missing worst, a cell with no number is missing."
BLOCK_CELLS = 20_000
_MARKERS = ("n/a", "null", "none", "-", "--", "---", "–", "—", "<na>")
_COMMA_NUMBER = re.compile(r"\s*[+\-−]?\d*,\d+(?:[eE][+-]?\d+)?\s*%?\s*")
_GROUPED = re.compile(r"\s*[+\-−]?[1-9]\d{0,2},\d{3}\s*%?\s*")
_NUMBER = re.compile(
    r"(?:(?<![\w-])[+\-−])?(?:\d+(?:[.,]\d+)*|\.\d+)(?:[eE][+\-−]?\d+)?(?:/\d+\b)?(?: ?\\?%)?"
)
_MARKUP = re.compile(r"\\[a-zA-Z]+|</?[a-z]+>")


def number_in(cell: object) -> Cell | None:
    """`parse`, taking a decimal comma for a point."""
    return parse(cell.replace(",", ".") if isinstance(cell, str) and _COMMA_NUMBER.fullmatch(cell) else cell)


def is_text(cell: object) -> bool:
    return number_in(cell) is None


def is_marker(cell: object) -> bool:
    """Whether it is a word that means "missing" among rewards, though it is a name among names."""
    return isinstance(cell, str) and cell.strip().lower() in _MARKERS


def is_annotated(cell: object) -> bool:
    """Whether text is a number with something added, as `0.79 (6)` is, and a date or `2dplanes` is not."""
    if not isinstance(cell, str) or not (match := _NUMBER.search(plain := _MARKUP.sub(" ", cell))):
        return False
    before, after = plain[: match.start()], plain[match.end() :]
    if re.search(r"[^\W_]", before) or re.match(r"[-/:]\d", after) or match[0].count(".") > 1:
        return False
    return "." in match[0] or after.lstrip().startswith(("(", "±")) or not re.search(r"[^\W\d]{3}", after)


def _correct_it(row: int, column: int) -> str:
    return "Correct it."


class Collector:
    """Gathers blocks of raw cells as doubles. Problems wait until it is known which rows are wanted."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._blocks: list[tuple[int, Sequence[int], Floats]] = []
        self._fractions: dict[tuple[int, int], Fraction] = {}
        self._marks: dict[str, tuple[int, int, object]] = {}
        self._faults: dict[int, tuple[int, object]] = {}

    @property
    def has_fractions(self) -> bool:
        return any((block > np.floor(block)).any() for _, _, block in self._blocks)

    def add(self, cells: Sequence[Any], row: int, columns: Sequence[int]) -> None:
        """Add the cells of these columns, row after row, from this row on."""
        if not cells:
            return
        (doubles, text), width = self._plain(cells), len(columns)
        is_odd = ~(np.abs(doubles) < EXACT_INTEGERS)
        # The first plain cell with a point is looked at too, so that a comma elsewhere is noticed.
        if "point" not in self._marks and "." in text:
            is_odd[next((i for i, cell in enumerate(cells) if "." in cell and not is_odd[i]), 0)] = True
        for at in np.flatnonzero(is_odd).tolist():
            if not isinstance(cell := cells[at], str) or cell:
                doubles[at] = self._double(cell, row + at // width, columns[at % width])
        self._blocks.append((row, columns, doubles.reshape(-1, width)))

    def _plain(self, cells: Sequence[Any]) -> tuple[Floats, str]:
        """What a quick conversion reads just as `parse` would, with NaN for the rest; and all the text, if it
        is.
        """
        try:
            text = "\0".join(cells)
        except TypeError:
            is_plain = (type(cell) is float or (type(cell) is int and abs(cell) < 1e99) for cell in cells)
            return np.array(
                [c if plain else math.nan for c, plain in zip(cells, is_plain, strict=True)], float
            ), ""
        from fastnumbers import try_array

        if "comma" in self._marks and "." not in text:
            cells = [cell.replace(",", ".") for cell in cells]
        if not text.isascii():
            cells = [cell if cell.isascii() else "" for cell in cells]
        return np.asarray(try_array(cells, on_fail=math.nan), np.float64), text

    def _double(self, cell: object, row: int, column: int) -> float:
        number, read = math.nan if is_marker(cell) else number_in(cell), cell
        if number is None and self._options.first_number and isinstance(cell, str):
            match = _NUMBER.search(cell)
            number = number_in(read := match[0].replace("\\", "") if match else "")
        if number is None or math.isinf(number):
            if row not in self._faults or column < self._faults[row][0]:
                self._faults[row] = column, cell
            return math.nan
        if isinstance(read, str) and ("," in read or "." in read):
            kind = "point" if "." in read else "grouped" if _GROUPED.fullmatch(read) else "comma"
            self._marks.setdefault(kind, (row, column, cell))
        if isinstance(number, Fraction):
            self._fractions[row, column] = number
        return float(number)

    def finish(
        self,
        count: int,
        columns: Sequence[int],
        place: Place,
        advice: Place = _correct_it,
        unread: Collection[int] = (),
        negated: Bools | None = None,
    ) -> tuple[Ints, Scale]:
        """Ranks and scale of so many rows, with what was never added and the `unread` rows missing."""
        self._refuse(place, advice, unread)
        doubles, where = np.full((count, len(columns)), np.nan), np.zeros(max(columns) + 1, np.intp)
        where[columns] = np.arange(len(columns))
        while self._blocks:
            row, own, block = self._blocks.pop()
            doubles[row : row + len(block), where[own] if len(own) < len(columns) else slice(None)] = block
        doubles[list(unread)] = np.nan
        if negated is not None:
            doubles[negated] *= -1
        fractions = {
            row * len(columns) + int(where[column]): -value if negated is not None and negated[row] else value
            for (row, column), value in self._fractions.items()
            if row not in unread
        }
        return ranked(doubles, fractions)

    def _refuse(self, place: Place, advice: Place, unread: Collection[int]) -> None:
        def refusal(row: int, column: int, cell: object, problem: str) -> InputError:
            return InputError(f"{place(row, column)}: {quoted(cell)} {problem}")

        for row in sorted(self._faults.keys() - unread)[:1]:
            column, cell = self._faults[row]
            if is_annotated(cell) and is_text(cell) and not self._options.first_number:
                raise refusal(
                    row, column, cell, "is not a number. Pass --first-number to read the first in it."
                )
            raise refusal(
                row,
                column,
                cell,
                f"is not {'a number' if is_text(cell) else 'finite'}. {advice(row, column)}",
            )
        marks = self._marks
        comma = next((kind for kind in ("comma", "grouped") if kind in marks), None)
        if comma and "point" in marks:
            other = quoted(marks["point"][2])
            raise refusal(
                *marks[comma], f"has a comma, but {other} has a point. Save it with no thousands separator."
            )
        if comma == "grouped" and not self._options.decimal_comma:
            raise refusal(
                *marks[comma], "may have a thousands separator. Remove it, or pass --decimal-comma."
            )
