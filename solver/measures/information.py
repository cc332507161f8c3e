"""The measures that weigh regret against information: the decision-estimation coefficients, and Gaussian
noise.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np

from banditdim.formulations import core, distances, information
from banditdim.formulations.problems import Game, Regrets
from banditdim.solver.engines.game.allocations import Hardest, Pulls, search_allocations
from banditdim.solver.engines.game.matrix import GameAnswer, extreme, search_game
from banditdim.solver.evidence import Allocations, Distributions, Rivals, RowAllocation
from banditdim.solver.measures.claims import Claim, Claims
from banditdim.solver.measures.classical import over_references
from banditdim.solver.measures.registry import TOLERANCE, Group, measure
from banditdim.solver.measures.run import Run
from banditdim.solver.measures.solving import claims
from banditdim.solver.symmetry import RowOrbits
from banditdim.solver.witness import Evidence

_WHOLE = ("missing", "resolution")


@measure(Group.REGRET, "the best regret is this times ln T, under Gaussian noise", refuses=_WHOLE)
def graves_lai(run: Run) -> Claims:
    """The constant in the best regret, which grows as ln T, under Gaussian noise of variance 1.

    >>> graves_lai("staircase:3").value
    Fraction(3, 2)

    Graves and Lai (1997), at the hardest function.
    """
    span = run.table.scale[len(run.table.scale) - 1] - run.table.scale[0]
    return _allocations(run, span, partial(information.graves_lai, run.table))


@measure(
    Group.REGRET, "a good arm takes this times ln(1/δ) pulls, under Gaussian noise", TOLERANCE, refuses=_WHOLE
)
def characteristic_time(run: Run) -> Claims:
    """The pulls to find a good arm, over ln(1/δ), as δ falls to 0, under Gaussian noise of variance 1.

    >>> characteristic_time("staircase:3").value
    Fraction(13, 2)

    Garivier and Kaufmann (2016), at the hardest function.
    """
    good = core.good(run.table, run.tolerance)
    return _allocations(
        run, Fraction(1), lambda regrets, row: information.characteristic_time(run.table, regrets, good, row)
    )


def _allocations(
    run: Run, dearest: Fraction, problem: Callable[[Regrets, int], information.Allocation]
) -> Claims:
    """Two rows differ somewhere by the least gap, so 2/gap² pulls of every arm tell any two apart."""
    table, scale = run.table, run.table.scale
    gaps = np.diff(scale.doubles / 2)
    near = np.flatnonzero(
        gaps <= gaps.min(initial=np.inf) + 1e-15 * np.abs(scale.doubles).max() + 1e-320
    ).tolist()
    most = max(
        (2 * len(table.arms) * dearest / (scale[at + 1] - scale[at]) ** 2 for at in near), default=Fraction(0)
    )
    yield Claim(0, most)
    regrets, orbits = distances.regrets(table, run.budget.check), RowOrbits(table.ranks, run.budget)

    def listed(first: int, pulls: Pulls) -> dict[int, RowAllocation]:
        own = [*pulls.amounts, *[pulls.answer or 0] * (pulls.answer is not None)]
        return {
            row: RowAllocation(
                table.functions[row],
                None if pulls.answer is None else table.arms[arms[-1]],
                pulls.cost if pulls.is_least else None,
                dict(zip(run.arms(arms), pulls.amounts.values(), strict=False)),
            )
            for row, arms in orbits.images(first, own).items()
        }

    def claim(found: Hardest) -> Claim:
        def evidence() -> Evidence:
            every = {
                row: each
                for first, pulls in found.pulls.items()
                for row, each in listed(first, pulls).items()
            }
            rivals = (
                Rivals(None if arm is None else table.arms[arm], run.function_weights(prior))
                for arm, prior in found.priors
            )
            hardest = None if found.row is None else every[found.row]
            return Allocations(hardest, tuple(rivals) or None, tuple(every[row] for row in sorted(every)))

        return Claim(found.lower, found.upper, evidence)

    yield from claims(search_allocations(orbits.firsts, partial(problem, regrets), most, run.budget), claim)


@measure(Group.REGRET, "dec with the squared gap as information", ("gamma",), refuses=_WHOLE)
def square_dec(run: Run) -> Claims:
    """The largest, over reference functions g, of min_p max_f E_p[max f − f(x) − γ(f(x) − g(x))²].

    >>> square_dec("needle:4", gamma=0.5).value
    Fraction(1, 2)

    Foster, Kakade, Qian and Rakhlin (2021).
    """
    return over_references(run, information.square_dec)


def _mixture_games(run: Run) -> tuple[Game, Game]:
    table, given = run.table, run.parameters.reference
    weights = [Fraction(1, len(table.functions))] * len(table.functions) if given is None else given.on(table)
    return information.mixture_dec(
        table, distances.regrets(table, run.budget.check), run.parameters.gamma, weights
    )


@measure(
    Group.REGRET,
    "dec against a mixture of functions",
    ("gamma", "reference"),
    refuses=_WHOLE,
    model=lambda run: replace(_mixture_games(run)[0], is_loss=True),
)
def mixture_dec(run: Run) -> Claims:
    """min_p max_f E_p[max f − f(x) − 2γ(1 − √q)], where q is the reference's weight on those that agree with
    f on x.

    Where the roots are irrational, the bounds are within 10⁻⁹ of each other.

    >>> mixture_dec("needle:4", reference={"f1": 1}, gamma=0.25).value
    Fraction(1, 2)

    HY, 1.5.
    """
    scale = run.table.scale
    yield Claim(-2 * run.parameters.gamma, scale[len(scale) - 1] - scale[0])
    low, high = _mixture_games(run)

    def claim(found: GameAnswer) -> Claim:
        lower, upper = -found.upper, -extreme(high.payoffs, found.columns, -1)[1] / high.denominator
        is_done = found.lower == found.upper
        if lower < upper:
            lower, upper = (
                Fraction(math.floor(lower * 10**12), 10**12),
                Fraction(math.ceil(upper * 10**12), 10**12),
            )
        notes = ("its roots are irrational, so more time would not narrow it",) * (is_done and lower < upper)
        return Claim(
            lower,
            upper,
            lambda: Distributions(run.arm_weights(found.columns), run.function_weights(found.rows)),
            notes=notes,
        )

    for found in search_game(low, run.budget):
        yield claim(found)
        if found.lower == found.upper:
            return
