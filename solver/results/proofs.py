"""The steps of a proof, as the searches write them. docs/proofs.md defines the rules."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from banditdim.instances.errors import SolverError
from banditdim.solver.results.result import Proof


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class ProofStep:
    """A rule, its arguments, and the proofs of the claims that it leaves. None stands for a plain count."""

    rule: str
    arguments: Mapping[str, Any] = field(default_factory=dict)
    cases: Sequence["ProofStep | None"] = ()


class FalseBound(SolverError):
    def __init__(self) -> None:
        super().__init__("A bound that a search reported is false: its proof ran into a counterexample.")


class ProofTooLong(Exception):
    """The search has had to forget what the proof would list."""


def flattened(root: ProofStep | None) -> list[dict[str, Any]]:
    """The steps as JSON, each after those that it refers to. One that is shared stands once."""
    places: dict[ProofStep | None, int | None] = {None: None}
    steps: list[dict[str, Any]] = []
    waiting = [root or ProofStep("count")]
    while waiting:
        step = waiting[-1]
        unplaced = [case for case in step.cases if case is not None and case not in places]
        if unplaced:
            waiting += reversed(unplaced)
            continue
        waiting.pop()
        if step not in places:
            places[step] = len(steps)
            steps.append({"rule": step.rule, **step.arguments})
            if step.cases:
                steps[-1]["cases"] = [places[case] for case in step.cases]
    return steps


def length_of(steps: Sequence[Mapping[str, Any]]) -> int:
    return len(steps) + sum(len(step.get("cases", ())) for step in steps)


def relation_step(chain: Sequence[str], entry: Mapping[str, Any], side: str) -> ProofStep:
    """A bound by a chain of relations to another result, of whose `entry` only this side's proof is kept."""
    result = {key: part for key, part in entry.items() if key not in ("seconds", "notes", "refutations")}
    result["proof"] = {"lower": Proof.SEARCH, "upper": Proof.SEARCH, side: Proof.CERTIFICATE}
    if side in entry.get("refutations", {}):
        result["refutations"] = {side: entry["refutations"][side]}
    return ProofStep("relation", {"chain": list(chain), "result": result})
