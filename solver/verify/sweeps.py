"""Checking a sweep: each step at its ε, and on a curve, all the way up to the next step's."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

from banditdim.instances.numbers import spelled
from banditdim.solver.verify import covers
from banditdim.solver.verify.definitions import Evidence, Proved, Subject, number
from banditdim.solver.verify.faults import require
from banditdim.solver.verify.measures import CHECKS, Definition
from banditdim.solver.verify.results import Check, attempted

Checker = Callable[[Evidence, Definition | None], Check]


def check_sweep(document: Evidence, checked: Checker) -> list[Check]:
    steps = document["steps"]
    if (whole := attempted("sweep", lambda: _check_steps_fit(document))).fault:
        return [whole]
    if not document["is_curve"]:
        return [checked(step, None) for step in steps]
    ends = [*(number(step["epsilon"]) for step in steps[1:]), None]
    return [_check_stretch(step, end, checked) for step, end in zip(steps, ends, strict=True)]


def _check_steps_fit(document: Evidence) -> Check:
    steps, over = document["steps"], "epsilon" if document["is_curve"] else document.get("over", "epsilon")
    starts = [number(step[over]) for step in steps]
    others = [{**step["parameters"], over: None} for step in steps]
    require(all(step["measure"] == document["measure"] for step in steps), "a step is of another measure")
    require(
        starts == [number(step["parameters"][over]) for step in steps],
        f"a step's {over} is not the one among its parameters",
    )
    require(starts == sorted(set(starts)), f"the steps are not in rising order of {over}")
    require(all(each == others[0] for each in others), f"the steps differ in a parameter other than {over}")
    if document["is_curve"]:
        require(document["measure"] == "portfolio", "only portfolio has a curve")
        require(starts[0] == 0, "a step is missing: the curve does not start at epsilon 0")
        for step, after in zip(steps, [*(step["epsilon"] for step in steps[1:]), None], strict=True):
            require(step.get("until", after) == after, "a step is missing: one ends where no other starts")
    return Check("sweep")


def _check_stretch(step: Evidence, end: Fraction | None, checked: Checker) -> Check:
    """A cover serves at each larger ε, and a lower bound holds at each smaller one."""

    def check(subject: Subject, evidence: Evidence) -> Proved:
        size = covers.cover_size(subject, subject.arms(evidence["arms"]), subject.good(), subject.rows)
        nearly = subject.good_below(end)
        # Whatever the lower bound rests on, one arm that serves all the rows refutes it.
        require(
            subject.lower <= 1 or nearly.sum(axis=0).max() < subject.count,
            "a step is missing: one arm comes to suffice",
        )
        return Proved(covers.cover_bound(subject, evidence, nearly, subject.rows), size)

    found = checked(step, replace(CHECKS["portfolio"], check=check))
    reach = "and at every larger epsilon" if end is None else f"until epsilon {spelled(end)}"
    return replace(found, claim=found.claim and f"{found.claim}, {reach}")
