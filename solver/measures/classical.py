"""The classical dimensions. They are of the table of replies, whose cells are only labels; but for `dec`."""

from functools import partial

import numpy as np

from banditdim.formulations import classical
from banditdim.formulations.conflicts import Conflicts
from banditdim.formulations.identification import Key
from banditdim.formulations.maxima import Centres, Disputes, References, TeachingOrder, TeachingSets
from banditdim.formulations.problems import Cover, Decision, LargestSubset, MistakeTree, Specification
from banditdim.instances.messages import Message, Option
from banditdim.instances.table.incidence import Incidence
from banditdim.instances.table.ranked import RankedTable
from banditdim.solver.measures import papers, signatures
from banditdim.solver.measures.context import Context
from banditdim.solver.measures.measure import OTHER_REPLIES, Category, Refused
from banditdim.solver.measures.registry import measure
from banditdim.solver.parameters import Parameters

_EXACT = (Refused.RESOLUTION,)
KEY_ROW_LIMIT = 50_000
KEY_BIT_LIMIT = 2 * 10**9
"""A key's search holds a bit for each pair of rows, and two for each cell and label."""


def _why_too_large_for_a_key(table: RankedTable, _: Parameters) -> Message | None:
    if table.identifying_option is None:
        return None
    count, arms = table.replies.shape
    if count > KEY_ROW_LIMIT:
        return Message(f"takes at most {KEY_ROW_LIMIT:,} distinct rows with ", table.identifying_option)
    labels = max(len(np.unique(column)) for column in table.replies.T)
    if count * arms * labels > KEY_BIT_LIMIT:
        return Message(
            f"is past the limit of {KEY_BIT_LIMIT:,} for rows × arms × the most labels on an arm. "
            "Group measurements into ranges"
        )
    return None


@measure(
    Category.CLASSICAL,
    "most arms on which every 0/1 pattern occurs",
    signatures.nothing,
    source=papers.VAPNIK_CHERVONENKIS,
    instead=Option("superlevel", True),
    refuses=_EXACT,
    is_maximum=True,
    is_of_replies=True,
    ignores_labels=True,
)
def vc(context: Context) -> LargestSubset:
    """The most arms on which every 0/1 pattern occurs.

    Examples
    --------
    >>> vc("intervals:6").value
    Fraction(2, 1)
    """
    return LargestSubset(classical.Shattered(classical.sides(context.table), len(context.table.functions)))


@measure(
    Category.CLASSICAL,
    "depth of the deepest complete tree of mistakes",
    signatures.nothing,
    source=papers.LITTLESTONE,
    instead=Option("superlevel", True),
    refuses=_EXACT,
    is_maximum=True,
    is_of_replies=True,
    ignores_labels=True,
)
def littlestone(context: Context) -> MistakeTree:
    """The depth of the deepest complete tree of arms in which some function follows each path.

    Examples
    --------
    >>> littlestone("thresholds:7").value
    Fraction(3, 1)
    """
    return MistakeTree(classical.sides(context.table))


@measure(
    Category.CLASSICAL,
    "most arms needed to tell one function from all others",
    signatures.nothing,
    source=papers.GOLDMAN_KEARNS,
    refuses=_EXACT,
    is_of_replies=True,
    ignores_labels=True,
    identifies=True,
)
def teaching(context: Context) -> TeachingSets:
    """Over the functions, the largest of: the fewest arms that tell it from every other.

    Examples
    --------
    >>> teaching("monomials:3").value
    Fraction(8, 1)
    """
    conflicts = Conflicts(context.table)

    def at(row: int) -> Cover | None:
        others, hits = conflicts.with_row(row)
        return Cover(Incidence(hits), rows=others) if len(others) > 0 else None

    return TeachingSets(at, conflicts.colours)


@measure(
    Category.CLASSICAL,
    "most arms needed when the easiest function goes first",
    signatures.nothing,
    source=papers.ZILLES,
    refuses=_EXACT,
    is_of_replies=True,
    ignores_labels=True,
)
def recursive_teaching(context: Context) -> TeachingOrder:
    """Remove a function that is easiest to teach among those left, until none is; the largest set used.

    Examples
    --------
    >>> recursive_teaching("warmuth").value
    Fraction(3, 1)
    """
    return TeachingOrder(partial(classical.teaching_set, context.table))


