"""Running a kernel in slices, so that Python keeps the deadline."""

import ctypes
import time
from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

from banditdim.solver.kernels import machine_code
from banditdim.solver.kernels.words import PAUSED, UNTIL, WORK
from banditdim.solver.search.budget import Effort, Undecided

_INTERPRETED_SLICE, _COMPILED_SLICE = 20_000, 5_000_000
_interpreted_steps = 0


class Runner:
    """A kernel and its arrays. It takes the same steps in both forms, so it can change form at any pause.

    `stride` is the most work between two chances to pause. Python integers, in an array of objects, can only
    be interpreted.
    """

    def __init__(self, kernel: Callable[..., int], stride: int, *arrays: NDArray[Any]) -> None:
        for array, kind in zip(arrays, machine_code.types_of(kernel), strict=True):
            assert array.flags.c_contiguous and array.dtype in (kind, object)
        self._kernel, self.stride, self._arrays = kernel, stride, arrays
        self._can_compile = not any(array.dtype == object for array in arrays)
        self._views: list[Any] = [
            each.ravel() if each.dtype == object else each.ravel().data for each in arrays
        ]
        self._pointers: list[ctypes.c_void_p] = []

    def run(self, effort: Effort) -> int:
        """How the kernel ends. If the effort runs out first, it can be run again."""
        global _interpreted_steps
        state, budget = self._views[0], effort.budget
        while effort.steps >= self.stride:
            budget.check()
            began, patience = int(state[WORK]), budget.strategy.interpreted_steps
            compiled = self._compiled(patience)
            if compiled is None and self._can_compile and self.stride > patience and machine_code.is_coming():
                time.sleep(0.02)  # One interpreted stride could outlast the deadline.
                continue
            allowed = min(effort.steps - self.stride + 1, _COMPILED_SLICE if compiled else _INTERPRETED_SLICE)
            state[UNTIL] = began + int(allowed)
            ending = compiled(*self._pointers) if compiled else self._kernel(*self._views)
            effort.steps -= state[WORK] - began
            _interpreted_steps += 0 if compiled else state[WORK] - began
            if ending != PAUSED:
                return ending
        raise Undecided

    def _compiled(self, patience: float) -> Callable[..., int] | None:
        global _interpreted_steps
        if not self._can_compile or _interpreted_steps + self.stride <= patience:
            return None
        _interpreted_steps += self.stride  # So that every later kernel takes the machine code too.
        self._pointers = self._pointers or [ctypes.c_void_p(array.ctypes.data) for array in self._arrays]
        return machine_code.of(self._kernel)
