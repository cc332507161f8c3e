"""Covering benchmarks as 0/1 tables: a row for each thing to hit, an arm for each way to hit it."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import BinaryIO, NamedTuple

from banditdim.instances import messages
from banditdim.instances.errors import InputError
from banditdim.instances.limits import check_sparse
from banditdim.instances.messages import Message, Option, Place
from banditdim.instances.options import Options
from banditdim.instances.readers.text import decoded
from banditdim.instances.table.cells import AnyGrid, grid_of_ones
from banditdim.instances.table.incidence import Incidence
from banditdim.instances.wording import quoted


class _Words(NamedTuple):
    place: Place
    words: list[str]


class _Ones:
    """The ones of a table, as they are read. The header promises at `least` so many."""

    def __init__(self, count: int, width: int, least: int) -> None:
        check_sparse(count, width, least)
        if count == 0 or width == 0:
            raise InputError("the header declares no rows or no arms.")
        self._shape = (count, width)
        self._rows = array("i")
        self._columns = array("i")

    def add(self, rows: Iterable[int], columns: Iterable[int]) -> None:
        self._rows.extend(rows)
        self._columns.extend(columns)
        check_sparse(*self._shape, len(self._rows))

    def grid(self) -> AnyGrid:
        return grid_of_ones(Incidence.of_pairs(self._rows, self._columns, self._shape))


class _Graph(_Ones):
    """Rows are closed neighbourhoods."""

    def __init__(self, vertices: int, edges: int) -> None:
        super().__init__(vertices, vertices, least=vertices + 2 * edges)
        self._vertices = vertices
        self.add(range(vertices), range(vertices))

    def add_edge(self, place: Place, words: list[str]) -> None:
        if len(words) != 2:
            raise InputError(place, f": an edge is two vertices, not {len(words)}. Is it truncated?")
        ends = _indices(words, self._vertices, place)
        self.add(ends, reversed(ends))


def read_hitting_set(stream: BinaryIO, options: Options) -> AnyGrid:
    """PACE `.hgr`: `p hs VERTICES SETS`, then a set to a line."""
    with decoded(stream, options.encoding) as text:
        lines = _uncommented(text)
        vertices, sets = _header(lines, "hs")
        ones = _Ones(sets, vertices, least=sets)
        for row, (place, words) in enumerate(_exactly(sets, lines, "sets")):
            ones.add([row] * len(words), _indices(words, vertices, place))
    return ones.grid()


def read_dominating_set(stream: BinaryIO, options: Options) -> AnyGrid:
    """PACE `.gr`: `p ds VERTICES EDGES`, then an edge to a line."""
    with decoded(stream, options.encoding) as text:
        lines = _uncommented(text)
        vertices, edges = _header(lines, "ds")
        graph = _Graph(vertices, edges)
        for place, words in _exactly(edges, lines, "edges"):
            graph.add_edge(place, words)
    return graph.grid()


def read_dimacs(stream: BinaryIO, options: Options) -> AnyGrid:
    """`p edge VERTICES EDGES`, then lines `e U V`. Published files count each edge once or twice."""
    with decoded(stream, options.encoding) as text:
        lines = _uncommented(text)
        vertices, declared = _header(lines, "edge", "edges", "col", "clq")
        graph = _Graph(vertices, declared)
        edges = 0
        for place, words in lines:
            if words[0] == "e":
                graph.add_edge(place, words[1:3])
                edges += 1
            elif words[0] != "n":  # That gives a vertex a weight.
                raise InputError(place, ': expected an edge, "e U V".')
    if declared not in (edges, 2 * edges, edges / 2):
        raise InputError(f"the file has {edges} edges, but the header declares {declared}. Is it truncated?")
    if 0 < edges < declared:
        return graph.grid().noting(Message("the header counts each edge twice"))
    return graph.grid()


def read_orlib(stream: BinaryIO, options: Options) -> AnyGrid:
    """OR-Library: the counts of rows and columns, the costs, then each row's count and columns."""
    with decoded(stream, options.encoding) as text:
        if _is_laid_out_by_columns(text):
            raise InputError(
                "each line after the first is a cost, a count and so many "
                "rows, as in the rail files. Only the "
                "layout by rows is read: all the costs, and then each row's "
                "count and columns. Convert the file."
            )
        text.seek(0)
        words = (word for line in text for word in line.split())

        def take(count: int, what: str) -> list[str]:
            taken = list(islice(words, count))
            if len(taken) < count:
                raise InputError(f"the file is truncated: it ends in {what}.")
            return taken

        rows, columns = (_count(word, "the header") for word in take(2, "the header"))
        ones = _Ones(rows, columns, least=rows)
        costs = tuple(take(columns, "the costs"))
        for row in range(rows):
            place = Place(f"row {row + 1}")
            count = _count(take(1, place)[0], place)
            if not 0 < count <= columns:
                raise InputError(place, f" declares {count} columns. It needs from 1 to {columns}.")
            ones.add([row] * count, _indices(take(count, place), columns, place))
        if next(words, None) is not None:
            raise InputError(f"there is more after the {rows} rows that the header declares.")
    note = Message("the file's costs count only in choose ", Option("own_costs", True))
    return replace(ones.grid(), costs=costs).noting(note)


def _is_laid_out_by_columns(text: Iterable[str]) -> bool:
    """The numbers of such a file may by chance also fit the layout by rows. Its lines give it away."""
    lines = (line.split() for line in text if line.strip())
    header = next(lines, [])
    if len(header) != 2 or not all(map(_is_count, header)):
        return False
    columns = 0
    for words in lines:
        if len(words) < 3 or not all(map(_is_count, words[1:])) or int(words[1]) != len(words) - 2:
            return False
        rows = [int(word) for word in words[2:]]
        if len(set(rows)) < len(rows) or not 1 <= min(rows) <= max(rows) <= int(header[0]):
            return False
        columns += 1
    return columns == int(header[1]) > 0


def _uncommented(text: Iterable[str]) -> Iterator[_Words]:
    for number, line in enumerate(text, 1):
        words = line.split()
        if words and not words[0].startswith("c"):
            yield _Words(messages.line(number), words)


def _header(lines: Iterator[_Words], *problems: str) -> tuple[int, int]:
    place, words = next(lines, _Words(messages.line(1), []))
    if len(words) != 4 or words[0] != "p" or words[1] not in problems:
        raise InputError(place, f': expected the header "p {problems[0]} VERTICES COUNT".')
    return _count(words[2], place), _count(words[3], place)


def _exactly(count: int, lines: Iterator[_Words], what: str) -> Iterator[_Words]:
    seen = 0
    for line in lines:
        seen += 1
        if seen > count:
            raise InputError(
                line.place, f": there are more than the {count} {what} that the header declares."
            )
        yield line
    if seen < count:
        raise InputError(
            f"the file is truncated: it has {seen} of the {count} {what} that the header declares."
        )


def _is_count(word: str) -> bool:
    return word.isascii() and word.isdigit() and len(word) < 100


def _count(word: str, place: str) -> int:
    if not _is_count(word):
        raise InputError(place, f": {quoted(word)} is not a whole number.")
    return int(word)


def _indices(words: Sequence[str], size: int, place: Place) -> list[int]:
    """The file counts from 1."""
    numbers = [_count(word, place) for word in words]
    for number in numbers:
        if not 1 <= number <= size:
            raise InputError(place, f": {number} is not between 1 and {size}.")
    return [number - 1 for number in numbers]
