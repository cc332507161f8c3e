"""Excel workbooks. A formula is read as the value that was stored with it."""

import io
import re
import warnings
import zlib
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any, BinaryIO
from zipfile import BadZipFile, ZipFile

import openpyxl

from banditdim.instances.errors import InputError, unknown
from banditdim.instances.limits import CELL_LIMIT, check_size
from banditdim.instances.messages import Option
from banditdim.instances.options import Options
from banditdim.instances.readers.layout import table_of
from banditdim.instances.readers.lines import Line
from banditdim.instances.readers.raw_cells import is_empty
from banditdim.instances.table.cells import Cells
from banditdim.instances.wording import listed

_STALE = re.compile(rb"""fullCalcOnLoad=["'](?:1|true)|calcOnSave=["'](?:0|false)""")
_LEAST_CELL = len("<c><v>0</v></c>")


def read(stream: BinaryIO, options: Options) -> Cells:
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # About styles, not cells.
            lines = _Workbook(stream).lines(options.sheet)
            keeps_empty_rows = options.labels and options.row_names is False and not options.long
            return table_of(_with_empty_rows(lines) if keeps_empty_rows else lines, options)
    except InputError:
        raise
    except (BadZipFile, zlib.error, KeyError, SyntaxError, ValueError, TypeError, OSError) as error:
        raise InputError(f"the file is not an .xlsx workbook, or is truncated: {error}.") from None


def _with_empty_rows(lines: Iterator[Line]) -> Iterator[Line]:
    """Those that lie between the others."""
    last = None
    for line in lines:
        for number in range(last or line.number, line.number):
            yield Line(number, [None] * len(line.cells))
        yield line
        last = line.number + 1


def _with_links_of_charts(stream: BinaryIO, parts: list[str]) -> BinaryIO:
    """A chartsheet with no chart has no part for its links, and openpyxl fails without one."""
    charts = [PurePosixPath(part) for part in parts if re.fullmatch(r"xl/chartsheets/[^/]+\.xml", part)]
    absent = {f"{chart.parent}/_rels/{chart.name}.rels" for chart in charts} - set(parts)
    if not absent:
        return stream
    stream.seek(0)
    copy = io.BytesIO(stream.read())
    with ZipFile(copy, "a") as archive:
        for part in absent:
            archive.writestr(part, "<Relationships/>")
    return copy


class _Workbook:
    def __init__(self, stream: BinaryIO) -> None:
        archive = ZipFile(stream)
        self._could_be_too_large = any(part.file_size > _LEAST_CELL * CELL_LIMIT for part in archive.filelist)
        # A program that cannot compute stores 0 for each formula, and asks the next one to compute them all.
        self._is_stale = any(
            _STALE.search(archive.read(name)) for name in archive.namelist() if name.endswith("workbook.xml")
        )
        self._stream = _with_links_of_charts(stream, archive.namelist())
        self._book = openpyxl.load_workbook(self._stream, read_only=True)

    def lines(self, name: str | None) -> Iterator[Line]:
        titles = [sheet.title for sheet in self._book.worksheets]
        if name is not None and name not in titles:
            raise unknown(Option("sheet"), name, titles)
        used = [name] if name is not None else [each for each in titles if any(self._rows(self._book[each]))]
        if len(used) > 1:
            raise InputError(
                f"the workbook has several sheets: {listed(used)}. Pick one with ", Option("sheet"), "."
            )
        if not used:
            raise InputError("there are no rows. The workbook is empty.")
        rows: dict[int, list[Any]] = {}
        width = 0
        formulas: dict[int, list[int]] = {}
        for number, cells in self._rows(self._book[used[0]]):
            rows[number] = [cell.value for cell in cells]
            width = max(width, len(cells))
            check_size(len(rows) - 1, width - 1)
            if places := [place for place, cell in enumerate(cells) if cell.data_type == "f"]:
                formulas[number] = places
        if formulas:
            self._put_stored_values(used[0], formulas, rows)
        return (Line(number, cells + [None] * (width - len(cells))) for number, cells in rows.items())

    def _rows(self, sheet: Any) -> Iterator[tuple[int, list[Any]]]:
        """The rows that hold something, up to their last such cell. A format alone is nothing."""
        if self._could_be_too_large:
            check_size(sheet.max_row or 0, sheet.max_column or 0)
        # Some programs declare too small a range, and trusting it would drop cells without a word.
        sheet.reset_dimensions()
        for number, row in enumerate(sheet.iter_rows(), 1):
            cells = list(row)
            while cells and is_empty(cells[-1].value):
                cells.pop()
            if cells:
                yield number, cells

    def _put_stored_values(
        self, name: str, formulas: dict[int, list[int]], rows: dict[int, list[Any]]
    ) -> None:
        sheet = openpyxl.load_workbook(self._stream, read_only=True, data_only=True)[name]
        sheet.reset_dimensions()
        for number, cells in enumerate(sheet.iter_rows(), 1):
            for place in formulas.get(number, ()):
                cell = cells[place]
                if (cell.value is None and cell.data_type != "str") or (self._is_stale and cell.value == 0):
                    raise InputError(
                        f"the formula in cell {cell.coordinate} has never been computed, so its value is "
                        "not in the file. Recalculate the workbook in a spreadsheet program and save it, "
                        "or write values in place of the formulas."
                    )
                rows[number][place] = cell.value
