"""Checking one result: its consistency, its parameters, and each bound against its witness and its steps."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from banditdim.instances.errors import InputError
from banditdim.instances.numbers import spelled
from banditdim.instances.wording import listed
from banditdim.solver.documents.results import SIDES, AnyResult, Relation, Side
from banditdim.solver.figures import figure, interval, settings
from banditdim.solver.verify.context import Bound, Context, Proved, Watch
from banditdim.solver.verify.explaining.bounds import explanation
from banditdim.solver.verify.faults import Rejected, require
from banditdim.solver.verify.limits import RELATION_LIMIT
from banditdim.solver.verify.measures import DEFINITIONS, Definition
from banditdim.solver.verify.rules import relations
from banditdim.solver.verify.table import Table
from banditdim.solver.verify.verdict import Check
from banditdim.solver.verify.witnesses.covers import listed_shares
from banditdim.solver.verify.witnesses.identification import check_inseparable

StretchCheck = Callable[[Context, Any], Proved]
"""The check of a witness over a stretch of a curve, in place of its measure's check at one ε."""


@dataclass(frozen=True)
class _Findings:
    """Why each of the claimed bounds holds. One that rests on search is left out."""

    bounds: dict[Side, Bound]
    not_checked: tuple[str, ...]


def check_result(result: AnyResult, table: Table, watch: Watch, stretch: StretchCheck | None = None) -> Check:
    claim = _claim_of(result, table)
    if DEFINITIONS[result.measure].is_of_replies:
        table = table.of_replies
    try:
        findings = _findings(result, table, watch, stretch)
    except (Rejected, InputError) as fault:  # The latter, if the check needs a table past the size limit.
        return Check(result.measure, fault=str(fault), claim=claim)
    told = explanation(table, result, findings.bounds) if watch.traced_cases else []
    return Check(
        result.measure,
        unchecked=tuple(side for side in SIDES if side not in findings.bounds),
        claim=claim,
        explanation=tuple(told),
        not_checked=findings.not_checked,
        can_be_certified=True,
    )


def _claim_of(result: AnyResult, table: Table) -> str:
    """The value, with all that it depends on besides the table's cells."""
    terms = []
    if at := settings(result.parameters.numbers()):
        terms.append(at)
    for name in ("reference", "prior", "costs"):
        shares = getattr(result.parameters, name)
        if shares is not None:
            terms.append(f"{name} {shares if isinstance(shares, str) else listed_shares(shares)}")
    if table.resolution is not None:
        terms.append(f"resolution {spelled(table.resolution)}")
    value = f"value {interval(result.lower, result.upper)}"
    return f"{value}, at {', '.join(terms)}" if terms else value


def _findings(
    result: AnyResult, table: Table, watch: Watch, stretch: StretchCheck | None = None, borrowers: int = 0
) -> _Findings:
    definition = DEFINITIONS[result.measure]
    _check_consistent(result)
    _check_applies(definition, result, table)
    check_inseparable(table, result.inseparable)

    bounds: dict[Side, Bound] = {}
    open_proofs: set[Side] = set()
    for side in SIDES:
        proof = result.steps_for(side)
        if proof is None:
            continue
        # A relation speaks of one ε, and so not of a stretch of a curve.
        if isinstance(proof[-1], Relation) and stretch is None:
            bounds[side] = _borrowed(result, side, proof[-1], table, watch, borrowers)
        else:
            open_proofs.add(side)

    context = Context(table, result, watch, frozenset(open_proofs))
    proved = (stretch or definition.check)(context, result.witness)
    require(
        result.lower <= proved.upper.value and proved.lower.value <= result.upper,
        "the witness itself contradicts the bounds",
    )
    if result.lower <= proved.lower.value:
        bounds["lower"] = proved.lower
    if proved.upper.value <= result.upper:
        bounds["upper"] = proved.upper
    for side in SIDES:
        may_rest_on_search = side not in definition.always and not result.is_called_certificate(side)
        require(
            side in bounds or may_rest_on_search,
            f"the witness does not prove the {side} bound {figure(result.bound(side))}",
        )

    not_checked = list(proved.not_checked)
    for side in sorted(open_proofs - context.followed_proofs):
        not_checked.append(f"the steps for the {side} bound, for which this witness has no use")
    if result.inseparable:
        not_checked.append("that no other functions are inseparable")
    if result.notes:
        not_checked.append("the result's notes")
    return _Findings(bounds, tuple(not_checked))


def _check_consistent(result: AnyResult) -> None:
    require(result.lower <= result.upper, "the lower bound is above the upper")
    is_optimal = result.lower == result.upper
    require(result.status == ("optimal" if is_optimal else "bounded"), "the status does not fit the bounds")
    require(result.value == (result.lower if is_optimal else None), "the value does not fit the bounds")


def _check_applies(definition: Definition, result: AnyResult, table: Table) -> None:
    """The measure has to be defined at these parameters, and on this table."""
    names = result.parameters.names()
    require(
        set(names) - set(definition.may_take) == set(definition.takes),
        f"the measure's parameters are [{listed(definition.takes)}], not [{listed(names)}]",
    )
    numbers = result.parameters.numbers()
    require(all(value >= 0 for value in numbers.values()), "a parameter is negative")
    require(numbers.get("delta", Fraction(0)) < 1, "delta is 1 or more")
    require(
        numbers.get("relative", Fraction(0)) <= 1 or table.highest <= 0,
        "relative is above 1, though a reward is positive",
    )
    require("missing" not in definition.refuses or not table.has_missing, "the table has missing cells")
    require(
        "resolution" not in definition.refuses or table.resolution is None,
        "the measure needs exact replies, but the table was read at a resolution",
    )
    require("labels" not in definition.refuses or not table.labels, "the measure needs rewards to be shown")
    require(definition.is_of_replies or table.has_rewards, "the table has no rewards")
    takes_sets = definition.identifies and "sets" not in definition.refuses
    require(takes_sets or not table.has_sets, "the measure needs one label in each cell")
    require(definition.identifies or table.task_classes is None, "the measure takes no classes")


def _borrowed(
    result: AnyResult, side: Side, step: Relation, table: Table, watch: Watch, borrowers: int
) -> Bound:
    if borrowers >= RELATION_LIMIT:
        raise Rejected(f"the relations are past the limit of {RELATION_LIMIT}, one within another")
    lender = step.result
    try:
        findings = _findings(lender, table, watch, borrowers=borrowers + 1)
    except Rejected as fault:
        raise Rejected(f"in the result of {lender.measure}, {fault}") from None
    relations.relation(table, result, side, step)
    lent = findings.bounds.get(relations.lent_side(result, side, step))
    require(lent is not None, "the borrowed bound has no proof")
    return Bound(result.bound(side), relations.in_words(result, side, step), lender=lent)
