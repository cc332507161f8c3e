"""Matrix Market, through SciPy. A cell that is not listed is 0.

SciPy reads only the start of a number, pads an array that is cut short, and adds up a cell that is listed
twice. So those are refused here.
"""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, BinaryIO

import numpy as np
from scipy.io import mminfo, mmread

from banditdim.instances import messages
from banditdim.instances.errors import InputError
from banditdim.instances.limits import check_size, check_sparse
from banditdim.instances.options import Options
from banditdim.instances.readers.arrays import array_grid, sparse_grid
from banditdim.instances.readers.text import decoded
from banditdim.instances.table.cells import AnyGrid
from banditdim.instances.wording import printable, quoted

_REAL = r"[+-]?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?|(?i:nan|inf|infinity))"
_WHOLE = r"[+-]?\d+(?:\.0*)?"
_SIZE_LINE = re.compile(r"^[ \t]*[^%\s].*\n", re.MULTILINE)
_ENTRY = re.compile(r"^[ \t]*\S.*", re.MULTILINE)


def read(stream: BinaryIO, options: Options) -> AnyGrid:
    with decoded(stream, options.encoding) as file:
        text = file.read().replace("\r\n", "\n").replace("\r", "\n").replace("\0", "?").rstrip() + "\n"
    content = text.lstrip().encode()
    try:
        rows, columns, entries, layout, field, symmetry = mminfo(io.BytesIO(content))
        if layout == "array":
            check_size(rows, columns)
        check_sparse(rows, columns, entries)
        if not rows or not columns or (symmetry != "general" and rows != columns):
            raise ValueError(f"it declares {rows} × {columns} cells, {symmetry}")
        if entries > len(content):
            raise ValueError(f"it is too short for {entries} entries")
        body = _Body(text)
        body.check_entries(layout, field)
        if layout == "array" and symmetry != "general":
            body.check_triangle(rows, has_diagonal=symmetry != "skew-symmetric")
        matrix = mmread(io.BytesIO(content), spmatrix=False)
    except InputError:
        raise
    except (ValueError, OverflowError) as error:
        reason = printable(str(error)).rstrip(".")
        raise InputError(f"the file is not Matrix Market, or is truncated: {reason}.") from None

    if layout == "array":
        return array_grid(matrix)
    if field != "pattern":
        if _has_repeats(matrix):
            raise body.repeated_cell(is_mirrored=symmetry != "general")
        return sparse_grid(matrix, options)
    grid = sparse_grid(matrix.astype(bool), options)  # A 1 that is listed twice is still a 1.
    return replace(grid, is_symmetric_pattern=symmetry == "symmetric")


def _has_repeats(matrix: Any) -> bool:
    cells = np.sort(matrix.row.astype(np.int64) * matrix.shape[1] + matrix.col)
    return bool((cells[1:] == cells[:-1]).any())


class _Body:
    """The lines of entries, which follow the line with the size."""

    def __init__(self, text: str) -> None:
        size_line = _SIZE_LINE.search(text)
        self._text = text
        self._start = size_line.end() if size_line else len(text)

    def _entries(self) -> Iterator[re.Match[str]]:
        return _ENTRY.finditer(self._text, self._start)

    def _line_of(self, entry: re.Match[str]) -> int:
        return self._text.count("\n", 0, entry.start()) + 1

    def check_entries(self, layout: str, field: str) -> None:
        is_whole = field.endswith("integer")
        patterns = [r"\d+", r"\d+"] if layout == "coordinate" else []
        words = ["a row", "a column"] if layout == "coordinate" else []
        if field != "pattern":
            patterns += [_WHOLE if is_whole else _REAL] * (2 if field == "complex" else 1)
            words.append("one whole number" if is_whole else "one number, such as 0.15 or 1.5e-01")
        entry = r"[ \t]+".join(patterns)
        odd = re.compile(rf"^(?![ \t]*{entry}[ \t]*$)[ \t]*\S.*", re.MULTILINE | re.ASCII)
        if match := odd.search(self._text, self._start):
            raise InputError(
                messages.line(self._line_of(match)),
                f": {quoted(match[0].strip())} is not {' and '.join(words)}. "
                "Correct it, or check for truncation.",
            )

    def check_triangle(self, size: int, has_diagonal: bool) -> None:
        needed = size * (size + 1) // 2 if has_diagonal else size * (size - 1) // 2
        count = sum(1 for _ in self._entries())
        if count != needed:
            last_line = messages.line(self._text.count("\n"))
            raise InputError(
                last_line, f": the array ends after {count} values, but needs {needed}. Is it truncated?"
            )

    def repeated_cell(self, is_mirrored: bool) -> InputError:
        first_entry: dict[tuple[int, ...], re.Match[str]] = {}
        for entry in self._entries():
            row, column = (int(word) for word in entry[0].split()[:2])
            cell = tuple(sorted((row, column))) if is_mirrored else (row, column)
            first = first_entry.setdefault(cell, entry)
            if first is not entry:
                mirror = ", and in a symmetric matrix each stands for its mirror image" if is_mirrored else ""
                return InputError(
                    messages.line(self._line_of(entry)),
                    f": the cell {row} {column} is on line {self._line_of(first)} "
                    f"already{mirror}. List it once.",
                )
        return InputError("a cell is listed twice. List it once.")
