"""What a kernel may use: flat arrays, loops, and these operations on words. It allocates nothing.

A kernel's first array is its state. It adds what it does to `state[WORK]`, and returns `PAUSED` once that has
reached `state[UNTIL]`. Called again, it goes on as if it had never stopped.
"""

from collections.abc import MutableSequence
from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import NDArray

from banditdim.instances.arrays import Bools

Words: TypeAlias = Annotated[MutableSequence[int], "uint64"]
Numbers: TypeAlias = Annotated[MutableSequence[int], "int64"]
Cells: TypeAlias = Annotated[MutableSequence[int], "int32"]

WORK, UNTIL = 0, 1
PAUSED, FOUND, EXHAUSTED, FULL = range(4)


def popcount(word: int) -> int:
    return word.bit_count()


def lowest(word: int) -> int:
    """The place of the lowest bit of a word that is not 0."""
    return (word & -word).bit_length() - 1


def bit(place: int) -> int:
    """The word for a member of a set. Its index is `place >> 6`."""
    return 1 << (place & 63)


def packed(matrix: Bools) -> NDArray[np.uint64]:
    """For each row, the set of its true columns."""
    octets = np.zeros((len(matrix), -(-matrix.shape[1] // 64) * 8), dtype=np.uint8)
    octets[:, : -(-matrix.shape[1] // 8)] = np.packbits(matrix, axis=1, bitorder="little")
    return octets.view("<u8").astype(np.uint64, copy=False)
