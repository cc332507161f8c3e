"""From whatever names a table (a file, standard input, a family, an object) to a `FunctionClass`."""

import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, BinaryIO

from banditdim.instances import families
from banditdim.instances.cells import Grid, Runs
from banditdim.instances.errors import InputError, printable
from banditdim.instances.function_class import FunctionClass
from banditdim.instances.options import FORMATS, Options
from banditdim.instances.readers import aslib, memory
from banditdim.instances.readers.text import decoded

# Imported on use, since some readers bring a large library with them.
_READERS = {
    "csv": ("delimited", "read"),
    "tsv": ("delimited", "read"),
    "json": ("json_table", "read"),
    "npy": ("npy", "read"),
    "xlsx": ("xlsx", "read"),
    "arff": ("arff_table", "read"),
    "hgr": ("covers", "read_hitting_set"),
    "gr": ("covers", "read_dominating_set"),
    "orlib": ("covers", "read_orlib"),
}


def load(source: Any, **options: Any) -> FunctionClass:
    """Read a table from a file, `-` (standard input), a family, an array, nested lists or a DataFrame.

    The keywords are the command line's reading options, with underscores: `minimize=True`,
    `long=("task", "model", "score")`, `missing="worst"`, `row_names=False`, and so on.

    >>> load("needle:3")
    <FunctionClass: 3 functions × 3 arms, higher is better>
    """
    checked = Options.of(options)
    if isinstance(source, FunctionClass):
        if checked != Options():
            raise InputError(
                "reading options apply when a table is read, and this one has been read already."
            )
        return source
    if isinstance(source, str | os.PathLike):
        return load_named(os.fspath(source), checked)
    table = FunctionClass._from_cells(memory.read(source, checked), checked, None)
    table.warn_of_noise()
    return table


def load_named(source: str, options: Options, contents: Sequence[bytes] = ()) -> FunctionClass:
    """Read a named source. `contents` stand in for its `files_of`, if those are on another machine."""
    try:
        cells = _cells(source, options, contents[0] if contents else None)
        if isinstance(cells, Runs):
            beside = contents[1:] if contents else [*map(_bytes_in, files_of(source, options)[1:])]
            cells, options = aslib.directed(cells, options, next(iter(beside), None))
        return FunctionClass._from_cells(cells, options, source)
    except InputError as error:
        joint = ", " if str(error).startswith(("line ", "row ")) else ": "
        name = "standard input" if source == "-" else printable(source)
        raise InputError(f"{name}{joint}{error}") from None


def is_family(source: str) -> bool:
    """Whether the source is meant as a family. A file of that name comes first."""
    return families.looks_like(source) and not os.path.isfile(source)  # noqa: PTH113 (Path raises on long names)


def files_of(source: str, options: Options) -> list[Path]:
    """The source's file, and the description beside it if that may give the direction."""
    path = Path(source)
    is_open = (options.format or path.suffix.lower()[1:]) == "arff" and options.minimize is None
    description = path.parent / aslib.DESCRIPTION
    return [path, description] if is_open and source != "-" and description.is_file() else [path]


def _bytes_in(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{printable(str(path))} cannot be read: {error.strerror}.") from None


def _standard_input() -> bytes:
    try:
        return sys.stdin.buffer.read()
    except (AttributeError, OSError, ValueError):
        raise InputError("- cannot be read, since standard input is closed. Name a file.") from None


def text_in(source: str) -> str:
    """The whole of a file, or of standard input."""
    with decoded(io.BytesIO(_standard_input() if source == "-" else _bytes_in(Path(source))), None) as text:
        return text.read()


def _cells(source: str, options: Options, content: bytes | None) -> Grid | Runs:
    if source == "-":
        return _read(io.BytesIO(_standard_input()), options.format or "csv", options)
    if content is not None:
        return _read(io.BytesIO(content), _format_of(source, options), options)
    if is_family(source):
        return families.build(source)
    try:
        with Path(source).open("rb") as stream:
            whole = stream if stream.seekable() else io.BytesIO(stream.read())
            return _read(whole, _format_of(source, options), options)
    except FileNotFoundError:
        raise InputError("there is no such file, and no such family (see `banditdim families`).") from None
    except IsADirectoryError:
        raise InputError("this is a folder. Name a file in it, or use `banditdim batch`.") from None
    except OSError as error:
        raise InputError(f"the file cannot be read: {error.strerror}.") from None


def _format_of(source: str, options: Options) -> str:
    name = options.format or Path(source).suffix.lower().removeprefix(".")
    if name not in FORMATS:
        raise InputError(
            f"the extension does not tell the format. Pass --format with one of {', '.join(FORMATS)}."
        )
    return name


def _read(stream: BinaryIO, name: str, options: Options) -> Grid | Runs:
    module, function = _READERS[name]
    cells: Grid | Runs = getattr(import_module(f"banditdim.instances.readers.{module}"), function)(
        stream, options
    )
    return cells
