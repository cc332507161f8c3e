"""The steps of a proof, as the searches write them. docs/proofs.md defines the rules."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class Step:
    """A rule, its arguments, and the proofs of the claims that it leaves. None stands for a plain count."""

    rule: str
    arguments: Mapping[str, Any] = field(default_factory=dict)
    cases: Sequence["Step | None"] = ()


def flattened(root: Step | None) -> list[dict[str, Any]]:
    """The steps as JSON, each after those that it refers to. One that is shared stands once."""
    places: dict[Step | None, int | None] = {None: None}
    steps, waiting = list[dict[str, Any]](), [root or Step("count")]
    while waiting:
        step = waiting[-1]
        if missing := [case for case in step.cases if case is not None and case not in places]:
            waiting += reversed(missing)
        elif waiting.pop() not in places:
            places[step] = len(steps)
            cases = {"cases": [places[case] for case in step.cases]} if step.cases else {}
            steps.append({"rule": step.rule, **step.arguments, **cases})
    return steps


def length_of(steps: Sequence[Mapping[str, Any]]) -> int:
    return len(steps) + sum(len(step.get("cases", ())) for step in steps)
