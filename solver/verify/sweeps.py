"""Checking a sweep: each step at its own value and, on a curve, all the way up to the next step's."""

from dataclasses import replace
from fractions import Fraction

from msgspec import UNSET, structs

from banditdim.instances.numbers import spelled
from banditdim.solver.documents.kinds import Sweep
from banditdim.solver.documents.results import AnyResult
from banditdim.solver.documents.witnesses import Cover
from banditdim.solver.verify.context import Context, Proved, Watch
from banditdim.solver.verify.faults import Rejected, given, require
from banditdim.solver.verify.results import check_result
from banditdim.solver.verify.table import Table
from banditdim.solver.verify.verdict import Check
from banditdim.solver.verify.witnesses import covers


def check_sweep(sweep: Sweep, table: Table, watch: Watch) -> list[Check]:
    try:
        starts = _checked_starts(sweep)
        ends = [*starts[1:], None]
        if sweep.is_curve:
            _check_curve_is_whole(sweep, starts, ends)
    except Rejected as fault:
        return [Check("sweep", fault=str(fault))]
    if not sweep.is_curve:
        return [check_result(step, table, watch) for step in sweep.steps]
    return [_check_stretch(step, end, table, watch) for step, end in zip(sweep.steps, ends, strict=True)]


def _checked_starts(sweep: Sweep) -> list[Fraction]:
    """Each step's value of the parameter that is swept. The steps may differ in nothing else."""
    over = sweep.over
    require(all(step.measure == sweep.measure for step in sweep.steps), "a step is of another measure")
    starts: list[Fraction] = [given(getattr(step.parameters, over), over) for step in sweep.steps]
    stated = [getattr(step, over) for step in sweep.steps]
    require(stated == starts, f"a step's {over} is not the one among its parameters")
    require(starts == sorted(set(starts)), f"the steps are not in rising order of {over}")
    others = [structs.replace(step.parameters, **{over: None}) for step in sweep.steps]
    require(all(each == others[0] for each in others), f"the steps differ in a parameter other than {over}")
    return starts


def _check_curve_is_whole(sweep: Sweep, starts: list[Fraction], ends: list[Fraction | None]) -> None:
    if any(step.measure != "portfolio" for step in sweep.steps):
        raise Rejected("only portfolio has a curve")
    require(starts[0] == 0, "a step is missing: the curve does not start at epsilon 0")
    for step, end in zip(sweep.steps, ends, strict=True):
        require(step.until is UNSET or step.until == end, "a step is missing: one ends where no other starts")


def _check_stretch(step: AnyResult, end: Fraction | None, table: Table, watch: Watch) -> Check:
    """As ε grows, so do the good arms. A cover at the start serves all along, and a lower bound for the arms
    that are good just before the `end` holds all along.
    """

    def over_the_stretch(context: Context, witness: Cover) -> Proved:
        upper = covers.size_of_cover(table, witness.arms, covers.good_arms(context))
        near_the_end = covers.Demand(table.good_before(end, context.relative), table.rows)
        # This much is checked even of a lower bound that rests on search, so that no curve is cut short.
        require(
            step.lower <= 1 or near_the_end.hits.most_hit() < table.count,
            "a step is missing: one arm comes to suffice",
        )
        return Proved(covers.least_size_of_cover(context, witness.function_weights, near_the_end), upper)

    check = check_result(step, table, watch, over_the_stretch)
    reach = "and at every larger epsilon" if end is None else f"until epsilon {spelled(end)}"
    return replace(check, claim=f"{check.claim}, {reach}")
