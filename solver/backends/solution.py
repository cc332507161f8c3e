"""What a floating-point solver proposes. The engines check it exactly before they use it."""

import math
from dataclasses import dataclass
from enum import Enum, auto

from banditdim.instances.arrays import Floats


class Ending(Enum):
    OPTIMAL = auto()
    INFEASIBLE = auto()  # With a cutoff: nothing is better than it.
    STOPPED = auto()


@dataclass(frozen=True, eq=False)
class Solution:
    """`bound` is a lower bound on the objective. An LP also gives duals and its basis."""

    ending: Ending
    values: Floats | None = None
    bound: float = -math.inf
    duals: Floats | None = None
    basic_columns: tuple[int, ...] = ()
    tight_rows: tuple[int, ...] = ()
