"""The kinds of witness. docs/measures.md says which measure has which."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Annotated, Literal, TypeAlias

from banditdim.solver.documents.values import NOT_EMPTY, Names, Natural, Record, Shares

_NO_HARDEST = "stands at the top of a witness that names no hardest part"


# Sets and distributions


class ArmSet(Record, frozen=True, kw_only=True):
    arms: Names


class FunctionSet(Record, frozen=True, kw_only=True):
    functions: Annotated[Names, NOT_EMPTY]


class Cover(ArmSet, frozen=True, kw_only=True):
    function_weights: Shares | None = None


class Net(FunctionSet, frozen=True, kw_only=True):
    """Functions such that each function is near one of them."""

    function_weights: Shares | None = None


class Distributions(Record, frozen=True, kw_only=True):
    arm_weights: Shares
    function_weights: Shares


class DrawnSet(ArmSet, frozen=True, kw_only=True):
    weight: Fraction


class RandomSets(Record, frozen=True, kw_only=True):
    sets: Annotated[tuple[DrawnSet, ...], NOT_EMPTY]
    function_weights: Shares | None = None


# Decision trees


class Node(Record, frozen=True, kw_only=True):
    """A pull, a leaf that names an arm or a function, or a place in the root's `subtrees`.

    With sets of labels or classes, a leaf has all the `functions` that are still possible, and their
    `classes`.
    """

    arm: str | None = None
    replies: Mapping[str, "Node"] | None = None
    answer: str | None = None
    function: str | None = None
    functions: Annotated[Names, NOT_EMPTY] | None = None
    classes: Annotated[Names, NOT_EMPTY] | None = None
    subtree: Natural | None = None

    def __post_init__(self) -> None:
        self.check_one_of("arm", "answer", "function", "functions", "subtree")
        self.check_one_of("replies", "answer", "function", "functions", "subtree")
        if self.functions is None:
            self.check_absent(("classes",), "stands in a node that lists no functions")


class Root(Node, frozen=True, kw_only=True):
    subtrees: tuple[Node, ...] = ()


class MistakeTree(Record, frozen=True, kw_only=True):
    tree: Node


class TreeOrArms(Record, frozen=True, kw_only=True):
    """A tree or, if there was no time for one, arms that are all pulled."""

    tree: Root | None = None
    arms: Names | None = None

    def __post_init__(self) -> None:
        self.check_one_of("tree", "arms")


# Randomized learners


class DrawnTree(Record, frozen=True, kw_only=True):
    tree: Root
    weight: Fraction


NamedSymmetries: TypeAlias = tuple[tuple[Annotated[Names, NOT_EMPTY], ...], ...]
"""Permutations of the arms, each as a list of cycles.

