"""What `choose` returns. A regret of None stands for a task on which the arms have no value."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

from banditdim.formulations.regrets import Regret
from banditdim.instances.numbers import rounded
from banditdim.instances.wording import counted
from banditdim.solver.result import FORMAT, Status
from banditdim.solver.witness import plain


def finite(regret: Regret) -> Fraction | None:
    return regret if isinstance(regret, Fraction) else None


@dataclass(frozen=True)
class Figures:
    """`epsilon` is the worst regret. `covered` counts the tasks with a good arm, if a tolerance was given,
    and `solved` those on which some arm finished. Over several splits, a count is their mean.

    `score` is the mean of the best cell, and `gap_closed` its share of the way from the arm with the best
    mean to the virtual best.
    """

    epsilon: Fraction | None
    mean_regret: Fraction | None
    covered: int | Fraction | None
    score: Fraction | None
    solved: int | Fraction
    gap_closed: Fraction | None


@dataclass(frozen=True)
class Score(Figures):
    arms: tuple[str, ...]
    size: int
    cost: Fraction | None


@dataclass(frozen=True)
class Least:
    """Proved bounds on the least value of one of the figures. The chosen arms attain `upper`."""

    objective: str
    status: Status
    lower: Fraction
    upper: Fraction | None

    @classmethod
    def of(cls, objective: str, lower: Regret, upper: Fraction | int | None) -> "Least":
        status = Status.OPTIMAL if lower == upper else Status.BOUNDED
        return cls(objective, status, Fraction(lower), None if upper is None else Fraction(upper))


@dataclass(frozen=True)
class Served:
    function: str
    arm: str | None
    regret: Fraction | None


@dataclass(frozen=True)
class Tried:
    """An arm, and the mean regret once it and those before it have been tried."""

    arm: str
    mean_regret: Fraction | None


@dataclass(frozen=True)
class Fold:
    """The arms that were chosen without seeing these functions. `order` has `arms` as they would be tried,
    and `adaptive_arms` has the pulls for each function.
    """

    functions: tuple[str, ...]
    arms: tuple[str, ...]
    greedy_arms: tuple[str, ...] | None
    status: Status
    split: int
    order: tuple[str, ...]
    mean_greedy_arms: tuple[str, ...] | None
    single_best_arm: str
    adaptive_arms: tuple[tuple[str, ...], ...] | None


@dataclass(frozen=True)
class Difference:
    """Mean regret less that of the mean-greedy portfolio, on the same tasks. Noise is two standard errors."""

    mean: Fraction
    standard_error: float | None
    is_within_noise: bool


@dataclass(frozen=True)
class Unseen(Figures):
    """One way of choosing, on tasks that it had not seen. `curve` has the mean regret after each pull."""

    unsolved: int | Fraction
    difference: Difference | None
    curve: tuple[Fraction | None, ...]


@dataclass(frozen=True)
class HeldOut:
    """Each task scored by the arms that were chosen without its fold.

    `not_reached` numbers, from 1, the folds that there was no time for. Their tasks are in no figure. Those
    that are `left_out` had no value under some portfolio, and so are only in the counts.
    """

    seed: int
    chosen: Unseen
    greedy: Unseen | None
    folds: tuple[Fold, ...]
    not_reached: tuple[int, ...]
    mean_greedy: Unseen | None
    single_best: Unseen
    adaptive: Unseen | None
    virtual_best: Fraction | None
    repeats: int
    is_random: bool
    left_out: tuple[str, ...]


@dataclass(frozen=True, repr=False)
class Choice(Score):
    """A portfolio. `least` bounds the objective and `tie_break` the mean regret among its optima."""

    least: Least | None
    tie_break: Least | None
    conditions: Mapping[str, Any]
    tasks: tuple[Served, ...]
    let_go: tuple[str, ...]
    in_every_optimum: tuple[str, ...]
    undecided: tuple[str, ...]
    greedy: Score | None
    single_best: Score
    held_out: HeldOut | None
    mean_greedy: Score | None
    mean_single_best: Score
    virtual_best: Fraction
    order: tuple[Tried, ...]
    seconds: float = field(compare=False)
    _instance: Mapping[str, Any] = field(compare=False)

    @property
    def is_optimal(self) -> bool:
        """Whether both the objective and the tie-break are proved."""
        return self.least is not None and all(
            part.status is Status.OPTIMAL for part in (self.least, self.tie_break) if part
        )

    @property
    def scope(self) -> str:
        tasks = counted(len(self.tasks), "task")
        return f"The guarantee holds only for the {tasks} in the table, not for new ones."

    def to_json(self) -> str:
        """The document that `choose --json` prints."""
        tasks = [{"function": t.function, "arm": t.arm, "regret": plain(t.regret)} for t in self.tasks]
        body = plain(replace(self, tasks=())) | {"tasks": tasks}
        least = body.pop("least") or dict.fromkeys(("objective", "status", "lower", "upper"))
        head = {"format": FORMAT, "instance": self._instance, "arms": self.arms, "size": self.size}
        return json.dumps(head | least | body | {"scope": self.scope, "seconds": round(self.seconds, 3)})

    def __repr__(self) -> str:
        worst = "unbounded" if self.epsilon is None else rounded(self.epsilon)
        standing = f", {'optimal' if self.is_optimal else 'bounded'}" if self.least else ""
        return f"<Choice: {counted(self.size, 'arm')}, worst regret {worst}{standing}>"
