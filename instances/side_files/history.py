"""The trials so far on a new task: the results that were seen, and the arms that are still running."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from os import PathLike
from pathlib import Path
from typing import Any

from banditdim.instances.errors import InputError, unknown
from banditdim.instances.names import as_among
from banditdim.instances.numbers import fraction_of, parse
from banditdim.instances.options import Options
from banditdim.instances.readers.delimited import separated
from banditdim.instances.readers.lines import Line, filled
from banditdim.instances.readers.raw_cells import is_empty, is_marker, number_in, ungrouped
from banditdim.instances.readers.text import decoded
from banditdim.instances.shaping.gaps import is_cut_off
from banditdim.instances.side_files.pairs import Pairs
from banditdim.instances.side_files.two_columns import TwoColumns
from banditdim.instances.wording import counted, quoted


@dataclass
class History:
    """`seen` has each arm's reward in the table's own sign, or None if its run failed or was cut off."""

    arms: tuple[str, ...]
    options: Options
    seen: dict[str, Fraction | None] = field(default_factory=dict)
    pending: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self._known = dict.fromkeys(self.arms)

    def add_results(self, given: Any) -> None:
        """From a mapping, pairs of an arm and a reward, a JSON object in a file, or lines of `arm,reward`."""
        pairs = Pairs("reward", "arm", self.arms, (), self.options.encoding)
        if not isinstance(given, str | PathLike):
            for name, reward in _items(given):
                self._add_result(str(name), reward)
            return
        with pairs.naming(given):
            if pairs.is_text_file(given):
                self._add_lines(Path(given))
            else:
                for name, reward in pairs.items(given):
                    self._add_result(name, reward)

    def add_pending(self, names: Iterable[str]) -> None:
        for name in names:
            self.pending.add(self._new_arm(name))

    def _add_lines(self, path: Path) -> None:
        """No line is skipped as a title, since a run that failed looks like one."""
        with path.open("rb") as stream, decoded(stream, self.options.encoding) as file:
            separator, all_lines = separated(file, Options())
            lines = list(filled(all_lines))
        if not lines:
            return
        layout = TwoColumns("reward", "arm", self.arms, are_numbers=True)
        # Excel may pad lines with empty cells.
        width = max(2, max(place for place, cell in enumerate(lines[0].cells, 1) if not is_empty(cell)))
        for line in lines:
            if len(line.cells) < width or not all(map(is_empty, line.cells[width:])):
                raise InputError(
                    f"line {line.number} has {counted(len(line.cells), 'cell')}. {layout.advice}"
                )
        has_decimal_comma = separator == ";" or self.options.decimal_comma
        for cell in layout.cells_in([Line(line.number, line.cells[:width]) for line in lines]):
            text = ungrouped(cell.text, self.options.thousands)
            number = number_in(text) if has_decimal_comma or "." in text else None
            try:
                self._add_result(cell.name, text if number is None else number)
            except InputError as error:
                raise InputError(f"line {cell.line}: ", error.message) from None

    def _add_result(self, name: str, reward: object) -> None:
        arm = self._new_arm(name)
        number = math.nan if is_marker(str(reward)) else parse(reward)
        worst = math.inf if self.options.minimize else -math.inf
        if number is None or number == -worst:
            raise InputError(
                f"the reward of {quoted(arm)} must be a finite number, not {quoted(reward)}. "
                "Leave it empty if the run failed."
            )
        value = fraction_of(number) if math.isfinite(number) else None
        self.seen[arm] = None if value is None or is_cut_off(value, self.options) else value

    def _new_arm(self, name: str) -> str:
        arm = as_among(name, self._known)
        if arm not in self._known:
            raise unknown("arm", name, self.arms)
        if arm in self.seen or arm in self.pending:
            raise InputError(f"the arm {quoted(arm)} is repeated. Give each arm once, as seen or as pending.")
        return arm


def _items(given: Any) -> Iterator[tuple[object, object]]:
    items = given.items() if hasattr(given, "items") else given
    for item in items if isinstance(items, Iterable) else [items]:
        if not isinstance(item, tuple | list) or len(item) != 2:
            raise InputError(f"seen maps each arm to its reward, but it holds {quoted(item)}.")
        yield item[0], item[1]
