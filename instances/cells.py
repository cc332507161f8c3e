"""What readers produce: cells in the user's own sign, either as a grid or as a list of runs."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from unicodedata import normalize

import numpy as np

from banditdim.instances.arrays import Bools, Ints
from banditdim.instances.errors import InputError, quoted, unknown
from banditdim.instances.hits import Hits, dense, is_sparse, nonzeros
from banditdim.instances.scale import Scale, ranked_ratios

ZERO_AND_ONE = Scale(np.array([0.0, 1.0]))


@dataclass(frozen=True)
class Grid:
    """A cell for each row and column. `place` says where a cell stands in the source.

    `ranks` may be a sparse matrix of ones, with a 1 in each row. `is_priced` marks the cells that hold
    nothing but the penalty.
    """

    ranks: Ints | Hits
    scale: Scale
    rows: tuple[str, ...] | None = None
    columns: tuple[str, ...] | None = None
    place: Callable[[int, int], str] = lambda row, column: f"row {row + 1}, column {column + 1}"
    notes: tuple[str, ...] = ()
    is_priced: Bools | None = None
    costs: tuple[str, ...] = ()
    """Each column's, as written in the source."""
    dropped: tuple[str, ...] = ()
    """The functions that had no value."""
    has_layout: bool = False
    """Whether the source had columns to pick from, as a sheet has and an array has not."""


def grid_of_ones(hits: Hits, notes: tuple[str, ...] = ()) -> Grid:
    """A sparse table stays so if its rows' best arms are just their ones."""
    if is_sparse(hits) and hits.sum(axis=1).all() and nonzeros(hits) < hits.shape[0] * hits.shape[1]:
        return Grid(hits, ZERO_AND_ONE, notes=notes)
    return Grid(*ranked_ratios(dense(hits).view(np.int8)), notes=notes)


@dataclass(frozen=True)
class Runs:
    """One cell to a line of the source, with the names of its function and its arm.

    `score` is the column that the cells come from, if the source is an ASlib scenario.
    """

    ranks: Ints
    scale: Scale
    functions: Sequence[str]
    arms: Sequence[str]
    cut_off: Bools
    place: Callable[[int], str]
    notes: tuple[str, ...] = ()
    score: str | None = None


def composed(name: str) -> str:
    """One form for a name, whether its accents were saved with their letters or apart."""
    return normalize("NFC", name)


def as_among(name: str, names: Collection[str]) -> str:
    """The name as it stands among these, if it does in either form."""
    return name if name in names else next((each for each in names if composed(each) == composed(name)), name)


def check_distinct(names: Sequence[str], kind: str, advice: str = "Rename one of them.") -> None:
    if len(set(names)) != len(names):
        name = next(name for name, count in Counter(names).items() if count > 1)
        first, second = [place + 1 for place, other in enumerate(names) if other == name][:2]
        raise InputError(f"the name {quoted(name)} repeats, in {kind}s {first} and {second}. {advice}")


def matches(name: str, patterns: Sequence[str]) -> bool:
    """Whether the name is one of the shell-style patterns, or fits one."""
    return any(name == each or fnmatchcase(composed(name), composed(each)) for each in patterns)


def check_patterns(patterns: Sequence[str], names: Sequence[str]) -> None:
    for pattern in patterns:
        if not any(matches(name, [pattern]) for name in names):
            raise unknown("column that matches --columns", pattern, filter(None, names))
