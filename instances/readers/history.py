"""The trials so far on a new task: the results that were seen, and the arms that are still running."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from os import PathLike
from pathlib import Path
from typing import Any

from banditdim.instances.errors import InputError, unknown
from banditdim.instances.gaps import is_cut_off
from banditdim.instances.names import as_among
from banditdim.instances.numbers import fraction_of, parse
from banditdim.instances.options import Options
from banditdim.instances.readers.delimited import separated
from banditdim.instances.readers.lines import Line, filled
from banditdim.instances.readers.pairs import Pairs
from banditdim.instances.readers.raw_cells import is_empty, is_marker, is_text, name_in
from banditdim.instances.readers.text import decoded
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
        with path.open("rb") as stream, decoded(stream, self.options.encoding) as text:
            separator, lines = separated(text, may_have_titles=False)
            has_decimal_comma = separator == ";" or self.options.decimal_comma
            header = ["arm", "reward"]
            for place, line in enumerate(filled(lines)):
                titles = [name_in(cell).lower() for cell in line.cells]
                if place == 0 and "arm" in titles and "reward" in titles:
                    header = titles
                    continue
                try:
                    name, reward = _arm_and_reward(line, header)
                    if place == 0 and self._is_header(name, reward):
                        continue
                    self._add_result(name, reward.replace(",", ".") if has_decimal_comma else reward)
                except InputError as error:
                    raise InputError(f"line {line.number}: ", error.message) from None

    def _is_header(self, name: str, reward: str) -> bool:
        is_an_arm = as_among(name, self._known) in self._known
        return not is_an_arm and (not name or (is_text(reward) and not is_marker(reward)))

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


def _arm_and_reward(line: Line, header: list[str]) -> tuple[str, str]:
    if len(line.cells) < len(header) or not all(map(is_empty, line.cells[len(header) :])):
        raise InputError(
            f"the line has {counted(len(line.cells), 'cell')}, and not {len(header)}. "
            "Write one arm and its reward to a line, with quotation marks around a name that has a comma. "
            'Other columns need a header that names the two "arm" and "reward".'
        )
    return name_in(line.cells[header.index("arm")]), name_in(line.cells[header.index("reward")])
