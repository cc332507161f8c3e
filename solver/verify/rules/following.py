"""Following a proof from its last step, which shows the measure's claim.

A rule takes a claim and a step. It checks what it can, and returns the claims that are left to show, one for
each of the step's cases. If those are true, so is the claim. A case points only to an earlier step, so the
argument cannot go round in a circle.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from banditdim.solver.documents import steps
from banditdim.solver.documents.steps import Count, Step
from banditdim.solver.verify.faults import Rejected, require
from banditdim.solver.verify.limits import STEP_LIMIT
from banditdim.solver.verify.rules import covers, dimensions, haystacks, identification, losses, scales, trees

Claim: TypeAlias = (
    covers.NoCover
    | trees.NoTree
    | identification.NoPanel
    | identification.NoKey
    | losses.Loss
    | haystacks.NoSubset
    | dimensions.EachRow
    | dimensions.NoShatteredSet
    | dimensions.NoStar
    | scales.NoIndependentSet
    | dimensions.NoEluderSequence
    | dimensions.NoMistakeTree
    | dimensions.Specified
    | dimensions.NoWiderDispute
)
Checkpoint: TypeAlias = Callable[[], object]
"""It is called often during a long check, and may raise to break the check off."""

_PLAIN_COUNT = Count()


def apply_rule(claim: Claim, step: Step, checkpoint: Checkpoint) -> Iterable[Claim]:
    """Every rule that there is, but for `relation`, which is a whole proof by itself."""
    match claim, step:
        case covers.NoCover(), Count() if step.arguments() <= {"columns"}:
            return covers.count(claim, step)
        case covers.NoCover(), steps.RowWeights():
            return covers.weights(claim, step)
        case covers.NoCover(), steps.Reduce():
            return covers.reduce(claim, step)
        case covers.NoCover(), steps.Split():
            return covers.split(claim, step)
        case covers.NoCover(), steps.BranchOnColumn():
            return covers.branch(claim, step)
        case covers.NoCover(), steps.Cores():
            return covers.cores(claim, step, checkpoint)
        case trees.NoTree(), Count() if step.arguments() <= {"arms", "replies", "symmetries"}:
            return trees.count(claim, step)
        case trees.NoTree(), steps.Adversary():
            return trees.adversary(claim, step)
        case trees.NoTree(), steps.HardSets():
            return trees.hard_sets(claim, step)
        case identification.NoPanel(), steps.Groups():
            return identification.groups(claim, step)
        case identification.NoKey(), Count() if step.arguments() <= {"rows"}:
            return identification.count(claim, step)
        case identification.NoKey(), steps.HardSets() if not step.arms and not step.replies:
            return identification.hard_sets(claim, step)
        case losses.Loss(), steps.Values():
            return losses.values(claim, step, checkpoint)
        case haystacks.NoSubset(), steps.ArmWeights():
            return haystacks.weights(claim, step)
        case haystacks.NoSubset(), steps.Range():
            return haystacks.split_range(claim, step)
        case haystacks.NoSubset(), steps.Replies():
            return haystacks.replies(claim, step)
        case haystacks.NoSubset(), steps.BranchOnRow():
            return haystacks.branch(claim, step)
        case dimensions.EachRow(), steps.Each():
            return dimensions.each(claim, step)
        case dimensions.NoShatteredSet() | dimensions.NoStar(), Count() if step.arguments() <= {"arms"}:
            return dimensions.count_arms(claim, step)
        case scales.NoIndependentSet(), Count() if step.arguments() <= {"arms"}:
            return dimensions.count_arms(claim, step)
        case scales.NoIndependentSet(), steps.Range():
            return scales.split_range(claim, step)
        case dimensions.NoEluderSequence(), Count() if step.arguments() <= {"arms"}:
            return dimensions.count_sequences(claim, step)
        case dimensions.NoMistakeTree(), Count() if step.arguments() <= {"arms", "labels"}:
            return dimensions.count_leaves(claim, step)
        case dimensions.Specified(), steps.Label():
            return dimensions.label(claim, step)
        case dimensions.Specified(), Count() if step.arguments() <= {"arms"}:
            return dimensions.count_agreeing(claim, step)
        case dimensions.NoWiderDispute(), Count() if not step.arguments():
            return dimensions.count_disputes(claim)
    raise Rejected(f'the rule "{step.rule}", with these arguments, does not apply to the claim at this point')


@dataclass(slots=True)
class Case:
    """A claim that is left to show, by the step at `place` in the list or, with None, by a plain count.

    It is case `number` of its `parent`, counted from 1.
    """

    claim: Claim
    place: int | None
    parent: "Case | None" = None
    number: int = 0


@dataclass
class Trace:
    """What --explain needs of a proof: its first cases in reading order, and how often each rule is used."""

    steps: Sequence[Step]
    cases: list[Case] = field(default_factory=list)
    uses_of_rule: Counter[str] = field(default_factory=Counter)

    def step_of(self, case: Case) -> Step:
        return _PLAIN_COUNT if case.place is None else self.steps[case.place]


def follow(proof: Sequence[Step], claim: Claim, checkpoint: Checkpoint, traced_cases: int = 0) -> Trace:
    """Check that the proof shows the claim. Each step is checked once, depth first."""
    if len(proof) + sum(len(step.cases) for step in proof) > STEP_LIMIT:
        raise Rejected(f"the proof is past the limit of {STEP_LIMIT:,} steps and cases")
    uses = Counter(place for step in proof for place in step.cases)
    claim_of_shared_step: dict[int, Claim] = {}
    trace = Trace(proof)

    def checked(case: Case) -> Iterator[Case]:
        """Check one step, and give its cases one by one."""
        if len(trace.cases) < traced_cases:
            trace.cases.append(case)
        if case.place in claim_of_shared_step:
            require(claim_of_shared_step[case.place] == case.claim, "it stands for two different claims")
            return
        if case.place is not None and uses[case.place] > 1:
            claim_of_shared_step[case.place] = case.claim
        checkpoint()
        step = trace.step_of(case)
        trace.uses_of_rule[step.rule] += 1
        yield from _cases_of(case, step, apply_rule(case.claim, step, checkpoint))

    root = Case(claim, len(proof) - 1)
    path = [(root, checked(root))]
    while path:
        case, its_cases = path[-1]
        try:
            following = next(its_cases, None)
        except Rejected as fault:
            raise Rejected(f"{_where(case)} in the proof: {fault}") from None
        if following is None:
            path.pop()
        else:
            path.append((following, checked(following)))
    return trace


def _cases_of(case: Case, step: Step, claims: Iterable[Claim]) -> Iterator[Case]:
    """Pair the claims that a rule leaves with the step's cases."""
    remaining = iter(claims)
    for number, place in enumerate(step.cases, 1):
        claim = next(remaining, None)
        if claim is None:
            raise Rejected("it has more cases than its rule leaves")
        assert case.place is not None, "a plain count has no cases"
        require(place is None or place < case.place, "a case is not an earlier step")
        yield Case(claim, place, case, number)
    require(next(remaining, None) is None, "a case is missing")


def _where(case: Case) -> str:
    if case.place is None and case.parent is not None:
        return f"case {case.number} of the step at place {case.parent.place}"
    return f"the step at place {case.place}"
