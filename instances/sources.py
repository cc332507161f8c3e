"""What a name may stand for: a file, standard input, an ASlib scenario or a family."""

import io
import json
import math
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from banditdim.instances.errors import InputError
from banditdim.instances.families import named as families
from banditdim.instances.options import Options
from banditdim.instances.readers import arff_table, aslib, formats
from banditdim.instances.readers.formats import format_of
from banditdim.instances.table.cells import Cells, Runs
from banditdim.instances.wording import printable


@dataclass(frozen=True)
class Shipped:
    """The contents of a source's files, for a machine that does not have them."""

    own: tuple[bytes, ...]
    is_scenario: bool
    replies: bytes | None

    @classmethod
    def of(cls, source: str, options: Options) -> "Shipped":
        own = () if is_family(source) else tuple(map(_bytes_in, _own_files(source, options)))
        replies = None if options.replies is None else _bytes_in(Path(options.replies))
        return cls(own, is_scenario(source), replies)


def cells_of(source: str, options: Options, shipped: Shipped | None) -> tuple[Cells, Options]:
    """The cells, and the options with what an ASlib description adds to them."""
    contents = () if shipped is None else shipped.own
    if is_scenario(source) if shipped is None else shipped.is_scenario:
        return _scenario(source, options, contents)
    return _file(source, options, contents)


def _scenario(source: str, options: Options, contents: Sequence[bytes]) -> tuple[Cells, Options]:
    runs, description = contents or [_bytes_in(path) for path in _own_files(source, options)]
    labels, lines = arff_table.columns_and_lines(io.BytesIO(runs), options.encoding)
    return aslib.scenario(labels, lines, description, options)


def _file(source: str, options: Options, contents: Sequence[bytes]) -> tuple[Cells, Options]:
    cells = _cells(source, options, contents[0] if contents else None)
    if not isinstance(cells, Runs):
        return cells, options
    beside = contents[1:] if contents else [_bytes_in(path) for path in _own_files(source, options)[1:]]
    return aslib.directed(cells, options, beside[0] if beside else None)


def is_family(source: str) -> bool:
    """Whether the source is meant as a family. A file of that name comes first."""
    return families.looks_like(source) and not os.path.isfile(source)  # noqa: PTH113 (Path raises on long names)


def is_scenario(source: str) -> bool:
    return all(os.path.isfile(Path(source, name)) for name in (aslib.RUNS, aslib.DESCRIPTION))  # noqa: PTH113


def files_of(source: str, options: Options) -> list[Path]:
    """All that is read for the source. A file of replies comes last."""
    files = [] if is_family(source) else _own_files(source, options)
    return files if options.replies is None else [*files, Path(options.replies)]


def _own_files(source: str, options: Options) -> list[Path]:
    """The source's file, and the description beside it if that may give the direction."""
    path = Path(source)
    if is_scenario(source):
        return [path / aslib.RUNS, path / aslib.DESCRIPTION]
    is_open = format_of(source, options) == "arff" and options.minimize is None
    description = path.parent / aslib.DESCRIPTION
    return [path, description] if is_open and source != "-" and description.is_file() else [path]


def _rest_of(stream: BinaryIO, limit: float) -> bytes:
    """What is left in the stream, or enough of it to show that it is past the limit."""
    content = io.BytesIO()
    while content.tell() <= limit and (piece := stream.read(2**20)):
        content.write(piece)
    return content.getvalue()


def _bytes_in(path: Path, limit: float = math.inf) -> bytes:
    try:
        with path.open("rb") as stream:
            return _rest_of(stream, limit)
    except OSError as error:
        raise InputError(f"{printable(str(path))} cannot be read: {error.strerror}.") from None


def _standard_input(limit: float = math.inf) -> bytes:
    try:
        return _rest_of(sys.stdin.buffer, limit)
    except (AttributeError, OSError, ValueError):
        raise InputError("- cannot be read, since standard input is closed. Name a file.") from None


def text_in(source: str, limit: int) -> str:
    """The JSON text of a file, or of standard input, if it has at most `limit` bytes."""
    too_large = InputError(f"{printable(source)} is past the limit of {limit:,} bytes.")
    if os.path.isfile(source) and Path(source).stat().st_size > limit:  # noqa: PTH113
        raise too_large
    # The size of a pipe is known only once it has been read.
    content = _standard_input(limit) if source == "-" else _bytes_in(Path(source), limit)
    if len(content) > limit:
        raise too_large
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError:
        raise InputError(f"{printable(source)} is not JSON, since it is not Unicode text.") from None


def _cells(source: str, options: Options, content: bytes | None) -> Cells:
    if source == "-" or content is not None:
        return formats.read(io.BytesIO(_standard_input() if content is None else content), source, options)
    if is_family(source):
        return families.build(source)
    try:
        return formats.read_file(source, options)
    except FileNotFoundError:
        raise InputError("there is no such file, and no such family (see `banditdim families`).") from None
    except IsADirectoryError:
        raise InputError(
            f"this is a folder, and not an ASlib scenario with {aslib.RUNS} and {aslib.DESCRIPTION}. "
            "Name a file in it, or use `banditdim batch`."
        ) from None
    except OSError as error:
        raise InputError(f"the file cannot be read: {error.strerror}.") from None
