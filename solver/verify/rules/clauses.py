"""Unit propagation, for the rule `cores`. A literal is a variable, numbered from 1, or its negative."""

from collections import defaultdict, deque
from collections.abc import Sequence

from banditdim.solver.verify.faults import Rejected
from banditdim.solver.verify.limits import STEP_LIMIT


class Clauses:
    """Clauses that are known to hold.

    A clause of two or more literals *watches* its first two. It can force nothing while neither is false, so
    it is looked at only when one of them becomes false.
    """

    def __init__(self, variables: int) -> None:
        self._variables = variables
        self._counter_clauses = 0
        self._has_empty_clause = False
        self._units: list[int] = []
        self._watching: dict[int, list[list[int]]] = defaultdict(list)

    def add(self, clause: Sequence[int]) -> None:
        literals = list(dict.fromkeys(clause))
        if not literals:
            self._has_empty_clause = True
        elif len(literals) == 1:
            self._units.append(literals[0])
        else:
            self._watching[literals[0]].append(literals)
            self._watching[literals[1]].append(literals)

    def add_counter(self, inputs: Sequence[int]) -> list[int]:
        """Give variables of which the j-th stands for "at least j of the inputs are true".

        They are new, so the clauses about them hold once they are given that meaning.
        """
        if len(inputs) == 1:
            return list(inputs)
        self._counter_clauses += len(inputs) ** 2 // 4
        if self._counter_clauses > STEP_LIMIT:
            raise Rejected(f"the counters are past the limit of {STEP_LIMIT:,} clauses")
        middle = len(inputs) // 2
        left = self.add_counter(inputs[:middle])
        right = self.add_counter(inputs[middle:])
        outputs = [self._variables + place for place in range(1, len(inputs) + 1)]
        self._variables += len(inputs)

        # At least i on the left and at least j on the right make at least i + j.
        for i, left_output in enumerate(left, 1):
            self.add([outputs[i - 1], -left_output])
        for j, right_output in enumerate(right, 1):
            self.add([outputs[j - 1], -right_output])
        for i, left_output in enumerate(left, 1):
            for j, right_output in enumerate(right, 1):
                self.add([outputs[i + j - 1], -left_output, -right_output])
        return outputs

    def implies(self, clause: Sequence[int]) -> bool:
        """Whether making all its literals false makes a known clause false, by unit propagation alone."""
        queue = deque([*self._units, *(-literal for literal in clause)])
        true = set(queue)
        if self._has_empty_clause or any(-literal in true for literal in queue):
            return True
        while queue:
            if self._propagate(-queue.popleft(), true, queue):
                return True
        return False

    def _propagate(self, false: int, true: set[int], queue: deque[int]) -> bool:
        """Visit the clauses that watch a literal which has become false. Say whether one of them is false."""
        has_conflict = False
        still_watching = []
        for clause in self._watching[false]:
            other = clause[1] if clause[0] == false else clause[0]
            if has_conflict or other in true:
                still_watching.append(clause)
                continue
            for place in range(2, len(clause)):
                substitute = clause[place]
                if -substitute not in true:
                    clause[0] = other
                    clause[1] = substitute
                    clause[place] = false
                    self._watching[substitute].append(clause)
                    break
            else:  # All its literals are false, but perhaps for the other one that it watches.
                still_watching.append(clause)
                if -other in true:
                    has_conflict = True
                else:
                    true.add(other)
                    queue.append(other)
        self._watching[false] = still_watching
        return has_conflict
