"""Compressed files. They are unpacked once to be measured, so that a small one cannot fill the memory."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable
from typing import Any, BinaryIO

from banditdim.instances.errors import CELL_LIMIT, InputError

OPENERS: dict[str, Callable[[BinaryIO], Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
BYTE_LIMIT, _CHUNK, _LINE_CHUNKS = 10**9, 2**20, 64


def unpacked(stream: BinaryIO, suffix: str) -> BinaryIO:
    text: BinaryIO = OPENERS[suffix](stream)
    size = cells = unbroken = 0
    try:
        while chunk := text.read(_CHUNK):
            size, cells = size + len(chunk), cells + len(chunk) - len(chunk.translate(None, b",;\t |\n"))
            unbroken = 0 if b"\n" in chunk or b"\r" in chunk or b"]" in chunk else unbroken + 1
            if size > BYTE_LIMIT or cells > CELL_LIMIT or unbroken > _LINE_CHUNKS:
                raise InputError(
                    f"the file expands past the limit of {CELL_LIMIT:,} cells, {BYTE_LIMIT:,} bytes, or "
                    f"{_LINE_CHUNKS} MB in a row. Use a smaller one."
                )
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"the file is not {suffix}, or is truncated: {str(error).rstrip('.')}.") from None
    text.seek(0)
    return text
