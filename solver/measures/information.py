"""The measures that weigh regret against information: under Gaussian noise, and the variants of `dec`."""

import math
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np

from banditdim.formulations import core, distances, information
from banditdim.formulations.problems import Game, Regrets
from banditdim.instances.errors import InputError
from banditdim.instances.messages import Option
from banditdim.instances.table.scale import Scale
from banditdim.solver.engines.game.allocations import Hardest, search_allocations
from banditdim.solver.engines.game.matrix import GameAnswer, search_game
from banditdim.solver.engines.game.payoffs import worst_row
from banditdim.solver.engines.game.worst_mixture import UNIT, Box, WorstMixture, search_worst_mixture
from banditdim.solver.measures import papers, signatures
from banditdim.solver.measures.answers import NamedAnswer, NamedSearch
from banditdim.solver.measures.classical import over_references
from banditdim.solver.measures.context import Context
from banditdim.solver.measures.measure import OTHER_REPLIES, Category, Refused
from banditdim.solver.measures.registry import measure
from banditdim.solver.parameters import WORST
from banditdim.solver.results.evidence import (
    Allocations,
    Distributions,
    ReferenceBox,
    Rivals,
    RowAllocation,
    WorstReference,
)
from banditdim.solver.results.witness import Evidence
from banditdim.solver.search.anytime import mapped
from banditdim.solver.symmetry import RowOrbits

_DIGITS = 10**12
"""To which the bounds on an irrational value are rounded, outwards."""

_WHOLE = (Refused.MISSING, *OTHER_REPLIES)


@measure(
    Category.REGRET,
    "the best regret is this times ln T, under Gaussian noise",
    signatures.nothing,
    source=papers.GRAVES_LAI.at("The constant is taken at the hardest function"),
    refuses=_WHOLE,
)
def graves_lai(context: Context) -> NamedSearch:
    """The constant in the best regret, which grows as ln T, under Gaussian noise of variance 1.

    Examples
    --------
    >>> graves_lai("staircase:3").value
    Fraction(3, 2)
    """
    return _allocations(context, context.table.span, partial(information.graves_lai, context.table))


@measure(
    Category.REGRET,
    "a good arm takes this times ln(1/δ) pulls, under Gaussian noise",
    signatures.tolerance,
    source=papers.GARIVIER_KAUFMANN.at("The time is taken at the hardest function"),
    refuses=_WHOLE,
)
def characteristic_time(context: Context) -> NamedSearch:
    """The pulls to find a good arm, over ln(1/δ), as δ falls to 0, under Gaussian noise of variance 1.

    Examples
    --------
    >>> characteristic_time("staircase:3").value
    Fraction(13, 2)
    """
    good = core.good(context.table, context.tolerance)

    def problem(regrets: Regrets, row: int) -> information.Allocation:
        return information.characteristic_time(context.table, regrets, good, row)

    return _allocations(context, Fraction(1), problem)


def _allocations(
    context: Context, dearest_pull: Fraction, problem: Callable[[Regrets, int], information.Allocation]
) -> NamedSearch:
    table = context.table
    # Two rows differ somewhere by the least gap, so 2/gap² pulls of every arm tell any two apart.
    gap = _least_gap(table.scale)
    known_upper = Fraction(0) if gap is None else len(table.arms) * dearest_pull * 2 / gap**2
    yield NamedAnswer(0, known_upper)

    regrets = distances.regrets(table, context.budget.check)
    orbits = RowOrbits(table.ranks, context.budget)

    def with_names(found: Hardest) -> NamedAnswer:
        return NamedAnswer(found.lower, found.upper, lambda: _named_allocations(context, orbits, found))

    search = search_allocations(orbits.firsts, partial(problem, regrets), known_upper, context.budget)
    yield from mapped(search, with_names)


def _least_gap(scale: Scale) -> Fraction | None:
    """Between two values. Doubles narrow it down, and halves cannot overflow."""
    gaps = np.diff(scale.doubles / 2)
    error = 1e-15 * np.abs(scale.doubles).max() + 1e-320
    near = np.flatnonzero(gaps <= gaps.min(initial=np.inf) + error).tolist()
    return min((scale[rank + 1] - scale[rank] for rank in near), default=None)


