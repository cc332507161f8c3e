"""From whatever names a table (a file, standard input, a family, an object) to a `FunctionClass`."""

import io
import math
import os
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, BinaryIO

from banditdim.instances import families
from banditdim.instances.cells import Cells, Runs
from banditdim.instances.diagnostics import diagnosed
from banditdim.instances.errors import InputError
from banditdim.instances.function_class import FunctionClass
from banditdim.instances.messages import Option
from banditdim.instances.options import FORMATS, Options
from banditdim.instances.readers import arff_table, aslib, compressed, objects
from banditdim.instances.readers.text import decoded
from banditdim.instances.wording import printable

# Imported on use, since some readers bring a large library with them.
_READERS = {
    "csv": ("delimited", "read"),
    "tsv": ("delimited", "read"),
    "json": ("json_table", "read"),
    "npy": ("npy", "read"),
    "xlsx": ("xlsx", "read"),
    "md": ("markdown", "read"),
    "parquet": ("parquet", "read"),
    "arff": ("arff_table", "read"),
    "mtx": ("matrix_market", "read"),
    "hgr": ("covers", "read_hitting_set"),
    "gr": ("covers", "read_dominating_set"),
    "orlib": ("covers", "read_orlib"),
    "edgelist": ("edges", "read"),
    "edges": ("edges", "read"),
    "col": ("covers", "read_dimacs"),
    "clq": ("covers", "read_dimacs"),
}


def load(source: Any, **options: Any) -> FunctionClass:
    """Read a table from a file, an ASlib scenario's folder, `-` (standard input) or a family; or from an
    array, nested lists, a data frame, a sparse matrix or a networkx graph.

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
        table = load_named(os.fspath(source), checked)
    else:
        table = FunctionClass._from_cells(objects.read(source, checked), checked, None)
    table.warn()
    return table


def load_named(source: str, options: Options, contents: Sequence[bytes] = ()) -> FunctionClass:
    """Read a named source. `contents` stand in for its `files_of`, if those are on another machine."""
    try:
        # Only a scenario has two files and no format.
        if is_scenario(source) or (len(contents) == 2 and format_of(source, options) != "arff"):
            return _load_scenario(source, options, contents)
        return _load_file(source, options, contents)
    except InputError as error:
        name = "standard input" if source == "-" else printable(source)
        raise InputError(error.message.within(name)) from None


def _load_scenario(source: str, options: Options, contents: Sequence[bytes]) -> FunctionClass:
    runs, description = contents or [_bytes_in(path) for path in files_of(source, options)]
    labels, lines = arff_table.columns_and_lines(io.BytesIO(runs), options.encoding)
    cells, options = aslib.scenario(labels, lines, description, options)
    return FunctionClass._from_cells(cells, options, source)


def _load_file(source: str, options: Options, contents: Sequence[bytes]) -> FunctionClass:
    cells = _cells(source, options, contents[0] if contents else None)
    if isinstance(cells, Runs):
        beside = contents[1:] if contents else [_bytes_in(path) for path in files_of(source, options)[1:]]
        cells, options = aslib.directed(cells, options, beside[0] if beside else None)
    table = FunctionClass._from_cells(cells, options, source)
    table.is_family = not contents and is_family(source)
    return table


def is_family(source: str) -> bool:
    """Whether the source is meant as a family. A file of that name comes first."""
    return families.looks_like(source) and not os.path.isfile(source)  # noqa: PTH113 (Path raises on long names)


def is_scenario(source: str) -> bool:
    return all(os.path.isfile(Path(source, name)) for name in (aslib.RUNS, aslib.DESCRIPTION))  # noqa: PTH113


def files_of(source: str, options: Options) -> list[Path]:
    """The source's file, and the description beside it if that may give the direction."""
    path = Path(source)
    if is_scenario(source):
        return [path / aslib.RUNS, path / aslib.DESCRIPTION]
    is_open = format_of(source, options) == "arff" and options.minimize is None
    description = path.parent / aslib.DESCRIPTION
    return [path, description] if is_open and source != "-" and description.is_file() else [path]


def format_of(source: str, options: Options) -> str | None:
    path = Path(source.lower())
    suffix = Path(path.stem).suffix if path.suffix in compressed.OPENERS else path.suffix
    if options.format or suffix[1:] in FORMATS:
        return options.format or suffix[1:]
    return "csv" if source == "-" or options.graph else None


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
    """The whole of a file, or of standard input, if it has at most `limit` bytes."""
    too_large = InputError(f"{printable(source)} is past the limit of {limit:,} bytes.")
    if os.path.isfile(source) and Path(source).stat().st_size > limit:  # noqa: PTH113
        raise too_large
    # The size of a pipe is known only once it has been read.
    content = _standard_input(limit) if source == "-" else _bytes_in(Path(source), limit)
    if len(content) > limit:
        raise too_large
    with decoded(io.BytesIO(content), None) as text:
        return text.read()


def _cells(source: str, options: Options, content: bytes | None) -> Cells:
    if source == "-" or content is not None:
        return _read(io.BytesIO(_standard_input() if content is None else content), source, options)
    if is_family(source):
        return families.build(source)
    try:
        with Path(source).open("rb") as stream:
            return _read(stream if stream.seekable() else io.BytesIO(stream.read()), source, options)
    except FileNotFoundError:
        raise InputError("there is no such file, and no such family (see `banditdim families`).") from None
    except IsADirectoryError:
        raise InputError(
            f"this is a folder, and not an ASlib scenario with {aslib.RUNS} and {aslib.DESCRIPTION}. "
            "Name a file in it, or use `banditdim batch`."
        ) from None
    except OSError as error:
        raise InputError(f"the file cannot be read: {error.strerror}.") from None


def _read(stream: BinaryIO, source: str, options: Options) -> Cells:
    format = format_of(source, options)
    if format is None:
        choices = ", ".join(FORMATS)
        raise InputError(
            "the extension does not tell the format. Pass ", Option("format"), f" with one of {choices}."
        )
    suffix = Path(source.lower()).suffix
    if suffix in compressed.OPENERS:
        stream = compressed.unpacked(stream, suffix)
    module, function = _READERS[format]
    read: Callable[[BinaryIO, Options], Cells] = getattr(
        import_module(f"banditdim.instances.readers.{module}"), function
    )
    return diagnosed(read(stream, options), options)
