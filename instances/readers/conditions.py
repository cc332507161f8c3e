"""Conditions on the lines of a long table."""

from collections.abc import Sequence

from banditdim.instances.errors import unknown
from banditdim.instances.messages import Message, Option
from banditdim.instances.names import as_among, composed
from banditdim.instances.readers.columns import column_named
from banditdim.instances.readers.lines import Line
from banditdim.instances.readers.raw_cells import is_text, name_in, number_in
from banditdim.instances.wording import quoted


class Conditions:
    """Conditions COLUMN=VALUE. Of those on one column, any may hold."""

    def __init__(self, conditions: Sequence[str], labels: Sequence[str], option: Option) -> None:
        self._option = option
        self._labels = labels
        self._values: dict[int, list[str]] = {}
        for condition in conditions:
            column, value = self._column_and_value(condition)
            self._values.setdefault(column, []).append(value)
        self._verdicts: dict[int, dict[str, bool]] = {column: {} for column in self._values}

    def _column_and_value(self, condition: str) -> tuple[int, str]:
        """A column's name may hold an equals sign too."""
        labels = self._labels
        signs = [at for at, letter in enumerate(condition) if letter == "="]
        sign = next((at for at in signs if as_among(condition[:at].strip(), labels) in labels), signs[0])
        return column_named(condition[:sign].strip(), labels, self._option), condition[sign + 1 :].strip()

    def on_each_column(self, line: Line) -> list[bool]:
        """Whether the line has one of that column's values."""
        found = []
        for column, verdict_on in self._verdicts.items():
            name = name_in(line.cells[column])
            if name not in verdict_on:
                verdict_on[name] = any(_is_same(name, value) for value in self._values[column])
            found.append(verdict_on[name])
        return found

    def check_met(self, conditions: Sequence[str]) -> None:
        """A value that no line has is likely misspelt."""
        for column, value in map(self._column_and_value, conditions):
            seen = self._verdicts[column]
            if seen and not any(_is_same(name, value) for name in seen):
                kind = Message(self._option, f" value of {quoted(self._labels[column])} equal to")
                raise unknown(kind, value, seen)


def _is_same(name: str, value: str) -> bool:
    """A sheet may hold 0.10 as 0.1."""
    return composed(name) == composed(value) or (not is_text(name) and number_in(name) == number_in(value))
