"""Reasoning with clauses, for a cover whose bound comes from cores. A literal is a variable from 1, or its
negative.
"""

from collections import defaultdict
from collections.abc import Sequence

from banditdim.solver.proofs import STEP_LIMIT
from banditdim.solver.verify.faults import Rejected


class Clauses:
    def __init__(self, variables: int) -> None:
        self._variables, self._count = variables, 0
        self._units: list[int] = []
        self._watching: dict[int, list[list[int]]] = defaultdict(list)

    def add(self, clause: Sequence[int]) -> None:
        """A clause is looked at only when one of its first two literals becomes false."""
        literals = list(dict.fromkeys(clause))
        if self._count > STEP_LIMIT or not literals:
            raise Rejected("a clause is empty, or there are too many")
        self._units += literals * (len(literals) == 1)
        for literal in literals[:2] * (len(literals) > 1):
            self._watching[literal].append(literals)

    def counter(self, variables: Sequence[int]) -> list[int]:
        """New variables, of which the j-th stands for "at least j of these are true"."""
        if len(variables) < 2:
            return list(variables)
        left, right = (
            self.counter(variables[: len(variables) // 2]),
            self.counter(variables[len(variables) // 2 :]),
        )
        sums = list(range(self._variables + 1, self._variables + 1 + len(variables)))
        self._variables += len(variables)
        self._count += len(variables) ** 2 // 4
        for i in range(len(left) + 1):
            for j in range(not i, len(right) + 1):
                self.add([sums[i + j - 1], *(-v for v in left[:i][-1:] + right[:j][-1:])])
        return sums

    def imply(self, clause: Sequence[int]) -> bool:
        """Whether denying the clause makes another false, by unit propagation alone."""
        order = [*self._units, *(-literal for literal in clause)]
        true = set(order)
        if any(-literal in true for literal in order):
            return True
        for literal in order:
            kept: list[list[int]] = []
            watchers = self._watching[-literal]
            self._watching[-literal] = kept
            for place, each in enumerate(watchers):
                if (other := each[0] + each[1] + literal) in true:
                    kept.append(each)
                    continue
                free = 2
                while free < len(each) and -each[free] in true:
                    free += 1
                if free < len(each):
                    each[0], each[1], each[free] = other, each[free], -literal
                    self._watching[each[1]].append(each)
                    continue
                kept.append(each)
                if -other in true:
                    kept += watchers[place + 1 :]
                    return True
                true.add(other)
                order.append(other)
        return False
