"""The measures of identification that are not among the classical dimensions."""

from fractions import Fraction

from banditdim.formulations.conflicts import Conflicts
from banditdim.formulations.identification import ExpectedKey, Panel
from banditdim.solver.measures import papers, signatures
from banditdim.solver.measures.context import Context
from banditdim.solver.measures.measure import Category, Refused
from banditdim.solver.measures.registry import measure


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
