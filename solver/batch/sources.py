"""The sources that a folder or a range of families stands for."""

import ast
import math
import os
import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from itertools import product
from operator import add, floordiv, mul, sub
from pathlib import Path

from banditdim.instances.errors import InputError
from banditdim.instances.messages import Option
from banditdim.instances.options import Options
from banditdim.instances.readers.formats import format_of
from banditdim.instances.sources import is_family, is_scenario
from banditdim.instances.wording import printable, quoted

RANGE_LIMIT = 100_000
_TABLE_RULE = re.compile(rb"-:? *\| *:?-")
_OPERATIONS: dict[type, Callable[[int, int], int]] = {
    ast.Add: add,
    ast.Sub: sub,
    ast.Mult: mul,
    ast.Div: floordiv,
    ast.FloorDiv: floordiv,
}
_RANGE = re.compile(r"(?:(?P<name>[A-Za-z]\w*) *= *)?(?P<first>\d{1,12})\.\.(?P<last>\d{1,12})", re.ASCII)
_HAS_A_NAME = re.compile(r"(?<![\d.])[A-Za-z]|\d[A-DF-Za-df-z]")
"""A letter that is not the e of a number."""


def sources_in(source: str, options: Options, outputs: Collection[Path]) -> list[str]:
    """Each file of a folder, each member of a range, or else the source itself."""
    if source == "-":
        raise InputError("a batch cannot read standard input, since it could not resume. Save it to a file.")
    if os.path.isdir(source) and not is_scenario(source):  # noqa: PTH112 (Path raises on long names)
        return _files(Path(source), options, outputs)
    return _members(source) if is_family(source) else [source]


def _files(folder: Path, options: Options, outputs: Collection[Path]) -> list[str]:
    """A scenario counts as one file, and a Markdown page only if it has a table and is no README."""
    paths = sorted(folder.rglob("*"))
    scenarios = {path for path in paths if path.is_dir() and is_scenario(str(path))}

    def is_table(path: Path) -> bool:
        if not path.is_file() or path.resolve() in outputs or scenarios.intersection(path.parents):
            return False
        if not options.format and path.suffix.lower() == ".md":
            with suppress(OSError):
                return path.stem.lower() != "readme" and bool(_TABLE_RULE.search(path.read_bytes()))
        return bool(format_of(str(path), Options(format=options.format)))

    def is_hidden(path: Path) -> bool:
        """Or the lock file of a spreadsheet that is open."""
        return any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)

    found = [str(path) for path in paths if not is_hidden(path) and (path in scenarios or is_table(path))]
    if not found:
        raise InputError(
            f"{printable(str(folder))}: the folder holds no table. For other extensions, pass ",
            Option("format"),
            ".",
        )
    return found


def _members(family: str) -> list[str]:
    """A range may have a name, as in N=4..12, and the other arguments may work with it, as in N/2."""
    name, _, rest = family.partition(":")
    words = [word.strip() for word in rest.split(",")]
    ranges, place_of_name = _ranges_in(words, family)
    if not ranges:
        return [family]
    if math.prod(len(each) for each in ranges.values()) > RANGE_LIMIT:
        raise InputError(f"{printable(family)}: the range is past the limit of {RANGE_LIMIT:,} instances.")
    members = []
    for numbers in product(*ranges.values()):
        chosen = dict(zip(ranges, numbers, strict=True))
        values = {variable: chosen[place] for variable, place in place_of_name.items()}
        arguments = [
            chosen[place] if place in chosen else _worked_out(word, values, family)
            for place, word in enumerate(words)
        ]
        members.append(f"{name}:{','.join(map(str, arguments))}")
    return members


def _ranges_in(words: list[str], family: str) -> tuple[dict[int, range], dict[str, int]]:
    """The range at each place that has one, and the places of those that have a name."""
    ranges = {}
    place_of_name: dict[str, int] = {}
    for place, word in enumerate(words):
        if ".." not in word and "=" not in word:
            continue
        match = _RANGE.fullmatch(word)
        if match is None or int(match["first"]) > int(match["last"]) or match["name"] in place_of_name:
            raise InputError(
                f"{printable(family)}: write a range as two whole numbers, the smaller first: 2..12, "
                "or N=2..12 with a name of its own."
            )
        ranges[place] = range(int(match["first"]), int(match["last"]) + 1)
        if match["name"]:
            place_of_name[match["name"]] = place
    return ranges, place_of_name


def _worked_out(word: str, values: Mapping[str, int], family: str) -> int | str:
    """A word with no name in it stays as it is."""

    def value(node: ast.expr) -> int:
        match node:
            case ast.BinOp(left, operation, right):
                return _OPERATIONS[type(operation)](value(left), value(right))
            case ast.Constant(int(number)):
                return number
            case ast.Name(name):
                return values[name]
        raise ValueError(word)

    if not _HAS_A_NAME.search(word):
        return word
    try:
        return value(ast.parse(word[:200], mode="eval").body)
    except (SyntaxError, KeyError, ZeroDivisionError, ValueError):
        raise InputError(
            f"{printable(family)}: {quoted(word)} cannot be worked out. "
            "Use whole numbers, + - * / and the name of a range, as in N=4..12,N/2."
        ) from None
