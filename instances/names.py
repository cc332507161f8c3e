"""The names of functions, arms and columns, and when two of them are the same."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from fnmatch import fnmatchcase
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
