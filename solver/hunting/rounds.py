"""Sharing a hunt between enumeration and random search, and its jobs among workers.

Jobs are made in rounds and taken back in order, and effort is counted in steps. So a hunt that finishes gives
the same answer on any number of workers.
"""

import math
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import wait
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from banditdim.instances.errors import SolverError
from banditdim.solver.batch.workers import Submit
from banditdim.solver.conjecture.claim import Standing
from banditdim.solver.conjecture.question import proved_value
from banditdim.solver.hunting.enumeration import Enumeration, Extension
from banditdim.solver.hunting.evaluation import Evaluator, Tally
from banditdim.solver.hunting.finding import HuntProgress
from banditdim.solver.hunting.growth import Growth
from banditdim.solver.hunting.random_search import RandomSearch
from banditdim.solver.hunting.records import Records
from banditdim.solver.hunting.scope import Scope
from banditdim.solver.hunting.structures import Draws, Starts
from banditdim.solver.search.budget import Budget, OutOfTime

_STEPS_A_SECOND = 500_000_000
_JOB_STEPS = 100_000_000
_LONGEST_ENUMERATION_SECONDS = 3600
_FIRST_ROUND = 4
_LARGEST_ROUND = 1000
_LISTED_SHARE = 1 / 8
_HOPELESS_SHARE = 1 / 30
"""The enumeration's steps for each of the random search's, if it can finish its next size and if not."""

Job: TypeAlias = Extension | Starts | Draws | Growth


class _Outcome(NamedTuple):
    """`made` is what the job returned, if it `is_done`."""

    tally: Tally
    records: Records
    made: Any
    is_done: bool


@dataclass
class Checkpoint:
    """All that a hunt has to keep, to go on later. It has listed every class of up to `finished` rows."""

    records: Records
    listed: Tally = field(default_factory=Tally)
    random: Tally = field(default_factory=Tally)
    finished: int = 0
    settled: int = 0
    jobs_made: int = 0


def run_job(scope: Scope, job: Job, records: Records, budget: Budget, seconds: float) -> _Outcome:
    evaluator = Evaluator(scope, records.copy(), budget, seconds, job.are_cyclic)
    try:
        made = job.run(evaluator)
    except OutOfTime:
        return _Outcome(evaluator.tally, evaluator.records, None, is_done=False)
    return _Outcome(evaluator.tally, evaluator.records, made, is_done=True)


def run_on_a_worker(
    scope: Scope,
    job: Job,
    records: Records,
    time_limit: float,
    seconds: float,
    solver: str,
    stop: threading.Event | None = None,
) -> _Outcome:
    return run_job(scope, job, records, Budget.start(time_limit, solver, stop), seconds)


