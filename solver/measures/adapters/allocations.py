"""The cheapest pulls that tell the hardest row from its rivals, under Gaussian noise."""

from fractions import Fraction
from functools import partial

import numpy as np

from banditdim.formulations import distances, maxima
from banditdim.instances.table.scale import Scale
from banditdim.solver.documents import witnesses
from banditdim.solver.documents.values import fields_of
from banditdim.solver.engines.game.allocations import Hardest, search_allocations
from banditdim.solver.measures.answers import NamedAnswer, NamedSearch
from banditdim.solver.measures.context import Context
from banditdim.solver.symmetry import RowOrbits


def solve(context: Context, problem: maxima.Allocations) -> NamedSearch:
    table = context.table
    # Two rows differ somewhere by the least gap, so 2/gap² pulls of every arm tell any two apart.
    gap = _least_gap(table.scale)
    known_upper = Fraction(0) if gap is None else len(table.arms) * problem.dearest_pull * 2 / gap**2
    yield NamedAnswer(0, known_upper, witnesses.Allocations)
    regrets = distances.regrets(table, context.budget.check)
    orbits = RowOrbits(table.ranks, context.budget)
    for found in search_allocations(orbits.firsts, partial(problem.at, regrets), known_upper, context.budget):
        yield NamedAnswer(found.lower, found.upper, partial(_witness, context, orbits, found))


def _least_gap(scale: Scale) -> Fraction | None:
    """Between two values. Doubles narrow it down, and halves cannot overflow."""
    gaps = np.diff(scale.doubles / 2)
    error = 1e-15 * np.abs(scale.doubles).max() + 1e-320
    near = np.flatnonzero(gaps <= gaps.min(initial=np.inf) + error).tolist()
    return min((scale[rank + 1] - scale[rank] for rank in near), default=None)


def _witness(context: Context, orbits: RowOrbits, found: Hardest) -> witnesses.Allocations:
    table = context.table
    of_row = {}
    for first_row, pulls in found.pulls.items():
        answers = [] if pulls.answer is None else [pulls.answer]
        for row, images in orbits.images(first_row, [*answers, *pulls.amounts]).items():
            arms = context.names.arms(images)
            of_row[row] = witnesses.Allocation(
                function=table.functions[row],
                answer=arms[0] if answers else None,
                value=pulls.cost if pulls.is_least else None,
                pulls=dict(zip(arms[len(answers) :], pulls.amounts.values(), strict=True)),
            )
    rivals = tuple(
        witnesses.Rivals(
            answer=None if answer is None else table.arms[answer],
            function_weights=context.names.function_weights(prior),
        )
        for answer, prior in found.priors
    )
    top = {} if found.row is None else fields_of(of_row[found.row])
    allocations = tuple(of_row[row] for row in sorted(of_row))
    return witnesses.Allocations(**top, rivals=rivals or None, allocations=allocations)
