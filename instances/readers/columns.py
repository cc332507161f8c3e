"""Which columns of a wide table hold the names, which the rewards, and which nothing that is wanted."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from banditdim.instances.cells import as_among, check_patterns, composed, matches
from banditdim.instances.errors import InputError, listed, quoted, unknown
from banditdim.instances.options import Options
from banditdim.instances.readers.collector import is_annotated, is_marker, is_text, number_in
from banditdim.instances.readers.lines import Line, is_empty, name_in

Column = Sequence[Any]
LONG_FLAG = "If each line is one run, pass --long FUNCTION,ARM,REWARD with the names of those columns."
_NAME_FLAGS = "Pass --row-names if it holds names, or --no-row-names if it holds rewards."


class Kind(Enum):
    NUMBER = auto()
    ANNOTATED = auto()
    TEXT = auto()
    MISSING = auto()


def kind_of(cell: object) -> Kind:
    if (
        isinstance(cell, str) and cell.isascii() and cell.replace(".", "", 1).isdigit()
    ):  # Most cells, quickly.
        return Kind.NUMBER
    if (number := number_in(cell)) is not None:
        return Kind.MISSING if math.isnan(number) else Kind.NUMBER
    return Kind.MISSING if is_marker(cell) else Kind.ANNOTATED if is_annotated(cell) else Kind.TEXT


def counts_up(cells: Column) -> bool:
    start = number_in(cells[0])
    return start in (0, 1) and all(number_in(cell) == (start or 0) + i for i, cell in enumerate(cells))


def column_named(label: str, labels: Sequence[str], flag: str) -> int:
    if (label := as_among(label, labels)) not in labels:
        raise unknown(f"{flag} column", label, filter(None, labels))
    if labels.count(label) > 1:
        raise InputError(f"the column {quoted(label)} repeats. Rename one of them.")
    return labels.index(label)


def joined(parts: Iterable[Column]) -> list[str]:
    """A name for each line, from one column or several. It is empty if all its parts are."""
    lines = list(zip(*(map(name_in, column) for column in parts), strict=True))
    parts_of = {each: "/".join(each) if any(each) else "" for each in set(lines)}
    if len(set(parts_of.values())) < len(parts_of):
        name = next(name for name in sorted(parts_of.values()) if [*parts_of.values()].count(name) > 1)
        raise InputError(
            f"different cells join to the same name, {quoted(name)}. Join another column to them."
        )
    return [parts_of[each] for each in lines]


@dataclass(frozen=True)
class Roles:
    """`arms` are the table's columns. The excluded ones are among them, but their cells are never read."""

    names: list[int]
    arms: list[int]
    notes: tuple[str, ...]