class Rounds:
    """`seconds` is the time for one measure of one class. Workers start after a second, unless eager."""

    def __init__(
        self,
        scope: Scope,
        state: Checkpoint,
        budget: Budget,
        seed: int,
        workers: Callable[[], AbstractContextManager[Submit]] | None,
        progress: Callable[[HuntProgress], object] | None,
        is_eager: bool = False,
    ) -> None:
        self.records = state.records
        self.enumeration = Enumeration(scope, state.listed, state.finished)
        self.random = RandomSearch(scope, state.records, seed, state.jobs_made)
        self.random.tally = state.random
        self.seconds = max(1, budget.remaining / 10)
        self._settled = state.settled
        self._scope = scope
        self._budget = budget
        self._workers = workers
        self._progress = progress
        self._steps_before_workers = 0 if is_eager else _STEPS_A_SECOND
        # In whole seconds, so that the same limit always gives the same plan.
        self._affordable = round(min(budget.remaining, _LONGEST_ENUMERATION_SECONDS)) * _STEPS_A_SECOND

    @property
    def state(self) -> Checkpoint:
        listed = self.enumeration
        return Checkpoint(
            self.records,
            listed.tally,
            self.random.tally,
            listed.finished,
            self.settled,
            self.random.jobs_made,
        )

    @property
    def tally(self) -> Tally:
        whole = Tally()
        whole.add(self.enumeration.tally)
        whole.add(self.random.tally)
        return whole

    @property
    def settled(self) -> int:
        """Up to so many rows the claim holds, or the records are the largest values."""
        if self._scope.question.is_maximum:
            return min([self.enumeration.finished, *(size - 1 for size, _ in self.records.doubts)])
        return self._settled

    def search(self) -> None:
        """Until the range is done, or a class breaks the claim. An enumeration that can finish goes alone."""
        enumeration = self.enumeration
        can_finish = enumeration.steps_until(self._scope.functions) <= self._affordable

        def turns() -> Iterator[Enumeration | RandomSearch]:
            if self._scope.starts:
                yield self.random
            while enumeration.finished < self._scope.functions and not self.tally.broken:
                is_hopeless = (
                    enumeration.steps_until(enumeration.finished + 1) > self._affordable * _LISTED_SHARE
                )
                share = _HOPELESS_SHARE if is_hopeless else _LISTED_SHARE
                # One parent may have so many children that they alone would take all the time.
                overrun = max(0, enumeration.steps_of_next_job - _FIRST_ROUND * _JOB_STEPS)
                is_behind = enumeration.tally.steps + overrun <= share * self.random.tally.steps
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
            while enumeration.is_possible and not enumeration.tally.broken:
                if enumeration.finished >= last or enumeration.tally.steps >= most_steps:
                    return
                yield enumeration

        self._run(turns())

    def _run(self, turns: Iterator[Enumeration | RandomSearch]) -> None:
        """A lost worker or solver ends the hunt as a stop does. What it has settled stands."""
        with suppress(OutOfTime):
            try:
                self._take(turns)
            except SolverError as error:
                self._budget.solver_failed(error.message)

    def _take(self, turns: Iterator[Enumeration | RandomSearch]) -> None:
        with ExitStack() as stack:
            submit = None
            for source in turns:
                if source is self.enumeration:
                    self.enumeration.catch_up(self._budget)
                    self._settle()
                steps = self.tally.steps
                if submit is None and self._workers and steps >= self._steps_before_workers:
                    submit = stack.enter_context(self._workers())
                # A round is an eighth of the work so far, so little is wasted after a counterexample.
                count = _FIRST_ROUND + min(steps // (8 * _JOB_STEPS), _LARGEST_ROUND)
                jobs = source.jobs(count, _JOB_STEPS)
                for job, outcome in zip(jobs, self._outcomes(jobs, submit), strict=True):
                    self._take_one(source, job, outcome)
                    if outcome.tally.broken:
                        return

    def _settle(self) -> None:
        if not self.enumeration.tally.counts[Standing.UNDECIDED]:
            self._settled = self.enumeration.finished

    def _take_one(self, source: Enumeration | RandomSearch, job: Job, outcome: _Outcome) -> None:
        before = self.records.best(prefers_large=False)
        new = self.records.add(outcome.records)
        if not outcome.is_done:
            source.tally.add(outcome.tally)
            raise OutOfTime
        if isinstance(job, Extension):
            self.enumeration.take(job, outcome.tally, outcome.made)
        elif isinstance(job, Starts):
            self.random.tally.add(outcome.tally)
        else:
            has_paid = any(before is None or each.low >= before.low for each in new)
            self.random.take(job, outcome.tally, outcome.made, has_paid)
        self._settle()
        if self._progress:
            best = self.records.best(prefers_large=False) if self._scope.question.is_maximum else None
            value = None if best is None or best.score is None else proved_value(best.score)
            self._progress(HuntProgress(self.tally.counts.total(), self.settled, best=value))

    def _outcomes(self, jobs: Sequence[Job], submit: Submit | None) -> Iterator[_Outcome]:
        """Each job of a round has to beat the records as they stood before it, wherever it runs."""
        budget = self._budget
        records = self.records.copy()
        if submit is None:
            for job in jobs:
                budget.check()
                yield run_job(self._scope, job, records, budget, self.seconds)
            return
        futures = [
            submit(run_on_a_worker, self._scope, job, records, budget.remaining, self.seconds, budget.solver)
            for job in jobs
        ]
        for future in futures:
            while not wait([future], 0.05).done:
                budget.check()
            yield future.result()
