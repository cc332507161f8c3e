"""What `choose` and `sweep` return. A regret of None stands for a task on which the arms have no value."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

from banditdim.formulations.regrets import Regret
from banditdim.instances.display import Displayed
from banditdim.instances.numbers import rounded
from banditdim.instances.wording import counted
from banditdim.solver.results.result import FORMAT, Result, Status, entry_of
from banditdim.solver.results.witness import plain


def finite(regret: Regret) -> Fraction | None:
    return regret if isinstance(regret, Fraction) else None


@dataclass(frozen=True)
class Figures:
    """How some arms do. Over several splits, a count is their mean.

    `epsilon` is the worst regret. `covered` counts the tasks with a good arm, if a tolerance was given, and
    `solved` those on which some arm finished. `score` is the mean of the best cell, and `gap_closed` its
    share of the way from the arm with the best mean to the virtual best.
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
class ObjectiveBounds:
    """Proved bounds on the least value of one of the figures. The chosen arms attain `upper`."""

    objective: str
    status: Status
    lower: Fraction
    upper: Fraction | None

    @classmethod
    def of(cls, objective: str, lower: Regret, upper: Fraction | int | None) -> "ObjectiveBounds":
        status = Status.OPTIMAL if lower == upper else Status.BOUNDED
        return cls(objective, status, Fraction(lower), None if upper is None else Fraction(upper))


def are_proved(*bounds: ObjectiveBounds | None) -> bool:
    return all(each.status is Status.OPTIMAL for each in bounds if each is not None)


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
    """The arms that were chosen without seeing these functions.

    `order` has `arms` as they would be tried, and `adaptive_arms` has the pulls for each function.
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
class HeldOutScore(Figures):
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
    chosen: HeldOutScore
    greedy: HeldOutScore | None
    folds: tuple[Fold, ...]
    not_reached: tuple[int, ...]
    mean_greedy: HeldOutScore | None
    single_best: HeldOutScore
    adaptive: HeldOutScore | None
    virtual_best: Fraction | None
    repeats: int
    is_random: bool
    left_out: tuple[str, ...]


@dataclass(frozen=True, repr=False)
class Choice(Score, Displayed):
    """What `choose` returns. A regret is None if the arms have no value on a task that counts.

    Attributes
    ----------
    arms : tuple of str
        The chosen arms.
    order : tuple
        Each `arm` in the order to try them, with the `mean_regret` so far.
    size : int
        The number of arms.
    epsilon, mean_regret : Fraction or None
        The worst regret and the mean regret.
    cost : Fraction or None
        The total cost, if costs were given.
    score, virtual_best : Fraction
        The mean of the best reward among the chosen arms, and among all arms.
    gap_closed : Fraction or None
        The share of the way from the best single arm to the virtual best.
    covered, solved : int
        The number of tasks with a good arm, if `epsilon` was given, and with a run that finished.
    is_optimal : bool
        Whether the choice is proved to be the best.
    least, tie_break : object or None
        The `lower` and `upper` bounds on the objective, and on the mean regret among its optima.
    tasks : tuple
        For each task: its name as `function`, the `arm` that serves it, and its `regret`.
    let_go : tuple of str
        The tasks that `coverage` leaves out.
    in_every_optimum, undecided : tuple of str
        The arms that no optimal choice lacks, and those for which that is not known.
    greedy, single_best, mean_greedy, mean_single_best : object or None
        The baselines, by the objective and by the mean, with the same figures.
    held_out : object or None
        With `folds`, the figures of `chosen`, `adaptive` and the baselines on tasks that were held out.
    conditions : mapping
        What was asked.
    seconds : float
        The time that it took.
    """

    least: ObjectiveBounds | None
    tie_break: ObjectiveBounds | None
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
        return self.least is not None and are_proved(self.least, self.tie_break)

    @property
    def scope(self) -> str:
        tasks = counted(len(self.tasks), "task")
        return f"The guarantee holds only for the {tasks} in the table, not for new ones."

    def to_json(self) -> str:
        """The document that `choose --json` prints."""
        # A table may have very many tasks, and this is quicker than `plain`.
        tasks = [
            {"function": task.function, "arm": task.arm, "regret": plain(task.regret)} for task in self.tasks
        ]
        body = plain(replace(self, tasks=())) | {"tasks": tasks}
        least = body.pop("least") or dict.fromkeys(("objective", "status", "lower", "upper"))
        head = {"format": FORMAT, "instance": self._instance, "arms": self.arms, "size": self.size}
        return json.dumps(head | least | body | {"scope": self.scope, "seconds": round(self.seconds, 3)})

    def __repr__(self) -> str:
        worst = "unbounded" if self.epsilon is None else rounded(self.epsilon)
        parts = [counted(self.size, "arm"), f"worst regret {worst}"]
        if self.least is not None:
            parts.append("optimal" if self.is_optimal else "bounded")
        return f"<Choice: {', '.join(parts)}>"


@dataclass(frozen=True, repr=False)
class SweepStep(Result):
    """The result at one value of the parameter."""

    @property
    def epsilon(self) -> Fraction:
        return Fraction(self.parameters["epsilon"])


@dataclass(frozen=True, repr=False)
class Sweep(Displayed):
    """What `sweep` returns.

    Attributes
    ----------
    measure, over : str
        The measure, and the parameter that varies.
    steps : tuple of Result
        The result at each value, which is among its `parameters`.
    is_curve : bool
        Whether each step holds from its ε up to the next step's, and not only at its own value.
    is_optimal : bool
        Whether every step is proved.
    seconds : float
        The time that it took.
    """

    measure: str
    steps: tuple[SweepStep, ...]
    is_curve: bool
    seconds: float = field(compare=False)
    _instance: Mapping[str, Any] = field(compare=False)
    over: str = "epsilon"

    @property
    def is_optimal(self) -> bool:
        return all(step.is_optimal for step in self.steps)

    def to_json(self) -> str:
        """The document that `sweep --json` prints."""
        starts = [plain(step.parameters[self.over]) for step in self.steps]
        steps = []
        for step, start, end in zip(self.steps, starts, [*starts[1:], None], strict=True):
            extent = {self.over: start, "until": end} if self.is_curve else {self.over: start}
            steps.append(extent | entry_of(step))
        return json.dumps(
            {
                "format": FORMAT,
                "instance": self._instance,
                "measure": self.measure,
                "over": self.over,
                "is_curve": self.is_curve,
                "steps": steps,
                "seconds": round(self.seconds, 3),
            }
        )

    def __repr__(self) -> str:
        standing = "optimal" if self.is_optimal else "bounded"
        return f"<Sweep: {self.measure}, {counted(len(self.steps), 'step')}, {standing}>"
