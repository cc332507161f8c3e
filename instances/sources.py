"""From whatever names a table (a file, standard input, a family, an object) to a `FunctionClass`."""

import io
import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Any, BinaryIO

from instances import families
from instances.cells import Grid, Runs
from instances.errors import InputError, printable
from instances.function_class import FunctionClass
from instances.options import FORMATS, Options
from instances.readers import memory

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
    return FunctionClass._from_cells(memory.read(source, checked), checked, None)


def load_named(source: str, options: Options, content: bytes | None = None) -> FunctionClass:
    """Read a named source. `content` stands in for a file that is on another machine."""
    try:
        return FunctionClass._from_cells(_cells(source, options, content), options, source)
    except InputError as error:
        joint = ", " if str(error).startswith(("line ", "row ")) else ": "
        raise InputError(
            f"{'standard input' if source == '-' else printable(source)}{joint}{error}"
        ) from None


def is_family(source: str) -> bool:
    """Whether the source is meant as a family. A file of that name comes first."""
    return families.looks_like(source) and not os.path.isfile(source)  # noqa: PTH113 (Path raises on long names)


def _cells(source: str, options: Options, content: bytes | None) -> Grid | Runs:
    if source == "-":
        return _read(io.BytesIO(sys.stdin.buffer.read()), options.format or "csv", options)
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
    cells: Grid | Runs = getattr(import_module(f"instances.readers.{module}"), function)(stream, options)
    return cells
