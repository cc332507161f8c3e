"""The largest value around a row. It is the same all over an orbit of rows, so one of each is enough."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TypeAlias, TypeVar

import numpy as np

from banditdim.instances.arrays import Ints
from banditdim.solver.documents import steps
from banditdim.solver.results.proofs import ProofStep
from banditdim.solver.search.anytime import Answer, Largest, Search, Value, largest
from banditdim.solver.search.budget import Budget
from banditdim.solver.symmetry import RowOrbits, symmetries

A = TypeVar("A", bound=Answer)
Images: TypeAlias = Callable[[Sequence[int]], dict[int, list[int]]]
"""For each row of an orbit, the arms that stand for these."""


def over_rows(
    cells: Ints,
    budget: Budget,
    search: Callable[[int, Value], Search[A]],
    known_upper: Value,
    over_orbit: Callable[[A, Images], dict[int, A]] | None = None,
) -> Search[Largest[A]]:
    """`over_orbit` carries a witness to the other rows of its orbit. Without it, only the hardest is kept."""
    yield Largest(0, known_upper, dict, None)
    orbits = RowOrbits(cells, budget)
    firsts = orbits.firsts

    def of_orbit(orbit: int, enough: Value) -> Search[A]:
        return search(firsts[orbit], enough)

    def by_row(by_orbit: Callable[[], Mapping[int, A]]) -> dict[int, A]:
        answers: dict[int, A] = {}
        if over_orbit is not None:
            for orbit, answer in by_orbit().items():
                answers |= over_orbit(answer, partial(orbits.images, firsts[orbit]))
        return answers

    for found in largest(len(firsts), of_orbit, budget, known_upper):
        hardest = None
        if found.hardest is not None:
            orbit, answer = found.hardest
            hardest = (firsts[orbit], answer)
        yield Largest(found.lower, found.upper, partial(by_row, found.parts), hardest)


def for_each_row(
    cells: Ints, rows: Ints, refute: Callable[[int], ProofStep | None], budget: Budget
) -> ProofStep:
    """One proof for each orbit of these rows."""
    group = symmetries(cells[rows].T, budget)
    firsts = rows[np.unique(group.orbits)].tolist()
    rule = steps.Each(rows=tuple(firsts), symmetries=group.cycles(rows) if group else ())
    return ProofStep(rule, [refute(row) for row in firsts])
