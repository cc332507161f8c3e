"""Compressed files. They are measured as they are unpacked, so that a small one cannot fill the memory."""

import bz2
import gzip
import lzma
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, BinaryIO, cast

from banditdim.instances.errors import InputError
from banditdim.instances.limits import BLANK_LIMIT, CELL_LIMIT, too_many_blanks

OPENERS: dict[str, Callable[[BinaryIO], Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
BYTE_LIMIT = 10**9
ROW_LIMIT = 25_000_000
_MEGABYTE = 2**20
_ROW_MEGABYTES = 64
_MEGABYTES_IN_MEMORY = 32
_SEPARATORS = b",;\t |\n"
_PUNCTUATION = _SEPARATORS + b'\r\0[]{}"'


@contextmanager
def unpacked(stream: BinaryIO, suffix: str) -> Iterator[BinaryIO]:
    """The whole content. No cell is read until all of it is known to be within the limits."""
    size = _Size()
    with tempfile.SpooledTemporaryFile(_MEGABYTES_IN_MEMORY * _MEGABYTE) as content:
        for chunk in _chunks(stream, suffix):
            size.add(chunk)
            size.check()
            content.write(chunk)
        content.seek(0)
        yield cast(BinaryIO, content)


def _chunks(stream: BinaryIO, suffix: str) -> Iterator[bytes]:
    try:
        with OPENERS[suffix](stream) as content:
            while chunk := content.read(_MEGABYTE):
                yield chunk
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"the file is not {suffix}, or is truncated: {str(error).rstrip('.')}.") from None


@dataclass
class _Size:
    """A row is a line or, in JSON, a list."""

    total_bytes: int = 0
    separators: int = 0
    rows: int = 0
    characters_in_cells: int = 0
    megabytes_in_this_row: int = 0

    def add(self, chunk: bytes) -> None:
        self.total_bytes += len(chunk)
        self.separators += len(chunk) - len(chunk.translate(None, _SEPARATORS))
        self.characters_in_cells += len(chunk.translate(None, _PUNCTUATION))
        rows = max(chunk.count(b"\n"), chunk.count(b"\r"), chunk.count(b"]") + chunk.count(b"}"))
        self.rows += rows
        self.megabytes_in_this_row = 0 if rows else self.megabytes_in_this_row + 1

    def check(self) -> None:
        # A row that holds something has a character, and may bring a blank row with it.
        if self.rows > BLANK_LIMIT + 2 * self.characters_in_cells:
            raise too_many_blanks()
        if (
            self.total_bytes > BYTE_LIMIT
            or self.separators > CELL_LIMIT
            or self.rows > ROW_LIMIT
            or self.megabytes_in_this_row > _ROW_MEGABYTES
        ):
            raise InputError(
                f"the file expands past the limit of {CELL_LIMIT:,} cells, {ROW_LIMIT:,} lines, "
                f"{BYTE_LIMIT:,} bytes, or {_ROW_MEGABYTES} MB in a row. Use a smaller one."
            )
