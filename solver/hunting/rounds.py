"""Sharing a hunt between enumeration and random search, and its jobs among workers.

Jobs are made in rounds and taken back in order, and effort is counted in steps. So a hunt that finishes gives
the same answer on any number of workers.
"""

import math
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import wait
from contextlib import AbstractContextManager, ExitStack, suppress
from typing import Any, TypeAlias

from banditdim.instances.errors import SolverError
from banditdim.solver.batch.workers import Submit
from banditdim.solver.conjecture.claim import Standing
from banditdim.solver.hunting.enumeration import Enumeration, Extension
from banditdim.solver.hunting.evaluation import Evaluator, Tally
from banditdim.solver.hunting.finding import HuntProgress
from banditdim.solver.hunting.growth import Growth, RandomSearch
from banditdim.solver.hunting.scope import Scope
from banditdim.solver.search.budget import Budget, OutOfTime

_STEPS_A_SECOND = 500_000_000
_JOB_STEPS = 100_000_000
_LONGEST_ENUMERATION_SECONDS = 3600
_FIRST_ROUND = 4
_LARGEST_ROUND = 1000

Job: TypeAlias = Extension | Growth
_Outcome: TypeAlias = tuple[Tally, Any]
"""A job's tally, and what it made; None for that if it was broken off."""


def run_job(scope: Scope, job: Job, budget: Budget, seconds: float) -> _Outcome:
    evaluator = Evaluator(scope, budget, seconds, job.are_cyclic)
    with suppress(OutOfTime):
        made = job.run(evaluator)
        return evaluator.tally, made
    return evaluator.tally, None


def run_on_a_worker(
    scope: Scope,
    job: Job,
    time_limit: float,
    seconds: float,
    solver: str,
    stop: threading.Event | None = None,
) -> _Outcome:
    return run_job(scope, job, Budget.start(time_limit, solver, stop), seconds)


class Rounds:
    """`seconds` is the time for one measure of one class. Workers start after a second, unless eager."""

    def __init__(
        self,
        scope: Scope,
        budget: Budget,
        seed: int,
        workers: Callable[[], AbstractContextManager[Submit]] | None,
        progress: Callable[[HuntProgress], object] | None,
        is_eager: bool = False,
    ) -> None:
        self.enumeration = Enumeration(scope)
        self.random = RandomSearch(scope, seed)
        self.seconds = max(1, budget.remaining / 10)
        self.settled = 0
        self._scope = scope
        self._budget = budget
        self._workers = workers
        self._progress = progress
        self._steps_before_workers = 0 if is_eager else _STEPS_A_SECOND
        # In whole seconds, so that the same limit always gives the same plan.
        self._affordable = round(min(budget.remaining, _LONGEST_ENUMERATION_SECONDS)) * _STEPS_A_SECOND

    @property
    def tally(self) -> Tally:
        whole = Tally()
        whole.add(self.enumeration.tally)
        whole.add(self.random.tally)
        return whole

    def search(self) -> None:
        """Until the range is done, or a class breaks the claim. An enumeration that can finish goes alone."""
        enumeration = self.enumeration
        can_finish = enumeration.steps_until(self._scope.functions) <= self._affordable

        def turns() -> Iterator[Enumeration | RandomSearch]:
            while enumeration.finished < self._scope.functions and not self.tally.broken:
                is_behind = enumeration.tally.steps <= self.random.tally.steps
                yield enumeration if enumeration.is_possible and (can_finish or is_behind) else self.random

        self._run(turns())

    def seek_smaller(self, size: int) -> None:
        """Go on enumerating below a counterexample's size: to the end if that is in reach, else briefly.

        If it is quick, that size is listed too, since the first class in order is the simplest to read.
        """
        enumeration = self.enumeration
        is_quick = enumeration.steps_until(size) <= min(self._affordable, 10 * _STEPS_A_SECOND)
        last = size if is_quick else size - 1
        most_steps = math.inf if enumeration.steps_until(last) <= self._affordable else 2 * _STEPS_A_SECOND

        def turns() -> Iterator[Enumeration]:
            while (
                enumeration.is_possible
                and enumeration.finished < last
                and enumeration.tally.steps < most_steps
            ):
                yield enumeration

        self._run(turns())

    def _run(self, turns: Iterator[Any]) -> None:
        """A lost worker or solver ends the hunt as a stop does. What it has settled stands."""
        with suppress(OutOfTime):
            try:
                self._take(turns)
            except SolverError as error:
                self._budget.solver_failed(error.message)

    def _take(self, turns: Iterator[Any]) -> None:
        with ExitStack() as stack:
            submit = None
            for source in turns:
                steps = self.tally.steps
                if submit is None and self._workers and steps >= self._steps_before_workers:
                    submit = stack.enter_context(self._workers())
                # A round is an eighth of the work so far, so little is wasted after a counterexample.
                jobs = source.jobs(_FIRST_ROUND + min(steps // (8 * _JOB_STEPS), _LARGEST_ROUND), _JOB_STEPS)
                for job, (tally, made) in zip(jobs, self._outcomes(jobs, submit), strict=True):
                    if made is None:
                        source.tally.add(tally)
                        raise OutOfTime
                    source.take(job, tally, made)
                    if not self.enumeration.tally.counts[Standing.UNDECIDED]:
                        self.settled = self.enumeration.finished
                    if self._progress:
                        self._progress(HuntProgress(self.tally.counts.total(), self.settled))
                    if tally.broken:
                        return

    def _outcomes(self, jobs: Sequence[Job], submit: Submit | None) -> Iterator[_Outcome]:
        budget = self._budget
        if submit is None:
            for job in jobs:
                budget.check()
                yield run_job(self._scope, job, budget, self.seconds)
            return
        futures = [
            submit(run_on_a_worker, self._scope, job, budget.remaining, self.seconds, budget.solver)
            for job in jobs
        ]
        for future in futures:
            while not wait([future], 0.05).done:
                budget.check()
            yield future.result()
