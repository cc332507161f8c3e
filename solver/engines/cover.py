"""The cover engine: bound, reduce, search locally, and only then ask a solver."""

import math
import time
from collections.abc import Generator, Sequence
from contextlib import AbstractContextManager, closing, suppress
from dataclasses import dataclass, field

import numpy as np

from banditdim.formulations.models import cover_model
from banditdim.formulations.problems import Cover
from banditdim.instances.arrays import Bools
from banditdim.instances.errors import SolverError
from banditdim.solver.backends.child import Child, owned_child
from banditdim.solver.backends.exact import Mix
from banditdim.solver.backends.solution import Ending, Solution
from banditdim.solver.backends.solving import Solving, solving, solving_by_maxsat
from banditdim.solver.budget import Budget, OutOfTime
from banditdim.solver.engines import cover_bounds as bounds
from banditdim.solver.engines import cover_routes as routes
from banditdim.solver.engines.anytime import Effort, Search, Undecided, Value, settled
from banditdim.solver.engines.cover_branching import Branching
from banditdim.solver.engines.cover_reductions import Block, kernel
from banditdim.solver.engines.local_search import LocalSearch

# Effort is counted in operations, never in seconds, so that a run that finishes gives the same witness.
_SHORT_BRANCHING = 30_000
_LONG_BRANCHING = 60_000_000
_SHORT_WALK = 1_000_000
_RACED_WALK = 400_000_000

Steps = Generator[None, None, None]


@dataclass(frozen=True)
class CoverAnswer:
    """A cover, and weights on the rows that prove a bound of `certified`; `lower` may rest on search.

    No column hits more weight than `load`.
    """

    columns: tuple[int, ...]
    lower: int
    weights: Mix
    certified: int
    load: int = 1

    @property
    def upper(self) -> int:
        return len(self.columns)


def search_cover(
    problem: Cover, budget: Budget, enough: Value = 0, hint: Sequence[int] = (), spared: float = 0
) -> Search[CoverAnswer]:
    """`hint` may be a cover. One of `enough` columns ends the search; one of `spared`, its slow stage."""
    hits = problem.hits
    cover = bounds.greedy(hits, budget)
    if hint and len(hint) <= len(cover) and hits[:, hint].any(axis=1).all():
        cover = list(hint)
    best = CoverAnswer(tuple(cover), 1, {0: 1}, 1)
    yield best
    disjoint = bounds.disjoint_rows(hits, budget)
    best = CoverAnswer(best.columns, len(disjoint), disjoint, len(disjoint))
    yield best
    if best.upper <= max(enough, best.lower):
        return

    reduced = kernel(hits, budget)
    parts = [_Part(hits, block, best.columns, budget) for block in reduced.blocks]
    weights: Mix = {}

    def joined() -> CoverAnswer:
        columns = [*reduced.forced.values(), *(c for p in parts for c in p.block.columns[p.cover].tolist())]
        if not hits[:, columns].any(axis=1).all():
            raise SolverError("A solver returned a set of arms that is not a cover.")
        certified = len(reduced.forced) + sum(part.certified for part in parts)
        lower = len(reduced.forced) + sum(part.lower for part in parts)
        proof = (best.weights, best.certified, best.load)
        if best.certified < certified and (proved := bounds.certified(hits, weights)) > best.certified:
            proof = (weights, proved, bounds.heaviest_load(hits, weights))
        return CoverAnswer(min(best.columns, tuple(sorted(columns)), key=len), max(lower, best.lower), *proof)

    weights = _joined_weights(hits, reduced.forced, parts)
    yield (best := joined())
    for stage in (_Part.relax, _Part.try_briefly, _Part.prove):
        if stage is _Part.prove:
            enough = int(min(max(enough, spared), best.upper))
        for part in parts:
            # The whole is small enough once this part is.
            part.enough = (
                int(enough) - len(reduced.forced) - sum(len(p.cover) for p in parts if p is not part)
            )
            if part.is_open:
                with closing(stage(part)) as steps:
                    for _ in steps:
                        if stage is _Part.relax:
                            weights = _joined_weights(hits, reduced.forced, parts)
                        yield (best := joined())


def cover_within(problem: Cover, size: int, budget: Budget) -> Sequence[int] | None:
    """A cover of at most `size` columns, or None if there is none."""
    with suppress(Undecided):
        return Branching(problem.hits).within(size, Effort(_SHORT_BRANCHING, budget))
    answer = settled(search_cover(problem, budget, size), lambda found: not found.lower <= size < found.upper)
    if answer.lower <= size < answer.upper:
        raise OutOfTime
    return answer.columns if answer.upper <= size else None


def _joined_weights(hits: Bools, forced: dict[int, int], parts: list["_Part"]) -> Mix:
    """One certificate for the whole: a dropped column hits no more of these rows than one that stayed."""
    duals = np.zeros(len(hits))
    duals[list(forced)] = 1
    for part in parts:
        duals[part.block.rows] = part.duals
    return bounds.rounded_weights(hits, duals)


