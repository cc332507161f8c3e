"""The symmetries of a matrix: permutations of its columns that only reorder its rows. BLISS finds them."""

import sys
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from typing import Any

import numpy as np

from banditdim.instances.arrays import Ints, Whole
from banditdim.solver.search.budget import Budget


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
    cells = matrix.view(np.int8) if matrix.dtype == bool else matrix - matrix.min(initial=0)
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
    hashes = np.sort(_hashes(cells, _salts(cells.shape[1], 0)))
    while True:
        budget.check()
        wanted = max(8 * sum(cells.shape), 2 * edges[taken - 1] if taken else 0)
        taken = min(len(values), max(taken + 1, int(edges.searchsorted(wanted, "right"))))
        if taken and edges[taken - 1] > budget.strategy.symmetry_edges:
            return found
        guesses = _automorphisms(cells, values[:taken], row_colours, colours)
        if taken == len(values):
            return Group(guesses)
        if all(_keeps(cells, images, hashes, budget) for images in guesses):
            return Group(guesses)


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


def _keeps(cells: Whole, images: Ints, hashes: Whole, budget: Budget) -> bool:
    """Hashes pair the rows, and the cells are then compared."""
    budget.check()
    salts = _salts(cells.shape[1], 0)
    if (np.sort(moved := _hashes(cells, salts[images])) != hashes).any():
        return False
    return bool((cells[_hashes(cells, salts).argsort()][:, images] == cells[moved.argsort()]).all())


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


def _automorphisms(cells: Whole, values: Ints, row_colours: Ints, colours: Ints) -> Ints:
    """The graph has the columns, the rows, and for each row a vertex for each of these values that it has."""
    count, width = cells.shape
    rows, columns = np.nonzero(np.isin(cells, values))
    kinds = int(cells.max()) + 1
    ends, shades = width + rows, [colours, width + row_colours]
    links = np.zeros((0, 2), np.intp)
    if len(values) > 1:
        pairs, places = np.unique(rows * kinds + cells[rows, columns], return_inverse=True)
        ends, shades = width + count + places, [*shades, width + count + pairs % kinds]
        links = np.column_stack([width + pairs // kinds, width + count + np.arange(len(pairs))])
    colouring = np.concatenate(shades).tolist()
    graph = _igraph().GraphBase(len(colouring), np.vstack([np.column_stack([columns, ends]), links]).tolist())
    found = [each[:width] for each in graph.automorphism_group(sh="fsm", color=colouring)]
    generators = np.array(found, np.intp).reshape(-1, width)
    moving: Ints = generators[(generators != np.arange(width)).any(axis=1)]
    return moving
