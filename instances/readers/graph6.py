"""graph6 and sparse6, the formats of nauty. Each line is a graph, and its vertices are numbered from 0."""

from typing import BinaryIO

import networkx

from banditdim.instances import messages
from banditdim.instances.errors import InputError
from banditdim.instances.limits import check_sparse
from banditdim.instances.messages import Option
from banditdim.instances.numbers import whole
from banditdim.instances.options import Options
from banditdim.instances.readers.text import decoded
from banditdim.instances.table.cells import AnyGrid
from banditdim.instances.table.graphs import of_networkx
from banditdim.instances.wording import counted

LINE_LIMIT = 10_000_000
"""In characters. It is enough for 10,000 vertices in graph6."""

_LOWEST = ord("?")
_HIGHEST = ord("~")


def read(stream: BinaryIO, options: Options) -> AnyGrid:
    number, text = _chosen_line(stream, options)
    code = text.removeprefix(">>graph6<<").removeprefix(">>sparse6<<").encode()
    is_sparse = code.startswith(b":")
    digits = code.removeprefix(b":")
    place = messages.line(number)
    if not digits or min(digits) < _LOWEST or max(digits) > _HIGHEST:
        raise InputError(place, " is neither graph6 nor sparse6. Check ", Option("format"), ".")
    vertices = _vertices_in(digits)
    check_sparse(vertices, vertices, vertices)
    try:
        graph = networkx.from_sparse6_bytes(code) if is_sparse else networkx.from_graph6_bytes(code)
    except (networkx.NetworkXError, IndexError):
        raise InputError(place, " has the wrong length for its vertices. Is it truncated?") from None
    return of_networkx(graph)


def _chosen_line(stream: BinaryIO, options: Options) -> tuple[int, str]:
    wanted = 1 if options.sheet is None else whole(options.sheet, Option("sheet"), least=1)
    graphs = 0
    chosen = None
    with decoded(stream, options.encoding) as text:
        for number, line in enumerate(iter(lambda: text.readline(LINE_LIMIT + 1), ""), 1):
            if len(line) > LINE_LIMIT:
                raise InputError(
                    messages.line(number),
                    f" is past the limit of {LINE_LIMIT:,} characters. Save the graph as a list of edges.",
                )
            if line.isspace():
                continue
            graphs += 1
            if graphs > wanted:
                raise InputError("the file has several graphs. Pick one with ", Option("sheet", "N"), ".")
            chosen = (number, line.strip())
            if graphs == wanted and options.sheet is not None:
                break
    if chosen is None:
        raise InputError("there is no graph. The file is empty.")
    if graphs < wanted:
        raise InputError(Option("sheet", wanted), f" is past the file's {counted(graphs, 'graph')}.")
    return chosen


def _vertices_in(digits: bytes) -> int:
    """A few characters can declare billions, so the number is read before networkx makes room for them."""
    if digits.startswith(b"~~"):
        own = digits[2:8]
    elif digits.startswith(b"~"):
        own = digits[1:4]
    else:
        own = digits[:1]
    vertices = 0
    for digit in own:
        vertices = 64 * vertices + digit - _LOWEST
    return vertices
