"""What `choose` and `sweep` return. A regret of None stands for a task on which the arms have no value."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from msgspec import UNSET
from msgspec.structs import replace

from banditdim.formulations.regrets import Regret
from banditdim.instances.display import Displayed
from banditdim.instances.numbers import rounded
from banditdim.instances.wording import counted
from banditdim.solver.documents import kinds
from banditdim.solver.documents.choices import Conditions, HeldOut, Least, Objective, Score, Served, Tried
from banditdim.solver.documents.results import Status
from banditdim.solver.documents.values import fields_of, json_text
from banditdim.solver.results.result import Result, entry_of


def finite(regret: Regret) -> Fraction | None:
    return regret if isinstance(regret, Fraction) else None


def bounds_on(objective: Objective, lower: Regret, upper: Fraction | int | None) -> Least:
    return Least(
        objective=objective,
        status=Status.OPTIMAL if lower == upper else Status.BOUNDED,
        lower=Fraction(lower),
        upper=None if upper is None else Fraction(upper),
    )


def are_proved(*bounds: Least | None) -> bool:
    return all(each.status is Status.OPTIMAL for each in bounds if each is not None)


class Choice(Score, Displayed, frozen=True, kw_only=True, eq=False):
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
    seconds: float
    _instance: kinds.Instance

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
        parts = fields_of(self)
        least = parts.pop("least")
        parts |= dict.fromkeys(Least.__struct_fields__) if least is None else fields_of(least)
        parts["instance"] = parts.pop("_instance")
        parts["conditions"] = Conditions(**self.conditions)
        parts["seconds"] = round(self.seconds, 3)
        return json_text(kinds.Choice(format=kinds.FORMAT, scope=self.scope, **parts))

    def __eq__(self, other: object) -> bool:
        """The time that it took is no part of a choice."""
        return isinstance(other, Choice) and fields_of(self) | {"seconds": 0} == fields_of(other) | {
            "seconds": 0
        }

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
    _instance: kinds.Instance = field(compare=False)
    over: str = "epsilon"

    @property
    def is_optimal(self) -> bool:
        return all(step.is_optimal for step in self.steps)

    def to_json(self) -> str:
        """The document that `sweep --json` prints."""
        starts = [step.parameters[self.over] for step in self.steps]
        steps = tuple(
            replace(entry_of(step), **{self.over: start}, until=end if self.is_curve else UNSET)
            for step, start, end in zip(self.steps, starts, [*starts[1:], None], strict=True)
        )
        document = kinds.Sweep(
            format=kinds.FORMAT,
            instance=self._instance,
            measure=self.measure,
            over=self.over,
            is_curve=self.is_curve,
            steps=steps,
            seconds=round(self.seconds, 3),
        )
        return json_text(document)

    def __repr__(self) -> str:
        standing = "optimal" if self.is_optimal else "bounded"
        return f"<Sweep: {self.measure}, {counted(len(self.steps), 'step')}, {standing}>"
