"""A table's columns: finding them by name, and sorting them before their cells are read."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

from banditdim.instances.errors import InputError, unknown
from banditdim.instances.messages import Message, Option
from banditdim.instances.names import as_among, check_patterns, composed, matches
from banditdim.instances.options import LONG, Options
from banditdim.instances.readers.lines import Line
from banditdim.instances.readers.raw_cells import Content, content_of, name_in, number_in
from banditdim.instances.wording import quoted

Column: TypeAlias = Sequence[Any]
IF_LONG = Message("If each line is one run, pass ", LONG, " with the names of those columns.")


def counts_up(cells: Column) -> bool:
    start = number_in(cells[0])
    if start is None or start not in (0, 1):
        return False
    return all(number_in(cell) == start + place for place, cell in enumerate(cells))


def column_named(label: str, labels: Sequence[str], option: Option) -> int:
    label = as_among(label, labels)
    if label not in labels:
        raise unknown(Message(option, " column"), label, filter(None, labels))
    if labels.count(label) > 1:
        raise InputError(f"the column {quoted(label)} repeats. Rename one of them.")
    return labels.index(label)


def joined_names(columns: Iterable[Column]) -> list[str]:
    """A name for each line, from one column or several. It is empty if all its parts are."""
    parts_by_line = list(zip(*(map(name_in, column) for column in columns), strict=True))
    name_of = {parts: "/".join(parts) if any(parts) else "" for parts in set(parts_by_line)}
    clashes = [name for name, count in Counter(name_of.values()).items() if count > 1]
    if clashes:
        raise InputError(
            f"different cells join to the same name, {quoted(min(clashes))}. Join another column to them."
        )
    return [name_of[parts] for parts in parts_by_line]


class Header:
    """What the options and a sample of lines say about a wide table's columns.

    Those that are `named` name the rows, and those that are `wanted` may hold rewards. A wanted column with a
    number in the sample is `plain`, and is converted as it is read. The `open` ones are kept as they are
    written, to be judged whole. With no header, every label is empty.
    """

    def __init__(self, cells: Column | None, sample: Sequence[Line], options: Options) -> None:
        width = len(sample[0].cells)
        self.exists = cells is not None
        self.labels = [""] * width if cells is None else [name_in(cell) for cell in cells]
        callable_by = self.labels if self.exists else [str(column + 1) for column in range(width)]
        self.named = [
            column_named(label, callable_by, Option("name_column")) for label in options.name_column
        ]
        self.excluded = self._excluded(options) - set(self.named)
        self.wanted = set(range(width)) - self.excluded - set(self.named)
        if options.columns and self.exists:
            check_patterns(options.columns, self.labels)
            self.wanted = {column for column in self.wanted if self._is_picked(column, options)}

        def has_a_number(column: int) -> bool:
            return any(content_of(line.cells[column]) is Content.NUMBER for line in sample)

        # The first column may hold ids, whatever it looks like.
        numeric = {column for column in range(1, width) if column not in self.named and has_a_number(column)}
        self.plain = sorted(numeric & self.wanted)
        self.open = sorted(set(range(width)) - numeric - self.excluded)

    def _excluded(self, options: Options) -> set[int]:
        names = {composed(name) for name in options.excluded_columns}
        excluded = {column for column, label in enumerate(self.labels) if label and composed(label) in names}
        first_holds_names = self.labels[0] in self.labels[1:] or options.row_names
        return excluded - {0} if first_holds_names else excluded

    def _is_picked(self, column: int, options: Options) -> bool:
        return bool(self.labels[column]) and matches(self.labels[column], options.columns)

    def shown(self, column: int) -> str:
        return quoted(self.labels[column]) if self.labels[column] else str(column + 1)
