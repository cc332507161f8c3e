"""One value for each arm or function, such as a cost: lines of `name,value`, a JSON object or a mapping."""

import json
import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from os import PathLike
from pathlib import Path
from typing import Any, Generic, TypeVar

from banditdim.instances import messages
from banditdim.instances.errors import InputError, unknown
from banditdim.instances.names import composed
from banditdim.instances.numbers import exact
from banditdim.instances.options import Options
from banditdim.instances.readers.collector import BadNumber, Collector
from banditdim.instances.readers.delimited import separated
from banditdim.instances.readers.lines import Body
from banditdim.instances.readers.raw_cells import name_in, number_in
from banditdim.instances.readers.text import decoded
from banditdim.instances.side_files.two_columns import NamedCell, TwoColumns
from banditdim.instances.table.scale import MISSING
from banditdim.instances.wording import listed, printable, quoted

_PLAIN_NUMBERS = "Write plain numbers, with no mark between the thousands."

ValueT = TypeVar("ValueT", Fraction, str)


@dataclass(frozen=True)
class Entry(Generic[ValueT]):
    """`line` is None in JSON or a mapping, and `value` is None if the cell is empty."""

    line: int | None
    name: str
    value: ValueT | None

    @property
    def where(self) -> str:
        return "" if self.line is None else f"line {self.line}: "


@dataclass(frozen=True)
class Pairs:
    """Each of the `names` of that `kind` needs one value, a `noun`. Those `left_out` may have one."""

    noun: str
    kind: str
    names: Sequence[str]
    left_out: Collection[str]
    encoding: str | None

    def amounts(self, given: Any) -> list[Fraction]:
        """Numbers of 0 or more."""
        entries = self.entries_of_amounts(given)
        with self.naming(given):
            return self.matched(entries)

    def labels(self, given: Any) -> list[str]:
        with self.naming(given):
            entries: list[Entry[str]]
            if self.is_text_file(given):
                cells = self._cells(given, are_numbers=False)[1]
                entries = [Entry(cell.line, cell.name, _label_in(cell.text)) for cell in cells]
            else:
                entries = [Entry(None, str(name), _label_in(value)) for name, value in self.items(given)]
            return self.matched(entries)

    def entries_of_amounts(self, given: Any) -> list[Entry[Fraction]]:
        with self.naming(given):
            if self.is_text_file(given):
                return self._amounts_in(*self._cells(given, are_numbers=True))
            items = self.items(given)
            return [
                Entry(None, str(name), exact(value, f"the {self.noun} of {quoted(name)}"))
                for name, value in items
            ]

    def matched(self, entries: Iterable[Entry[ValueT]], default: ValueT | None = None) -> list[ValueT]:
        """The value of each name."""
        own_names = set(self.names)
        spelling_of = {composed(name): name for name in (*self.left_out, *self.names)}
        entry_of: dict[str, Entry[ValueT]] = {}
        for entry in entries:
            name = entry.name if entry.name in own_names else spelling_of.get(composed(entry.name))
            if name is None:
                raise InputError(entry.where, unknown(self.kind, entry.name, self.names).message)
            self._check(entry, name, entry_of.get(name))
            entry_of[name] = entry

        values = [entry_of[name].value if name in entry_of else default for name in self.names]
        lacking = [name for name, value in zip(self.names, values, strict=True) if value is None]
        if lacking:
            last_line = max((entry.line or 0 for entry in entry_of.values()), default=0)
            end = f" by the last line, {last_line}" if last_line else ""
            raise InputError(
                f"there is no {self.noun} for {listed(lacking, 5)}{end}. Give each {self.kind} one."
            )
        return [value for value in values if value is not None]

    def _check(self, entry: Entry[ValueT], name: str, earlier: Entry[ValueT] | None) -> None:
        if earlier is not None:
            first = "" if earlier.line is None else f" from line {earlier.line}"
            raise InputError(
                f"{entry.where}the name {quoted(name)} repeats{first}. Give each {self.kind} one {self.noun}."
            )
        if entry.value is None:
            raise InputError(f"{entry.where}the {self.noun} is missing. Fill it in.")
        if isinstance(entry.value, Fraction) and entry.value < 0:
            raise InputError(
                f"{entry.where}the {self.noun} of {quoted(name)} is negative. It must be 0 or more."
            )

    @contextmanager
    def naming(self, given: Any) -> Iterator[None]:
        source = printable(str(given)) if isinstance(given, str | PathLike) else f"{self.noun}s"
        try:
            yield
        except OSError as error:
            raise InputError(f"{source}: the {self.noun}s cannot be read: {error.strerror}.") from None
        except InputError as error:
            raise InputError(f"{source}: ", error.message) from None

    @staticmethod
    def is_text_file(given: Any) -> bool:
        return isinstance(given, str | PathLike) and Path(given).suffix.lower() != ".json"

    def items(self, given: Any) -> Iterable[tuple[Any, Any]]:
        if hasattr(given, "items"):
            return list(given.items())
        if not isinstance(given, str | PathLike):
            raise InputError(f"give a file, or a mapping from each {self.kind} to its {self.noun}.")
        with Path(given).open("rb") as stream, decoded(stream, self.encoding) as text:
            content = text.read()
        try:
            pairs = json.loads(content, object_pairs_hook=tuple)
        except (ValueError, RecursionError) as error:
            raise InputError(f"this is not valid JSON, or is truncated: {error}.") from None
        if not isinstance(pairs, tuple):
            raise InputError(f'{self.noun}s in JSON are one object, such as {{"name": 2}}.')
        return pairs

    def _cells(self, path: str | PathLike[str], are_numbers: bool) -> tuple[str, list[NamedCell]]:
        """The separator, and the cells below the header if there is one."""
        with Path(path).open("rb") as stream, decoded(stream, self.encoding) as text:
            separator, all_lines = separated(text, Options())
            lines = list(Body(all_lines).lines)
        layout = TwoColumns(self.noun, self.kind, (*self.names, *self.left_out), are_numbers)
        cells = layout.cells_in(lines)
        if not cells:
            raise InputError(f"there are no {self.noun}s. {layout.advice}")
        return separator, cells

    @staticmethod
    def _amounts_in(separator: str, cells: list[NamedCell]) -> list[Entry[Fraction]]:
        def place(row: int, _: int) -> messages.Place:
            return messages.line(cells[row].line)

        collector = Collector(Options(decimal_comma=separator == ";"))
        collector.add([cell.text for cell in cells], 0, [0])
        try:
            ranks, scale = collector.finish(len(cells), [0], place)
        except BadNumber as error:  # Its advice names options of the table, which do not reach this file.
            raise InputError(error.fault, " ", _PLAIN_NUMBERS) from None
        if doubtful := collector.facts(place).point_before_three_digits:
            raise InputError(
                doubtful.place, f": {quoted(doubtful.text)} can be read in two ways. {_PLAIN_NUMBERS}"
            )
        values = [None if rank == MISSING else scale[rank] for rank in ranks[:, 0]]
        return [Entry(cell.line, cell.name, value) for cell, value in zip(cells, values, strict=True)]


def _label_in(cell: object) -> str | None:
    """A program that holds a column as doubles writes the fold 1 as 1.0."""
    number = number_in(cell)
    is_whole = isinstance(number, float) and math.isfinite(number) and number.is_integer()
    return name_in(number if is_whole and "." in str(cell) else cell) or None
