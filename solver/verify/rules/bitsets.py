"""Sets of rows or columns, as the bits of a whole number. Bit i is set if i is a member."""

from collections.abc import Iterable

import numpy as np

from banditdim.instances.arrays import Bools, Ints


def set_of(items: Iterable[int]) -> int:
    bits = 0
    for item in items:
        bits |= 1 << item
    return bits


def set_of_marked(marks: Bools) -> int:
    return int.from_bytes(np.packbits(marks, bitorder="little").tobytes(), "little")


def set_of_first(count: int) -> int:
    return (1 << count) - 1


def contains(bits: int, item: int) -> bool:
    return bool(bits >> item & 1)


def is_subset(small: int, large: int) -> bool:
    return small & ~large == 0


def marks_of(bits: int, count: int) -> Bools:
    octets = np.frombuffer(bits.to_bytes(count // 8 + 1, "little"), np.uint8)
    return np.unpackbits(octets, count=count, bitorder="little").view(bool)


def members(bits: int) -> Ints:
    return marks_of(bits, bits.bit_length()).nonzero()[0]
