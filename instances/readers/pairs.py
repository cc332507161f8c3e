"""A file that gives each arm or function one value, such as a cost: lines of `name,value`, or a
JSON object.
"""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from os import PathLike
from pathlib import Path
from typing import Any

from banditdim.instances.cells import composed
from banditdim.instances.errors import InputError, counted, listed, printable, quoted, unknown
from banditdim.instances.numbers import exact
from banditdim.instances.options import Options
from banditdim.instances.readers.collector import Collector, is_text
from banditdim.instances.readers.delimited import separated
from banditdim.instances.readers.lines import Body, is_empty, name_in
from banditdim.instances.readers.text import decoded
from banditdim.instances.scale import MISSING


@dataclass(frozen=True)
class Pairs:
    """Each of `names` needs one value. Those that are `left_out` of the table may have one."""

    value: str
    kind: str
    names: Sequence[str]
    left_out: Collection[str]
    encoding: str | None

    def amounts(self, given: Any) -> list[Fraction]:
        """Numbers of 0 or more, from a file or a mapping."""
        return self._read(given, are_numbers=True)

    def labels(self, given: Any) -> list[str]:
        return self._read(given, are_numbers=False)

    def _read(self, given: Any, are_numbers: bool) -> list[Any]:
        entries = self.entries(given, are_numbers)
        with self._naming(given):
            return self.matched(entries)

    @contextmanager
    def _naming(self, given: Any) -> Iterator[None]:
        source = printable(str(given)) if isinstance(given, str | PathLike) else f"{self.value}s"
        try:
            yield
        except OSError as error:
            raise InputError(f"{source}: the {self.value}s cannot be read: {error.strerror}.") from None
        except InputError as error:
            raise InputError(f"{source}: {error}") from None

    def entries(self, given: Any, are_numbers: bool) -> list[tuple[int, str, Any]]:
        with self._naming(given):
            if hasattr(given, "items"):
                return [*self._of_mapping(given.items(), are_numbers)]
            if not isinstance(given, str | PathLike):
                raise InputError(f"give a file, or a mapping from each {self.kind} to its {self.value}.")
            with Path(given).open("rb") as stream, decoded(stream, self.encoding) as text:
                if Path(given).suffix.lower() == ".json":
                    return [*self._of_mapping(self._object(text.read()), are_numbers)]
                return [*self._of_lines(text, are_numbers)]

    def matched(self, entries: Iterable[tuple[int, str, Any]], default: Any = None) -> list[Any]:
        """The value of each name, from entries of a line (or 0), a name and a value."""
        own, found, line_of = {*self.names}, dict[str, Any](), dict[str, int]()
        spelling = {composed(name): name for name in (*self.left_out, *self.names)}
        for line, written, value in entries:
            where, name = (
                f"line {line}: " * bool(line),
                written if written in own else spelling.get(composed(written)),
            )
            if name is None:
                raise InputError(f"{where}{unknown(self.kind, written, self.names)}")
            if name in found:
                first = f" from line {line_of[name]}" * bool(line)
                raise InputError(
                    f"{where}the name {quoted(name)} repeats{first}. Give each {self.kind} one {self.value}."
                )
            if isinstance(value, Fraction) and value < 0:
                raise InputError(
                    f"{where}the {self.value} of {quoted(name)} is negative. It must be 0 or more."
                )
            if value == "":
                raise InputError(f"{where}the {self.value} is missing. Fill it in.")
            found[name], line_of[name] = value, line
        if lacking := [name for name in self.names if name not in found and default is None]:
            end = f" by the last line, {last}" if (last := max(line_of.values(), default=0)) else ""
            raise InputError(
                f"there is no {self.value} for {listed(lacking, 5)}{end}. Give each {self.kind} one."
            )
        return [found.get(name, default) for name in self.names]

    def _object(self, text: str) -> Iterable[tuple[str, Any]]:
        try:
            pairs = json.loads(text, object_pairs_hook=tuple)
        except (ValueError, RecursionError) as error:
            raise InputError(f"this is not valid JSON, or is truncated: {error}.") from None
        if not isinstance(pairs, tuple):
            raise InputError(f'{self.value}s in JSON are one object, such as {{"name": 2}}.')
        return pairs

    def _of_mapping(
        self, pairs: Iterable[tuple[Any, Any]], are_numbers: bool
    ) -> Iterable[tuple[int, str, Any]]:
        for name, value in pairs:
            yield (
                0,
                str(name),
                exact(value, f"the {self.value} of {quoted(name)}") if are_numbers else name_in(value),
            )

    def _of_lines(self, text: Iterable[str], are_numbers: bool) -> Iterable[tuple[int, str, Any]]:
        separator, every = separated(text)
        lines, advice = list(Body(every).lines), f"Write one {self.kind} and its {self.value} to a line."
        if len(first := lines[0].cells) != 2:
            raise InputError(f"line {lines[0].number} has {counted(len(first), 'cell')}. {advice}")
        if is_empty(first[0]) or (
            is_text(first[1]) and (are_numbers or name_in(first[0]) not in (*self.names, *self.left_out))
        ):
            del lines[0]
        if not lines:
            raise InputError(f"there are no {self.value}s. {advice}")
        values: list[Any] = [name_in(line.cells[1]) for line in lines]
        if are_numbers:
            (collector := Collector(Options(decimal_comma=separator == ";"))).add(values, 0, [0])
            ranks, scale = collector.finish(len(lines), [0], lambda row, _: f"line {lines[row].number}")
            values = ["" if rank == MISSING else scale[rank] for rank in ranks[:, 0]]
        return [
            (line.number, name_in(line.cells[0]), value) for line, value in zip(lines, values, strict=True)
        ]
