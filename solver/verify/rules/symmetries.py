"""Checking the symmetries that a step lists, and finding their orbits."""

from collections.abc import Sequence

import numpy as np

from banditdim.instances.arrays import Bools, Ints
from banditdim.solver.verify.faults import Rejected, require
from banditdim.solver.verify.schema.steps import Cycle, Symmetries


def orbits(cells: Ints | Bools, names: Sequence[int], symmetries: Symmetries) -> dict[int, int]:
    """For each column, one column that stands for its orbit. The symmetries call the columns by `names`.

    A permutation of the columns is a symmetry if it only reorders the rows. So is any product of such
    permutations, and so two columns that a chain of cycles links are mapped to each other by a symmetry.
    """
    place_of = {name: place for place, name in enumerate(names)}
    leaders = _Leaders(names)
    rows = _sorted_rows(cells)
    for cycles in symmetries:
        images = np.arange(len(names))
        for name, image in _moves_of(cycles):
            if name not in place_of or image not in place_of:
                raise Rejected("a symmetry moves something that is not left")
            images[place_of[name]] = place_of[image]
            leaders.join(name, image)
        require(_sorted_rows(cells[:, images]) == rows, "a permutation is no symmetry of what is left")
    return {name: leaders.of(name) for name in names}


def orbit_of(name: int, leaders: dict[int, int]) -> list[int]:
    return [other for other, leader in leaders.items() if leader == leaders[name]]


def _moves_of(cycles: Sequence[Cycle]) -> list[tuple[int, int]]:
    """Each member of a cycle, with the next."""
    moves: list[tuple[int, int]] = []
    for cycle in cycles:
        moves += zip(cycle, (*cycle[1:], cycle[0]), strict=True)
    require(len({name for name, _ in moves}) == len(moves), "cycles overlap")
    return moves


def _sorted_rows(cells: Ints | Bools) -> list[bytes]:
    return sorted(row.tobytes() for row in np.ascontiguousarray(cells))


class _Leaders:
    """Disjoint sets, each known by one of its members: the textbook's union-find."""

    def __init__(self, names: Sequence[int]) -> None:
        self._parent = {name: name for name in names}

    def of(self, name: int) -> int:
        while self._parent[name] != name:
            self._parent[name] = self._parent[self._parent[name]]
            name = self._parent[name]
        return name

    def join(self, one: int, other: int) -> None:
        self._parent[self.of(one)] = self.of(other)
