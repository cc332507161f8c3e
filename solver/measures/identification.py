"""The measures of identification that are not among the classical dimensions."""

from fractions import Fraction

import numpy as np

from banditdim.formulations.conflicts import Conflicts
from banditdim.formulations.identification import ExpectedKey, Panel
from banditdim.instances.messages import Message
from banditdim.instances.table.ranked import RankedTable
from banditdim.solver.measures import papers, signatures
from banditdim.solver.measures.context import Context
from banditdim.solver.measures.measure import Category, Refused
from banditdim.solver.measures.registry import measure
from banditdim.solver.parameters import Parameters

KEY_ROW_LIMIT = 50_000
KEY_BIT_LIMIT = 2 * 10**9
"""A key's search holds a bit for each pair of rows, and two for each cell and label."""


def why_too_large_for_a_key(table: RankedTable, _: Parameters) -> Message | None:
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
    Category.IDENTIFICATION,
    "fewest arms, fixed in advance, that tell the functions apart",
    signatures.costs,
    source=papers.MORET_SHAPIRO,
    refuses=(Refused.RESOLUTION,),
    is_of_replies=True,
    ignores_labels=True,
    identifies=True,
    model=True,
)
def test_cover(context: Context) -> Panel:
    """The fewest arms, fixed in advance, that separate each pair of functions in conflict.

    With `costs`, it is their least total cost.

    Examples
    --------
    >>> test_cover("thresholds:3").value
    Fraction(3, 1)
    """
    costs = context.parameters.costs
    return Panel(Conflicts(context.table, context.budget.check), costs.on(context.table) if costs else None)


vars(test_cover)["__test__"] = False  # Otherwise pytest takes it for a test wherever a user imports it.


@measure(
    Category.IDENTIFICATION,
    "expected pulls of the best randomized learner, to identify the function",
    signatures.prior_and_costs,
    source=papers.GAREY,
    refuses=(Refused.RESOLUTION, Refused.SETS),
    is_of_replies=True,
    ignores_labels=True,
    identifies=True,
)
def expected_membership_queries(context: Context) -> ExpectedKey:
    """The fewest pulls that a randomized learner expects on its worst function, to identify it.

    With a `prior`, it is the mean under that prior instead. With `costs`, it is the mean cost.

    Examples
    --------
    >>> expected_membership_queries("thresholds:2", prior="uniform").value
    Fraction(5, 3)
    """
    table = context.table
    costs = context.parameters.costs
    return ExpectedKey(
        Conflicts(table, context.budget.check), costs.on(table) if costs else [Fraction(1)] * len(table.arms)
    )