A drawn tree stands for the even mixture of its images.
"""


class RandomTrees(TreeOrArms, frozen=True, kw_only=True):
    trees: Annotated[tuple[DrawnTree, ...], NOT_EMPTY] | None = None
    function_weights: Shares | None = None
    symmetries: NamedSymmetries = ()

    def __post_init__(self) -> None:
        self.check_one_of("trees", "tree", "arms")


class RegretTrees(Record, frozen=True, kw_only=True):
    """Random trees, opposed by a prior or by a haystack. It is empty if there was no time for either."""

    trees: Annotated[tuple[DrawnTree, ...], NOT_EMPTY] | None = None
    function_weights: Shares | None = None
    functions: Annotated[Names, NOT_EMPTY] | None = None
    symmetries: NamedSymmetries = ()


class ExpectedPullTrees(RandomTrees, frozen=True, kw_only=True):
    functions: Annotated[Names, NOT_EMPTY] | None = None


Draw: TypeAlias = Literal["0", "1"]
NextStates: TypeAlias = Mapping[Draw, Natural]
"""For each draw, the place of the state that follows it."""


class State(Record, frozen=True, kw_only=True):
    """A pull, or an answer."""

    arm: str | None = None
    next: NextStates | None = None
    answer: str | None = None

    def __post_init__(self) -> None:
        self.check_one_of("arm", "answer")
        self.check_one_of("next", "answer")


class DrawnLearner(Record, frozen=True, kw_only=True):
    """It starts in the last state."""

    states: Annotated[tuple[State, ...], NOT_EMPTY]
    weight: Fraction


class NoisyLearners(RandomTrees, frozen=True, kw_only=True):
    """A 0/1 table has no noise, so its witness has trees. Any other has one of the last two keys."""

    learners: Annotated[tuple[DrawnLearner, ...], NOT_EMPTY] | None = None
    pulls_of_each_arm: Natural | None = None

    def __post_init__(self) -> None:
        self.check_one_of("learners", "pulls_of_each_arm", "trees", "tree", "arms")


class NoisyRegretLearners(RegretTrees, frozen=True, kw_only=True):
    """A 0/1 table has no noise, so its witness has trees. Any other has learners, if there was time."""

    learners: Annotated[tuple[DrawnLearner, ...], NOT_EMPTY] | None = None


# A witness for each level. The hardest level's keys also stand at the top.
# `fallback_arms` serve the levels that there was no time to list.


class CoverAtLevel(Cover, frozen=True, kw_only=True):
    level: Fraction


class RandomSetsAtLevel(RandomSets, frozen=True, kw_only=True):
    level: Fraction


class TreeAtLevel(TreeOrArms, frozen=True, kw_only=True):
    level: Fraction


class CoversByLevel(Record, frozen=True, kw_only=True):
    levels: tuple[CoverAtLevel, ...]
    fallback_arms: Names | None = None
    level: Fraction | None = None
    arms: Names | None = None
    function_weights: Shares | None = None

    def __post_init__(self) -> None:
        if self.level is None:
            self.check_absent(("arms", "function_weights"), _NO_HARDEST)


class RandomSetsByLevel(Record, frozen=True, kw_only=True):
    levels: tuple[RandomSetsAtLevel, ...]
    fallback_arms: Names | None = None
    level: Fraction | None = None
    sets: Annotated[tuple[DrawnSet, ...], NOT_EMPTY] | None = None
    function_weights: Shares | None = None

    def __post_init__(self) -> None:
        if self.level is None:
            self.check_absent(("sets", "function_weights"), _NO_HARDEST)


class TreesByLevel(Record, frozen=True, kw_only=True):
    levels: tuple[TreeAtLevel, ...]
    fallback_arms: Names | None = None
    level: Fraction | None = None
    tree: Root | None = None
    arms: Names | None = None

    def __post_init__(self) -> None:
        if self.level is None:
            self.check_absent(("tree", "arms"), _NO_HARDEST)
        else:
            self.check_one_of("tree", "arms")


# The classical dimensions


class ArmsAround(ArmSet, frozen=True, kw_only=True):
    """Arms, and the function that is their centre."""

    function: str


class Dispute(ArmsAround, frozen=True, kw_only=True):
    radius: Fraction


class Thresholds(Record, frozen=True, kw_only=True):
    """One for each arm of a shattered set."""

    thresholds: Mapping[str, Fraction]


class IndependentArms(ArmSet, frozen=True, kw_only=True):
    """Arms in order, each with the pair of functions that makes it independent at the `scale`."""

    pairs: tuple[tuple[str, str], ...]
    scale: Fraction


class TeachingSet(Cover, frozen=True, kw_only=True):
    function: str


class TeachingSets(Record, frozen=True, kw_only=True):
    teaching_sets: tuple[TeachingSet, ...]
    function: str | None = None
    arms: Names | None = None
    function_weights: Shares | None = None

    def __post_init__(self) -> None:
        if self.function is None:
            self.check_absent(("arms", "function_weights"), _NO_HARDEST)


class TeachingPlan(FunctionSet, frozen=True, kw_only=True):
    """The functions in their order of removal, and some `functions` among which none is easier."""

    teaching_sets: tuple[ArmsAround, ...]


class Labels(Record, frozen=True, kw_only=True):
    """A vector that is hard to specify, and a way to identify any function."""

    labels: Mapping[str, str] | None = None
    tree: Root | None = None
    arms: Names | None = None

    def __post_init__(self) -> None:
        if self.tree is not None:
            self.check_absent(("arms",), "cannot stand beside `tree`")


# Regret against information


class GameAtReference(Record, frozen=True, kw_only=True):
    function: str
    arm_weights: Shares
    function_weights: Shares | None = None


class GamesByReference(Record, frozen=True, kw_only=True):
    references: tuple[GameAtReference, ...] = ()
    function: str | None = None
    arm_weights: Shares | None = None
    function_weights: Shares | None = None

    def __post_init__(self) -> None:
        if self.function is None:
            self.check_absent(("arm_weights", "function_weights"), _NO_HARDEST)


class ReferenceBox(Record, frozen=True, kw_only=True):
    """It is split where the `function` has the weight `cut`, or else it has `arm_weights`."""

    function: str | None = None
    cut: Fraction | None = None
    arm_weights: Shares | None = None

    def __post_init__(self) -> None:
        self.check_one_of("function", "arm_weights")
        self.check_one_of("cut", "arm_weights")


class MixtureGame(Record, frozen=True, kw_only=True):
    """It is empty if there was no time for the game. The last two keys are for the worst reference."""

    arm_weights: Shares | None = None
    function_weights: Shares | None = None
    reference: Shares | None = None
    boxes: Annotated[tuple[ReferenceBox, ...], NOT_EMPTY] | None = None


class Allocation(Record, frozen=True, kw_only=True):
    """`value` is the least cost for this function, if there was time to find it."""

    function: str
    pulls: Shares
    answer: str | None = None
    value: Fraction | None = None


class Rivals(Record, frozen=True, kw_only=True):
    function_weights: Shares
    answer: str | None = None


class Allocations(Record, frozen=True, kw_only=True):
    allocations: tuple[Allocation, ...] = ()
    function: str | None = None
    pulls: Shares | None = None
    answer: str | None = None
    value: Fraction | None = None
    rivals: tuple[Rivals, ...] | None = None

    def __post_init__(self) -> None:
        if self.function is None:
            self.check_absent(("pulls", "answer", "value", "rivals"), _NO_HARDEST)
