"""Replies that are given apart from the rewards: reading them, and matching them to a table."""

import io
import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

from banditdim.instances.errors import InputError
from banditdim.instances.messages import Message, Option
from banditdim.instances.names import composed, matches, numbered
from banditdim.instances.options import Options
from banditdim.instances.readers import formats, objects
from banditdim.instances.review.reviewing import review_replies
from banditdim.instances.shaping.steps import labelled
from banditdim.instances.table.cells import AnyGrid, Cells, Grid, Runs
from banditdim.instances.table.labels import LabelTable
from banditdim.instances.wording import listed, printable, quoted


@dataclass(frozen=True)
class GivenReplies:
    """A file or a Python object. The `content` stands in for a file that is on another machine."""

    given: Any
    content: bytes | None = None

    @property
    def _is_file(self) -> bool:
        return isinstance(self.given, str | os.PathLike)

    def added_to(self, shaped: AnyGrid, as_read: Cells, options: Options, is_reviewed: bool) -> Grid:
        """`shaped` is what the options have made of the cells `as_read`."""
        table = shaped if isinstance(shaped, Grid) else shaped.in_full()
        try:
            replies = self._read(options, (table.columns if options.transpose else table.rows) or ())
            is_by_position = not self._is_file and replies.rows is None and replies.columns is None
            labels, notes = _matched(replies, is_by_position, table, as_read, options)
            table = replace(table, labels=labels).noting(*replies.notes, *notes)
            if is_reviewed and replies.sheet is not None:
                review_replies(replace(table, sheet=replies.sheet), options)
        except InputError as error:
            source = (
                f"the replies in {printable(os.fspath(self.given))}" if self._is_file else Option("replies")
            )
            raise InputError(source, ": ", error.message) from None
        return table

    def _read(self, options: Options, row_names: Sequence[str]) -> Grid:
        """They are laid out as the table of rewards is, if that is wide. The names may be in any column."""
        own = Options(
            labels=True,
            encoding=options.encoding,
            header=options.header,
            row_names=options.row_names,
            ignore_case=options.ignore_case,
        )
        if options.row_names is False or options.header is False:
            return self._grid(own, options)
        try:
            grid = self._grid(own, options)
        except InputError as error:
            if "row_names" not in error.options:  # Otherwise the first column could not name the rows.
                raise
            grid = self._grid(replace(own, row_names=False), options)
            if _column_with(row_names, grid) is None:
                raise
        heading = _column_with(row_names, grid)
        if heading is None or grid.sheet is None:
            return grid
        # The pattern passes over a counter that has no heading.
        return self._grid(replace(own, name_column=(heading,), columns=("?*",)), options)

    def _grid(self, own: Options, options: Options) -> Grid:
        if self._is_file:
            cells = _read_file(os.fspath(self.given), own, options, self.content)
        else:
            cells = objects.read(self.given, own)
        assert not isinstance(cells, Runs), "labels are never read as runs"
        return labelled(cells, own)


def _column_with(row_names: Sequence[str], grid: Grid) -> str | None:
    """The heading of a column of labels that holds all these names, if the rows are not so named."""
    labels = grid.labels
    wanted = {composed(name).casefold() for name in row_names}
    if labels is None or wanted <= {composed(name).casefold() for name in grid.rows or ()}:
        return None
    for heading, codes in zip(grid.columns or (), labels.codes.T, strict=False):
        if wanted <= {labels.texts[code].casefold() for code in set(codes.tolist())}:
            return heading
    return None


def _matched(
    replies: Grid, is_by_position: bool, table: Grid, as_read: Cells, options: Options
) -> tuple[LabelTable, list[Message]]:
    labels = replies.labels
    assert labels is not None
    if is_by_position and (isinstance(as_read, Runs) or options.graph):
        _check_shape(replies, table)
        return labels, []

    named: AnyGrid = replies
    if is_by_position and not isinstance(as_read, Runs):
        _check_shape(replies, as_read)
        named = as_read
    functions, arms = table.rows or (), table.columns or ()
    rows, columns = (arms, functions) if options.transpose else (functions, arms)
    row_kind, column_kind = ("arm", "function") if options.transpose else ("function", "arm")
    row_letter, column_letter = "xf" if options.transpose else "fx"
    own_rows = named.rows or numbered(row_letter, replies.shape[0])
    own_columns = named.columns or numbered(column_letter, replies.shape[1])

    gone_rows = {composed(name) for name in options.excluded_rows}
    gone_columns = {composed(name) for name in options.excluded_columns}
    (gone_columns if options.transpose else gone_rows).update(map(composed, table.dropped))
    if options.columns:
        gone_columns.update(composed(name) for name in own_columns if not matches(name, options.columns))
    known = {composed(name) for name in columns}
    extra = [name for name in own_columns if composed(name) not in known | gone_columns]
    notes = []
    if extra and replies.sheet is not None and replies.columns and known <= set(map(composed, own_columns)):
        gone_columns.update(map(composed, extra))
        notes.append(Message(f"skipped the columns of replies that the rewards lack: {listed(extra, 5)}"))

    labels = labels.block(
        _places(rows, own_rows, row_kind, gone_rows), _places(columns, own_columns, column_kind, gone_columns)
    )
    return labels.transposed if options.transpose else labels, notes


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


def _places(wanted: Sequence[str], names: Sequence[str], kind: str, left_out: Collection[str]) -> list[int]:
    """The place of each wanted name among the replies' names. They may also have those that are left out."""
    place_of = {composed(name): place for place, name in enumerate(names)}
    known = {composed(name) for name in wanted}
    extra = [name for name in place_of if name not in known and name not in left_out]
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
