"""A largest independent set of a graph, depth first, on bitsets.

An independent set has at most one vertex of a clique. So if k more vertices would not beat the best, only
those outside k cliques need a branch. Unit propagation spares most of those too, as in C.-M. Li and Z. Quan,
"An Efficient Branch-and-Bound Algorithm Based on MaxSAT for the Maximum Clique Problem", AAAI 2010.
"""

from typing import NamedTuple

from banditdim.instances.arrays import Bools, Ints
from banditdim.solver.kernels.running import Outcome
from banditdim.solver.kernels.words import Words, bit, lowest, popcount

NONE = -1


class Stack(NamedTuple):
    """For each depth: the vertices `taken` and their number, those still `free`, and those to branch on."""

    taken: Words
    sizes: Ints
    free: Words
    branches: Words


class Cliques(NamedTuple):
    """Those of one node. Clique c has the `members` from `starts[c]` up to `starts[c + 1]`."""

    members: Ints
    starts: Ints
    clique_of: Ints
    unused: Words
    """The vertices of the cliques that are in no conflict yet."""
    pool: Words


class Propagation(NamedTuple):
    """After one vertex is taken: the vertices still `alive`, and how many are `left` in each clique."""

    alive: Words
    left: Ints
    causes: Ints
    """For a vertex that is not alive, the clique whose last vertex ruled it out; or NONE, for the first one.
    """
    queue: Ints
    is_in_conflict: Bools


class Position(NamedTuple):
    depth: int
    is_new: bool
    """Whether the node has just been entered, and not come back to."""
    best: int
    """The size to beat."""


def search(
    neighbours: Words,
    stack: Stack,
    cliques: Cliques,
    propagation: Propagation,
    position: Position,
    steps: int,
) -> tuple[Outcome, int, Position]:
    """It has FOUND whenever the set taken at its depth beats the best, and can then go on."""
    depth, is_new, best = position
    work = 0
    while work < steps:
        if is_new:
            work += _take_sure_vertices(neighbours, stack, depth)
            if stack.sizes[depth] > best:
                return Outcome.FOUND, work, Position(depth, True, int(stack.sizes[depth]))
            count, spent = _cover_by_cliques(neighbours, stack, depth, cliques, best - stack.sizes[depth])
            work += spent + _spare_branches(neighbours, stack.branches, depth, cliques, count, propagation)

        vertex = _last(stack.branches, depth)
        is_new = vertex != NONE
        if is_new:
            _branch(neighbours, stack, depth, vertex)
            depth += 1
        elif depth == 0:
            return Outcome.EXHAUSTED, work, Position(depth, is_new, best)
        else:
            depth -= 1
        work += 4 * neighbours.shape[1]
    return Outcome.PAUSED, work, Position(depth, is_new, best)


def _last(sets: Words, depth: int) -> int:
    found = NONE
    for i in range(sets.shape[1]):
        word = sets[depth, i]
        while word:
            found = 64 * i + lowest(word)
            word ^= bit(found)
    return found


def _branch(neighbours: Words, stack: Stack, depth: int, vertex: int) -> None:
    """Set up the next depth. It tries all the sets with this vertex, so the later branches need none."""
    for i in range(neighbours.shape[1]):
        stack.taken[depth + 1, i] = stack.taken[depth, i]
        stack.free[depth + 1, i] = stack.free[depth, i]
    stack.sizes[depth + 1] = stack.sizes[depth]
    _take(neighbours, stack, depth + 1, vertex)
    stack.free[depth, vertex >> 6] ^= bit(vertex)
    stack.branches[depth, vertex >> 6] ^= bit(vertex)


def _take(neighbours: Words, stack: Stack, depth: int, vertex: int) -> None:
    stack.taken[depth, vertex >> 6] |= bit(vertex)
    stack.sizes[depth] += 1
    stack.free[depth, vertex >> 6] ^= bit(vertex)
    for i in range(neighbours.shape[1]):
        stack.free[depth, i] &= ~neighbours[vertex, i]


def _take_sure_vertices(neighbours: Words, stack: Stack, depth: int) -> int:
    """A vertex whose free neighbours are a clique can stand for any of them. Return the work."""
    words = neighbours.shape[1]
    work = 0
    has_taken = True
    while has_taken:
        has_taken = False
        for i in range(words):
            word = stack.free[depth, i]
            while word:
                vertex = 64 * i + lowest(word)
                word ^= bit(vertex)
                work += words + 1
                if _has_a_small_clique_around(neighbours, stack.free, depth, vertex):
                    _take(neighbours, stack, depth, vertex)
                    word &= stack.free[depth, i]
                    has_taken = True
    return work


