"""What readers produce: cells in the user's own sign, either as a grid or as a list of runs."""

import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any
from unicodedata import normalize

import numpy as np

from banditdim.instances.arrays import Bools, Floats, Ints
from banditdim.instances.errors import InputError, quoted
from banditdim.instances.hits import Hits, dense, is_sparse, nonzeros
from banditdim.instances.numbers import EXACT_INTEGERS, Cell, parse
from banditdim.instances.scale import Scale, ranked, ranked_ratios

_COMMA_NUMBER = re.compile(r"\s*[+\-−]?\d*,\d+(?:[eE][+-]?\d+)?\s*%?\s*")
_OR_MISSING = "Correct it, or leave it empty and pass --missing worst."
_GROUPED = re.compile(r"\s*[+\-−]?[1-9]\d{0,2},\d{3}\s*%?\s*")


@dataclass(frozen=True)
class Grid:
    """A cell for each row and column. `place` says where a cell stands in the source.

    `ranks` may be a sparse matrix of ones, with a 1 in each row.
    """

    ranks: Ints | Hits
    scale: Scale
    rows: tuple[str, ...] | None = None
    columns: tuple[str, ...] | None = None
    place: Callable[[int, int], str] = lambda row, column: f"row {row + 1}, column {column + 1}"
    notes: tuple[str, ...] = ()


def grid_of_ones(hits: Hits, notes: tuple[str, ...] = ()) -> Grid:
    """A sparse table stays so if its rows' best arms are just their ones."""
    if is_sparse(hits) and hits.sum(axis=1).all() and nonzeros(hits) < hits.shape[0] * hits.shape[1]:
        return Grid(hits, Scale(np.array([0.0, 1.0])), notes=notes)
    return Grid(*ranked_ratios(dense(hits).view(np.int8)), notes=notes)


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
    place: Callable[[int], str]
    notes: tuple[str, ...] = ()
    score: str | None = None


def composed(name: str) -> str:
    """One form for a name, whether its accents were saved with their letters or apart."""
    return normalize("NFC", name)


def as_among(name: str, names: Collection[str]) -> str:
    """The name as it stands among these, if it does in either form."""
    return name if name in names else next((each for each in names if composed(each) == composed(name)), name)


def check_distinct(names: Sequence[str], kind: str, advice: str = "Rename one of them.") -> None:
    if len(set(names)) != len(names):
        name = next(name for name, count in Counter(names).items() if count > 1)
        first, second = [place + 1 for place, other in enumerate(names) if other == name][:2]
        raise InputError(f"the name {quoted(name)} repeats, in {kind}s {first} and {second}. {advice}")


def number_in(cell: object) -> Cell | None:
    """`parse`, taking a decimal comma for a point."""
    return parse(cell.replace(",", ".") if isinstance(cell, str) and _COMMA_NUMBER.fullmatch(cell) else cell)


class Collector:
    """Gathers rows of raw cells as doubles, and keeps the first problem for when the layout is known."""

    def __init__(self, commas_are_decimal: bool = False) -> None:
        self._commas_are_decimal = commas_are_decimal
        self._rows: list[Floats] = []
        self._fractions: dict[tuple[int, int], Fraction] = {}
        self._first: dict[str, tuple[int, int, object]] = {}
        self.has_fractions = False

    def add(self, cells: Sequence[Any], start: int) -> None:
        """Add a row whose first cell stands in column `start`."""
        self._rows.append(self._doubles(cells, len(self._rows), start))

    def prepend(self, column: Sequence[Any], start: int) -> None:
        """Put a column before those gathered."""
        for row, cell in enumerate(column):
            self._rows[row] = np.concatenate(([self._double(cell, row, start)], self._rows[row]))

    def _doubles(self, cells: Sequence[Any], row: int, start: int) -> Floats:
        doubles = self._plain(cells, row, start)
        if doubles is None:
            return np.array([self._double(cell, row, column) for column, cell in enumerate(cells, start)])
        self.has_fractions = self.has_fractions or bool((doubles != np.floor(doubles)).any())
        return doubles

    def _plain(self, cells: Sequence[Any], row: int, start: int) -> Floats | None:
        """The row at speed, if `float` reads it just as `parse` would."""
        kinds = set(map(type, cells))
        text = "".join(cells) if kinds == {str} else ""
        if not (kinds <= {float, int, bool} or (text and text.isascii() and "_" not in text)):
            return None
        commas = "," in text
        if commas and ("." in text or "comma" not in self._first):
            return None
        try:
            numbers = (
                (float(cell.replace(",", ".") or "nan") for cell in cells) if commas else map(float, cells)
            )
            doubles = np.fromiter(numbers, np.float64, len(cells))
        except (ValueError, OverflowError):
            return None
        if "point" not in self._first and "." in text:
            column = next(column for column, cell in enumerate(cells) if "." in cell)
            self._first["point"] = (row, start + column, cells[column])
        return None if (np.abs(doubles) >= EXACT_INTEGERS).any() else doubles

    def _double(self, cell: object, row: int, column: int) -> float:
        number = number_in(cell)
        if number is None or math.isinf(number):
            self._first.setdefault("text" if number is None else "infinity", (row, column, cell))
            return math.nan
        if isinstance(cell, str) and ("," in cell or "." in cell):
            kind = "point" if "." in cell else "grouped" if _GROUPED.fullmatch(cell) else "comma"
            self._first.setdefault(kind, (row, column, cell))
        if isinstance(number, Fraction):
            self._fractions[row, column] = number
        self.has_fractions = self.has_fractions or number % 1 > 0
        return float(number)

    def finish(
        self, start: int, place: Callable[[int, int], str], advice: str = _OR_MISSING
    ) -> tuple[Ints, Scale]:
        """Ranks and scale of the cells, which begin in column `start`; or the first problem."""

        def refuse(kind: str, problem: str) -> InputError:
            row, column, cell = self._first[kind]
            return InputError(f"{place(row, column)}: {quoted(cell)} {problem}")

        seen = self._first
        if "text" in seen:
            raise refuse("text", f"is not a number. {advice}")
        if "infinity" in seen:
            raise refuse("infinity", f"is not finite. {advice}")
        comma = next((kind for kind in ("comma", "grouped") if kind in seen), None)
        if comma and "point" in seen:
            other = quoted(seen["point"][2])
            raise refuse(comma, f"has a comma, but {other} has a point. Save it with no thousands separator.")
        if comma == "grouped" and not self._commas_are_decimal:
            raise refuse(comma, "may have a thousands separator. Remove it, or pass --decimal-comma.")
        doubles = np.array(self._rows)
        self._rows.clear()
        width = doubles.shape[1]
        return ranked(doubles, {r * width + c - start: value for (r, c), value in self._fractions.items()})
