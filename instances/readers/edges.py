"""Lists of edges, in a file of their own or as the first two columns of a table."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import Any, BinaryIO

from banditdim.instances import messages
from banditdim.instances.errors import InputError
from banditdim.instances.limits import NONZERO_LIMIT
from banditdim.instances.messages import Message, Option
from banditdim.instances.numbers import SHEET_ERRORS
from banditdim.instances.options import Options
from banditdim.instances.readers.lines import Line
from banditdim.instances.readers.raw_cells import is_text, name_in, number_in
from banditdim.instances.readers.text import decoded
from banditdim.instances.table.cells import AnyGrid
from banditdim.instances.table.graphs import of_networkx
from banditdim.instances.wording import quoted

_HEADING = re.compile(
    r":?(?:source|src|target|dst|dest|from|to|start|end|head|tail)(?:[ _]?(?:node)?[ _]?id)?", re.IGNORECASE
)
_NO_VERTEX = {"", "nan", "NaN", *SHEET_ERRORS}
_EDGE_LIMIT = NONZERO_LIMIT // 2


def read(stream: BinaryIO, options: Options) -> AnyGrid:
    import networkx

    with decoded(stream, options.encoding) as text:
        _check_count(sum(1 for _ in islice(text, _EDGE_LIMIT + 1)))
        text.seek(0)
        stripped = ((number, line.strip()) for number, line in enumerate(text, 1))
        lines = ((number, line) for number, line in stripped if line and not line.startswith(("#", "%")))
        first = next(lines, None)
        if first is None:
            raise InputError("there are no edges. The file is empty.")
        first_number, first_line = first
        separator = _separator_of(first_line)
        graph = networkx.Graph()
        graph.add_edges_from(_ends(line.split(separator), number) for number, line in chain([first], lines))
    return _without_header(graph, first_number, options.header)


def _separator_of(line: str) -> str | None:
    """None stands for any white space."""
    if "\t" in line:
        return "\t"
    return next((mark for mark in ",;" if mark in line.split()[0]), None)


def of_lines(lines: Iterable[Line], options: Options) -> AnyGrid:
    import networkx

    rest = iter(lines)
    first = next(rest)
    graph = networkx.Graph()
    first_ends = _ends(first.cells, first.number)
    if not options.header:
        graph.add_edge(*first_ends)
    for count, line in enumerate(rest, 2):
        _check_count(count)
        graph.add_edge(*_ends(line.cells, line.number))
    grid = _without_header(graph, first.number, has_header=None if options.header is None else False)
    if len(first.cells) > 2:
        return grid.noting(Message("read the first two columns as the ends of edges"))
    return grid


def _check_count(edges: int) -> None:
    if edges > _EDGE_LIMIT:
        raise InputError(f"the graph is past the limit of {_EDGE_LIMIT:,} edges. Use a smaller one.")


def _ends(cells: Sequence[Any], line: int) -> list[str]:
    ends = [name_in(cell) for cell in cells[:2]]
    if len(ends) < 2 or _NO_VERTEX.intersection(ends):
        raise InputError(
            messages.line(line), ": an edge is two vertices. Write a vertex with no neighbour twice."
        )
    return [_without_point_zero(end) for end in ends]


def _without_point_zero(name: str) -> str:
    """A program that holds one column as doubles writes its 7 as 7.0."""
    number = number_in(name) if "." in name else None
    return name_in(number) if number is not None and number % 1 == 0 else name


def _without_header(graph: Any, line: int, has_header: bool | None) -> AnyGrid:
    """A header would be an edge between two words that no other edge touches."""
    ends = list(islice(graph, 2))
    is_apart = len(ends) == 2 and list(graph[ends[0]]) == ends[1:] and list(graph[ends[1]]) == ends[:1]
    no_header = Option("header", False)
    if has_header is None and is_apart and len(graph) > 2 and all(map(is_text, ends)):
        others_are_numbers = not any(map(is_text, islice(graph, 2, None)))
        has_header = others_are_numbers or all(map(_HEADING.fullmatch, ends))
        if not has_header:
            raise InputError(
                messages.line(line),
                f" may be a header, or an edge from {quoted(ends[0])} to {quoted(ends[1])}. Pass ",
                Option("header", True),
                " or ",
                no_header,
                ".",
            )
    if has_header:
        if not is_apart:
            raise InputError(
                messages.line(line),
                " is not a header, since its cells are vertices below. Pass ",
                no_header,
                ".",
            )
        graph.remove_nodes_from(ends)
    return of_networkx(graph)
