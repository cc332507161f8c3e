"""The dimensions at a scale."""

from functools import partial

from banditdim.formulations import scales
from banditdim.formulations.scales import FatShattering, ScaledEluder
from banditdim.instances.messages import Message
from banditdim.instances.table.ranked import RankedTable
from banditdim.solver.measures import papers, signatures
from banditdim.solver.measures.context import Context
from banditdim.solver.measures.measure import OTHER_REPLIES, Category, Refused
from banditdim.solver.measures.registry import measure
from banditdim.solver.parameters import Parameters
from banditdim.solver.verify.limits import CUT_BIT_LIMIT, DIFFERENCE_LIMIT

_DISTANCES = (Refused.MISSING, Refused.RELATIVE, *OTHER_REPLIES)


def _why_too_many_cuts(table: RankedTable, _: Parameters) -> Message | None:
    rows, arms = table.ranks.shape
    if rows * arms * min(rows, len(table.scale) - 1) <= CUT_BIT_LIMIT:
        return None
    return Message(
        f"is past the limit of {CUT_BIT_LIMIT:,} for rows × arms × the thresholds on an arm. Round the cells"
    )


def _why_too_many_differences(table: RankedTable, _: Parameters) -> Message | None:
    rows, arms = table.ranks.shape
    if rows * (rows - 1) // 2 * arms <= DIFFERENCE_LIMIT:
        return None
    return Message(f"is past the limit of {DIFFERENCE_LIMIT:,} for pairs of functions × arms. Use eluder")


@measure(
    Category.CLASSICAL,
    "most arms on which every pattern of high and low occurs, by a margin ε",
    signatures.epsilon,
    source=papers.KEARNS_SCHAPIRE,
    refuses=_DISTANCES,
    obstacle=_why_too_many_cuts,
    is_maximum=True,
    ignores_labels=True,
)
def fat_shattering(context: Context) -> FatShattering:
    """The most arms, each with a threshold, on which every pattern of ε above and ε below it occurs.

    At ε = 0 it is Pollard's pseudo-dimension.

    Examples
    --------
    >>> fat_shattering("all-functions:3,2", epsilon=0.5).value
    Fraction(3, 1)
    """
    return FatShattering(
        partial(scales.cuts, context.table, context.parameters.epsilon, context.budget.check)
    )


@measure(
    Category.CLASSICAL,
    "longest sequence of arms that are each ε-independent of the earlier ones",
    signatures.epsilon,
    source=papers.RUSSO_VAN_ROY,
    refuses=_DISTANCES,
    obstacle=_why_too_many_differences,
    is_maximum=True,
    ignores_labels=True,
)
def epsilon_eluder(context: Context) -> ScaledEluder:
    """The longest sequence of arms that are each independent of the earlier ones, at one scale ε′ ≥ ε.

    An arm is so if two functions differ by more than ε′ on it, and by at most ε′ on the earlier arms, in the
    Euclidean norm.

    Examples
    --------
    >>> epsilon_eluder("needle:6", epsilon=0.5).value
    Fraction(5, 1)
    """
    return ScaledEluder(
        partial(scales.Differences, context.table, context.parameters.epsilon, context.budget.check)
    )
