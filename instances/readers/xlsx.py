"""Excel workbooks."""

import warnings
import zlib
from collections.abc import Iterator
from typing import Any, BinaryIO
from zipfile import BadZipFile

import openpyxl

from instances.cells import Grid, Runs
from instances.errors import InputError, check_size, listed, unknown
from instances.options import Options
from instances.readers.layout import Line, filled, table_of


def read(stream: BinaryIO, options: Options) -> Grid | Runs:
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # About styles, not cells.
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
            return table_of(_lines(_sheet(book, options.sheet)), options)
    except InputError:
        raise
    except (BadZipFile, zlib.error, KeyError, SyntaxError, ValueError, TypeError, OSError) as error:
        raise InputError(f"the file is not an .xlsx workbook, or is truncated: {error}.") from None


def _sheet(book: Any, name: str | None) -> Any:
    sheets = {sheet.title: sheet for sheet in book.worksheets}
    if name is not None:
        if name not in sheets:
            raise unknown("--sheet", name, sheets)
        return sheets[name]
    used = [title for title, sheet in sheets.items() if any(filled(_lines(sheet)))]
    if len(used) > 1:
        raise InputError(f"the workbook has several sheets: {listed(used)}. Pick one with --sheet.")
    if not used:
        raise InputError("there are no rows. The workbook is empty.")
    return sheets[used[0]]


def _lines(sheet: Any) -> Iterator[Line]:
    check_size(sheet.max_row or 0, sheet.max_column or 0)
    # Some programs declare too small a range, and trusting it would drop cells without a word.
    sheet.reset_dimensions()
    rows = list(sheet.iter_rows(values_only=True))
    width = max(map(len, rows), default=0)
    return (Line(n, (*cells, *[None] * (width - len(cells)))) for n, cells in enumerate(rows, 1) if cells)
