"""Core-guided MaxSAT for a small cover or a proof, in this process. Variables are columns, counted from 1."""

import tempfile
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from banditdim.instances.wording import printable
from banditdim.solver.search.budget import Budget, Undecided

Rows = Sequence[Sequence[int]]

_CONFLICTS_FOR_A_CORE = 1000
_CONFLICTS_TO_SHRINK = 100


@dataclass(frozen=True)
class CoreProof:
    """The cores, and the learnt clauses that imply them, as docs/proofs.md lays down."""

    cores: list[list[int]]
    clauses: list[list[int]]


def least_cover_below(rows: Rows, width: int, size: int, conflicts: int, budget: Budget) -> list[int] | None:
    """A least cover, if it has fewer than `size` columns. It is `Undecided` after so many `conflicts`."""
    from pysat.solvers import Solver

    with Solver(name="g3", bootstrap_with=rows) as solver:
        if _CoreSearch(solver, width, conflicts, budget).cores(rows, size) is not None:
            return None
        used = {variable for row in rows for variable in row}
        return sorted(used.intersection(solver.get_model()))


def proof_of_no_cover(rows: Rows, width: int, size: int, conflicts: int, budget: Budget) -> CoreProof | None:
    """A proof that no `size` columns hit all the rows, or None if they do.

    It is `Undecided` after so many `conflicts`. PySAT keeps the proof in a temporary file.
    """
    from pysat.solvers import Solver

    try:
        solver = Solver(name="g3", bootstrap_with=rows, with_proof=True)
    except OSError:
        raise _lost_proof() from None
    with solver:
        search = _CoreSearch(solver, width, conflicts, budget)
        cores = search.cores(rows, size + 1)
        return None if cores is None else CoreProof(cores, search.learnt_clauses())


def _lost_proof() -> Undecided:
    folder = printable(tempfile.tempdir or "of the system")
    warnings.warn(
        f"a SAT solver could not write its proof in the temporary folder {folder}, so a slower method "
        "takes over. Make room there, or set TMPDIR to another",
        stacklevel=1,
    )
    return Undecided()


class _CoreSearch:
    def __init__(self, solver: Any, variables: int, conflicts: int, budget: Budget) -> None:
        self._solver = solver
        self._variables = variables
        self._conflicts = conflicts
        self._budget = budget

    def cores(self, rows: Rows, count: int) -> list[list[int]] | None:
        """So many cores, each of which costs one more column; or None if there are fewer."""
        # Each paid variable comes with its counter's higher outputs, which wait until it has been in a core.
        paid: dict[int, list[int]] = {variable: [] for variable in sorted({v for row in rows for v in row})}
        cores: list[list[int]] = []
        while len(cores) < count:
            core = self._small_core(list(paid))
            if core is None:
                return None
            cores.append(core)
            waiting = [paid.pop(variable) for variable in core]
            waiting.append(self._counter(core)[1:])
            for outputs in waiting:
                if outputs:
                    paid[outputs[0]] = outputs[1:]
        return cores

    def learnt_clauses(self) -> list[list[int]]:
        """PySAT ignores a write that fails. So the solver learns one last clause, which has to be there."""
        marker = self._variables + 1
        self._solver.add_clause([marker, marker + 1])
        self._solver.add_clause([marker, -(marker + 1)])
        self._solver.conf_budget(_CONFLICTS_FOR_A_CORE)
        self._solver.solve_limited([-marker], expect_interrupt=True)
        lines = self._solver.get_proof()
        if f"{marker} 0" not in lines:
            raise _lost_proof()
        additions = (line for line in lines[: lines.index(f"{marker} 0")] if not line.startswith("d"))
        clauses = ([int(word) for word in line.split()[:-1]] for line in additions)
        return [clause for clause in clauses if clause]

    def _can_all_be_false(self, variables: list[int], conflicts: int) -> bool | None:
        """None if that is still open after so many conflicts."""
        self._budget.check()
        if self._solver.accum_stats()["conflicts"] > self._conflicts:
            raise Undecided
        self._solver.conf_budget(conflicts)
        # Expecting an interrupt leaves SIGINT to Python.
        outcome: bool | None = self._solver.solve_limited([-v for v in variables], expect_interrupt=True)
        return outcome

    def _last_core(self) -> list[int]:
        return sorted(-literal for literal in self._solver.get_core())

    def _small_core(self, variables: list[int]) -> list[int] | None:
        """A few of the variables that cannot all be false; or None if they all can."""
        outcome = None
        while outcome is None:
            outcome = self._can_all_be_false(variables, _CONFLICTS_FOR_A_CORE)
        if outcome:
            return None
        core = self._last_core()
        for variable in core.copy():
            if variable not in core or len(core) == 1:
                continue
            others = [other for other in core if other != variable]
            if self._can_all_be_false(others, _CONFLICTS_TO_SHRINK) is False:
                core = self._last_core()
        return core

    def _counter(self, inputs: list[int]) -> list[int]:
        """A totalizer, whose j-th output is true if at least j inputs are."""
        if len(inputs) == 1:
            return inputs
        middle = len(inputs) // 2
        left = self._counter(inputs[:middle])
        right = self._counter(inputs[middle:])
        outputs = [self._variables + place for place in range(1, len(inputs) + 1)]
        self._variables += len(inputs)
        for j, right_output in enumerate(right, 1):
            self._solver.add_clause([outputs[j - 1], -right_output])
        for i, left_output in enumerate(left, 1):
            self._solver.add_clause([outputs[i - 1], -left_output])
            for j, right_output in enumerate(right, 1):
                self._solver.add_clause([outputs[i + j - 1], -left_output, -right_output])
        return outputs
