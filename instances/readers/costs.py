"""A file that gives each arm a cost: lines of `arm,cost`, or a JSON object."""

import json
from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

from banditdim.instances.cells import check_distinct
from banditdim.instances.errors import InputError, counted, printable, quoted
from banditdim.instances.numbers import exact
from banditdim.instances.options import Options
from banditdim.instances.readers.collector import Collector, is_text
from banditdim.instances.readers.delimited import separated
from banditdim.instances.readers.lines import Body, is_empty, name_in
from banditdim.instances.readers.text import decoded
from banditdim.instances.scale import MISSING


def read(path: Path, encoding: str | None) -> dict[str, Fraction]:
    try:
        with path.open("rb") as stream, decoded(stream, encoding) as text:
            pairs = _object(text.read()) if path.suffix.lower() == ".json" else _lines(text)
        check_distinct([name for name, _ in pairs], "row", "Give each arm one cost.")
        return dict(pairs)
    except OSError as error:
        raise InputError(f"{printable(str(path))}: the costs cannot be read: {error.strerror}.") from None
    except InputError as error:
        raise InputError(f"{printable(str(path))}: {error}") from None


def _object(text: str) -> list[tuple[str, Fraction]]:
    try:
        pairs = json.loads(text, object_pairs_hook=tuple)
    except (ValueError, RecursionError) as error:
        raise InputError(f"this is not valid JSON, or is truncated: {error}.") from None
    if not isinstance(pairs, tuple):
        raise InputError('costs in JSON are one object, such as {"svm": 2.5}.')
    return [(name, exact(cost, f"the cost of {quoted(name)}")) for name, cost in pairs]


def _lines(text: Iterable[str]) -> list[tuple[str, Fraction]]:
    separator, every = separated(text)
    lines = list(Body(every).lines)
    if len(first := lines[0].cells) != 2:
        cells = counted(len(first), "cell")
        raise InputError(f"line {lines[0].number} has {cells}. Write one arm and its cost to a line.")
    if is_empty(first[0]) or is_text(first[1]):
        del lines[0]
    if not lines:
        raise InputError("there are no costs. Write one arm and its cost to a line.")
    collector = Collector(Options(decimal_comma=separator == ";"))
    collector.add([line.cells[1] for line in lines], 0, [0])
    ranks, scale = collector.finish(len(lines), [0], lambda row, _: f"line {lines[row].number}")
    if ranks.min() == MISSING:
        raise InputError(f"line {lines[int(ranks.argmin())].number}: the cost is missing. Fill it in.")
    return [(name_in(line.cells[0]), scale[rank]) for line, rank in zip(lines, ranks[:, 0], strict=True)]
