"""From whatever names a table (a file, standard input, a family, an object) to a `FunctionClass`."""

import io
import json
import math
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, BinaryIO, Unpack

from banditdim.instances import families
from banditdim.instances.cells import Cells, Runs
from banditdim.instances.errors import InputError
from banditdim.instances.function_class import FunctionClass
from banditdim.instances.keywords import ReadingOptions
from banditdim.instances.options import Options
from banditdim.instances.readers import arff_table, aslib, formats, objects
from banditdim.instances.readers.formats import format_of
from banditdim.instances.replies import GivenReplies
from banditdim.instances.wording import printable


def load(source: Any, **options: Unpack[ReadingOptions]) -> FunctionClass:
    """Read a table, with a row for each reward function or task, and a column for each arm.

    What is ambiguous is refused, with the name of the option that settles it.

    Parameters
    ----------
    source : path, str, array-like, data frame, sparse matrix or graph
        A file, the folder of an ASlib scenario, "-" for standard input, or a family such as "needle:8". Or
        the table itself, as nested lists, an array, a data frame, a SciPy sparse matrix or a networkx graph.
    replies : path, data frame or array-like, optional
        Let a pull show the label in this second table instead of its reward. A file or a frame is matched by
        its names, and an array by position.

    Returns
    -------
    FunctionClass
        The table, held exactly. Its `notes` say how it was read.

    Raises
    ------
    InputError
        If the table cannot be read, or can be read in more than one way.

    Examples
    --------
    >>> load("needle:3")
    <FunctionClass: 3 functions × 3 arms, higher is better>
    >>> load([[12, 600], [None, 30]], minimize=True, missing="worst").cell("f2", "x2")
    Fraction(30, 1)
    """
    checked, replies = Options.with_replies(options)
    if isinstance(source, FunctionClass):
        if checked != Options() or replies is not None:
            raise InputError(
                "reading options apply when a table is read, and this one has been read already."
            )
        return source
    given = None if replies is None else GivenReplies.of(replies, checked)
    if isinstance(source, str | os.PathLike):
        table = _load_named(os.fspath(source), checked, (), given)
        if given is not None and checked.replies is None:
            table.source = None  # The source no longer holds the whole table.
    else:
        table = FunctionClass._from_cells(objects.read(source, checked), checked, None, given)
    table.warn()
    return table


def load_named(source: str, options: Options, contents: Sequence[bytes] = ()) -> FunctionClass:
    """Read a named source. `contents` stand in for its `files_of`, if those are on another machine."""
    if options.replies is None:
        return _load_named(source, options, contents, None)
    replies = GivenReplies.of(options.replies, options, contents[-1] if contents else None)
    return _load_named(source, options, contents[:-1], replies)


def _load_named(
    source: str, options: Options, contents: Sequence[bytes], replies: GivenReplies | None
) -> FunctionClass:
    files = [] if contents else [os.path.realpath(file) for file in files_of(source, options)]
    try:
        # Only a scenario has two files and no format.
        if is_scenario(source) or (len(contents) == 2 and format_of(source, options) != "arff"):
            cells, options = _scenario(source, options, contents)
        else:
            cells, options = _file(source, options, contents)
        table = FunctionClass._from_cells(cells, options, source, replies)
    except InputError as error:
        name = "standard input" if source == "-" else printable(source)
        raise InputError(error.message.within(name)) from None
    table.files = (source, *table.files) if source == "-" else tuple(files)
    table.is_family = not contents and is_family(source)
    return table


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
