"""How a check fails.

`require` tests a condition without which a false claim could pass. A part of a document that has no
meaning at all, such as an index past the end of the table, raises `Rejected` directly.
"""

from collections.abc import Sequence, Sized
from typing import TypeVar

T = TypeVar("T")


class Rejected(Exception):
    """Says what is false in a document."""


def require(holds: object, fault: str) -> None:
    if not holds:
        raise Rejected(fault)


def given(part: T | None, key: str) -> T:
    """A part that the schema allows to be absent, where it is needed."""
    if part is None:
        raise Rejected(f'"{key}" is missing')
    return part


def check_index(index: int, count: int, noun: str) -> None:
    if not 0 <= index < count:
        raise Rejected(f"there is no {noun} {index}, as there are only {count}, numbered from 0")


def check_indices(indices: Sequence[int], count: int, noun: str) -> None:
    """The schema admits no negative index, so only the largest is in doubt."""
    if indices:
        check_index(max(indices), count, noun)


def check_same_length(first: Sized, second: Sized, names: str) -> None:
    if len(first) != len(second):
        raise Rejected(f"{names} differ in length: {len(first)} and {len(second)}")
