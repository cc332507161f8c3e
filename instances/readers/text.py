"""Bytes to text, for the formats that are text."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from banditdim.instances.errors import InputError
from banditdim.instances.messages import Option
from banditdim.instances.wording import quoted


@contextmanager
def decoded(stream: BinaryIO, encoding: str | None) -> Iterator[io.TextIOWrapper]:
    """The stream as text, UTF-8 by default. A byte that does not decode is bad input."""
    name = "utf-8-sig" if (encoding or "utf8").lower().replace("-", "") == "utf8" else encoding
    try:
        text = io.TextIOWrapper(stream, encoding=name, newline="")
    except (LookupError, ValueError):
        raise InputError(
            Option("encoding", quoted(encoding)), " is not a text encoding. Try cp1252."
        ) from None
    try:
        with text:
            yield text
    except UnicodeError:
        raise InputError(
            f"the file is not {encoding or 'UTF-8'} text. Name its encoding, as in ",
            Option("encoding", "cp1252"),
            " or ",
            Option("encoding", "utf-16"),
            ", or its ",
            Option("format"),
            ".",
        ) from None
