"""The largest value around a row."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TypeAlias, TypeVar

from banditdim.instances.arrays import Ints
from banditdim.solver.search.anytime import Answer, Largest, Search, Value, largest
from banditdim.solver.search.budget import Budget
from banditdim.solver.symmetry import RowOrbits

A = TypeVar("A", bound=Answer)
Images: TypeAlias = Callable[[Sequence[int]], dict[int, list[int]]]
"""For each row of an orbit, the arms that stand for these."""


def over_rows(
    cells: Ints,
    budget: Budget,
    search: Callable[[int, Value], Search[A]],
    most: Value,
    moved: Callable[[A, Images], dict[int, A]] | None = None,
) -> Search[Largest[A]]:
    """One row of each orbit is searched. `moved` carries a witness to the others."""
    yield Largest(0, most, dict, None)
    orbits = RowOrbits(cells, budget)
    firsts = orbits.firsts

    def spread(parts: Callable[[], Mapping[int, A]]) -> dict[int, A]:
        own = (
            moved(answer, partial(orbits.images, firsts[part])) for part, answer in parts().items() if moved
        )
        return {row: answer for each in own for row, answer in each.items()}

    for found in largest(len(firsts), lambda part, enough: search(firsts[part], enough), budget, 0, most):
        hardest = found.hardest and (firsts[found.hardest[0]], found.hardest[1])
        yield Largest(found.lower, found.upper, partial(spread, found.parts), hardest)