class _Part:
    """One component of the reduced problem. Its stages yield whenever a bound has moved."""

    def __init__(self, hits: Bools, block: Block, hint: Sequence[int], budget: Budget) -> None:
        self.block, self.budget, self.enough = block, budget, 0
        self.hits = hits[np.ix_(block.rows, block.columns)]
        self.cover = bounds.greedy(self.hits, budget)
        self._offer(np.flatnonzero(np.isin(block.columns, hint)).tolist())
        disjoint = bounds.disjoint_rows(self.hits, budget)
        self.duals = np.isin(np.arange(len(block.rows)), list(disjoint)).astype(float)
        self.lower = self.certified = len(disjoint)

    @property
    def target(self) -> int:
        return max(self.lower, self.enough)

    @property
    def is_open(self) -> bool:
        return len(self.cover) > self.target

    def _offer(self, columns: list[int]) -> None:
        if len(columns) < len(self.cover) and self.hits[:, columns].any(axis=1).all():
            self.cover = columns

    def relax(self) -> Steps:
        if self.hits.size > 100_000:  # The LP may be slow, and a good cover should not wait for it.
            self._walk()
            yield None
        amounts, duals = bounds.relaxation(self.hits, self.budget)
        certified = bounds.certified(self.hits, bounds.rounded_weights(self.hits, duals))
        if certified >= self.lower:
            self.lower, self.certified, self.duals = certified, certified, duals
        self._offer(bounds.greedy(self.hits, self.budget, amounts + 1e-3))
        yield None

    def try_briefly(self) -> Steps:
        yield from self._branch(_SHORT_BRANCHING)
        if self.is_open and self.hits.size <= 100_000:
            self._walk()
            yield None

    def _walk(self) -> None:
        """A short local search, which ends early once it has long found nothing."""
        if (nonzeros := int(np.count_nonzero(self.hits))) <= bounds.MODEL_NONZEROS:
            search = LocalSearch(self.hits, self.cover)
            while (
                search.work < min(_SHORT_WALK, 4 * search.found_at + 120 * nonzeros)
                and len(search.cover) > max(self.target, 2)
                and not self.budget.is_over
            ):
                search.run(_SHORT_WALK // 50, self.target)
            self._offer(search.cover)

    def _branch(self, steps: float) -> Steps:
        branching, effort = Branching(self.hits), Effort(steps, self.budget)
        with suppress(Undecided):
            while self.is_open:
                smaller = branching.within(len(self.cover) - 1, effort)
                if smaller is None:
                    self.lower = len(self.cover)
                else:
                    self._offer(smaller)
                yield None

    def prove(self) -> Steps:
        """Close the gap, while local search on another core looks for a cover to fall back on."""
        with owned_child() as child:
            walker = _Walker(child, self)
            try:
                if routes.suits_branching(self.hits, self.lower, len(self.cover)):
                    walker.start()
                    yield from self._branch(_LONG_BRANCHING)
                yield from self._solve(walker)
            except OutOfTime:
                self._offer(walker.poll().cover)
                yield None
                raise

    def _solve(self, walker: "_Walker") -> Steps:
        rows = bounds.starting_rows(self.hits)
        nodes = routes.plain_nodes(self.hits[rows]) if self.budget.solver == "cbc" else 0
        while self.is_open:
            with self._solver(self.hits[rows], nodes) as solver:
                while (solution := solver.poll()) is None:
                    if walker.poll().has_won:
                        self._offer(walker.cover)
                        yield None
                        return
            found = [] if solution.values is None else np.flatnonzero(solution.values > 0.5).tolist()
            unhit = np.flatnonzero(~self.hits[:, found].any(axis=1))
            is_too_small = not len(unhit) and len(found) < self.lower
            if solution.ending is Ending.OPTIMAL and (np.isin(unhit, rows).any() or is_too_small):
                raise SolverError(
                    "The solver called a set optimal that is not a cover. Try the other --solver."
                )
            if solution.ending is Ending.OPTIMAL and not len(unhit) and len(found) <= self.target:
                # Local search might have got here first on another day, so its cover is preferred.
                self._offer(walker.finish())
            self._offer(found)
            self.lower = max(self.lower, _bound_from(solution, len(self.cover)))
            if solution.ending is Ending.STOPPED and (self.budget.is_over or not nodes):
                raise OutOfTime
            yield None
            if solution.ending is Ending.STOPPED:
                nodes = 0
                continue
            rows = np.append(rows, unhit[:: 1 + len(unhit) // max(50, len(rows) // 2)])

    def _solver(self, hits: Bools, nodes: int) -> AbstractContextManager[Solving]:
        if not nodes and routes.suits_maxsat(hits, self.certified, len(self.cover)):
            return solving_by_maxsat(hits, self.budget, len(self.cover))
        return solving(cover_model(Cover(hits)), self.budget, len(self.cover) - 0.99, nodes)


def _bound_from(solution: Solution, known: int) -> int:
    """A search below the known size says nothing above it."""
    return known if solution.bound >= known else math.ceil(max(solution.bound, 0) - 1e-4)


@dataclass
class _Walker:
    """Compiled local search in a child process, started once the solver has had a moment.

    Which of the two ends first depends on the machine. So the walker's cover ends the search only if it
    came within a fixed amount of work, and then it always does; a later one serves at the time limit.
    """

    child: Child
    part: _Part
    cover: list[int] = field(init=False)
    has_won: bool = False
    is_spent: bool = False
    _due: float = field(default_factory=lambda: time.monotonic() + 0.1)

    def __post_init__(self) -> None:
        self.cover, self._start, self._target = self.part.cover, self.part.cover, self.part.target

    def start(self) -> None:
        if self.child.process is None and not self.part.budget.is_over:
            part = self.part
            self.child.start_job(
                LocalSearch.__module__,
                part.budget,
                part.hits,
                part.duals,
                self._start,
                self._target,
            )

    def poll(self) -> "_Walker":
        if time.monotonic() >= self._due:
            self.start()
        ended = self.child.process is not None and self.child.has_ended(0)
        self.cover, found_at, work = self.child.latest() or (self.cover, 0, 0)
        self.has_won = len(self.cover) <= self._target and found_at <= _RACED_WALK
        self.is_spent = ended or work > _RACED_WALK
        return self

    def finish(self) -> list[int]:
        """The cover that wins the race, if one does; else the one it started from."""
        self.start()
        while not (self.poll().has_won or self.is_spent or self.part.budget.is_over):
            self.child.has_ended()
        return self.cover if self.has_won else self._start
