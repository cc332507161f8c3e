"""What a search may spend, and how it learns that it must stop."""

import math
import platform
import random
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import NoReturn

from banditdim.instances.errors import InputError, SolverError, unknown
from banditdim.instances.messages import Message, Option, Part
from banditdim.instances.numbers import exact, whole
from banditdim.instances.wording import quoted
from banditdim.solver.search.strategy import Strategy

SOLVERS = ("cbc", "highs")
DEFAULT_TIME_LIMIT = 60


class OutOfTime(Exception):
    """Unwinds a search at its deadline or on request. The answers that it gave so far stand."""


class Undecided(Exception):
    """A test ran out of the effort that it was allowed."""


class Clock:
    """Seconds, as `time.monotonic` counts them, but for those spent waiting for a compiler."""

    def __init__(self) -> None:
        self._skipped = 0.0
        self._stands_at: float | None = None

    def now(self) -> float:
        return time.monotonic() - self._skipped if self._stands_at is None else self._stands_at

    @contextmanager
    def paused(self) -> Iterator[None]:
        self._stands_at = stands_at = self.now()
        try:
            yield
        finally:
            self._skipped = time.monotonic() - stands_at
            self._stands_at = None


@dataclass(frozen=True)
class Budget:
    """With a list of `failures`, a solver that fails is noted there, and ends the search as a stop does.

    The `deadline` is a time of the `clock`, which all budgets that are made from this one share.
    """

    deadline: float = math.inf
    stop: threading.Event | None = None
    solver: str = "cbc"
    strategy: Strategy = field(default_factory=Strategy)
    failures: list[Message] | None = None
    clock: Clock = field(default_factory=Clock)

    @classmethod
    def start(
        cls, time_limit: object, solver: str | None = None, stop: threading.Event | None = None
    ) -> "Budget":
        """A budget that runs from now. A time limit of None is no limit."""
        if solver is None:
            # PuLP's CBC for macOS is built for x86 only.
            solver = "highs" if (sys.platform, platform.machine()) == ("darwin", "arm64") else "cbc"
        if solver not in SOLVERS:
            raise unknown(Option("solver"), solver, SOLVERS)
        return cls(time.monotonic() + seconds_in(time_limit), stop, solver)

    @property
    def remaining(self) -> float:
        return max(0.0, self.deadline - self.clock.now())

    @property
    def is_stopped(self) -> bool:
        return bool(self.failures) or (self.stop is not None and self.stop.is_set())

    @property
    def is_over(self) -> bool:
        return self.clock.now() >= self.deadline or self.is_stopped

    def check(self) -> None:
        if self.is_over:
            raise OutOfTime

    def noting_failures(self) -> "Budget":
        """A budget under which the bounds outlast a solver. The caller has to `raise_failures` at the end."""
        return replace(self, failures=[])

    def solver_failed(self, *why: Part) -> NoReturn:
        """For a solver that gave no answer. A wrong answer raises `SolverError`, and keeps no bound."""
        if self.failures is None:
            raise SolverError(*why) from None
        self.failures.append(Message(*why))
        raise OutOfTime from None

    def raise_failures(self, partial: object) -> None:
        if self.failures:
            raise SolverError(self.failures[0], partial=partial)

    def with_grace(self, seconds: float = 0.3) -> "Budget":
        """A budget for quick work that should be done even if the time is up."""
        return replace(self, deadline=max(self.deadline, self.clock.now() + seconds))

    def share(self, part: float) -> "Budget":
        """A budget with this part of the time that is left."""
        return self.within(self.remaining * part)

    def within(self, seconds: float) -> "Budget":
        """A budget that ends after so long at the latest."""
        return replace(self, deadline=min(self.deadline, self.clock.now() + seconds))


@dataclass
class Effort:
    """The steps that a test may still take. `strategy` says what a step is."""

    steps: float
    budget: Budget

    def spend(self, steps: int) -> None:
        self.budget.check()
        self.steps -= steps
        if self.steps < 0:
            raise Undecided


def seconds_in(time_limit: object) -> float:
    if time_limit is None or time_limit in (math.inf, "inf"):
        return math.inf
    seconds = exact(time_limit, Option("time_limit"))
    if seconds < 0:
        raise InputError(Option("time_limit"), f" must be 0 or more seconds, not {quoted(time_limit)}.")
    return float(seconds)


def seed_in(seed: object) -> int:
    """None asks for a fresh seed."""
    if seed is None:
        return random.SystemRandom().randrange(2**32)
    number = whole(seed, Option("seed"), 0)
    if number >= 2**32:
        raise InputError(Option("seed"), f" must be below 2^32, not {quoted(seed)}.")
    return number
