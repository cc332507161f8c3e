"""Lines of cells, as a text file or a sheet has them: their titles, their margins and their width."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from banditdim.instances.errors import InputError, counted, listed
from banditdim.instances.readers.collector import is_text

SAMPLE_LINES = 200


class Line(NamedTuple):
    number: int
    cells: Sequence[Any]


def is_empty(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def name_in(cell: object) -> str:
    if isinstance(cell, float) and (math.isnan(cell) or cell.is_integer()):
        return "" if math.isnan(cell) else str(int(cell))
    return "" if cell is None else str(cell).strip()


def filled(lines: Iterable[Line]) -> Iterator[Line]:
    return (line for line in lines if not all(map(is_empty, line.cells)))


def usual_width(lines: Sequence[Line]) -> int:
    """The commonest number of cells in a line that is not a title; the earliest, on a tie."""
    widths = [len(line.cells) for line in lines]
    start = next((i for i, line in enumerate(lines) if len(line.cells) > 1 or not is_text(line.cells[0])), 0)
    return Counter(widths[start:]).most_common(1)[0][0]


def titles_in(lines: Sequence[Line]) -> int:
    """How many lines stand above the table: lone texts, and uneven lines above a header."""
    width = usual_width(lines)
    for count, line in enumerate(lines[:-1]):
        cells = [cell for cell in line.cells if not is_empty(cell)]
        below = [cell for cell in lines[count + 1].cells if not is_empty(cell)]
        if width == 1 or not is_text(cells[0]):
            return count
        corner = len(line.cells) == width > 1 and is_empty(line.cells[0]) and not all(map(is_text, below))
        lone = len(cells) == 1 and not corner
        uneven = len(line.cells) != width or len(cells) + 1 < len(below)
        if not (lone or (uneven and all(map(is_text, cells + below)))):
            return count
    return len(lines) - 1


class Body:
    """The lines of the table itself, of which there is at least one: all of one width, with no
    empty margins.
    """

    def __init__(self, lines: Iterable[Line], fills_short_rows: bool = False) -> None:
        rest = filled(lines)
        sample = list(islice(rest, SAMPLE_LINES))
        if not sample:
            raise InputError("there are no rows. The file is empty.")
        titles = titles_in(sample)
        self._titles, self._short = [line.number for line in sample[:titles]], list[str]()
        self._fills_short_rows = fills_short_rows
        self.lines = self._trimmed(sample[titles:], rest)

    @property
    def notes(self) -> tuple[str, ...]:
        """Of the lines that have been read."""
        short = [f"took the last cells as missing in the rows that end early: line {listed(self._short)}"]
        return (*(f"skipped line {number} as a title" for number in self._titles), *short * bool(self._short))

    def _trimmed(self, sample: list[Line], rest: Iterator[Line]) -> Iterator[Line]:
        width = max(usual_width(sample), len(sample[0].cells))
        used = [c for c in range(width) if any(c < len(s.cells) and not is_empty(s.cells[c]) for s in sample)]
        start, end = (used[0], used[-1] + 1) if used else (0, width)
        for line in chain(sample, rest):
            cells = line.cells
            if len(cells) == end and not start:
                yield line
                continue
            is_short = len(cells) < end and line is not sample[0]
            if is_short and self._fills_short_rows:
                self._short.append(str(line.number))
                cells = [*cells, *[""] * (end - len(cells))]
            if len(cells) < end or not all(map(is_empty, chain(cells[:start], cells[end:]))):
                filling = ", or fill it up with --missing worst" * is_short
                raise InputError(
                    f"line {line.number}, column {min(len(cells), end) + 1}: the row has "
                    f"{counted(len(cells), 'cell')} where the others have {end}. "
                    f"Give each row the same number{filling}."
                )
            yield Line(line.number, cells[start:end])
