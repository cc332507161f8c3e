"""Finding the names and their values in a file that may have a header, other columns, or either order."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from banditdim.instances.errors import InputError
from banditdim.instances.names import composed
from banditdim.instances.readers.lines import Line
from banditdim.instances.readers.raw_cells import is_marker, is_text, name_in, thousands_mark_in
from banditdim.instances.wording import counted

_FOR_NAMES = {"arm", "function", "task", "name"}
_FOR_WEIGHTS = {"weight", "prior", "probability"}


@dataclass(frozen=True)
class NamedCell:
    line: int
    name: str
    text: str


@dataclass(frozen=True)
class TwoColumns:
    """A file with a `noun` for each name of a `kind`. The `names` may not be known yet."""

    noun: str
    kind: str
    names: Collection[str]
    are_numbers: bool

    @property
    def advice(self) -> str:
        return (
            f"Write one {self.kind} and its {self.noun} to a line, with quotation marks around a name that "
            f'has a comma. Among other columns, head the two "{self.kind}" and "{self.noun}".'
        )

    def cells_in(self, lines: Sequence[Line]) -> list[NamedCell]:
        """The lines are all of one width."""
        rows = [[name_in(cell) for cell in line.cells] for line in lines]
        columns = self._columns(rows)
        if columns is None:
            raise InputError(f"line {lines[0].number} has {counted(len(rows[0]), 'cell')}. {self.advice}")
        name, value = columns
        cells = [NamedCell(line.number, row[name], row[value]) for line, row in zip(lines, rows, strict=True)]
        return cells[1:] if self._is_a_header(cells[0]) else cells

    def _is_a_header(self, cell: NamedCell) -> bool:
        if composed(cell.name) in map(composed, self.names):
            return False
        return not cell.name or not _is_a_number(cell.text)

    def _columns(self, rows: list[list[str]]) -> tuple[int, int] | None:
        """Those of the names and of the values, unless they are in doubt."""
        width = len(rows[0])
        words = [set(re.findall(r"[^\W\d_]+", cell.casefold().removesuffix("s"))) for cell in rows[0]]
        for_values = _FOR_WEIGHTS if self.noun in _FOR_WEIGHTS else {self.noun}
        by_column = list(zip(*(rows[1:] or rows), strict=True))
        known = {composed(name) for name in self.names}

        matches = [len(known.intersection(map(composed, column))) for column in by_column]
        likeliest = [column for column in range(width) if matches[column] == max(matches)]
        could_be_values = [
            column
            for column in range(width)
            if not self.are_numbers or all(map(_is_a_number, by_column[column]))
        ]
        headed = [column for column in could_be_values if words[column] & for_values]

        def unlikeliness(column: int) -> tuple[bool, ...]:
            has_gaps_or_repeats = len(set(by_column[column]) - {""}) < len(by_column[column])
            return (
                not words[column] & _FOR_NAMES,
                column in headed,
                has_gaps_or_repeats,
                column in could_be_values,
            )

        name = min(likeliest, key=unlikeliness)
        others = [column for column in range(width) if column != name]
        if width > 2 and not rows[0][0] and name > 0:  # pandas and R write a counter there.
            del others[0]
        for candidates in (others, headed, could_be_values):
            left = [column for column in candidates if column in others]
            if len(left) == 1 and (
                width == 2 or self._is_a_header(NamedCell(0, rows[0][name], rows[0][left[0]]))
            ):
                return name, left[0]
        return None


def _is_a_number(text: str) -> bool:
    """A cell that stands for a missing one counts too."""
    return not is_text(text) or is_marker(text) or thousands_mark_in(text) is not None
