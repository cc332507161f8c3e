"""The steps that bound the classical dimensions from above."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import TypeAlias

import numpy as np

from banditdim.instances.wording import counted
from banditdim.solver.documents import steps
from banditdim.solver.figures import figure
from banditdim.solver.verify.explaining.names import Namer, bracketed
from banditdim.solver.verify.rules import dimensions
from banditdim.solver.verify.rules.dimensions import (
    EachRow,
    NoEluderSequence,
    NoLargerSet,
    NoMistakeTree,
    NoShatteredSet,
    NoStar,
    NoWiderDispute,
    Specified,
)
from banditdim.solver.verify.rules.scales import NoIndependentSet

Claim: TypeAlias = (
    EachRow
    | NoShatteredSet
    | NoStar
    | NoIndependentSet
    | NoEluderSequence
    | NoMistakeTree
    | Specified
    | NoWiderDispute
)


def claim(namer: Namer, claim: Claim) -> str:
    match claim:
        case EachRow():
            return f"the bound holds for each of {namer.rows(claim.rows)}"
        case NoShatteredSet():
            return f"no shattered set has {_more_arms(namer, claim)}"
        case NoStar():
            return f"no star around {namer.row(claim.centre)} has {_more_arms(namer, claim)}"
        case NoIndependentSet():
            return f"{_scales(claim)}, no independent sequence has {_more_arms(namer, claim)}"
        case NoEluderSequence():
            after = f" after {namer.arms(claim.taken)}" if claim.taken else ""
            return f"no sequence around {namer.row(claim.centre)} has {counted(claim.more, 'arm')}{after}"
        case NoMistakeTree():
            return f"{namer.row_set(claim.rows)} fill no complete tree of depth {claim.depth}"
        case Specified():
            labels = [f"{namer.arm(arm)} {namer.table.reply(rank)}" for arm, rank in claim.labels]
            having = f" with {bracketed(labels)}" if labels else ""
            return f"each vector{having} is specified by {counted(figure(claim.size), 'arm')}"
        case NoWiderDispute():
            around = f"around {namer.row(claim.centre)}"
            return f"{around}, no radius r has more than {figure(claim.ratio)}·r arms in dispute"


def _scales(claim: NoIndependentSet) -> str:
    scales = claim.scales
    if not scales.places:
        return "as no two cells of an arm are more than ε apart"
    ends = (scales.all_scales[scales.places[0]], scales.all_scales[scales.places[-1]])
    least, largest = (figure(Fraction(end, scales.denominator)) for end in ends)
    return f"at the scale {least}" if len(scales.places) == 1 else f"at the scales from {least} to {largest}"


def _arms(namer: Namer, claim: NoLargerSet, arms: Iterable[int]) -> str:
    if isinstance(claim, NoShatteredSet) and claim.cuts:
        cuts = (claim.cuts[place] for place in arms)
        return bracketed([f"{namer.arm(arm)} at {figure(threshold)}" for arm, threshold in cuts])
    return namer.arms(arms)


def _more_arms(namer: Namer, claim: NoLargerSet) -> str:
    beside = f"{_arms(namer, claim, claim.taken)} and " if claim.taken else ""
    return f"{beside}{claim.more} of {_arms(namer, claim, claim.offered)}"


def reasons(namer: Namer, claim: Claim, step: steps.Step) -> Iterator[str]:
    match claim, step:
        case EachRow(), steps.Each():
            yield f"Each of {namer.rows(step.rows)} is a case."
            if others := len(claim.rows) - len(set(step.rows)):
                yield f"Checked symmetries map each of the other {others} to one of those."
        case NoShatteredSet() | NoStar() | NoIndependentSet(), steps.Count():
            yield from _count_arms(namer, claim, step)
        case NoIndependentSet(), steps.Range():
            at = Fraction(claim.scales.all_scales[step.at], claim.scales.denominator)
            yield f"One case has the scales up to {figure(at)}, and the other those above."
        case NoEluderSequence(), steps.Count():
            yield from _count_sequences(namer, claim, step)
        case NoMistakeTree(), steps.Count():
            yield from _count_leaves(namer, claim, step)
        case Specified(), steps.Label():
            labels = [namer.table.reply(rank) for rank in np.unique(claim.cells[:, step.arm]).tolist()]
            arm = namer.arm(step.arm)
            yield f"Each label {bracketed(labels)} of {arm} is a case. No function has any other label there."
        case Specified(), steps.Count():
            arms = dimensions.specifying_arms(claim, step)
            agreeing = counted(len(dimensions.agreeing_rows(claim, arms)), "function")
            yield f"The {len(arms)} ≤ {figure(claim.size)} arms {namer.arms(arms)} leave {agreeing}."
        case NoWiderDispute(), steps.Count():
            disputed, radius = dimensions.widest_dispute(claim)
            yield f"The ratio is largest at r = {radius}, where {disputed} ≤ {figure(claim.ratio)}·{radius}."


def _count_arms(namer: Namer, claim: NoLargerSet, step: steps.Count) -> Iterator[str]:
    usable = dimensions.usable_arms(claim)
    if unusable := [arm for arm in claim.offered if arm not in usable]:
        if isinstance(claim, NoShatteredSet):
            fault = f"some pattern has fewer than {counted(figure(claim.rows_per_pattern()), 'function')}"
        elif isinstance(claim, NoIndependentSet):
            fault = "the arms have no order in which each is independent"
        else:
            fault = "some arm has no function of its own"
            if claim.more > 1:
                fault += f", or fewer than {claim.more - 1} others agree with the centre"
        yield f"With any of {_arms(namer, claim, unusable)}, {fault}."
    listed = step.arms or ()
    if listed:
        named = _arms(namer, claim, listed)
        yield f"For each of {named} in turn, one case takes it and leaves out those before it."
    rest = [arm for arm in usable if arm not in listed]
    room = claim.room(rest)
    if room == len(rest):
        yield f"That leaves {room} < {claim.more} arms: {_arms(namer, claim, rest)}."
    elif isinstance(claim, NoIndependentSet):
        yield (
            f"That leaves {namer.arms(rest)}. The last arm's two functions are near on all the others, and "
            f"by their smallest differences, at most {room} < {claim.more} can join."
        )
    else:
        yield (
            f"That leaves {_arms(namer, claim, rest)}. Each needs a function of its "
            "own, and by counting those functions "
            "and the chains of arms whose functions lie within each other's, "
            f"at most {room} < {claim.more} can."
        )


def _count_sequences(namer: Namer, claim: NoEluderSequence, step: steps.Count) -> Iterator[str]:
    rows = claim.agreeing.bit_count()
    splits = len(claim.splits())
    if rows < claim.more:
        yield f"Each arm needs a function that agrees so far, and only {rows} < {claim.more} others do."
    elif splits < claim.more:
        yield f"Each arm splits the functions in a new way, and there are only {splits} < {claim.more} ways."
    else:
        listed = namer.arms(step.arms or ())
        yield (
            f"Each of {listed} is a case as the next arm. Any other leaves a part of what one of them leaves."
        )


def _count_leaves(namer: Namer, claim: NoMistakeTree, step: steps.Count) -> Iterator[str]:
    if claim.depth <= 0:
        yield "A leaf needs 1 function, and there are 0."
        return
    least = claim.rows_per_side()
    listed = step.arms or ()
    others = [pair for arm, pair in enumerate(claim.sides) if arm not in listed]
    if others:
        most = max(min((claim.rows & side).bit_count() for side in pair) for pair in others)
        subject = "each arm that has no case" if listed else "each arm"
        yield (
            f"A root needs {figure(least)} on both sides, and {subject} has a side "
            f"of at most {most} < {figure(least)}."
        )
    if listed:
        sides = [
            f"{namer.arm(arm)} {namer.table.two_labels(arm)[side]}"
            for arm, side in zip(listed, step.labels or (), strict=True)
        ]
        yield f"One side of each possible root is a case: {bracketed(sides)}."
