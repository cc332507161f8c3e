"""The kinds of witness, in the user's names.

A field's name is its key in JSON, and None leaves the key out.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

from banditdim.solver.results.witness import Evidence, Tree

Names: TypeAlias = tuple[str, ...]
Shares: TypeAlias = dict[str, Fraction]


@dataclass(frozen=True)
class ArmSet(Evidence):
    arms: Names
    function_weights: Shares | None = None


@dataclass(frozen=True)
class FunctionSet(Evidence):
    functions: Names
    function_weights: Shares | None = None


@dataclass(frozen=True)
class Distributions(Evidence):
    arm_weights: Shares
    function_weights: Shares | None = None


@dataclass(frozen=True)
class ReferenceBox(Evidence):
    """A box of references is split where a `function` has the weight `cut`, or else has `arm_weights`."""

    function: str | None = None
    cut: Fraction | None = None
    arm_weights: Shares | None = None


@dataclass(frozen=True)
class WorstReference(Evidence):
    """A bad reference with its prior, and `boxes` that hold all references, each before its two halves."""

    reference: Shares
    function_weights: Shares
    boxes: tuple[ReferenceBox, ...]


@dataclass(frozen=True)
class DecisionTree(Evidence):
    tree: Tree


@dataclass(frozen=True)
class State(Evidence):
    """A pull, with the place of the state that follows each draw; or an answer."""

    arm: str | None = None
    next: dict[str, int] | None = None
    answer: str | None = None


@dataclass(frozen=True)
class States(Evidence):
    """A learner under noise. It starts in the last state."""

    states: tuple[State, ...]


@dataclass(frozen=True)
class EvenPulls(Evidence):
    pulls_of_each_arm: int
    function_weights: Shares | None = None


@dataclass(frozen=True)
class Draw(Evidence):
    drawn: ArmSet | DecisionTree | States
    weight: Fraction


@dataclass(frozen=True)
class RandomChoice(Evidence):
    sets: tuple[Draw, ...] | None = None
    trees: tuple[Draw, ...] | None = None
    learners: tuple[Draw, ...] | None = None
    function_weights: Shares | None = None
    functions: Names | None = None
    symmetries: tuple[tuple[Names, ...], ...] | None = None
    """Permutations of the arms, as cycles. Each tree stands for the even mixture of its images under them."""


@dataclass(frozen=True)
class RowAllocation(Evidence):
    """`value` is the least cost for this function, if there was time to find it."""

    function: str
    answer: str | None
    value: Fraction | None
    pulls: Shares


@dataclass(frozen=True)
class Rivals(Evidence):
    answer: str | None
    function_weights: Shares


@dataclass(frozen=True)
class Allocations(Evidence):
    """The hardest function's allocation, a prior against each of its answers, and all the allocations."""

    hardest: RowAllocation | None
    rivals: tuple[Rivals, ...] | None
    allocations: tuple[RowAllocation, ...]


@dataclass(frozen=True)
class Part(Evidence):
    """The evidence at one level, or around one function."""

    level: Fraction | None = None
    function: str | None = None
    radius: Fraction | None = None
    evidence: Evidence | None = None


@dataclass(frozen=True)
class Parts(Evidence):
    """The hardest of many parts, then each one's evidence for the upper bound.

    `fallback_arms` serve the levels that there was no time to list.
    """

    hardest: Evidence | None = None
    levels: tuple[Evidence, ...] | None = None
    teaching_sets: tuple[Evidence, ...] | None = None
    references: tuple[Evidence, ...] | None = None
    fallback_arms: Names | None = None


@dataclass(frozen=True)
class TeachingPlan(Evidence):
    """The functions in their order of removal, and some among which none is easier."""

    teaching_sets: tuple[Part, ...]
    functions: Names


@dataclass(frozen=True)
class Labels(Evidence):
    labels: dict[str, str]
    identified: Evidence | None = None


def draws_of(weighted: Sequence[tuple[ArmSet | DecisionTree | States, int]]) -> tuple[Draw, ...]:
    """Whole weights become chances."""
    total = sum(weight for _, weight in weighted)
    return tuple(Draw(drawn, Fraction(weight, total)) for drawn, weight in weighted)
