"""Lists of edges, in a file of their own or as the first two columns of a table."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any, BinaryIO

from banditdim.instances.cells import Grid
from banditdim.instances.errors import NONZERO_LIMIT, InputError, quoted
from banditdim.instances.graphs import of_networkx
from banditdim.instances.options import Options
from banditdim.instances.readers.collector import is_text, number_in
from banditdim.instances.readers.lines import Line, name_in
from banditdim.instances.readers.text import decoded

_HEADING = re.compile(
    r":?(?:source|src|target|dst|dest|from|to|start|end|head|tail)(?:[ _]?(?:node)?[ _]?id)?", re.I
)
_EDGE_LIMIT = NONZERO_LIMIT // 2


def read(stream: BinaryIO, options: Options) -> Grid:
    import networkx

    with decoded(stream, options.encoding) as text:
        _check_count(sum(1 for _ in islice(text, _EDGE_LIMIT + 1)))
        text.seek(0)
        lines = (
            (n, line.strip()) for n, line in enumerate(text, 1) if line.strip()[:1] not in ("", "#", "%")
        )
        first = next(lines, None)
        if first is None:
            raise InputError("there are no edges. The file is empty.")
        separator = (
            "\t" if "\t" in first[1] else next((mark for mark in ",;" if mark in first[1].split()[0]), None)
        )

        def checked() -> Iterator[str]:
            for number, line in chain([first], lines):
                yield "\n".join(_ends(line.split(separator), number))

        return _without_header(networkx.parse_edgelist(checked(), None, "\n", data=False), first[0], options)


def of_lines(lines: Iterable[Line], options: Options) -> Grid:
    import networkx

    graph, start, width = networkx.Graph(), 0, 0
    for count, line in enumerate(lines, 1):
        _check_count(count)
        ends = _ends(line.cells, line.number)
        if count == 1:
            start, width = line.number, len(line.cells)
        if count > 1 or not options.header:
            graph.add_edge(*ends)
    grid = _without_header(graph, start, replace(options, header=False) if options.header else options)
    return replace(
        grid, notes=grid.notes + ("read the first two columns as the ends of edges",) * (width > 2)
    )


def _check_count(edges: int) -> None:
    if edges > _EDGE_LIMIT:
        raise InputError(f"the graph is past the limit of {_EDGE_LIMIT:,} edges. Use a smaller one.")


def _ends(cells: Sequence[Any], line: int) -> list[str]:
    """A program that holds one column as doubles writes its 7 as 7.0."""
    ends = [name_in(cell) for cell in cells[:2]]
    if len(ends) < 2 or {*ends} & {"", "nan", "NaN", "#N/A", "#DIV/0!", "#REF!", "#VALUE!"}:
        raise InputError(f"line {line}: an edge is two vertices. Write a vertex with no neighbour twice.")
    return [
        name_in(number_in(end)) if "." in end and (number_in(end) or 0) % 1 == 0 and not is_text(end) else end
        for end in ends
    ]


def _without_header(graph: Any, line: int, options: Options) -> Grid:
    """A header would be an edge between two words that no other edge touches."""
    ends, is_header = list(islice(graph, 2)), options.header
    is_apart = len(ends) == 2 and all([*graph[end]] == [other] for end, other in (ends, ends[::-1]))
    if is_header is None and is_apart and len(graph) > 2 and all(map(is_text, ends)):
        is_header = all(map(_HEADING.fullmatch, ends)) or not any(map(is_text, islice(graph, 2, None)))
        if not is_header:
            raise InputError(
                f"line {line} may be a header, or an edge from {quoted(ends[0])} to {quoted(ends[1])}. "
                "Pass --header or --no-header."
            )
    if is_header and not is_apart:
        raise InputError(f"line {line} is no header, since its cells are vertices below. Pass --no-header.")
    graph.remove_nodes_from(ends if is_header else ())
    return of_networkx(graph)
