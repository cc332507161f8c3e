"""Sets as arrays of 64-bit words. A member m is the bit `bit(m)` of the word at `m >> 6`."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from banditdim.instances.arrays import Bools

Words: TypeAlias = NDArray[np.uint64]


def popcount(word: int) -> int:
    return word.bit_count()


def lowest(word: int) -> int:
    """The place of the lowest bit of a word that is not 0."""
    return (word & -word).bit_length() - 1


def bit(member: int) -> int:
    return 1 << (member & 63)


def words_for(members: int) -> int:
    return (members + 63) // 64


def packed(matrix: Bools) -> Words:
    """For each row, the set of its true columns."""
    count, width = matrix.shape
    octets = np.zeros((count, 8 * words_for(width)), dtype=np.uint8)
    octets[:, : (width + 7) // 8] = np.packbits(matrix, axis=1, bitorder="little")
    return octets.view("<u8").astype(np.uint64, copy=False)