class Columns:
    """The options and a sample settle most columns, as `plain` rewards or as unwanted. The `open` ones are
    kept as they are written, and judged whole. With no header, the columns go by their numbers.
    """

    def __init__(self, header: Column | None, sample: Sequence[Line], options: Options) -> None:
        width = len(sample[0].cells)
        self.labels = [""] * width if header is None else [name_in(cell) for cell in header]
        self._options, self._has_header = options, header is not None
        known = self.labels if self._has_header else [str(column + 1) for column in range(width)]
        self._named = [column_named(label, known, "--name-column") for label in options.name_column]
        left_out = set(map(composed, options.excluded[1]))
        self.excluded = {c for c, label in enumerate(self.labels) if label and composed(label) in left_out}
        if self.labels[0] in self.labels[1:] or options.row_names:
            self.excluded.discard(0)
        self.excluded -= {*self._named}
        self._wanted = {*range(width)} - self.excluded - {*self._named}
        if options.columns and self._has_header:
            check_patterns(options.columns, self.labels)
            self._wanted = {
                c for c in self._wanted if self.labels[c] and matches(self.labels[c], options.columns)
            }

        def has_number(column: int) -> bool:
            return any(kind_of(line.cells[column]) is Kind.NUMBER for line in sample)

        numeric = {c for c in range(1, width) if c not in self._named and has_number(c)}
        self.plain = sorted(numeric & self._wanted)
        self.open = sorted({*range(width)} - numeric - self.excluded)

    def shown(self, column: int) -> str:
        return quoted(self.labels[column]) if self.labels[column] else str(column + 1)

    def roles(self, cells: Mapping[int, Column], lines: Sequence[int], has_fractions: bool) -> Roles:
        """`cells` are those of the open columns, and `has_fractions` speaks of the plain ones."""
        options = self._options
        is_index = self._has_header and 0 in cells and not self.labels[0] and options.row_names is not False
        is_counter = 0 in cells and counts_up(cells[0]) and (is_index or self.labels[0] == "Unnamed: 0")
        texts = [
            c for c in self.open if c not in self._named and self._holds_text(c, cells[c], c <= is_counter)
        ]
        names, notes = self._named, list[str]()
        if (
            is_counter
            and 0 not in names
            and options.row_names is not False
            and self._has_other_names(cells, texts)
        ):
            notes.append("skipped the first column as a row counter")
        else:
            is_counter = False
        first = min([*self.plain, *({*self.open} & self._wanted) - {*texts, 0}], default=len(self.labels))
        if names or options.row_names is False:
            texts = sorted({*texts, *[0] * (is_index and not is_counter)} - {*names})
        elif not is_counter and (options.row_names or is_index):
            names = [0]
        else:
            names = self._names_among(texts, first, cells, lines, has_fractions and not is_counter)
        skipped = [c for c in texts if c not in names]
        # Under a header that need not be whole, an empty column may be an arm that never ran.
        is_arm = (options.header or not self.labels[0]) and (
            options.missing or {*options.excluded[1]} - {*self.labels}
        )
        if skipped or self._named or not is_arm:
            skipped += [c for c in self.open if not self.labels[c] and all(map(is_empty, cells[c]))]
        if skipped:
            notes.append(
                f"skipped the columns that hold no rewards: {', '.join(map(self.shown, sorted(skipped)))}"
            )
        arms = sorted((self._wanted | self.excluded) - {*names, *skipped, *[0] * is_counter})
        if not {*arms} - self.excluded:
            raise InputError(f"there are no arms: no column holds rewards. {self._advice_without_rewards()}")
        return Roles(names, arms, (*notes, *self._doubts(names, arms, cells, lines, has_fractions)))

    def _holds_text(self, column: int, cells: Column, is_leading: bool) -> bool:
        options, is_all_text = self._options, is_leading and all(map(is_text, cells))
        is_noted = options.first_number and all(
            "." in cell and is_annotated(cell) for cell in map(str, cells)
        )
        if is_all_text and options.row_names is not False and not is_noted:
            return True
        if options.first_number and options.columns and column in self._wanted:
            return False
        if Kind.NUMBER in map(kind_of, cells) or Kind.TEXT not in map(kind_of, cells):
            return False
        # One remark may start with a number, but most rewards do.
        return 2 * sum(kind_of(cell) is Kind.ANNOTATED for cell in cells) < sum(
            not is_empty(cell) for cell in cells
        )

    def _has_other_names(self, cells: Mapping[int, Column], texts: list[int]) -> bool:
        if self._named or (1 in texts and all(map(is_text, cells[1]))):
            return True
        return not self._options.row_names and any(_can_name(cells[column]) for column in texts)

    def _names_among(
        self,
        texts: list[int],
        first_reward: int,
        cells: Mapping[int, Column],
        lines: Sequence[int],
        has_fractions: bool,
    ) -> list[int]:
        if 0 in cells and 0 not in texts and 0 in self._wanted:
            self._check_first(cells[0], lines, has_fractions, any(_can_name(cells[c]) for c in texts))
            first_reward = first_reward if counts_up(cells[0]) else 0
        candidates = [c for c in texts if c < first_reward]
        if not candidates or (len(candidates) == 1 and not _can_name(cells[candidates[0]])):
            candidates = texts
        if len(candidates) > 1 and (self.plain or len(texts) < len(self._wanted)):
            raise InputError(
                f"several columns hold text: {listed([self.labels[c] or str(c + 1) for c in candidates])}. "
                f"Pass --name-column with the one that names the rows, or repeat it. {LONG_FLAG}"
            )
        return candidates[:1]

    def _check_first(self, cells: Column, lines: Sequence[int], has_fractions: bool, has_names: bool) -> None:
        """Refuse a first column that could be names or rewards."""
        texts = [kind_of(cell) is Kind.TEXT for cell in cells]
        if any(texts) and not has_names:
            odd = texts.index(2 * sum(texts) <= len(texts))
            raise InputError(
                "the first column mixes text and other cells: "
                f"see {quoted(name_in(cells[odd]))} on line {lines[odd]}. {_NAME_FLAGS}"
            )
        if not has_names and _may_be_ids(cells) and (self._has_header or has_fractions or counts_up(cells)):
            graph = " If the lines are edges, pass --graph." * (len(self.labels) == 2 or not has_fractions)
            raise InputError(
                f"the first column is distinct whole numbers, which may be ids. {_NAME_FLAGS}{graph}"
            )

    def _doubts(
        self,
        names: list[int],
        arms: list[int],
        cells: Mapping[int, Column],
        lines: Sequence[int],
        has_fractions: bool,
    ) -> list[str]:
        if arms[0] or 0 not in cells or self._options.row_names is False or self._options.columns:
            return []
        if names and _may_be_ids(cells[0]) and (has_fractions or counts_up(cells[0])):
            flag = self._options.exclusion(self.labels[0] or "x1")
            return [
                f"warning: the first column is distinct whole numbers; if they are ids, {flag} leaves it out"
            ]
        if names or not has_fractions or len(set(cells[0])) < 3 or not _is_whole(cells[0]):
            return []
        return [
            "read the first column as rewards, though it alone is whole numbers; if they are ids, see --long"
        ]

    def _advice_without_rewards(self) -> str:
        if len(self.labels) == 1:
            return "Check the separator and --format."
        edges = " If the lines are edges, pass --graph." * (len(self.labels) < 4)
        return f"If text stands before each number, pass --first-number, and --columns to pick them.{edges}"


def _can_name(cells: Column) -> bool:
    return len(set(map(name_in, cells)) - {""}) == len(cells)


def _is_whole(cells: Column) -> bool:
    return all((number := number_in(cell)) is not None and number % 1 == 0 for cell in cells)


def _may_be_ids(cells: Column) -> bool:
    return len(cells) >= 3 and _is_whole(cells) and len(set(map(number_in, cells))) == len(cells)
