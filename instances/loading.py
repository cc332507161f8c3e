"""From a source to a table: its cells are read, reviewed, and shaped by the options."""

import os
from dataclasses import replace
from typing import Any

import numpy as np

from banditdim.instances.errors import InputError
from banditdim.instances.options import Options
from banditdim.instances.readers import arrays, objects
from banditdim.instances.review.reviewing import reviewed, reviewed_after_joining
from banditdim.instances.shaping.steps import revalued, selected
from banditdim.instances.side_files.replies import GivenReplies
from banditdim.instances.sources import Shipped, cells_of, files_of, is_family
from banditdim.instances.table.cells import Cells, Grid, Runs
from banditdim.instances.table.ranked import RankedTable
from banditdim.instances.wording import printable


def load_named(
    source: str,
    options: Options,
    shipped: Shipped | None = None,
    replies: object = None,
    is_stored: bool = False,
) -> RankedTable:
    """`replies` are those that a Python object holds, since the options can only name a file.

    Options that a result has stored say everything, so nothing is added to them and nothing is reviewed.
    """
    given = None
    if options.replies is not None:
        given = GivenReplies(options.replies, shipped.replies if shipped else None)
    elif replies is not None:
        given = GivenReplies(replies)
    try:
        cells, options = cells_of(source, options if is_stored else _completed(options), shipped)
        table = _table_of(cells, options, given, source, is_stored)
    except InputError as error:
        name = "standard input" if source == "-" else printable(source)
        raise InputError(error.message.within(name)) from None
    files = tuple(
        file if file == "-" else os.path.realpath(file) for file in map(str, files_of(source, options))
    )
    holds_the_whole_table = given is None or options.replies is not None
    return replace(
        table,
        source=source if holds_the_whole_table else None,
        files=files,
        is_family=not (shipped and shipped.own) and is_family(source),
    )


def table_of_object(
    data: Any,
    options: Options,
    replies: object,
    functions: object = None,
    arms: object = None,
    is_stored: bool = False,
) -> RankedTable:
    options = options if is_stored else _completed(options)
    cells = objects.read(data, options)
    if not isinstance(cells, Runs):
        cells = arrays.named(cells, functions, arms)
    table = _table_of(cells, options, None if replies is None else GivenReplies(replies), None, is_stored)
    return replace(table, files=() if options.replies is None else (os.path.realpath(options.replies),))


def as_stated(cells: Cells, options: Options) -> RankedTable:
    """For cells that were built, and so mean just what they hold."""
    return _table_of(cells, options, None, None, is_stored=True)


def _completed(options: Options) -> Options:
    """Whoever says that the comma is the decimal mark also says that a point groups thousands."""
    if options.decimal_comma and options.thousands is None:
        return replace(options, thousands=".")
    return options


def _table_of(
    cells: Cells, options: Options, replies: GivenReplies | None, source: str | None, is_stored: bool
) -> RankedTable:
    is_reviewed = not is_stored and not options.as_is
    if is_reviewed:
        options, notes = reviewed(cells, options, source)
        cells = replace(cells, notes=(*cells.notes, *notes))
    grid = selected(cells, options)
    if is_reviewed and isinstance(cells, Runs) and isinstance(grid, Grid):
        options, notes = reviewed_after_joining(cells, grid, options)
        grid = grid.noting(*notes)
    grid = revalued(grid, options)
    if replies is not None:
        grid = replies.added_to(grid, cells, options, is_reviewed)
    if isinstance(grid, Grid):
        grid = replace(grid, ranks=np.array(grid.ranks, order="C"))  # The caller may change its array.
    return RankedTable(grid, options, is_sheet=cells.sheet is not None)
