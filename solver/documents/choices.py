"""The parts of what `choose` prints.

A figure is null where the arms have no value on a task. `UNSET` marks a key that the first release did not
write.
"""

from enum import StrEnum
from fractions import Fraction
from typing import Annotated, TypeAlias

import msgspec
from msgspec import UNSET, UnsetType

from banditdim.solver.documents.results import Status
from banditdim.solver.documents.values import NOT_EMPTY, Names, Natural, Record, Shares, Tally

Arms: TypeAlias = Annotated[Names, NOT_EMPTY]
Positive: TypeAlias = Annotated[int, msgspec.Meta(ge=1)]

CURVE_PULLS = 64
"""The regret after each pull is given for so many pulls."""


class Objective(StrEnum):
    """What is minimized. The values are the keys of those figures."""

    SIZE = "size"
    COST = "cost"
    WORST = "epsilon"
    MEAN = "mean_regret"
    UNCOVERED = "uncovered"
    """The tasks that `covered` does not count."""


class Conditions(Record, frozen=True, kw_only=True):
    """A tolerance, which is `epsilon` and `relative`; or a `size`; or both."""

    epsilon: Fraction | None = None
    relative: Fraction | None = None
    size: Positive | None = None
    coverage: Fraction
    keep: Names
    costs: Shares | None = None
    weights: Shares | None = None

    def __post_init__(self) -> None:
        if (self.epsilon is None) != (self.relative is None) or (self.epsilon is None and self.size is None):
            raise ValueError("Expected `epsilon` with `relative`, or `size`, or all three")
        if not 0 < self.coverage <= 1:
            raise ValueError("`coverage` is not above 0 and at most 1")
        amounts = [self.epsilon or 0, self.relative or 0]
        amounts += (self.costs or {}).values()
        amounts += (self.weights or {}).values()
        if min(amounts) < 0:
            raise ValueError("A tolerance, a cost or a weight is negative")


class Figures(Record, frozen=True, kw_only=True, omit_defaults=False):
    """How some arms do. Over several splits, a count is their mean.

    `epsilon` is the worst regret. `covered` counts the tasks with a good arm, if a tolerance was given, and
    `solved` those on which some arm finished. `score` is the mean of the best cell, and `gap_closed` its
    share of the way from the arm with the best mean to the virtual best.
    """

    epsilon: Fraction | None
    mean_regret: Fraction | None
    covered: Tally | None
    score: Fraction | UnsetType | None = UNSET
    solved: Tally | UnsetType = UNSET
    gap_closed: Fraction | UnsetType | None = UNSET


class Score(Figures, frozen=True, kw_only=True):
    arms: Arms
    size: Natural
    cost: Fraction | None


class Least(Record, frozen=True, kw_only=True):
    """Bounds on the least value of one of the figures. The chosen arms attain `upper`."""

    objective: Objective
    status: Status
    lower: Fraction
    upper: Fraction | None


class Served(Record, frozen=True, kw_only=True):
    function: str
    arm: str | None
    regret: Fraction | None


class Tried(Record, frozen=True, kw_only=True):
    """An arm, and the mean regret once it and those before it have been tried."""

    arm: str
    mean_regret: Fraction | None


class Fold(Record, frozen=True, kw_only=True, omit_defaults=False):
    """The arms that were chosen without seeing these functions.

    `order` has `arms` as they would be tried, and `adaptive_arms` has the pulls for each function.
    """

    functions: Annotated[Names, NOT_EMPTY]
    arms: Arms
    greedy_arms: Arms | None
    status: Status
    split: Positive = 1
    order: Arms | None = None
    mean_greedy_arms: Arms | None = None
    single_best_arm: str | None = None
    adaptive_arms: tuple[Arms, ...] | None = None


class Difference(Record, frozen=True, kw_only=True):
    """Mean regret less that of the mean-greedy portfolio, on the same tasks. Noise is two standard errors."""

    mean: Fraction
    standard_error: float | None
    is_within_noise: bool


class HeldOutScore(Figures, frozen=True, kw_only=True):
    """One way of choosing, on tasks that it had not seen. `curve` has the mean regret after each pull."""

    unsolved: Tally | UnsetType = UNSET
    difference: Difference | None = None
    curve: Annotated[tuple[Fraction | None, ...], msgspec.Meta(max_length=CURVE_PULLS)] = ()


class HeldOut(Record, frozen=True, kw_only=True, omit_defaults=False):
    """Each task scored by the arms that were chosen without its fold.

    `not_reached` numbers, from 1, the folds that there was no time for. Their tasks are in no figure. Those
    that are `left_out` had no value under some portfolio, and so are only in the counts.
    """

    seed: int
    folds: Annotated[tuple[Fold, ...], NOT_EMPTY]
    chosen: HeldOutScore
    greedy: HeldOutScore | None
    mean_greedy: HeldOutScore | None = None
    single_best: HeldOutScore | None = None
    adaptive: HeldOutScore | None = None
    virtual_best: Fraction | UnsetType | None = UNSET
    not_reached: tuple[Positive, ...] = ()
    repeats: Positive = 1
    is_random: bool | None = None
    left_out: Names | None = None
