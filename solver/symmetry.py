"""The symmetries of a matrix: permutations of its columns that only reorder its rows."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from banditdim.instances.arrays import Bools, Ints, Whole
from banditdim.solver.backends import bliss
from banditdim.solver.search.budget import Budget, OutOfTime

_CELLS_AT_ONCE = 2**18
_REFINING_ROUNDS = 8
_LONGEST_PATH = 20
"""A graph in which a piece reaches so far is taken to be connected."""
_RANDOM_MEMBERS = 12
_MIXING_STEPS = 20


@dataclass(frozen=True, eq=False)
class PermutationGroup:
    """Each row of `generators` gives the image of each column. The group is false if it is trivial."""

    generators: Ints

    @classmethod
    def trivial(cls, size: int) -> "PermutationGroup":
        return cls(np.zeros((0, size), np.intp))

    @classmethod
    def of(cls, permutations: Ints) -> "PermutationGroup":
        moves_a_column = (permutations != np.arange(permutations.shape[1])).any(axis=1)
        return cls(permutations[moves_a_column])

    def __bool__(self) -> bool:
        return len(self.generators) > 0

    @cached_property
    def orbits(self) -> Ints:
        """For each column, the first in its orbit."""
        first = np.arange(self.generators.shape[1])
        while True:
            before = first.copy()
            for images in self.generators:
                first = np.minimum(first, first[images])
                first[images] = np.minimum(first[images], first)
            first = first[first]
            if np.array_equal(first, before):
                return first

    def stabiliser(self, column: int) -> "PermutationGroup":
        """Members that fix the column. Nearly always they have the orbits of all those that do.

        A random member takes the column somewhere in its orbit. Followed by a way back, it is a random
        member of the stabiliser.
        """
        inverses = self.generators.argsort(axis=1)
        reached_by = {column: -1}
        waiting = [column]
        for point in waiting:
            for number, image in enumerate(self.generators[:, point].tolist()):
                if image not in reached_by:
                    reached_by[image] = number
                    waiting.append(image)
        members = self._random_members()
        for member in members:
            while member[column] != column:
                member[:] = inverses[reached_by[member[column]]][member]
        return PermutationGroup.of(members)

    def _random_members(self) -> Ints:
        """By product replacement: again and again, one of a pool of members is multiplied by another."""
        rng = np.random.RandomState(0)
        size = max(_RANDOM_MEMBERS, len(self.generators))
        pool = self.generators[np.arange(size) % len(self.generators)]
        for place, shift in rng.randint((0, 1), size, (_MIXING_STEPS * size, 2)).tolist():
            pool[place] = pool[place][pool[(place + shift) % size]]
        return pool[:_RANDOM_MEMBERS]

    def cycles(self, names: Ints) -> tuple[tuple[tuple[int, ...], ...], ...]:
        """For a proof: a few symmetries with the same orbits, each as its cycles of names."""
        kept = PermutationGroup.trivial(self.generators.shape[1])
        for images in (*self._random_products(), *self.generators):
            joins_orbits = (kept.orbits[images] != kept.orbits).any()
            if joins_orbits:
                kept = PermutationGroup(np.vstack([kept.generators, images]))
        return tuple(
            tuple(tuple(names[cycle].tolist()) for cycle in _cycles_of(images)) for images in kept.generators
        )

    def carrying(self, column: int) -> tuple[tuple[tuple[int, ...], ...], ...]:
        """For a proof: a few symmetries that give the column its whole orbit, each as its cycles."""
        size = np.count_nonzero(self.orbits == self.orbits[column])
        kept = PermutationGroup.trivial(self.generators.shape[1])
        for images in (*self._random_products(), *self.generators):
            if np.count_nonzero(kept.orbits == kept.orbits[column]) == size:
                break
            if (kept.orbits[images] != kept.orbits).any():
                kept = PermutationGroup(np.vstack([kept.generators, images]))
        return tuple(tuple(map(tuple, _cycles_of(images))) for images in kept.generators)

    def _random_products(self) -> list[Ints]:
        """A product of many generators moves much at once, so a few of them mostly give all the orbits."""
        if len(self.generators) <= 3:
            return []
        rng = np.random.RandomState(0)
        products = []
        for _ in range(4):
            product = np.arange(self.generators.shape[1])
            for images in self.generators[rng.permutation(len(self.generators))]:
                if rng.rand() < 0.8:
                    product = images[product]
            products.append(product)
        return products


def _cycles_of(permutation: Ints) -> list[list[int]]:
    images = permutation.tolist()
    seen: set[int] = set()
    cycles = []
    for start, image in enumerate(images):
        if start in seen or image == start:
            continue
        cycle = [start]
        while images[cycle[-1]] != start:
            cycle.append(images[cycle[-1]])
        seen.update(cycle)
        cycles.append(cycle)
    return cycles


def symmetries(matrix: Whole, budget: Budget) -> PermutationGroup:
    """Cells are small whole numbers. On a large matrix the group may be too small, but it is never wrong.

    The cells with the rarest values mostly decide the group, and their graph is far smaller than the whole
    matrix's. So the group of that graph is tried on the matrix, and more values are taken if it fails.
    """
    cells = _from_zero(matrix)
    trivial = PermutationGroup.trivial(cells.shape[1])
    if budget.strategy.symmetry_edges == 0 or cells.size == 0:
        return trivial
    row_colours, column_colours = _refined_colours(cells, budget)
    if _are_distinct(column_colours):
        return trivial

    counts = np.bincount(cells.ravel())
    by_rarity = np.flatnonzero(counts)[counts[counts > 0].argsort(kind="stable")]
    values = by_rarity[:-1]  # The commonest value is wherever no other is.
    prefixes = _growing_prefixes(counts[values], least=8 * sum(cells.shape))
    prefixes = [taken for taken in prefixes if counts[values[:taken]].sum() <= budget.strategy.symmetry_edges]
    for taken in prefixes:
        budget.check()
        is_kept_value = np.zeros(len(counts), bool)
        is_kept_value[values[:taken]] = True
        is_kept = is_kept_value[cells]
        is_whole = taken == len(values)
        # A graph in many pieces has hundreds of false generators, and finding those takes far longer.
        if taken < prefixes[-1] and not _is_connected(is_kept):
            continue
        # While the kept cells leave two columns equal, swapping those would pass for a symmetry.
        if is_whole or _are_distinct(_row_hashes(((cells + 1) * is_kept).T, _salts(len(cells), 0))):
            generators = _automorphisms(cells, is_kept, row_colours, column_colours, budget)
            if is_whole or _are_symmetries(cells, generators, budget):
                return PermutationGroup(generators)
    return trivial


def _from_zero(matrix: Whole) -> Ints:
    if matrix.dtype == bool:
        return matrix.view(np.int8)
    wide_enough = np.int16 if matrix.itemsize == 1 else matrix.dtype
    return np.asarray(matrix - matrix.min(initial=0).astype(wide_enough))


def _are_distinct(items: Whole) -> bool:
    return len(np.unique(items)) == len(items)


def _is_connected(is_edge: Bools) -> bool:
    """Whether the cells join all the columns that have one, by way of the rows."""
    rows, columns = is_edge.nonzero()
    is_reached = np.zeros(is_edge.shape[1], bool)
    is_reached[columns[0]] = True
    for _ in range(_LONGEST_PATH):
        meets_a_column = np.zeros(len(is_edge), bool)
        meets_a_column[rows[is_reached[columns]]] = True
        reached = columns[meets_a_column[rows]]
        if is_reached[reached].all():
            return len(reached) == len(columns)
        is_reached[reached] = True
    return True


def _growing_prefixes(counts: Ints, least: int) -> list[int]:
    """How many values to take at each try: about `least` cells at first, and then half as many again."""
    totals = counts.cumsum()
    prefixes = []
    taken = 0
    wanted: float = least
    while taken < len(counts):
        taken = max(taken + 1, int(totals.searchsorted(wanted, "right")))
        prefixes.append(taken)
        wanted = max(least, 1.5 * totals[taken - 1])
    return prefixes or [0]


@lru_cache(64)
def _salts(count: int, seed: int) -> Whole:
    return np.random.RandomState(seed).randint(2**63, size=count, dtype=np.uint64)


def _row_hashes(cells: Ints, column_salts: Whole) -> Whole:
    """For each row, a sum that depends on which value meets which salt. The sums wrap around."""
    value_salts = _salts(int(cells.max()) + 1, 1)
    step = max(1, _CELLS_AT_ONCE // cells.shape[1])
    pieces = [value_salts[cells[start : start + step]] @ column_salts for start in range(0, len(cells), step)]
    return np.concatenate(pieces)


def _refined_colours(cells: Ints, budget: Budget) -> tuple[Ints, Ints]:
    """Colours of the rows and columns that every symmetry keeps. Mostly they tell all columns apart."""
    count, width = cells.shape
    rows = np.zeros(count, np.intp)
    columns = np.zeros(width, np.intp)
    for _ in range(_REFINING_ROUNDS):
        highest_before = columns.max()
        budget.check()
        rows = np.unique(_row_hashes(cells, _salts(width, 2)[columns]), return_inverse=True)[1]
        budget.check()
        columns = np.unique(_row_hashes(cells.T, _salts(count, 3)[rows]), return_inverse=True)[1]
        if columns.max() in (highest_before, width - 1):
            break
    return rows, columns


def _are_symmetries(cells: Ints, generators: Ints, budget: Budget) -> bool:
    """Sorting by a random sum pairs each row with its image. The cells are then compared."""
    width = cells.shape[1]
    exact_in_doubles = 2**52 // (width * (int(cells.max()) + 1))
    salts = np.random.RandomState(0).randint(exact_in_doubles, size=width).astype(np.float64)
    doubles = cells.astype(np.float64)
    ordered = cells[(doubles @ salts).argsort()]
    for images in generators:
        budget.check()
        order = (doubles @ salts[images]).argsort()
        if not np.array_equal(ordered.take(images, axis=1), cells[order]):
            return False
    return True


def _automorphisms(
    cells: Ints, is_kept: Bools, row_colours: Ints, column_colours: Ints, budget: Budget
) -> Ints:
    """The graph has a vertex for each column, and then one for each row.

    If the kept cells have one value, each is an edge. Otherwise each row also has a vertex for each of its
    kept values, coloured by the value, and joined to the row and to the columns that hold it.
    """
    count, width = cells.shape
    rows, columns = is_kept.nonzero()
    values = cells[rows, columns]
    colours = [column_colours, width + row_colours]
    if len(values) == 0 or values.min() == values.max():
        edges = np.column_stack([columns, width + rows])
    else:
        kinds = int(cells.max()) + 1
        pairs, pair_of_cell = np.unique(rows * kinds + values, return_inverse=True)
        first_pair = width + count
        colours.append(first_pair + pairs % kinds)
        to_columns = np.column_stack([columns, first_pair + pair_of_cell])
        to_rows = np.column_stack([width + pairs // kinds, first_pair + np.arange(len(pairs))])
        edges = np.vstack([to_columns, to_rows])
    return PermutationGroup.of(bliss.automorphisms(edges, np.concatenate(colours), width, budget)).generators


class RowOrbits:
    """The orbits of a table's distinct rows. A value around a row is the same all over its orbit."""

    def __init__(self, cells: Ints, budget: Budget, most_cells: float | None = None) -> None:
        """By default a table is passed over if its whole graph would be too large."""
        count, width = cells.shape
        strategy = budget.strategy
        self.on_arms = PermutationGroup.trivial(width)
        self.on_rows = PermutationGroup.trivial(count)
        if count >= strategy.symmetric_rows and cells.size <= (most_cells or strategy.symmetry_edges):
            with suppress(OutOfTime):
                half = budget.share(1 / 2)
                on_arms = symmetries(cells, half)
                self.on_rows = _on_rows(cells, on_arms, half)
                self.on_arms = on_arms
        self.firsts: list[int] = np.unique(self.on_rows.orbits).tolist()

    def images(self, first: int, arms: Sequence[int]) -> dict[int, list[int]]:
        """For each row of an orbit, the arms that are to it what these are to the first."""
        arms_of = {first: list(arms)}
        waiting = [first]
        for row in waiting:
            moves = zip(self.on_rows.generators[:, row].tolist(), self.on_arms.generators, strict=True)
            for image, arm_images in moves:
                if image not in arms_of:
                    arms_of[image] = arm_images[arms_of[row]].tolist()
                    waiting.append(image)
        return arms_of


def _on_rows(cells: Ints, on_arms: PermutationGroup, budget: Budget) -> PermutationGroup:
    """What each generator does to the rows. Only a row that changes has to be looked up."""
    generators = np.tile(np.arange(len(cells)), (len(on_arms.generators), 1))
    row_with = {row.tobytes(): place for place, row in enumerate(cells)} if on_arms else {}
    for row_images, arm_images in zip(generators, on_arms.generators, strict=True):
        budget.check()
        moved = np.flatnonzero(arm_images != np.arange(len(arm_images)))
        changed = np.flatnonzero((cells[:, moved] != cells[:, arm_images[moved]]).any(axis=1))
        permuted = cells[changed][:, arm_images.argsort()]
        row_images[changed] = [row_with[row.tobytes()] for row in permuted]
    return PermutationGroup(generators)
