"""The measures that weigh regret against information: under Gaussian noise, and the variants of `dec`."""

from dataclasses import replace
from fractions import Fraction
from functools import partial

from banditdim.formulations import core, distances, information
from banditdim.formulations.maxima import AllMixtures, Allocations, References
from banditdim.formulations.problems import Game, MixtureGame, Regrets
from banditdim.instances.errors import InputError
from banditdim.instances.messages import Option
from banditdim.solver.measures import papers, signatures
from banditdim.solver.measures.context import Context
from banditdim.solver.measures.measure import OTHER_REPLIES, Category, Refused
from banditdim.solver.measures.registry import measure
from banditdim.solver.parameters import WORST

_WHOLE = (Refused.MISSING, *OTHER_REPLIES)


@measure(
    Category.REGRET,
    "the best regret is this times ln T, under Gaussian noise",
    signatures.nothing,
    source=papers.GRAVES_LAI.at("The constant is taken at the hardest function"),
    refuses=_WHOLE,
)
def graves_lai(context: Context) -> Allocations:
    """The constant in the best regret, which grows as ln T, under Gaussian noise of variance 1.

    Examples
    --------
    >>> graves_lai("staircase:3").value
    Fraction(3, 2)
    """
    return Allocations(partial(information.graves_lai, context.table), dearest_pull=context.table.span)


@measure(
    Category.REGRET,
    "a good arm takes this times ln(1/δ) pulls, under Gaussian noise",
    signatures.tolerance,
    source=papers.GARIVIER_KAUFMANN.at("The time is taken at the hardest function"),
    refuses=_WHOLE,
)
def characteristic_time(context: Context) -> Allocations:
    """The pulls to find a good arm, over ln(1/δ), as δ falls to 0, under Gaussian noise of variance 1.

    Examples
    --------
    >>> characteristic_time("staircase:3").value
    Fraction(13, 2)
    """
    good = core.good(context.table, context.tolerance)

    def at(regrets: Regrets, row: int) -> information.Allocation:
        return information.characteristic_time(context.table, regrets, good, row)

    return Allocations(at, dearest_pull=Fraction(1))


@measure(
    Category.REGRET,
    "dec with the squared gap as information",
    signatures.gamma,
    source=papers.FOSTER,
    refuses=_WHOLE,
)
def square_dec(context: Context) -> References:
    """The largest, over reference functions g, of min_p max_f E_p[max f − f(x) − γ(f(x) − g(x))²].

    Examples
    --------
    >>> square_dec("needle:4", gamma=0.5).value
    Fraction(1, 2)
    """
    gamma = context.parameters.gamma
    return References(lambda regrets, row: information.square_dec(context.table, regrets, gamma, row))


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
def mixture_dec(context: Context) -> MixtureGame | AllMixtures:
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
        return AllMixtures(context.parameters.gamma)
    return MixtureGame(partial(_mixture_games, context))