def _has_a_small_clique_around(neighbours: Words, free: Words, depth: int, vertex: int) -> bool:
    """Whether its free neighbours are none, one, or two that are adjacent."""
    degree = 0
    for i in range(free.shape[1]):
        degree += popcount(neighbours[vertex, i] & free[depth, i])
    if degree != 2:
        return degree < 2
    one = NONE
    shared = 0
    for i in range(free.shape[1]):
        word = neighbours[vertex, i] & free[depth, i]
        if word and one == NONE:
            one = 64 * i + lowest(word)
        if word:
            shared += popcount(word & neighbours[one, i])
    return shared > 0


def _cover_by_cliques(
    neighbours: Words, stack: Stack, depth: int, cliques: Cliques, most: int
) -> tuple[int, int]:
    """Greedily, by at `most` so many. What they leave are the branches. Return their number, and the work."""
    words = neighbours.shape[1]
    rest = stack.branches
    for i in range(words):
        rest[depth, i] = stack.free[depth, i]
    count = 0
    covered = 0
    while count < most:
        for i in range(words):
            cliques.pool[i] = rest[depth, i]
        for i in range(words):
            while cliques.pool[i]:
                vertex = 64 * i + lowest(cliques.pool[i])
                rest[depth, i] ^= bit(vertex)
                cliques.members[covered] = vertex
                cliques.clique_of[vertex] = count
                covered += 1
                for j in range(i, words):
                    cliques.pool[j] &= neighbours[vertex, j]
        if covered == cliques.starts[count]:
            break
        count += 1
        cliques.starts[count] = covered
    for i in range(words):
        cliques.unused[i] = stack.free[depth, i] & ~rest[depth, i]
    return count, (words + 4) * (count + covered)


def _spare_branches(
    neighbours: Words, branches: Words, depth: int, cliques: Cliques, count: int, propagation: Propagation
) -> int:
    """No independent set has a vertex and one of each clique in its conflict. Return the work.

    So the vertex adds nothing to what those cliques allow, if no other vertex counts on them too.
    """
    work = 0
    for i in range(branches.shape[1]):
        word = branches[depth, i]
        while word:
            vertex = 64 * i + lowest(word)
            word ^= bit(vertex)
            emptied, spent = _propagate(neighbours, cliques, count, propagation, vertex)
            work += spent
            if emptied != NONE:
                _use_up_conflict(cliques, propagation, emptied)
                branches[depth, i] ^= bit(vertex)
    return work


def _propagate(
    neighbours: Words, cliques: Cliques, count: int, propagation: Propagation, vertex: int
) -> tuple[int, int]:
    """Take the vertex, and then each that is the last of its clique.

    Return a clique that empties, or NONE.
    """
    words = neighbours.shape[1]
    alive = propagation.alive
    for i in range(words):
        alive[i] = cliques.unused[i]
    for clique in range(count):
        propagation.left[clique] = cliques.starts[clique + 1] - cliques.starts[clique]
    work = words + count // 4
    cause = NONE
    queued = 0
    done = 0
    while True:
        for i in range(words):
            word = alive[i] & neighbours[vertex, i]
            alive[i] ^= word
            while word:
                lost = 64 * i + lowest(word)
                word ^= bit(lost)
                work += 6
                propagation.causes[lost] = cause
                clique = cliques.clique_of[lost]
                propagation.left[clique] -= 1
                if propagation.left[clique] == 0:
                    return clique, work
                if propagation.left[clique] == 1:
                    propagation.queue[queued] = clique
                    queued += 1
        if done == queued:
            return NONE, work
        cause = propagation.queue[done]
        done += 1
        vertex = _survivor(cliques, alive, cause)
        work += words + 6


def _survivor(cliques: Cliques, alive: Words, clique: int) -> int:
    place = cliques.starts[clique]
    while not alive[cliques.members[place] >> 6] & bit(cliques.members[place]):
        place += 1
    return int(cliques.members[place])


def _use_up_conflict(cliques: Cliques, propagation: Propagation, emptied: int) -> None:
    """The clique that emptied, those that ruled out its vertices, and so on back."""
    queue = propagation.queue
    queue[0] = emptied
    propagation.is_in_conflict[emptied] = True
    queued = 1
    done = 0
    while done < queued:
        clique = queue[done]
        done += 1
        for place in range(cliques.starts[clique], cliques.starts[clique + 1]):
            vertex = cliques.members[place]
            cliques.unused[vertex >> 6] ^= bit(vertex)
            if propagation.alive[vertex >> 6] & bit(vertex):
                continue
            cause = propagation.causes[vertex]
            if cause != NONE and not propagation.is_in_conflict[cause]:
                propagation.is_in_conflict[cause] = True
                queue[queued] = cause
                queued += 1
    for place in range(queued):
        propagation.is_in_conflict[queue[place]] = False
