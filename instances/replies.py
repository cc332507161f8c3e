"""Replies that are given apart from the rewards: reading them, and matching them to a table."""

import io
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from banditdim.instances.cells import AnyGrid, Cells, Grid, Runs
from banditdim.instances.errors import InputError
from banditdim.instances.labels import LabelTable
from banditdim.instances.messages import Message, Option, Part
from banditdim.instances.names import composed, matches, numbered
from banditdim.instances.options import Options
from banditdim.instances.readers import formats, objects
from banditdim.instances.shaping import labelled
from banditdim.instances.wording import printable, quoted


@dataclass(frozen=True)
class GivenReplies:
    """Their `grid` has labels. Messages call them by their `source`."""

    source: Part
    grid: Grid
    is_by_position: bool = False

    @classmethod
    def of(cls, given: Any, options: Options, content: bytes | None = None) -> "GivenReplies":
        """A file or a Python object. It is laid out as the table of rewards is, if that is wide.

        The `content` stands in for a file that is on another machine.
        """
        own = Options(
            labels=True, encoding=options.encoding, header=options.header, row_names=options.row_names
        )
        is_file = isinstance(given, str | os.PathLike)
        source = f"the replies in {printable(os.fspath(given))}" if is_file else Option("replies")
        try:
            cells = (
                _read_file(os.fspath(given), own, options, content) if is_file else objects.read(given, own)
            )
            assert not isinstance(cells, Runs), "labels are never read as runs"
            grid = labelled(cells)
        except InputError as error:
            raise InputError(source, ": ", error.message) from None
        return cls(source, grid, is_by_position=not is_file and grid.rows is None and grid.columns is None)

    def added_to(self, shaped: AnyGrid, as_read: Cells, options: Options) -> Grid:
        """`shaped` is what the options have made of the cells `as_read`."""
        table = shaped if isinstance(shaped, Grid) else shaped.in_full()
        try:
            labels = self._matched(table, as_read, options)
        except InputError as error:
            raise InputError(self.source, ": ", error.message) from None
        return replace(table, labels=labels).noting(*self.grid.notes)

    def _matched(self, table: Grid, as_read: Cells, options: Options) -> LabelTable:
        labels = self.grid.labels
        assert labels is not None
        if self.is_by_position and (isinstance(as_read, Runs) or options.graph):
            _check_shape(self.grid, table)
            return labels
        named: AnyGrid = self.grid
        if self.is_by_position and not isinstance(as_read, Runs):
            _check_shape(self.grid, as_read)
            named = as_read

        functions, arms = named.rows, named.columns
        if options.transpose:
            functions, arms = arms, functions
            labels = labels.transposed
        count, width = labels.codes.shape
        gone = {composed(name) for name in (*table.dropped, *options.exclude_function)}
        excluded = {composed(name) for name in options.exclude_arm}

        def is_unpicked(name: str) -> bool:
            return bool(options.columns) and not matches(name, options.columns)

        def is_gone_row(name: str) -> bool:
            return name in gone or (options.transpose and is_unpicked(name))

        def is_gone_arm(name: str) -> bool:
            return name in excluded or (not options.transpose and is_unpicked(name))

        rows = _places(table.rows or (), functions or numbered("f", count), "function", is_gone_row)
        columns = _places(table.columns or (), arms or numbered("x", width), "arm", is_gone_arm)
        return labels.block(rows, columns)


def _read_file(path: str, own: Options, options: Options, content: bytes | None) -> Cells:
    """Its extension tells its format. If it has none that is known, it is taken to have the table's."""
    own = replace(own, format=formats.format_of(path, own) or options.format)
    if content is not None:
        return formats.read(io.BytesIO(content), path, own)
    try:
        return formats.read_file(path, own)
    except OSError as error:
        raise InputError(f"the file cannot be read: {error.strerror}.") from None


def _check_shape(replies: Grid, rewards: AnyGrid) -> None:
    if replies.shape != rewards.shape:
        theirs, ours = (f"{count} × {width}" for count, width in (replies.shape, rewards.shape))
        raise InputError(f"there are {theirs} replies for {ours} rewards. Give one for each cell.")


def _places(
    wanted: Sequence[str], names: Sequence[str], kind: str, is_left_out: Callable[[str], bool]
) -> list[int]:
    """The place of each wanted name among the replies' names. They may also have those that are left out."""
    place_of = {composed(name): place for place, name in enumerate(names)}
    known = {composed(name) for name in wanted}
    extra = [name for name in place_of if name not in known and not is_left_out(name)]
    missing = [name for name in wanted if composed(name) not in place_of]
    if not missing and not extra:
        return [place_of[composed(name)] for name in wanted]
    faults = []
    if missing:
        faults.append(f"the {kind} {_first_of(missing)} is missing")
    if extra:
        faults.append(f"the {kind} {_first_of(extra)} is not in the table of rewards")
    advice = Message("Give both tables the same names.")
    if known.isdisjoint(place_of):
        advice = Message(
            "The first row and column are names, unless ",
            Option("header", False),
            " or ",
            Option("row_names", False),
            " says otherwise.",
        )
    raise InputError(", and ".join(faults), ". ", advice)


def _first_of(names: Sequence[str]) -> str:
    more = f" (and {len(names) - 1} more)" if len(names) > 1 else ""
    return quoted(names[0]) + more
