"""Running a kernel in slices, so that Python keeps the deadline.

A kernel is a function `kernel(*data, position, steps) -> (outcome, work, position)`. Its data are arrays and
numbers, grouped in named tuples. It allocates nothing and reads arrays one item at a time. Once its work has
reached `steps` it returns PAUSED, and called again with the position that it gave, it goes on as if it had
never stopped. It takes the same steps interpreted and compiled, so it can change form at any pause.
One that is called for many small searches takes no enum, since numba is slow to find the type of one.
"""

from collections.abc import Callable, Hashable
from enum import IntEnum
from typing import Any, Generic, TypeVar

import numpy as np

from banditdim.solver.search.budget import Budget, Effort, Undecided

Position = TypeVar("Position")

_INTERPRETED_SLICE = 20_000
_COMPILED_SLICE = 5_000_000
"""Either is about a hundredth of a second."""

_interpreted_steps = 0
"""Of all kernels in this process, since importing numba is paid only once."""


class Outcome(IntEnum):
    PAUSED = 0
    FOUND = 1
    EXHAUSTED = 2
    FULL = 3
    """An array that the kernel fills has no more room."""


class Runner(Generic[Position]):
    """A kernel with its data. `stride` is about the most work between two chances to pause.

    Python's integers, in an array of objects, can only be interpreted. If the arrays may be of other
    types from run to run, the `variant` says of which. If the processor takes many items in one step of the
    work, the interpreter needs `interpreted_cost` steps for it.
    """

    def __init__(
        self,
        kernel: Callable[..., tuple[Outcome, int, Position]],
        data: tuple[Any, ...],
        position: Position,
        stride: int = 1,
        can_compile: bool = True,
        variant: Hashable = None,
        interpreted_cost: int = 1,
    ) -> None:
        self.position = position
        self.stride = stride
        self.work = 0
        self._kernel = kernel
        self._data = data
        self._can_compile = can_compile
        self._variant = variant
        self._interpreted_cost = interpreted_cost
        self._views: tuple[Any, ...] | None = None

    def run(self, effort: Effort) -> Outcome:
        """How the kernel ends. If the effort runs out first, it can be run again."""
        while effort.steps >= self.stride:
            effort.budget.check()
            outcome, work, self.position = self._slice(effort.steps - self.stride + 1, effort.budget)
            self.work += work
            effort.steps -= work
            if outcome is not Outcome.PAUSED:
                return outcome
        raise Undecided

    def _slice(self, most: float, budget: Budget) -> tuple[Outcome, int, Position]:
        global _interpreted_steps
        next_steps = self.stride * self._interpreted_cost
        if self._can_compile and _interpreted_steps + next_steps > budget.strategy.interpreted_steps:
            from banditdim.solver.kernels import compiling

            _interpreted_steps += next_steps  # From now on, smaller searches are compiled too.
            if compiling.is_enabled():
                arguments = (*self._data, self.position, int(min(most, _COMPILED_SLICE)))
                return compiling.compiled(self._kernel, self._variant, arguments, budget)(*arguments)
        if self._views is None:
            self._views = tuple(_view_of(part) for part in self._data)
        outcome, work, position = self._kernel(*self._views, self.position, min(most, _INTERPRETED_SLICE))
        _interpreted_steps += work * self._interpreted_cost
        return outcome, work, position


def _view_of(part: Any) -> Any:
    """A memoryview gives Python's own integers, which the interpreter handles far faster than NumPy's."""
    if isinstance(part, tuple):
        return type(part)(*(_view_of(field) for field in part))
    if isinstance(part, np.ndarray) and part.dtype != object:
        return part.data
    return part
