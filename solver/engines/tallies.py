"""For a bitset of rows, every arm's counts at once.

The counts stand side by side in one long integer, 16 bits to each, so one addition serves all the arms.
"""

import sys
from collections.abc import Sequence
from operator import getitem

import numpy as np

from banditdim.instances.arrays import Bools


def _packed(counts: Sequence[int] | Bools) -> int:
    return int.from_bytes(np.array(counts, dtype=np.uint16).tobytes(), sys.byteorder)


class Tallies:
    """`marked` and each of the `parts` are tables of rows by arms, with fewer than 2^15 rows."""

    def __init__(self, marked: Bools, parts: Sequence[Bools]) -> None:
        count, arms = marked.shape
        self._bytes, self._bits, self._parts = 2 * arms, 16 * arms, len(parts)
        self._all, self._tops = (1 << self._bits) - 1, _packed([1 << 15] * arms)
        self._sums = [[0] for _ in range(0, count, 8)]  # For each byte of a bitset, by its value.
        for row in range(count):
            own = sum(_packed(each[row]) << i * self._bits for i, each in enumerate((marked, *parts)))
            self._sums[row // 8] += [before + own for before in self._sums[row // 8]]

    def of(self, rows: int) -> tuple[list[int], list[int]]:
        """For each arm, how many of these rows are marked; and how many are in its largest part."""
        total: int = sum(map(getitem, self._sums, rows.to_bytes(len(self._sums), "little")))
        marked, largest = total & self._all, 0
        for _ in range(self._parts):
            total >>= self._bits
            sizes = total & self._all
            # A count's top bit survives the subtraction just where the new size is no smaller.
            wins = ((sizes | self._tops) - largest) & self._tops
            largest ^= (largest ^ sizes) & (wins - (wins >> 15))
        return self._unpacked(marked), self._unpacked(largest)

    def _unpacked(self, counts: int) -> list[int]:
        return memoryview(counts.to_bytes(self._bytes, sys.byteorder)).cast("H").tolist()