@measure(
    Category.CLASSICAL,
    "most arms needed to leave one function agreeing with any labels",
    signatures.nothing,
    source=papers.HEGEDUS,
    refuses=_EXACT,
    is_maximum=True,
    is_of_replies=True,
    ignores_labels=True,
)
def extended_teaching(context: Context) -> Specification:
    """Over all vectors of labels, the largest of: the fewest arms that leave at most one function agreeing.

    Examples
    --------
    >>> extended_teaching("needle:6").value
    Fraction(5, 1)
    """
    return Specification(classical.membership_queries(context.table))


@measure(
    Category.CLASSICAL,
    "fewest adaptive pulls that are sure to identify the function",
    signatures.nothing,
    source=papers.ANGLUIN,
    refuses=_EXACT,
    is_of_replies=True,
    ignores_labels=True,
    identifies=True,
    obstacle=_why_too_large_for_a_key,
)
def membership_queries(context: Context) -> Decision | Key:
    """The fewest adaptive pulls that are sure to identify the function.

    With sets of labels or classes, that is until no two possible functions conflict.

    Examples
    --------
    >>> membership_queries("thresholds:7").value
    Fraction(3, 1)
    """
    conflicts = Conflicts(context.table, context.budget.check)
    return classical.membership_queries(context.table) if conflicts.is_plain else Key(conflicts)


@measure(
    Category.CLASSICAL,
    "most arms that can each be changed alone around one function",
    signatures.nothing,
    source=papers.HANNEKE_YANG_STAR,
    refuses=_EXACT,
    is_maximum=True,
    is_of_replies=True,
    ignores_labels=True,
)
def star(context: Context) -> Centres:
    """The most arms such that, around some function, another differs from it on each of them alone.

    Examples
    --------
    >>> star("thresholds:7").value
    Fraction(2, 1)
    """
    return Centres(partial(classical.Star, context.table))


@measure(
    Category.CLASSICAL,
    "longest sequence of arms that each hold a surprise",
    signatures.nothing,
    source=papers.LI_KAMATH_FOSTER_SREBRO.at("The combinatorial eluder dimension"),
    refuses=_EXACT,
    is_maximum=True,
    is_of_replies=True,
    ignores_labels=True,
)
def eluder(context: Context) -> Centres:
    """The longest sequence of arms on each of which a function first differs from one centre.

    Examples
    --------
    >>> eluder("thresholds:7").value
    Fraction(7, 1)
    """
    return Centres(partial(classical.Eluder, context.table))


@measure(
    Category.CLASSICAL,
    "most arms in dispute for each unit of distance from one function",
    signatures.nothing,
    source=papers.HANNEKE.at("The distribution on arms is uniform here"),
    refuses=_EXACT,
    is_maximum=True,
    is_of_replies=True,
    ignores_labels=True,
)
def disagreement(context: Context) -> Disputes:
    """Over functions f and radii r, the largest of: the arms disputed within distance r of f, over r.

    Examples
    --------
    >>> disagreement("intervals:5").value
    Fraction(5, 1)
    """
    return Disputes(partial(classical.widest_dispute, context.table))


@measure(
    Category.CLASSICAL,
    "regret less γ times information, at the best trade-off",
    signatures.gamma,
    source=papers.FOSTER,
    refuses=(Refused.MISSING, *OTHER_REPLIES),
)
def dec(context: Context) -> References:
    """The decision-estimation coefficient for noise-free rewards.

    It is the largest, over reference functions g, of min_p max_f E_p[max f − f(x) − 2γ·1(f(x) ≠ g(x))].

    Examples
    --------
    >>> dec("needle:6", gamma=0.1).value
    Fraction(10, 13)
    """
    gamma = context.parameters.gamma
    return References(lambda regrets, row: classical.dec(context.table, regrets, gamma, row))
