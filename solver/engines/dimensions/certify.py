"""Proofs for the classical dimensions. Each repeats its search at the known value, and keeps what
it tried.
"""

import math
from collections.abc import Callable, Hashable, Sequence

import numpy as np

from banditdim.formulations.bitsets import everything
from banditdim.formulations.problems import Subset
from banditdim.instances.arrays import Ints
from banditdim.instances.errors import SolverError
from banditdim.solver.engines.cover.branching import Branching
from banditdim.solver.proofs import Step
from banditdim.solver.search.budget import Budget, Effort
from banditdim.solver.search.recursion import Recursion, trampoline
from banditdim.solver.symmetry import symmetries

_FALSE = "A bound that a search reported is false: its proof ran into a counterexample."


def for_each_row(cells: Ints, rows: Ints, refute: Callable[[int], Step | None], budget: Budget) -> Step:
    """One proof for each orbit of these rows."""
    group = symmetries(cells[rows].T, budget)
    listed = rows[np.unique(group.orbits)].tolist()
    arguments = {"rows": listed} | ({"symmetries": group.cycles(rows)} if group else {})
    return Step("each", arguments, [refute(row) for row in listed])


def refute_set(problem: Subset, size: int, budget: Budget) -> Step | None:
    """No `size` arms have the property."""
    shown: dict[tuple[Hashable, int], Step | None] = {}

    def refute(state: Hashable, offered: Sequence[int], more: int) -> Recursion[Step | None]:
        budget.check()
        if not more:
            raise SolverError(_FALSE)
        usable = {
            arm: after for arm in offered if (after := problem.extend(state, arm, more - 1)) is not None
        }
        left, arms, cases = list(usable), [], []
        while min(len(left), problem.room(state, left)) >= more:
            arms.append(left.pop(0))
            cases.append((yield refute(usable[arms[-1]], left.copy(), more - 1)))
        return Step("count", {"arms": arms}, cases) if arms else None

    def refute_sequence(rows: int, more: int) -> Recursion[Step | None]:
        """A state is a set of rows, and fewer rows allow no longer a sequence."""
        budget.check()
        if not more:
            raise SolverError(_FALSE)
        left = {after: arm for arm in every if isinstance(after := problem.extend(rows, arm, 0), int)}
        widest: list[int] = []
        for after in (
            sorted(left, key=int.bit_count, reverse=True) if min(len(left), rows.bit_count()) >= more else ()
        ):
            widest += [after] * all(after & ~other for other in widest)
        for after in widest:
            if (after, more) not in shown:
                shown[after, more] = yield refute_sequence(after, more - 1)
        return (
            Step("count", {"arms": [left[each] for each in widest]}, [shown[each, more] for each in widest])
            if widest
            else None
        )

    start, every = problem.start(), problem.arms()
    return trampoline(refute_sequence(start, size) if isinstance(start, int) else refute(start, every, size))


def refute_mistake_tree(sides: list[tuple[int, int]], count: int, depth: int, budget: Budget) -> Step | None:
    shown: dict[tuple[int, int], Step | bool | None] = {}

    def refute(rows: int, left: int) -> Step | bool | None:
        """False if there is such a tree."""
        if (rows, left) in shown or not left:
            return shown.get((rows, left), False)
        budget.check()
        arms, labels, cases = [], [], []
        for arm, pair in enumerate(sides):
            if min(sizes := [(rows & side).bit_count() for side in pair]) >= 1 << left - 1:
                label = int(sizes[1] < sizes[0])
                if isinstance(case := refute(rows & pair[label], left - 1), bool):
                    case = refute(rows & pair[label := 1 - label], left - 1)
                if isinstance(case, bool):
                    return shown.setdefault((rows, left), False)
                arms.append(arm)
                labels.append(label)
                cases.append(case)
        return shown.setdefault(
            (rows, left), Step("count", {"arms": arms, "labels": labels}, cases) if arms else None
        )

    if isinstance(found := refute(everything(count), depth), bool):
        raise SolverError(_FALSE)
    return found


def specify_all(cells: Ints, size: int, budget: Budget) -> Step:
    """Branch on the labels of the arms that specify a hard vector. A branch that plays no part is
    left out.
    """
    labels_of = [np.unique(column) for column in cells.T]

    def specifying(vector: Ints, arms: Ints) -> list[int] | None:
        found = (
            Branching(cells[:, arms] != vector[arms]).within(size, Effort(math.inf, budget), 1)
            if len(arms)
            else None
        )
        return None if found is None else arms[found].tolist()

    def prove(vector: Ints, decided: list[int]) -> Recursion[tuple[Step, set[int]]]:
        """The step, and the decided arms that it uses."""
        budget.check()
        if (found := specifying(vector, np.array(decided, np.intp))) is not None:
            return Step("count", {"arms": found}), set(found)
        agreements = (cells[:, decided] == vector[decided]).sum(axis=1)
        near, hard = cells[agreements >= min(np.sort(agreements)[-2], len(decided))], vector.copy()
        for arm in set(range(len(vector))) - set(decided):
            hard[arm] = np.bincount(near[:, arm] + 1).argmax() - 1
        if (found := specifying(hard, np.arange(len(vector)))) is None:
            raise SolverError(_FALSE)
        arm, cases, used = next(arm for arm in found if arm not in decided), [], set[int]()
        for label in labels_of[arm]:
            step, own = yield prove(np.where(np.arange(len(hard)) == arm, label, hard), [*decided, arm])
            if arm not in own:
                return step, own
            cases.append(step)
            used |= own
        return Step("label", {"arm": arm}, cases), used - {arm}

    return trampoline(prove(cells[0].copy(), []))[0] if len(cells) > 1 else Step("count")
