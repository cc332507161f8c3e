"""Why each bound of a result holds, with the steps of its proof in reading order."""

from collections.abc import Iterator, Mapping

from banditdim.solver.documents.results import AnyResult, Side
from banditdim.solver.documents.steps import Step
from banditdim.solver.figures import figure
from banditdim.solver.verify.context import Bound
from banditdim.solver.verify.explaining import covers, dimensions, haystacks, identification, losses, trees
from banditdim.solver.verify.explaining.names import Namer
from banditdim.solver.verify.rules.covers import NoCover
from banditdim.solver.verify.rules.following import Case, Claim, Trace
from banditdim.solver.verify.rules.haystacks import NoSubset
from banditdim.solver.verify.rules.identification import NoKey, NoPanel
from banditdim.solver.verify.rules.losses import Loss
from banditdim.solver.verify.rules.trees import NoTree
from banditdim.solver.verify.table import Table

TOLD_STEPS = 100


def explanation(table: Table, result: AnyResult, bounds: Mapping[Side, Bound]) -> list[str]:
    """A bound that has steps comes last, as it is the long one."""
    namer = Namer(table)
    lines = []
    for side in sorted(bounds, key=lambda side: result.steps_for(side) is not None):
        opening = "At least" if side == "lower" else "At most"
        lines.append(f"{opening} {figure(result.bound(side))}: {bounds[side].reason}.")
        lines += _indented(_support(namer, bounds[side]))
    return lines


def _indented(lines: Iterator[str]) -> Iterator[str]:
    return (f"  {line}" for line in lines)


def _support(namer: Namer, bound: Bound) -> Iterator[str]:
    if bound.lender is not None:
        yield f"That holds, as {bound.lender.reason}."
        yield from _support(namer, bound.lender)
    if bound.listed_loss is not None:
        yield f"Claim: {losses.claim(namer, bound.listed_loss)}."
        yield from _indented(losses.by_all_trees(namer, bound.listed_loss))
    if bound.trace is not None:
        yield from _steps(namer, bound.trace)


def _steps(namer: Namer, trace: Trace) -> Iterator[str]:
    number_of_case: dict[int, int] = {}
    number_at_place: dict[int, int] = {}
    for number, case in enumerate(trace.cases, 1):
        number_of_case[id(case)] = number
        origin = ""
        if case.parent is not None:
            origin = f" (case {case.number} of step {number_of_case[id(case.parent)]})"
        if case.place in number_at_place:
            yield f"Step {number}{origin}: this is the claim of step {number_at_place[case.place]}."
            continue
        if case.place is not None:
            number_at_place[case.place] = number
        yield f"Step {number}{origin}: {_claim(namer, case.claim)}."
        yield from _indented(_reasons(namer, case, trace.step_of(case)))

    told = sum(case.place is None for case in trace.cases) + len(number_at_place)
    if told < trace.uses_of_rule.total():
        uses = ", ".join(f"{count:,} of {rule}" for rule, count in trace.uses_of_rule.most_common())
        yield f"All {trace.uses_of_rule.total():,} steps were checked, but they are too many to tell: {uses}."


def _claim(namer: Namer, claim: Claim) -> str:
    match claim:
        case NoCover():
            return covers.claim(Namer(namer.table, claim.matrix.groups), claim)
        case NoPanel() | NoKey():
            return identification.claim(namer, claim)
        case NoTree():
            return trees.claim(namer, claim)
        case Loss():
            return losses.claim(namer, claim)
        case NoSubset():
            return haystacks.claim(namer, claim)
        case _:
            return dimensions.claim(namer, claim)


def _reasons(namer: Namer, case: Case, step: Step) -> Iterator[str]:
    match claim := case.claim:
        case NoCover():
            return covers.reasons(Namer(namer.table, claim.matrix.groups), claim, step)
        case NoPanel() | NoKey():
            return identification.reasons(namer, claim, step)
        case NoTree():
            return trees.reasons(namer, claim, step)
        case Loss():
            return losses.reasons(namer, claim, step)
        case NoSubset():
            return haystacks.reasons(namer, claim, step)
        case _:
            return dimensions.reasons(namer, claim, step)
