"""The distinct values of a table, in order. Cells are held as ranks in it, so comparisons are exact."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from banditdim.instances.arrays import Bools, Floats, Ints, Whole
from banditdim.instances.numbers import Cell, Tolerance, cell_of, fraction_of

MISSING = -1
"""The rank of a cell with no value. It is below every other, so such a cell is never good."""


@dataclass(frozen=True, eq=False)
class Scale:
    """Ascending values. Each is the shortest decimal of its double, unless it is among the exceptions."""

    doubles: Floats
    exceptions: Mapping[int, Fraction] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.doubles)

    def __getitem__(self, rank: int) -> Fraction:
        return fraction_of(self.exceptions.get(int(rank), self.doubles[rank]))

    @property
    def highest(self) -> Fraction:
        return self[len(self) - 1]

    def values(self) -> list[Fraction]:
        return [self[rank] for rank in range(len(self))]

    def exact(self, ranks: Ints) -> list[Any]:
        """Many values, of one type. Decimals, if all values are such, cost a fifth as much as Fractions."""
        new = np.unique(ranks[~self._is_exact[ranks]])
        new = new[new != MISSING]
        values: Iterable[Fraction | Decimal]
        if self.exceptions:
            values = (self[rank] for rank in new)
        else:
            values = (Decimal(repr(double)) for double in self.doubles[new].tolist())
        self._exact[new] = np.fromiter(values, object, len(new))
        self._is_exact[new] = True
        found: list[Any] = self._exact[ranks].tolist()
        return found

    @cached_property
    def _exact(self) -> Whole:
        return np.full(len(self), None)

    @cached_property
    def _is_exact(self) -> Bools:
        return np.zeros(len(self), dtype=bool)

    def first_at_least(self, value: Fraction) -> int:
        return bisect_left(self, value, *self._around(value))

    def first_above(self, value: Fraction) -> int:
        return bisect_right(self, value, *self._around(value))

    def _around(self, value: Fraction) -> tuple[int, int]:
        # Rounding to a double keeps order, so only values that round to the same double are in doubt.
        if cell_of(value) == np.inf:
            return 0, len(self)
        double = float(value)
        return int(self.doubles.searchsorted(double)), int(self.doubles.searchsorted(double, "right"))

    def lowest_within(self, ranks: Ints, tolerance: Tolerance, strictly: bool = False) -> Ints:
        """For each rank, the first rank whose value is within the tolerance of it."""
        if tolerance == Tolerance() and not strictly:
            return ranks
        distinct, back = np.unique(ranks, return_inverse=True)
        levels = self.doubles[distinct]
        # Doubles decide it, unless some value lies within their rounding error of the floor.
        with np.errstate(all="ignore"):
            drop = float(min(tolerance.epsilon, Fraction(1e308))) + float(tolerance.relative) * np.abs(levels)
            doubt = 1e-14 * (np.abs(levels) + drop) + 1e-300
            lowest = self.doubles.searchsorted(levels - drop - doubt)
            in_doubt = (lowest != self.doubles.searchsorted(levels - drop + doubt)) | (doubt > 1e290)
        first = self.first_above if strictly else self.first_at_least
        for place in np.flatnonzero(in_doubt):
            lowest[place] = first(tolerance.floor(self[distinct[place]]))
        return lowest.astype(ranks.dtype)[back].reshape(ranks.shape)

    def negated(self) -> "Scale":
        last = len(self) - 1
        return Scale(0.0 - self.doubles[::-1], {last - r: -value for r, value in self.exceptions.items()})


def rank_type(values: int) -> np.dtype[np.signedinteger]:
    if values < 127:
        return np.dtype(np.int8)
    return np.dtype(np.int16 if values < 32767 else np.int32)


def _sorted(flat: Floats) -> tuple[Ints, Floats]:
    """The order of the cells, and the cells in that order.

    On millions of cells, sorting words is ten times as fast as argsort. So each cell's place takes the place
    of its last bits. A stable sort, which is quick on what is nearly in order, then mends what those decided.
    """
    mask = 2 ** len(flat).bit_length() - 1
    bits = flat.view(np.int64)
    words = bits & ~mask
    np.bitwise_xor(words, 2**63 - 1 - mask, out=words, where=bits < 0)  # As words, negatives run backwards.
    words |= np.arange(len(flat), dtype=np.int32)
    words.sort()
    order = words.astype(np.int32) & mask
    del words
    ascending = flat[order]
    order = order[ascending.argsort(kind="stable")]
    ascending.sort(kind="stable")  # In place: as quick as a reordered copy, in less memory.
    return order, ascending


def ranked(doubles: Floats, fractions: Mapping[int, Fraction] | None = None) -> tuple[Ints, Scale]:
    """Ranks and scale for cells given as doubles (NaN if missing), but for `fractions` at flat places."""
    flat = doubles.ravel()
    order, ascending = _sorted(flat)
    present = int(ascending.searchsorted(np.nan))
    starts = np.ones(present, dtype=bool)
    np.not_equal(ascending[1:present], ascending[: max(present - 1, 0)], out=starts[1:])
    scale = Scale(ascending[:present][starts] + 0.0)
    del ascending
    ranks = np.full(flat.size, MISSING, dtype=np.int32)
    ranks[order[:present]] = np.cumsum(starts, dtype=np.int32) - 1
    if fractions:
        scale = _insert_fractions(ranks, scale, fractions)
    return ranks.astype(rank_type(len(scale)), copy=False).reshape(doubles.shape), scale


def _insert_fractions(ranks: Ints, scale: Scale, fractions: Mapping[int, Fraction]) -> Scale:
    """Give the cells at these places their exact values, and renumber the `ranks` in place to make room."""
    values = sorted(set(fractions.values()), key=lambda value: (float(value), value))
    places = np.array([scale.first_at_least(value) for value in values])
    ranks += places.searchsorted(ranks, "right").astype(np.int32)
    rank_of = dict(zip(values, (places + np.arange(len(values))).tolist(), strict=True))
    ranks[list(fractions)] = [rank_of[value] for value in fractions.values()]
    doubles = np.insert(scale.doubles, places, [float(value) for value in values])
    return Scale(doubles, {rank: value for value, rank in rank_of.items()})


def ranked_cells(cells: list[Cell]) -> tuple[Ints, Scale]:
    fractions = {place: cell for place, cell in enumerate(cells) if isinstance(cell, Fraction)}
    return ranked(np.array(cells, dtype=np.float64), fractions)


def ranked_ratios(numerators: Ints, denominator: int = 1) -> tuple[Ints, Scale]:
    """Ranks and scale for the cells `numerators / denominator`."""
    highest = int(numerators.max())
    if numerators.min() >= 0 and highest < 2**15:  # Then they can be their own ranks.
        distinct = list(range(highest + 1))
        ranks = numerators.astype(rank_type(highest + 1), copy=False)
    else:
        found, ranks = np.unique(numerators, return_inverse=True)
        distinct = found.tolist()
    cells = [cell_of(Fraction(value, denominator)) for value in distinct]
    exceptions = {rank: cell for rank, cell in enumerate(cells) if isinstance(cell, Fraction)}
    return ranks.reshape(numerators.shape), Scale(np.array(cells, dtype=np.float64), exceptions)


def compacted(ranks: Ints, scale: Scale) -> tuple[Ints, Scale]:
    """The same cells on a scale that holds only the values in use."""
    used = np.zeros(len(scale) + 1, dtype=bool)  # The spare last place takes MISSING.
    used[ranks] = True
    used = used[:-1]
    if used.all():
        return ranks.astype(rank_type(len(scale)), copy=False), scale
    renumbered = np.append(np.cumsum(used) - 1, MISSING).astype(rank_type(int(used.sum())))
    exceptions = {int(renumbered[rank]): value for rank, value in scale.exceptions.items() if used[rank]}
    return renumbered[ranks], Scale(scale.doubles[used], exceptions)


def with_value(ranks: Ints, scale: Scale, value: Fraction) -> tuple[Ints, Scale, int]:
    """The same cells on a scale that holds this value too, and its rank."""
    place = scale.first_at_least(value)
    if place < len(scale) and scale[place] == value:
        return ranks, scale, place
    exceptions = {rank + 1 if rank >= place else rank: each for rank, each in scale.exceptions.items()}
    if isinstance(cell_of(value), Fraction):
        exceptions[place] = value
    wider = Scale(np.insert(scale.doubles, place, float(value)), exceptions)
    return ranks.astype(rank_type(len(wider))) + (ranks >= place), wider, place
