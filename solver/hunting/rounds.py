"""Sharing a hunt between enumeration and random search, and its jobs among workers.

Jobs are made in rounds and taken back in order, and effort is counted in steps. So a hunt that finishes gives
the same answer on any number of workers.
"""

import math
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import wait
from contextlib import AbstractContextManager, ExitStack, suppress
from typing import Any

from banditdim.instances.errors import SolverError
from banditdim.solver.batch.workers import Submit
from banditdim.solver.conjecture.claim import Standing
from banditdim.solver.hunting.enumeration import Enumeration, Extension
from banditdim.solver.hunting.finding import Headway
from banditdim.solver.hunting.growth import Growth, RandomSearch
from banditdim.solver.hunting.judging import Judge, Tally
from banditdim.solver.hunting.scope import Scope
from banditdim.solver.search.budget import Budget, OutOfTime

_SECOND, _JOB_STEPS = 500_000_000, 100_000_000
_Outcome = tuple[Tally, Any]


def work(
    scope: Scope,
    job: Extension | Growth,
    limits: tuple[float, float, str],
    stop: threading.Event | None = None,
) -> _Outcome:
    """A job's tally, and what it made; None for that if it was broken off."""
    remaining, seconds, solver = limits
    judge = Judge(scope, Budget.start(remaining, solver, stop), seconds, job.sees_rotations)
    with suppress(OutOfTime):
        return judge.tally, job.run(judge)
    return judge.tally, None


class Rounds:
    """`seconds` is the time for one measure of one class. Workers start after a second, unless eager."""

    def __init__(
        self,
        scope: Scope,
        budget: Budget,
        seed: int,
        workers: Callable[[], AbstractContextManager[Submit]] | None,
        progress: Callable[[Headway], object] | None,
        is_eager: bool = False,
    ) -> None:
        self.enumeration, self.random = Enumeration(scope), RandomSearch(scope, seed)
        self.seconds, self.settled = max(1, budget.remaining / 10), 0
        self._scope, self._budget, self._workers, self._progress = scope, budget, workers, progress
        self._alone = 0 if is_eager else _SECOND
        self._affordable = min(budget.remaining + 0.5, 3600) // 1 * _SECOND

    @property
    def tally(self) -> Tally:
        whole = Tally()
        whole.add(self.enumeration.tally)
        whole.add(self.random.tally)
        return whole

    def search(self) -> None:
        """Until the range is done, or a class breaks the claim. An enumeration that can finish goes alone."""
        listing, random, most = self.enumeration, self.random, self._scope.functions
        is_listable = listing.steps_until(most) <= self._affordable

        def sides() -> Iterator[Enumeration | RandomSearch]:
            while listing.finished < most and not self.tally.broken:
                is_behind = listing.tally.steps <= random.tally.steps
                yield listing if listing.is_possible and (is_listable or is_behind) else random

        self._run(sides())

    def seek_smaller(self, size: int) -> None:
        """Go on enumerating below a counterexample's size: to the end if that is in reach, else briefly.

        If it is quick, that size is listed too, since the first class in order is the simplest to read.
        """
        listing = self.enumeration
        last = size if listing.steps_until(size) <= min(self._affordable, 10 * _SECOND) else size - 1
        most = math.inf if listing.steps_until(last) <= self._affordable else 2 * _SECOND

        def sides() -> Iterator[Enumeration]:
            while listing.is_possible and listing.finished < last and listing.tally.steps < most:
                yield listing

        self._run(sides())

    def _run(self, sides: Iterator[Any]) -> None:
        """A lost worker or solver ends the hunt as a stop does. What it has settled stands."""
        with suppress(OutOfTime):
            try:
                self._take_turns(sides)
            except SolverError as error:
                self._budget.solver_failed(error.message)

    def _take_turns(self, sides: Iterator[Any]) -> None:
        with ExitStack() as stack:
            submit = None
            for side in sides:
                steps = self.tally.steps
                if submit is None and self._workers and steps >= self._alone:
                    submit = stack.enter_context(self._workers())
                jobs = side.jobs(4 + min(steps // (8 * _JOB_STEPS), 1000), _JOB_STEPS)
                for job, (tally, made) in zip(jobs, self._outcomes(jobs, submit), strict=True):
                    if made is None:
                        side.tally.add(tally)
                        raise OutOfTime
                    side.take(job, tally, made)
                    if not self.enumeration.tally.counts[Standing.UNDECIDED]:
                        self.settled = self.enumeration.finished
                    if self._progress:
                        self._progress(Headway(self.tally.counts.total(), self.settled))
                    if tally.broken:
                        return

    def _outcomes(self, jobs: Sequence[Extension | Growth], submit: Submit | None) -> Iterator[_Outcome]:
        budget = self._budget
        if submit is None:
            for job in jobs:
                budget.check()
                yield work(self._scope, job, (budget.remaining, self.seconds, budget.solver), budget.stop)
            return
        for future in [
            submit(work, self._scope, job, (budget.remaining, self.seconds, budget.solver)) for job in jobs
        ]:
            while not wait([future], 0.05).done:
                budget.check()
            yield future.result()
