"""What `choose` returns. A regret of None stands for a task on which the arms have no value."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

from banditdim.formulations.regrets import Regret
from banditdim.instances.errors import counted
from banditdim.instances.numbers import rounded
from banditdim.solver.result import FORMAT, Status
from banditdim.solver.witness import plain


def finite(regret: Regret) -> Fraction | None:
    return regret if isinstance(regret, Fraction) else None


@dataclass(frozen=True)
class Figures:
    """`epsilon` is the worst regret. `covered` counts the tasks with a good arm, if a tolerance was given."""

    epsilon: Fraction | None
    mean_regret: Fraction | None
    covered: int | None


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
class Fold:
    """The arms that were chosen without seeing these functions."""

    functions: tuple[str, ...]
    arms: tuple[str, ...]
    greedy_arms: tuple[str, ...] | None
    status: Status


@dataclass(frozen=True)
class HeldOut:
    """Each task scored by the arms that were chosen without its fold.

    `not_reached` numbers, from 1, the folds that there was no time for. Their tasks are in no figure.
    """

    seed: int
    chosen: Figures
    greedy: Figures | None
    folds: tuple[Fold, ...]
    not_reached: tuple[int, ...]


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
