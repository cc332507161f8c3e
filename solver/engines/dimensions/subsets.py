"""The most arms with a property that their parts share. One search finds them, and writes the proof."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from banditdim.formulations.problems import Subset
from banditdim.solver.documents import steps
from banditdim.solver.results.proofs import FalseBound, ProofStep
from banditdim.solver.search.anytime import Search, Value
from banditdim.solver.search.budget import Budget
from banditdim.solver.search.recursion import Recursion, trampoline, with_pauses

_SMALL_STATE = 8
"""States grow with the arms taken. Past so many, even one pass over the arms may outlast the deadline."""


@dataclass(frozen=True)
class SubsetAnswer:
    arms: tuple[int, ...]
    upper: int

    @property
    def lower(self) -> int:
        return len(self.arms)


def search_subset(problem: Subset, budget: Budget, enough: Value = 0) -> Search[SubsetAnswer]:
    """Sets of no more than `enough` arms are not looked for."""
    search = _BranchAndBound(problem, int(enough), budget, is_proving=False)
    upper = min(len(search.arms), problem.room(problem.start(), search.arms))
    yield SubsetAnswer((), upper)
    for _ in with_pauses(search.from_the_start()):
        yield SubsetAnswer(search.best, upper)
    yield SubsetAnswer(search.best, min(upper, search.to_beat))


def refute_larger_set(problem: Subset, most: int, budget: Budget) -> ProofStep | None:
    """No more than `most` arms have the property."""
    return trampoline(_BranchAndBound(problem, most, budget, is_proving=True).from_the_start())


class _BranchAndBound:
    """It pauses at each set that beats the best. Each node returns the proof that no other does below it."""

    def __init__(self, problem: Subset, to_beat: int, budget: Budget, is_proving: bool) -> None:
        self.arms = problem.arms()
        self.best: tuple[int, ...] = ()
        self.to_beat = to_beat
        self._problem = problem
        self._budget = budget
        self._is_proving = is_proving
        self._taken: list[int] = []
        self._finished: dict[int, tuple[int, ProofStep | None]] = {}
        """For a state of a sequence: how many more arms cannot follow, and why."""

    def from_the_start(self) -> Recursion[ProofStep | None]:
        return self._node(self._problem.start(), self.arms)

    @property
    def _needed(self) -> int:
        """How many more arms would beat the best."""
        return self.to_beat + 1 - len(self._taken)

    def _node(self, state: Hashable, offered: Sequence[int]) -> Recursion[ProofStep | None]:
        self._budget.check()
        if self._needed == 0:
            if self._is_proving:
                raise FalseBound
            self.best = tuple(self._taken)
            self.to_beat = len(self.best)
            yield None
        # An arm that cannot be added now cannot be added later, so each node passes on only those that can.
        usable = []
        for arm in offered:
            if len(self._taken) > _SMALL_STATE:
                self._budget.check()
            if self._problem.extend(state, arm, self._needed - 1) is not None:
                usable.append(arm)
        branch = self._sequences if self._problem.is_sequence else self._sets
        cases = yield from branch(state, usable)
        if not cases or not self._is_proving:
            return None
        return ProofStep(steps.Count(arms=tuple(cases)), list(cases.values()))

    def _child(self, arm: int, state: Hashable, offered: Sequence[int]) -> Recursion[ProofStep | None]:
        self._taken.append(arm)
        step: ProofStep | None = yield self._node(state, offered)
        self._taken.pop()
        return step

    def _sets(self, state: Hashable, arms: list[int]) -> Recursion[dict[int, ProofStep | None]]:
        """Each branch tries all the sets with its arm, so the later ones leave that arm out."""
        cases = {}
        while len(arms) >= self._needed and self._problem.room(state, arms) >= self._needed:
            arm, *arms = arms
            after = self._problem.extend(state, arm, self._needed - 1)
            if after is not None:  # The best may have risen since the arm was found usable.
                cases[arm] = yield from self._child(arm, after, arms)
        return cases

    def _sequences(self, rows: Hashable, arms: list[int]) -> Recursion[dict[int, ProofStep | None]]:
        """A state is a set of rows, and fewer rows allow no longer a sequence.

        So only the widest are tried.
        """
        arm_to: dict[int, int] = {}
        for arm in arms:
            after = self._problem.extend(rows, arm, 0)
            assert isinstance(after, int)
            arm_to.setdefault(after, arm)
        room = self._problem.room(rows, arms)
        cases = {}
        tried: list[int] = []
        for after in sorted(arm_to, key=int.bit_count, reverse=True):
            if room < self._needed:
                break
            if all(after & ~wider for wider in tried):
                tried.append(after)
                cases[arm_to[after]] = yield from self._remembered_child(arm_to[after], after, arms)
        return cases

    def _remembered_child(self, arm: int, rows: int, offered: Sequence[int]) -> Recursion[ProofStep | None]:
        if rows in self._finished:
            too_many, step = self._finished[rows]
            if too_many <= self._needed - 1:
                return step
        step = yield from self._child(arm, rows, offered)
        if len(self._finished) * (200 + rows.bit_length() // 8) < self._budget.strategy.cache_bytes:
            self._finished[rows] = (self._needed - 1, step)
        return step
