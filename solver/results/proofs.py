"""The steps of a proof, as the searches write them. docs/proofs.md defines the rules."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from banditdim.instances.errors import SolverError
from banditdim.solver.documents.results import (
    NO_REFUTATIONS,
    AnyResult,
    Proof,
    Proofs,
    Refutations,
    Relation,
    Side,
)
from banditdim.solver.documents.steps import Count, Step


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class ProofStep:
    """A rule with its arguments, and the proofs of the claims that it leaves. None is a plain count."""

    rule: Step
    cases: Sequence["ProofStep | None"] = ()


class FalseBound(SolverError):
    def __init__(self) -> None:
        super().__init__("A bound that a search reported is false: its proof ran into a counterexample.")


class NoRule(Exception):
    """The rules of proof cannot speak of this bound. The message says why."""


class ProofTooLong(Exception):
    """The search has had to forget what the proof would list."""


def flattened(root: ProofStep | None) -> tuple[Step, ...]:
    """The steps, each after those that it refers to. One that is shared stands once."""
    places: dict[ProofStep | None, int | None] = {None: None}
    steps: list[Step] = []
    waiting = [root or ProofStep(Count())]
    while waiting:
        step = waiting[-1]
        unplaced = [case for case in step.cases if case is not None and case not in places]
        if unplaced:
            waiting += reversed(unplaced)
            continue
        waiting.pop()
        if step not in places:
            places[step] = len(steps)
            steps.append(replace(step.rule, cases=tuple(places[case] for case in step.cases)))
    return tuple(steps)


def length_of(steps: Sequence[Step]) -> int:
    return len(steps) + sum(len(step.cases) for step in steps)


def relation_step(chain: Sequence[str], lender: AnyResult, side: Side) -> ProofStep:
    """A bound by a chain of relations to another result, of which only this side's proof is kept."""
    if side == "lower":
        proof = Proofs(lower=Proof.CERTIFICATE, upper=Proof.SEARCH)
        refutations = Refutations(lower=lender.refutations.lower)
    else:
        proof = Proofs(lower=Proof.SEARCH, upper=Proof.CERTIFICATE)
        refutations = Refutations(upper=lender.refutations.upper)
    if lender.steps_for(side) is None:
        refutations = NO_REFUTATIONS
    result = replace(lender, proof=proof, refutations=refutations, inseparable=(), notes=(), seconds=None)
    return ProofStep(Relation(chain=tuple(chain), result=result))
