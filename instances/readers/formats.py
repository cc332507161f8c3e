"""Each format of file, and its reader."""

import io
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import BinaryIO

from banditdim.instances.errors import InputError
from banditdim.instances.messages import Option
from banditdim.instances.options import FORMATS, Options
from banditdim.instances.readers import compressed
from banditdim.instances.table.cells import Cells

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
    "g6": ("graph6", "read"),
    "s6": ("graph6", "read"),
}


def format_of(source: str, options: Options) -> str | None:
    path = Path(source.lower())
    suffix = Path(path.stem).suffix if path.suffix in compressed.OPENERS else path.suffix
    if options.format or suffix[1:] in FORMATS:
        return options.format or suffix[1:]
    return "csv" if source == "-" or options.graph else None


def read_file(source: str, options: Options) -> Cells:
    """It may raise OSError."""
    with Path(source).open("rb") as stream:
        return read(stream if stream.seekable() else io.BytesIO(stream.read()), source, options)


def read(stream: BinaryIO, source: str, options: Options) -> Cells:
    format = format_of(source, options)
    if format is None:
        choices = ", ".join(FORMATS)
        raise InputError(
            "the extension does not tell the format. Pass ", Option("format"), f" with one of {choices}."
        )
    module, function = _READERS[format]
    reader: Callable[[BinaryIO, Options], Cells] = getattr(
        import_module(f"banditdim.instances.readers.{module}"), function
    )
    suffix = Path(source.lower()).suffix
    if suffix not in compressed.OPENERS:
        return reader(stream, options)
    with compressed.unpacked(stream, suffix) as content:
        return reader(content, options)
