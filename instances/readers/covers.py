"""Covering benchmarks as 0/1 tables: a row for each thing to hit, an arm for each way to hit it."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import BinaryIO

from banditdim.instances.cells import Grid, grid_of_ones
from banditdim.instances.errors import InputError, check_sparse, quoted
from banditdim.instances.hits import of_pairs
from banditdim.instances.options import Options
from banditdim.instances.readers.text import decoded


class _Ones:
    """The ones of a table, as they are read."""

    def __init__(self, rows: int, columns: int, least: int) -> None:
        check_sparse(rows, columns, least)
        if not rows or not columns:
            raise InputError("the header declares no rows or no arms.")
        self._shape, self._rows, self._columns = (rows, columns), array("i"), array("i")

    def add(self, rows: Iterable[int], columns: Iterable[int]) -> None:
        self._rows.extend(rows)
        self._columns.extend(columns)
        check_sparse(*self._shape, len(self._rows))

    def grid(self, *notes: str) -> Grid:
        return grid_of_ones(of_pairs(self._rows, self._columns, self._shape), notes)


def read_hitting_set(stream: BinaryIO, options: Options) -> Grid:
    """PACE `.hgr`: `p hs VERTICES SETS`, then a set to a line."""
    with decoded(stream, options.encoding) as text:
        lines = _pace_lines(text)
        vertices, sets = _pace_header(lines, "hs")
        ones = _Ones(sets, vertices, sets)
        for row, (line, words) in enumerate(_exactly(sets, lines, "sets")):
            ones.add([row] * len(words), _indices(words, vertices, f"line {line}"))
    return ones.grid()


def read_dominating_set(stream: BinaryIO, options: Options) -> Grid:
    """PACE `.gr`: `p ds VERTICES EDGES`, then an edge to a line. Rows are closed neighbourhoods."""
    with decoded(stream, options.encoding) as text:
        lines = _pace_lines(text)
        vertices, edges = _pace_header(lines, "ds")
        return _graph(vertices, edges, _exactly(edges, lines, "edges")).grid()


def read_dimacs(stream: BinaryIO, options: Options) -> Grid:
    """`p edge VERTICES EDGES`, then lines `e U V`. Published files count each edge once or twice."""
    with decoded(stream, options.encoding) as text:
        lines, seen = _pace_lines(text), 0
        vertices, edges = _pace_header(lines, "edge", "edges", "col", "clq")

        def ends() -> Iterator[tuple[int, list[str]]]:
            nonlocal seen
            for line, words in lines:
                if words[0] not in ("e", "n"):  # The second gives a vertex a weight.
                    raise InputError(f'line {line}: expected an edge, "e U V".')
                if words[0] == "e":
                    seen += 1
                    yield line, words[1:3]

        ones = _graph(vertices, edges, ends())
    if edges not in (seen, 2 * seen, seen / 2):
        raise InputError(f"the file has {seen} edges, but the header declares {edges}. Is it truncated?")
    return ones.grid(*["warning: the file has half the edges that its header declares"] * (0 < seen < edges))


def _graph(vertices: int, edges: int, lines: Iterable[tuple[int, list[str]]]) -> _Ones:
    ones = _Ones(vertices, vertices, vertices + 2 * edges)
    ones.add(range(vertices), range(vertices))
    for line, words in lines:
        if len(words) != 2:
            raise InputError(f"line {line}: an edge is two vertices, not {len(words)}. Is it truncated?")
        ends = _indices(words, vertices, f"line {line}")
        ones.add(ends, reversed(ends))
    return ones


def read_orlib(stream: BinaryIO, options: Options) -> Grid:
    """OR-Library: the counts of rows and columns, the costs, then each row's count and columns."""
    with decoded(stream, options.encoding) as text:
        words = (word for line in text for word in line.split())

        def take(count: int, what: str) -> list[str]:
            taken = list(islice(words, count))
            if len(taken) < count:
                raise InputError(f"the file is truncated: it ends in {what}.")
            return taken

        rows, columns = (_count(word, "the header") for word in take(2, "the header"))
        ones = _Ones(rows, columns, rows)
        costs = tuple(take(columns, "the costs"))
        for row in range(rows):
            where = f"row {row + 1}"
            count = _count(take(1, where)[0], where)
            if not 0 < count <= columns:
                raise InputError(f"{where} declares {count} columns. It needs from 1 to {columns}.")
            ones.add([row] * count, _indices(take(count, where), columns, where))
        if next(words, None) is not None:
            raise InputError(f"there is more after the {rows} rows that the header declares.")
    return replace(ones.grid("the file's costs count only in choose --own-costs"), costs=costs)


def _pace_lines(text: Iterator[str]) -> Iterator[tuple[int, list[str]]]:
    return ((n, line.split()) for n, line in enumerate(text, 1) if line.strip()[:1] not in ("", "c"))


def _pace_header(lines: Iterator[tuple[int, list[str]]], *problems: str) -> tuple[int, int]:
    line, words = next(lines, (1, []))
    if len(words) != 4 or words[0] != "p" or words[1] not in problems:
        raise InputError(f'line {line}: expected the header "p {problems[0]} VERTICES COUNT".')
    return _count(words[2], f"line {line}"), _count(words[3], f"line {line}")


def _exactly(
    count: int, lines: Iterator[tuple[int, list[str]]], what: str
) -> Iterator[tuple[int, list[str]]]:
    seen = 0
    for seen, line in enumerate(lines, 1):
        if seen > count:
            raise InputError(
                f"line {line[0]}: there are more than the {count} {what} that the header declares."
            )
        yield line
    if seen < count:
        raise InputError(
            f"the file is truncated: it has {seen} of the {count} {what} that the header declares."
        )


def _count(word: str, where: str) -> int:
    if not (word.isascii() and word.isdigit() and len(word) < 100):
        raise InputError(f"{where}: {quoted(word)} is not a whole number.")
    return int(word)


def _indices(words: Sequence[str], size: int, where: str) -> list[int]:
    numbers = [_count(word, where) for word in words]
    for number in numbers:
        if not 1 <= number <= size:
            raise InputError(f"{where}: {number} is not between 1 and {size}.")
    return [number - 1 for number in numbers]
