"""CBC, as bundled with PuLP. PuLP writes the model; the process is ours, so that it can be stopped."""

import math
import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from banditdim.formulations.models import Model, as_pulp
from banditdim.instances.errors import SolverError
from banditdim.instances.messages import Option
from banditdim.instances.wording import printable
from banditdim.solver.backends import child
from banditdim.solver.backends.child import private_folder, unwritable
from banditdim.solver.backends.solution import Ending, Solution
from banditdim.solver.search.budget import Budget, OutOfTime

_HIGHS = Option("solver", "highs")
_NUMBER = r"(-?\d+\.?\d*(?:e[+-]?\d+)?)"


def executable() -> str:
    import pulp

    return str(pulp.PULP_CBC_CMD.pulp_cbc_path)


@contextmanager
def started(model: Model, budget: Budget, cutoff: float | None, nodes: int) -> Iterator["Cbc"]:
    """It runs in a private folder and names its files relatively, so spaces above do no harm."""
    with private_folder() as folder:
        try:
            _write(model, folder / "model.mps", budget)
            log = (folder / "log").open("wb")
        except OSError as error:
            raise unwritable(str(folder.parent), error) from None
        seconds = min(budget.remaining, 1e8)
        limit = time.monotonic() + seconds
        command = [executable(), *_arguments(model, seconds, cutoff, nodes)]
        try:
            with log:
                process = child.Child(
                    command, folder, cwd=folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log
                )
        except OSError as error:
            budget.solver_failed(
                f"CBC could not be started: {error.strerror}. Reinstall pulp>=3.3.2,<4, or pass ", _HIGHS, "."
            )
        try:
            yield Cbc(process, folder, model, limit)
        finally:
            process.end()


def _write(model: Model, path: Path, budget: Budget) -> None:
    began = time.monotonic()
    problem = as_pulp(model, budget.check)
    # Writing cannot be broken off, and takes up to five times as long as building.
    if 5 * (time.monotonic() - began) > budget.remaining + 0.5:
        raise OutOfTime
    problem.writeMPS(str(path))
    budget.check()


def _arguments(model: Model, seconds: float, cutoff: float | None, nodes: int) -> list[str]:
    # Preprocessing has returned wrong optima, and reports a time-out as infeasibility.
    words = f"model.mps -timeMode elapsed -seconds {seconds + 0.001:.3f} -preprocess off"
    if nodes:
        words += f" -heuristicsOnOff off -cuts off -strong 0 -trust 0 -maxNodes {nodes}"
    if cutoff is not None and model.integers:
        words += f" -cutoff {cutoff!r}"
    words += " -ratioGap 0 -solve" if model.integers else " -initialSolve -basisOut basis"
    return [*words.split(), "-printingOptions", "all", "-solution", "solution"]


class Cbc:
    """One run of CBC, whose own time limit falls at the `limit` of `time.monotonic`."""

    def __init__(self, process: child.Child, folder: Path, model: Model, limit: float) -> None:
        self._child = process
        self._folder = folder
        self._model = model
        self._limit = limit

    def has_ended(self, seconds: float) -> bool:
        return self._child.has_ended(seconds)

    def result(self) -> Solution:
        """What CBC found; call it once the process has ended."""
        if self._child.process.returncode != 0:
            last = self._log().strip().rpartition("\n")[2][-200:]
            printing = f" after printing {last!r}" if last else ""
            raise SolverError(f"CBC {self._child.ending}{printing}. Run it again, or try ", _HIGHS, ".")
        try:
            return self._read()
        except (OSError, ValueError, IndexError):
            folder = printable(str(self._folder.parent))
            raise SolverError(
                f"CBC ended without a readable solution. Is the temporary folder {folder} full? If not, try ",
                _HIGHS,
                ".",
            ) from None

    def so_far(self) -> Solution:
        """CBC's log is buffered until it ends, so it is asked to end, not killed."""
        self._child.interrupt()
        self._child.has_ended(child.GRACE_SECONDS)
        self._limit = -math.inf
        with suppress(OSError, ValueError, IndexError):
            return self._read()
        return Solution(Ending.STOPPED, bound=self._bound())

    def _log(self) -> str:
        return (self._folder / "log").read_text(encoding="utf-8", errors="replace")

    def _read(self) -> Solution:
        verdict, *lines = (self._folder / "solution").read_text(encoding="ascii").splitlines()
        values = np.zeros(len(self._model.costs))
        duals = np.zeros(len(self._model.constraints))
        if len(lines) != len(values) + len(duals):
            raise ValueError(verdict)
        for line in lines:
            name, value, price = line.split()[-3:]
            if name[0] == "x":
                values[int(name[1:])] = float(value)
            else:
                duals[int(name[1:])] = float(price)
        # No verdict given at the time limit is believed: a time-out can read as either of the others.
        if verdict.startswith("Stopped") or time.monotonic() >= self._limit:
            whole = values[: self._model.integers]
            is_whole = len(whole) > 0 and np.allclose(whole, whole.round(), atol=1e-5)
            is_usable = is_whole and "no integer" not in verdict
            return Solution(Ending.STOPPED, values if is_usable else None, self._bound())
        if verdict.startswith(("Infeasible", "Integer infeasible")):
            return Solution(Ending.INFEASIBLE, bound=math.inf)
        if not verdict.startswith("Optimal"):
            raise ValueError(verdict)
        objective = float(verdict.split()[-1])
        if self._model.integers:
            return Solution(Ending.OPTIMAL, values, objective)
        # The file pairs each basic variable with a tight constraint.
        basis = (self._folder / "basis").read_text("ascii")
        pairs = re.findall(r"^ X[UL] +x(\d+) +r(\d+)", basis, re.MULTILINE)
        basic = tuple(int(variable) for variable, _ in pairs)
        tight = tuple(int(constraint) for _, constraint in pairs)
        return Solution(Ending.OPTIMAL, values, objective, duals, basic, tight)

    def _bound(self) -> float:
        """The lower bound so far, which appears only in the log, rounded."""
        found = re.findall(rf"Cbc00(?:10|05)I.*best possible {_NUMBER}", self._log())
        bound = float(found[-1]) if found else -math.inf
        return bound - 1e-5 * abs(bound) if abs(bound) < 1e20 else -math.inf
