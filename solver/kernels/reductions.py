"""Reductions of a cover, on a work queue. Rows and then columns are the vertices of one graph.

Only a vertex that has just lost a neighbour can newly lie within another, so only those are looked at again.
"""

from typing import NamedTuple

from banditdim.instances.arrays import Bools, Ints
from banditdim.solver.kernels.running import Outcome

GONE = -1
"""The degree of a vertex that has been removed."""

DROP_ROW = 0
DROP_COLUMN = 1
TAKE_COLUMN = 2


class Graph(NamedTuple):
    """Each vertex's `neighbours` are in rising order. Its degree counts those that are left."""

    row_count: int
    starts: Ints
    neighbours: Ints
    degrees: Ints


class Rules(NamedTuple):
    drops_rows: bool
    takes_columns: bool


class Queue(NamedTuple):
    """A ring, in which a vertex stands at most once."""

    vertices: Ints
    is_waiting: Bools


class Position(NamedTuple):
    head: int
    tail: int
    moves: int


def reduce(
    graph: Graph, rules: Rules, queue: Queue, moves: Ints, position: Position, steps: int
) -> tuple[Outcome, int, Position]:
    """Each line of `moves` gets a kind of move, the vertex that goes, and the vertex that justifies it."""
    head, tail, made = position
    starts = graph.starts
    degrees = graph.degrees
    work = 0
    while head < tail and work < steps:
        vertex = queue.vertices[head % len(degrees)]
        head += 1
        queue.is_waiting[vertex] = False
        work += 10 + starts[vertex + 1] - starts[vertex]
        if degrees[vertex] <= 0:
            degrees[vertex] = GONE
            continue

        is_row = vertex < graph.row_count
        rarest = _rarest_neighbour(graph, vertex)
        if is_row and degrees[vertex] == 1 and rules.takes_columns:
            made = _record(moves, made, TAKE_COLUMN, vertex, rarest)
            for i in range(starts[rarest], starts[rarest + 1]):
                tail, spent = _remove(graph, queue, graph.neighbours[i], tail)
                work += spent
            continue
        if is_row and not rules.drops_rows:
            continue

        # Whatever contains the vertex is a neighbour of its rarest neighbour.
        for i in range(starts[rarest], starts[rarest + 1]):
            other = graph.neighbours[i]
            work += 1
            if other == vertex or degrees[other] < degrees[vertex]:
                continue
            is_within, spent = _lies_within(graph, vertex, other)
            work += spent
            if not is_within:
                continue
            if is_row:  # Covering this row covers the other.
                made = _record(moves, made, DROP_ROW, other, vertex)
                tail, spent = _remove(graph, queue, other, tail)
                work += spent
            else:  # The other column covers all that this one does.
                made = _record(moves, made, DROP_COLUMN, vertex, other)
                tail, spent = _remove(graph, queue, vertex, tail)
                work += spent
                break
    outcome = Outcome.PAUSED if head < tail else Outcome.EXHAUSTED
    return outcome, work, Position(head, tail, made)


def _rarest_neighbour(graph: Graph, vertex: int) -> int:
    rarest = -1
    for i in range(graph.starts[vertex], graph.starts[vertex + 1]):
        other = graph.neighbours[i]
        if graph.degrees[other] != GONE and (rarest < 0 or graph.degrees[other] < graph.degrees[rarest]):
            rarest = other
    return rarest


def _record(moves: Ints, made: int, kind: int, vertex: int, reason: int) -> int:
    moves[made, 0] = kind
    moves[made, 1] = vertex
    moves[made, 2] = reason
    return made + 1


def _remove(graph: Graph, queue: Queue, vertex: int, tail: int) -> tuple[int, int]:
    """Put its neighbours in the queue. Return the queue's tail, and the work."""
    if graph.degrees[vertex] == GONE:
        return tail, 0
    graph.degrees[vertex] = GONE
    for i in range(graph.starts[vertex], graph.starts[vertex + 1]):
        other = graph.neighbours[i]
        if graph.degrees[other] == GONE:
            continue
        graph.degrees[other] -= 1
        if not queue.is_waiting[other]:
            queue.is_waiting[other] = True
            queue.vertices[tail % len(graph.degrees)] = other
            tail += 1
    return tail, graph.starts[vertex + 1] - graph.starts[vertex]


def _lies_within(graph: Graph, vertex: int, other: int) -> tuple[bool, int]:
    """Both lists are in order, so each neighbour is sought from the last one, in doubling steps."""
    neighbours = graph.neighbours
    at = graph.starts[other]
    end = graph.starts[other + 1]
    work = 0
    for i in range(graph.starts[vertex], graph.starts[vertex + 1]):
        wanted = neighbours[i]
        work += 3
        if graph.degrees[wanted] == GONE:
            continue
        while at < end and neighbours[at] < wanted:
            step = 1
            while at + 2 * step < end and neighbours[at + 2 * step] < wanted:
                step *= 2
            at += step
        if at == end or neighbours[at] != wanted:
            return False, work
    return True, work
