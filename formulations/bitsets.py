"""Sets of rows or arms as the bits of Python integers."""

from collections.abc import Iterator

import numpy as np

from banditdim.instances.arrays import Bools


def bitsets(matrix: Bools) -> list[int]:
    """For each row, the set of its true columns."""
    packed = np.packbits(matrix, axis=1, bitorder="little")
    data = packed.tobytes()
    width = packed.shape[1]
    return [int.from_bytes(data[i * width : (i + 1) * width], "little") for i in range(len(packed))]


def first(bits: int) -> int:
    return (bits & -bits).bit_length() - 1


def members(bits: int) -> Iterator[int]:
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest


def everything(count: int) -> int:
    return (1 << count) - 1
