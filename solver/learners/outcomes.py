"""What `simulate` returns. Counts and regrets of answers are exact; intervals and curves are doubles."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from banditdim.instances.display import Displayed
from banditdim.instances.wording import listed
from banditdim.solver.documents.kinds import FORMAT, Instance
from banditdim.solver.documents.values import json_text
from banditdim.solver.learners.plans import Guarantee, LowerBound


@dataclass(frozen=True)
class Record:
    """Some runs. Regret is that of the answer, and None if the answer was ever a missing cell."""

    runs: int
    worst_pulls: int
    mean_pulls: Fraction
    worst_regret: Fraction | None
    mean_regret: Fraction | None
    success_rate: Fraction


@dataclass(frozen=True)
class RegretCurve:
    """Cumulative regret: its mean over the runs, the 10th and 90th percentiles, and the worst function's."""

    rounds: tuple[int, ...]
    mean: tuple[float, ...]
    low: tuple[float, ...]
    high: tuple[float, ...]
    worst: tuple[float, ...]


@dataclass(frozen=True)
class TracedPull:
    """Under noise, the reward is the mean of `times` pulls and no row is ever ruled out.

    If the table has labels, the learner saw only the `label`.
    """

    arm: str
    times: int
    reward: Fraction | float | None
    possible: tuple[str, ...] | None
    label: str | None = None


@dataclass(frozen=True)
class Trace:
    truth: str
    pulls: tuple[TracedPull, ...]
    total: int
    answer: str


@dataclass(frozen=True)
class Outcome(Record):
    """`broken` names the functions on which a guarantee that leaves nothing to chance failed."""

    learner: str
    success_interval: tuple[float, float]
    guarantee: Guarantee
    lower_bound: LowerBound | None
    broken: tuple[str, ...]
    functions: Mapping[str, Record] = field(repr=False)
    cumulative_regret: RegretCurve | None = field(repr=False)
    trace: Trace | None = field(repr=False)


@dataclass(frozen=True, repr=False)
class Simulation(Displayed):
    """What `simulate` returns.

    Attributes
    ----------
    learners : tuple
        For each `learner`: its `runs`, `worst_pulls`, `mean_pulls`, `worst_regret`, `mean_regret`,
        `success_rate` and `guarantee`, and if they were asked for, its `cumulative_regret` and `trace`.
    minimax_regret : Fraction or None
        With a horizon, the least regret that any learner can expect on its worst function, if it is known.
    settings : mapping
        The parameters, the noise and the seed.
    """

    settings: Mapping[str, Any]
    learners: tuple[Outcome, ...]
    minimax_regret: Fraction | None
    _instance: Instance = field(compare=False)

    def to_json(self) -> str:
        """The document that `simulate --json` prints."""
        entries = {name: getattr(self, name) for name in ("settings", "learners", "minimax_regret")}
        return json_text({"format": FORMAT, "instance": self._instance, **entries})

    def __repr__(self) -> str:
        return f"<Simulation: {listed([outcome.learner for outcome in self.learners])}>"


def minimax_measure(noise: str | None) -> str | None:
    """The measure that a simulation's `minimax_regret` is a value of, if there is one under this noise."""
    return {None: "minimax-regret", "bernoulli": "noisy-minimax-regret"}.get(noise)


def wilson(rate: Fraction, runs: int) -> tuple[float, float]:
    """Wilson's 95% interval for a share."""
    pad = 1.96**2 / runs
    centre = (rate + pad / 2) / (1 + pad)
    half = math.sqrt(pad * rate * (1 - rate) + pad**2 / 4) / (1 + pad)
    # Rounding must not leave the share itself outside.
    low = min(centre - half, float(rate))
    high = max(centre + half, float(rate))
    return max(0.0, low), min(1.0, high)
