"""Checking a hunt: that its counterexample breaks its claim. That a claim holds rests on the enumeration."""

from fractions import Fraction

from banditdim.instances.errors import InputError
from banditdim.instances.numbers import exact
from banditdim.instances.wording import counted, listed
from banditdim.solver.conjecture.claim import Conjecture, Standing
from banditdim.solver.conjecture.reals import Real
from banditdim.solver.figures import figure, interval
from banditdim.solver.verify.context import Watch
from banditdim.solver.verify.faults import Rejected, require
from banditdim.solver.verify.measures import DEFINITIONS
from banditdim.solver.verify.results import check_result
from banditdim.solver.verify.schema.documents import Hunt
from banditdim.solver.verify.schema.results import SIDES
from banditdim.solver.verify.table import Table
from banditdim.solver.verify.verdict import Check


def check_hunt(hunt: Hunt, table: Table, watch: Watch) -> list[Check]:
    checks = [check_result(result, table, watch) for result in hunt.results]
    try:
        checks.append(_check_claim(hunt, table))
    except (Rejected, InputError) as fault:  # The latter, if the claim or a value cannot be read.
        checks.append(Check("claim", fault=" ".join(str(fault).split()), claim=hunt.claim))
    return checks


def taken_on_trust(hunt: Hunt) -> Check:
    """For a verdict other than "refuted", and for a claim that was a Python function, which no file holds."""
    outcome = f'the verdict "{hunt.verdict}" rests on search, and could not be checked'
    return Check("claim", unchecked=SIDES, claim=hunt.claim, outcome=outcome)


def _check_claim(hunt: Hunt, table: Table) -> Check:
    _check_within_range(hunt, table)
    if hunt.verdict == "refuted":
        require(hunt.functions == table.count, "the counterexample has another number of functions")
    if not hunt.results:
        return taken_on_trust(hunt)

    parameters = hunt.range.parameters.numbers()
    claim = Conjecture(hunt.claim, DEFINITIONS, parameters)
    if sorted(result.measure for result in hunt.results) != sorted(claim.measures):
        raise Rejected(f"there is not one result for each measure of the claim: {listed(claim.measures)}")
    for result in hunt.results:
        has_its_numbers = result.parameters.numbers().items() <= parameters.items()
        prior = hunt.range.parameters.prior if DEFINITIONS[result.measure].may_take else None
        is_uniform = result.parameters.reference in (None, "uniform") and result.parameters.prior == prior
        require(has_its_numbers and is_uniform, "a result has other parameters than the claim")

    constants = {"functions": Fraction(table.count), "arms": Fraction(table.width), **parameters}
    values = {name: Real.of(value) for name, value in constants.items()}
    shown = {name: figure(value) for name, value in constants.items()}
    for result in hunt.results:
        values[result.measure] = Real.of(result.lower, result.upper)
        shown[result.measure] = interval(result.lower, result.upper)
    standing = claim.judge(values)[0]
    if hunt.verdict != "refuted":
        require(standing is not Standing.BROKEN, "the closest class breaks the claim")
        return taken_on_trust(hunt)

    require(standing is Standing.BROKEN, "these values do not break the claim")
    substituted = ", ".join(f"{name} {shown[name]}" for name in claim.names)
    not_checked = f"that the claim holds on all classes of up to {counted(hunt.settled, 'function')}"
    if hunt.smallest:
        not_checked = "that no counterexample has fewer functions"
    return Check(
        "claim",
        outcome="broken by these values",
        claim=f"{claim.text}, with {substituted}",
        not_checked=(not_checked,),
    )


def _check_within_range(hunt: Hunt, table: Table) -> None:
    allowed = {exact(value, "a value of the range") for value in hunt.range.values}
    has_its_values = all(table.reward(rank) in allowed for rank in table.all_ranks)
    has_its_size = table.width <= hunt.range.arms and table.count <= hunt.range.functions
    require(has_its_values and has_its_size, "the class is not within the range")
