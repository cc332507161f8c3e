"""What is known of the least loss on sets of rows: a hash table with linear probing, whose keys are exact."""

from typing import NamedTuple

from banditdim.instances.arrays import Bools, Ints, Whole

NONE = -1


class Cache(NamedTuple):
    """Entry i is about `rows[starts[i] : starts[i + 1]]`, with `pulls[i]` pulls left.

    No tree loses less than its `lower`. If it has an `arm`, a tree that starts with that arm loses no more.
    """

    size: Ints
    """Its one item is the number of entries."""
    slots: Ints
    """There are at least twice as many as there is room for entries."""
    hashes: Ints
    starts: Ints
    rows: Ints
    pulls: Ints
    lower: Whole
    arm: Ints
    is_final: Bools
    """Whether the tree keeps to its arm, or names it, and learns no more."""


def is_full(cache: Cache, most_rows: int) -> bool:
    size = cache.size[0]
    return bool(size == len(cache.hashes) or cache.starts[size] + most_rows > len(cache.rows))


def hash_of(salts: Ints, rows: Ints, pulls: int) -> int:
    hashed = 1_000_003 * (pulls + 1)
    for row in rows:
        hashed ^= salts[row]
    return hashed


def find(cache: Cache, hashed: int, rows: Ints, pulls: int) -> tuple[int, int]:
    """The entry, or NONE; and the slot that holds it, or would."""
    slot = hashed % len(cache.slots)
    while cache.slots[slot] != NONE:
        entry = cache.slots[slot]
        if cache.hashes[entry] == hashed and cache.pulls[entry] == pulls and _is_about(cache, entry, rows):
            return entry, slot
        slot = (slot + 1) % len(cache.slots)
    return NONE, slot


def _is_about(cache: Cache, entry: int, rows: Ints) -> bool:
    start = cache.starts[entry]
    if cache.starts[entry + 1] - start != len(rows):
        return False
    same = 0
    while same < len(rows) and cache.rows[start + same] == rows[same]:
        same += 1
    return same == len(rows)


def record(cache: Cache, salts: Ints, rows: Ints, pulls: int, lower: int, arm: int, is_final: bool) -> None:
    hashed = hash_of(salts, rows, pulls)
    entry, slot = find(cache, hashed, rows, pulls)
    if entry == NONE:
        entry = cache.size[0]
        cache.size[0] += 1
        cache.slots[slot] = entry
        cache.hashes[entry] = hashed
        cache.pulls[entry] = pulls
        start = cache.starts[entry]
        cache.starts[entry + 1] = start + len(rows)
        for i in range(len(rows)):
            cache.rows[start + i] = rows[i]
    cache.lower[entry] = lower
    cache.arm[entry] = arm
    cache.is_final[entry] = is_final
