"""Lines of cells, as a text file or a sheet has them: their titles, their margins and their width."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from banditdim.instances.errors import InputError
from banditdim.instances.limits import BLANK_LIMIT, too_many_blanks
from banditdim.instances.messages import Message, Option, Place
from banditdim.instances.options import MISSING_WORST
from banditdim.instances.readers.raw_cells import is_empty, is_text
from banditdim.instances.wording import counted, listed

SAMPLE_LINES = 200


class Line(NamedTuple):
    number: int
    cells: Sequence[Any]

    def contents(self) -> list[Any]:
        """The cells that are not empty."""
        return [cell for cell in self.cells if not is_empty(cell)]


def filled(lines: Iterable[Line]) -> Iterator[Line]:
    """The lines that hold something. Each of them may bring a blank one, as in a double-spaced file."""
    blanks_left = BLANK_LIMIT
    for line in lines:
        if not all(map(is_empty, line.cells)):
            blanks_left += 1
            yield line
        elif blanks_left == 0:
            raise too_many_blanks()
        else:
            blanks_left -= 1


def usual_width(lines: Sequence[Line]) -> int:
    """The commonest number of cells in a line that is not a title; the earliest, on a tie."""
    is_title = [len(line.cells) == 1 and is_text(line.cells[0]) for line in lines]
    start = 0 if all(is_title) else is_title.index(False)
    return Counter(len(line.cells) for line in lines[start:]).most_common(1)[0][0]


def titles_in(lines: Sequence[Line]) -> int:
    """How many lines stand above the table."""
    width = usual_width(lines)
    count = 0
    while count + 1 < len(lines) and _is_title(lines[count], lines[count + 1], width):
        count += 1
    return count


def _is_title(line: Line, next_line: Line, width: int) -> bool:
    """A title is one text alone, or a line of texts that does not fit the header below it."""
    cells = line.contents()
    below = next_line.contents()
    if width == 1 or not is_text(cells[0]):
        return False
    is_header_with_a_corner = (
        len(line.cells) == width and is_empty(line.cells[0]) and not all(map(is_text, below))
    )
    if len(cells) == 1 and not is_header_with_a_corner:
        return True
    is_uneven = len(line.cells) != width or len(cells) + 1 < len(below)
    return is_uneven and all(map(is_text, cells + below))


class Body:
    """The `lines` of the table itself. There is at least one, and all are of one width, with no margins."""

    def __init__(self, lines: Iterable[Line], fills_short_rows: bool = False) -> None:
        rest = filled(lines)
        sample = list(islice(rest, SAMPLE_LINES))
        if not sample:
            raise InputError("there are no rows. The file is empty.")
        titles = titles_in(sample)
        self._titles = [line.number for line in sample[:titles]]
        self._short_rows: list[str] = []
        self._fills_short_rows = fills_short_rows
        self.lines = self._trimmed(sample[titles:], rest)

    @property
    def notes(self) -> tuple[Message, ...]:
        """About the lines that have been read."""
        notes = [Message(f"skipped line {number} as a title") for number in self._titles]
        if self._short_rows:
            numbers = listed(self._short_rows)
            notes.append(
                Message(f"took the last cells as missing in the rows that end early: line {numbers}")
            )
        return tuple(notes)

    def _trimmed(self, sample: list[Line], rest: Iterator[Line]) -> Iterator[Line]:
        start, end = _used_columns(sample)
        for line in chain(sample, rest):
            if start == 0 and len(line.cells) == end:
                yield line
                continue
            cells = line.cells
            ends_early = len(cells) < end and line is not sample[0]
            if ends_early and self._fills_short_rows:
                self._short_rows.append(str(line.number))
                cells = [*cells, *[""] * (end - len(cells))]
            margins = chain(cells[:start], cells[end:])
            if len(cells) < end or not all(map(is_empty, margins)):
                raise InputError(
                    Place(f"line {line.number}, column {min(len(cells), end) + 1}"),
                    f": the row has {counted(len(cells), 'cell')} where the others have {end}. "
                    "Give each row the same number",
                    Message(", or fill it up with ", MISSING_WORST, ".") if ends_early else ".",
                    Message(" If the lines are split at the wrong mark, pass ", Option("separator"), "."),
                )
            yield Line(line.number, cells[start:end])


def _used_columns(sample: list[Line]) -> tuple[int, int]:
    """The first column that holds something, and the one after the last."""
    width = max(usual_width(sample), len(sample[0].cells))

    def is_used(column: int) -> bool:
        return any(column < len(line.cells) and not is_empty(line.cells[column]) for line in sample)

    used = [column for column in range(width) if is_used(column)]
    return (used[0], used[-1] + 1) if used else (0, width)
