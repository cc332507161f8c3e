"""The symmetries of a matrix: permutations of its columns that only reorder its rows. BLISS finds them."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from typing import Any

import numpy as np

from banditdim.instances.arrays import Bools, Ints, Whole
from banditdim.solver.search.budget import Budget, OutOfTime


@dataclass(frozen=True, eq=False)
class Group:
    """Each row of `generators` gives the image of each column."""

    generators: Ints

    @cached_property
    def orbits(self) -> Ints:
        """For each column, the first in its orbit."""
        first = np.arange(self.generators.shape[1])
        while True:
            before = first.copy()
            for images in self.generators:
                first = np.minimum(first, first[images])
                first[images] = np.minimum(first[images], first)
            if ((first := first[first]) == before).all():
                return first

    def __bool__(self) -> bool:
        return bool(len(self.generators))

    def cycles(self, names: Ints) -> list[list[list[int]]]:
        """A few symmetries with the same orbits, each as its cycles, for a proof. A product moves more at
        once.
        """
        chance, kept = np.random.RandomState(0), Group(self.generators[:0])
        products = np.tile(np.arange(self.generators.shape[1]), (4 * (len(self.generators) > 3), 1))
        for product in products:
            for images in self.generators[chance.permutation(len(self.generators))]:
                product[:] = images[product] if chance.rand() < 0.8 else product
        for images in (*products, *self.generators):
            if (kept.orbits[images] != kept.orbits).any():
                kept = Group(np.vstack([kept.generators, images]))
        return [[names[cycle].tolist() for cycle in _cycles(images.tolist())] for images in kept.generators]


def _cycles(images: list[int]) -> list[list[int]]:
    cycles = []
    for start in range(len(images)):
        cycle = [start]
        while images[start] != start:
            cycle.append(after := images[start])
            images[start], images[after] = images[after], after
        cycles += [cycle] * (len(cycle) > 1)
    return cycles


def symmetries(matrix: Whole, budget: Budget) -> Group:
    """Cells are small whole numbers. The group may be too small where the matrix is large, but it is never
    wrong.
    """
    cells = (
        matrix.view(np.int8)
        if matrix.dtype == bool
        else matrix - matrix.min(initial=0).astype(np.int16 if matrix.itemsize == 1 else matrix.dtype)
    )
    found = Group(np.zeros((0, cells.shape[1]), np.intp))
    if not budget.strategy.symmetry_edges or not cells.size:
        return found
    row_colours, colours = _refined(cells, budget)
    if len(np.unique(colours)) == len(colours):
        return found
    # The rarest values mostly decide the group, and their graph is far smaller. Each guess is checked on all.
    counts = np.bincount(cells.ravel())
    values = np.flatnonzero(counts)[counts[counts > 0].argsort(kind="stable")][:-1]
    edges, taken = counts[values].cumsum(), 0
    while True:
        budget.check()
        wanted = max(8 * sum(cells.shape), 1.5 * edges[taken - 1] if taken else 0)
        taken = min(len(values), max(taken + 1, int(edges.searchsorted(wanted, "right"))))
        if taken and edges[taken - 1] > budget.strategy.symmetry_edges:
            return found
        is_kept = (np.bincount(values[:taken], minlength=len(counts)) > 0)[cells]
        if taken == len(values):
            return Group(_automorphisms(cells, is_kept, row_colours, colours))
        # While these values leave two columns equal, the guess would be wrong.
        if len(np.unique(_hashes(((cells + 1) * is_kept).T, _salts(len(cells), 0)))) == len(colours):
            guesses = _automorphisms(cells, is_kept, row_colours, colours)
            if _keep(cells, guesses, budget):
                return Group(guesses)


@lru_cache(64)
def _salts(count: int, seed: int) -> Whole:
    return np.random.RandomState(seed).randint(2**63, size=count, dtype=np.uint64)


def _hashes(cells: Whole, salts: Whole) -> Whole:
    """For each row, a sum that depends on which value meets which salt. Sums wrap around."""
    marks, step = _salts(int(cells.max()) + 1, 1), max(1, 2**18 // cells.shape[1])
    return np.concatenate([marks[cells[at : at + step]] @ salts for at in range(0, len(cells), step)])


def _refined(cells: Whole, budget: Budget) -> tuple[Ints, Ints]:
    """Colours that every symmetry keeps. On most tables they tell all columns apart, and BLISS is never
    loaded.
    """
    rows, columns = np.zeros(len(cells), np.intp), np.zeros(cells.shape[1], np.intp)
    for _ in range(8):
        budget.check()
        before = columns.max()
        rows = np.unique(_hashes(cells, _salts(len(columns), 2)[columns]), return_inverse=True)[1]
        columns = np.unique(_hashes(cells.T, _salts(len(rows), 3)[rows]), return_inverse=True)[1]
        if columns.max() in (before, len(columns) - 1):
            break
    return rows, columns


def _keep(cells: Whole, generators: Ints, budget: Budget) -> bool:
    """Whether all are symmetries. Sums pair the rows, and the cells are then compared."""
    salts = np.random.RandomState(0).randint(
        2**52 // (cells.shape[1] * (int(cells.max()) + 1)), size=cells.shape[1]
    )
    orders = (
        (cells.astype(np.float64) @ np.vstack([salts, salts[generators]]).T.astype(np.float64))
        .argsort(axis=0)
        .T
    )
    ordered = cells[orders[0]]
    for images, order in zip(generators, orders[1:], strict=True):
        budget.check()
        if (ordered.take(images, axis=1) != cells[order]).any():
            return False
    return True


@cache
def _igraph() -> Any:
    """igraph's compiled core. Importing the package would import matplotlib too, which takes over a
    second.
    """
    if (name := "igraph._igraph") not in sys.modules:
        package = find_spec("igraph")
        spec = package and PathFinder.find_spec(name, package.submodule_search_locations)
        assert spec and spec.loader
        spec.loader.exec_module(module := module_from_spec(spec))
        sys.modules[name] = module
    return sys.modules[name]


def _automorphisms(cells: Whole, is_kept: Bools, row_colours: Ints, colours: Ints) -> Ints:
    """The graph has the columns, the rows, and for each row a vertex for each value among its kept cells."""
    count, width = cells.shape
    rows, columns = is_kept.nonzero()
    kinds = int(cells.max()) + 1
    ends, shades = width + rows, [colours, width + row_colours]
    links = np.zeros((0, 2), np.intp)
    if len(rows) and np.ptp(cells[rows, columns]):
        pairs, places = np.unique(rows * kinds + cells[rows, columns], return_inverse=True)
        ends, shades = width + count + places, [*shades, width + count + pairs % kinds]
        links = np.column_stack([width + pairs // kinds, width + count + np.arange(len(pairs))])
    colouring = np.concatenate(shades).tolist()
    graph = _igraph().GraphBase(len(colouring), np.vstack([np.column_stack([columns, ends]), links]).tolist())
    found = [each[:width] for each in graph.automorphism_group(sh="fsm", color=colouring)]
    generators = np.array(found, np.intp).reshape(-1, width)
    moving: Ints = generators[(generators != np.arange(width)).any(axis=1)]
    return moving


class RowOrbits:
    """The orbits of a table's distinct rows. A value around a row is the same around each one of
    its orbit.
    """

    def __init__(self, cells: Ints, budget: Budget) -> None:
        self._arms = np.zeros((0, cells.shape[1]), np.intp)
        if len(cells) >= budget.strategy.symmetric_rows and cells.size <= budget.strategy.symmetry_edges:
            with suppress(OutOfTime):
                self._arms = symmetries(cells, budget.share(1 / 2)).generators
        place_of = {row.tobytes(): place for place, row in enumerate(cells)} if len(self._arms) else {}
        moved = [[place_of[row.tobytes()] for row in cells[:, images.argsort()]] for images in self._arms]
        self._rows = np.array(moved, np.intp).reshape(-1, len(cells))
        self.firsts: list[int] = np.unique(Group(self._rows).orbits).tolist()

    def images(self, first: int, arms: Sequence[int]) -> dict[int, list[int]]:
        """For each row of an orbit, the arms that are to it what these are to the first."""
        found, waiting = {first: list(arms)}, [first]
        for row in waiting:
            for other, images in zip(self._rows[:, row].tolist(), self._arms, strict=True):
                if other not in found:
                    found[other] = images[found[row]].tolist()
                    waiting.append(other)
        return found
