"""Checking the symmetries that a step lists, and finding their orbits."""

from collections.abc import Iterator, Sequence

import numpy as np

from banditdim.instances.arrays import Bools, Ints, Whole
from banditdim.solver.documents.steps import Cycle, Symmetries
from banditdim.solver.verify.faults import Rejected, require


def orbits(cells: Ints | Bools, names: Sequence[int], symmetries: Symmetries) -> dict[int, int]:
    """For each column, one column that stands for its orbit. The symmetries call the columns by `names`.

    A permutation of the columns is a symmetry if it only reorders the rows. So is any product of such
    permutations, and so two columns that a chain of cycles links are mapped to each other by a symmetry.
    """
    leaders = _Leaders(names)
    for images in _checked_images(cells, names, symmetries):
        for name, image in zip(names, images.tolist(), strict=True):
            leaders.join(name, names[image])
    return {name: leaders.of(name) for name in names}


def orbits_of_rows(cells: Ints, symmetries: Symmetries) -> list[int]:
    """For each row, one that stands for its orbit. Equal rows share one."""
    row_with = {row.tobytes(): place for place, row in enumerate(np.ascontiguousarray(cells))}
    leaders = _Leaders(range(len(cells)))
    identity = np.arange(cells.shape[1])
    for images in (identity, *_checked_images(cells, range(cells.shape[1]), symmetries)):
        for place, row in enumerate(np.ascontiguousarray(cells[:, images])):
            leaders.join(place, row_with[row.tobytes()])
    return [leaders.of(place) for place in range(len(cells))]


def _checked_images(cells: Ints | Bools, names: Sequence[int], symmetries: Symmetries) -> Iterator[Ints]:
    """For each symmetry, the place of each column's image."""
    place_of = {name: place for place, name in enumerate(names)}
    rows = _sorted_rows(cells)
    for cycles in symmetries:
        images = np.arange(len(names))
        for name, image in _moves_of(cycles):
            if name not in place_of or image not in place_of:
                raise Rejected("a symmetry moves something that is not left")
            images[place_of[name]] = place_of[image]
        require(_sorted_rows(cells[:, images]) == rows, "a permutation is no symmetry of what is left")
        yield images


def colours(*layers: Whole) -> Ints:
    """A number for each cell, which two cells share just if they agree in every layer."""
    joined = np.zeros(layers[0].shape, np.int64)
    for layer in layers:
        values, numbers = np.unique(layer, return_inverse=True)
        joined = joined * len(values) + numbers.reshape(layer.shape)
        if joined.max() > 2**31:
            joined = np.unique(joined, return_inverse=True)[1].reshape(joined.shape)
    return joined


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
