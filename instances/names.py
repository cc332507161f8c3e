"""The names of functions, arms and columns, the texts of labels, and when two of them are the same."""

import math
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Sequence, Set
from fnmatch import fnmatchcase
from typing import Any
from unicodedata import normalize

import numpy as np

from banditdim.instances.arrays import Ints
from banditdim.instances.errors import InputError, unknown
from banditdim.instances.messages import Message, Option, Part
from banditdim.instances.wording import quoted


def names_of(value: object) -> tuple[str, ...]:
    """One name or several, as a tuple."""
    if isinstance(value, Iterable) and not isinstance(value, str):
        return tuple(map(str, value))
    return (str(value),)


def numbered(letter: str, count: int) -> tuple[str, ...]:
    """Names for rows or arms that have none."""
    return tuple(f"{letter}{number}" for number in range(1, count + 1))


def composed(name: str) -> str:
    """One form for a name, whether its accents were saved with their letters or apart."""
    return normalize("NFC", name)


def distinct_names(names: Sequence[str]) -> tuple[tuple[str, ...], Ints]:
    """The distinct names, as first written; and each name's place among them."""
    number_of: dict[str, int] = {}
    numbers = np.array([number_of.setdefault(composed(name), len(number_of)) for name in names])
    firsts = np.unique(numbers, return_index=True)[1]
    return tuple(names[first] for first in firsts), numbers


def as_among(name: str, names: Collection[str]) -> str:
    """The name as it stands among these, if it does in either form."""
    if name in names:
        return name
    return next((other for other in names if composed(other) == composed(name)), name)


def check_distinct(names: Sequence[str], kind: str, advice: Part = "Rename one of them.") -> None:
    if len(set(names)) == len(names):
        return
    name = next(name for name, count in Counter(names).items() if count > 1)
    first, second, *_ = (place for place, other in enumerate(names, 1) if other == name)
    raise InputError(f"the name {quoted(name)} repeats, in {kind}s {first} and {second}. ", advice)


def matches(name: str, patterns: Sequence[str]) -> bool:
    """Whether the name is one of the shell-style patterns, or fits one."""
    return any(name == pattern or fnmatchcase(composed(name), composed(pattern)) for pattern in patterns)


def check_patterns(patterns: Sequence[str], names: Sequence[str]) -> None:
    for pattern in patterns:
        if not any(matches(name, [pattern]) for name in names):
            raise unknown(Message("column that matches ", Option("columns")), pattern, filter(None, names))


def label_of(cell: object) -> str:
    """Of a Python object. Equal objects of one type get the same text in every process."""
    return _text_of(as_hashable(cell))


def as_hashable(cell: Any) -> Hashable:
    """Lists and arrays become tuples. NaN, which equals nothing, becomes None."""
    if isinstance(cell, np.ndarray | np.generic):
        cell = cell.tolist()
    if isinstance(cell, tuple | list):
        return tuple(map(as_hashable, cell))
    if isinstance(cell, Set):
        return frozenset(map(as_hashable, cell))
    if isinstance(cell, float) and math.isnan(cell):
        return None
    hashable: Hashable = cell
    return hashable


def _text_of(cell: Hashable, is_inner: bool = False) -> str:
    if isinstance(cell, tuple):
        return f"({', '.join(_text_of(part, is_inner=True) for part in cell)})"
    if isinstance(cell, frozenset):
        return f"{{{', '.join(sorted(_text_of(part, is_inner=True) for part in cell))}}}"
    if is_inner and (cell is None or isinstance(cell, str)):
        return repr(cell)
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if cell is None else composed(str(cell))