def _named_allocations(context: Context, orbits: RowOrbits, found: Hardest) -> Allocations:
    table = context.table
    of_row = {}
    for first, pulls in found.pulls.items():
        answers = [] if pulls.answer is None else [pulls.answer]
        for row, images in orbits.images(first, [*answers, *pulls.amounts]).items():
            arms = context.names.arms(images)
            of_row[row] = RowAllocation(
                function=table.functions[row],
                answer=arms[0] if answers else None,
                value=pulls.cost if pulls.is_least else None,
                pulls=dict(zip(arms[len(answers) :], pulls.amounts.values(), strict=True)),
            )
    rivals = tuple(
        Rivals(None if answer is None else table.arms[answer], context.names.function_weights(prior))
        for answer, prior in found.priors
    )
    hardest = None if found.row is None else of_row[found.row]
    return Allocations(hardest, rivals or None, tuple(of_row[row] for row in sorted(of_row)))


@measure(
    Category.REGRET,
    "dec with the squared gap as information",
    signatures.gamma,
    source=papers.FOSTER,
    refuses=_WHOLE,
)
def square_dec(context: Context) -> NamedSearch:
    """The largest, over reference functions g, of min_p max_f E_p[max f − f(x) − γ(f(x) − g(x))²].

    Examples
    --------
    >>> square_dec("needle:4", gamma=0.5).value
    Fraction(1, 2)
    """
    return over_references(context, information.square_dec)


def _mixture_games(context: Context) -> tuple[Game, Game]:
    table = context.table
    reference = context.parameters.reference
    if isinstance(reference, str):
        raise InputError(
            "with ", Option("reference", WORST), ", mixture-dec is not one LP. Give a reference."
        )
    shares = reference.on(table)
    regrets = distances.regrets(table, context.budget.check)
    return information.mixture_dec(table, regrets, context.parameters.gamma, shares, context.budget.check)


@measure(
    Category.REGRET,
    "dec against a mixture of functions",
    signatures.gamma_and_reference,
    source=papers.HY.at("Section 1.5"),
    refuses=_WHOLE,
    model=lambda context: replace(_mixture_games(context)[0], is_loss=True),
)
def mixture_dec(context: Context) -> NamedSearch:
    """min_p max_f E_p[max f − f(x) − 2γ(1 − √q)], against a reference that is a mixture of functions.

    Here q is the reference's weight on those that agree with f on x.
    Where the roots are irrational, the bounds are within 10⁻⁹ of each other.
    With `reference="worst"`, it is the largest value over all references, and the result is an interval.

    Examples
    --------
    >>> mixture_dec("needle:4", reference={"f1": 1}, gamma=0.25).value
    Fraction(1, 2)
    """
    if context.parameters.reference == WORST:
        return _against_the_worst(context)
    return _against_the_reference(context)


def _against_the_worst(context: Context) -> NamedSearch:
    table = context.table
    names = context.names
    yield NamedAnswer(0, table.span)

    def with_names(found: WorstMixture) -> NamedAnswer:
        def box_of(box: Box, is_split: bool) -> ReferenceBox:
            if is_split:
                return ReferenceBox(function=table.functions[box.row], cut=Fraction(box.cut, UNIT))
            return ReferenceBox(arm_weights=names.arm_weights(box.arms))

        def evidence() -> Evidence:
            boxes = tuple(box_of(box, is_split) for box, is_split in found.boxes())
            return WorstReference(
                names.function_weights(found.reference), names.function_weights(found.prior), boxes
            )

        notes: tuple[str, ...] = ()
        if found.is_final and found.lower < found.upper:
            notes = ("its boxes are as fine as they get, so more time would not narrow it",)
        return NamedAnswer(_rounded_down(found.lower), -_rounded_down(-found.upper), evidence, notes=notes)

    regrets = distances.regrets(table, context.budget.check)
    search = search_worst_mixture(table.ranks, regrets, context.parameters.gamma, context.budget)
    yield from mapped(search, with_names)


def _rounded_down(bound: Fraction) -> Fraction:
    return Fraction(math.floor(bound * _DIGITS), _DIGITS)


def _against_the_reference(context: Context) -> NamedSearch:
    yield NamedAnswer(-2 * context.parameters.gamma, context.table.span)
    with_low_roots, with_high_roots = _mixture_games(context)
    names = context.names

    def with_names(found: GameAnswer) -> NamedAnswer:
        lower = -found.upper
        _, payoff = worst_row(with_high_roots.payoffs, found.columns)
        upper = -payoff / with_high_roots.denominator
        notes: tuple[str, ...] = ()
        if lower < upper:
            lower = _rounded_down(lower)
            upper = -_rounded_down(-upper)
            if found.lower == found.upper:
                notes = ("its roots are irrational, so more time would not narrow it",)

        def evidence() -> Evidence:
            return Distributions(names.arm_weights(found.columns), names.function_weights(found.rows))

        return NamedAnswer(lower, upper, evidence, notes=notes)

    for found in search_game(with_low_roots, context.budget):
        yield with_names(found)
        if found.lower == found.upper:
            return
