"""Proofs as data, and the limits that their makers and their checker share. docs/proofs.md defines
the rules.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

STEP_LIMIT = 5_000_000
"""The most steps and cases in one proof."""

WEIGHT_LIMIT = 2**32
"""A weight in a step is below this, so no sum over a table overflows a machine word."""

WORK_LIMIT = 50_000
"""The most passes over the table with which a definition is simply evaluated."""


def can_list_sets(arms: int, size: int, times: int = 1) -> bool:
    return 0 <= size <= arms and min(size, arms - size) <= 20 and math.comb(arms, size) * times <= WORK_LIMIT


def can_list_trees(rows: int, arms: int, pulls: int) -> bool:
    """Each arm is tried on each set of rows that fewer pulls can leave."""
    return not pulls or arms * min(2 ** min(rows, 64), (arms * rows) ** min(pulls - 1, 64)) <= WORK_LIMIT


def can_list_noisy_trees(rows: int, arms: int, pulls: int) -> bool:
    """Each arm is tried after each count of 0s and 1s on the arms."""
    return pulls <= 100 and rows * arms * math.comb(pulls + 2 * arms, pulls) <= 4 * WORK_LIMIT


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
    return len(steps) + sum(len(step.get("cases", ())) for step in steps[:STEP_LIMIT])
