"""Running a search, and the two ways of joining many problems into one.

A search is a generator of answers. Its first answer takes next to no time, each later one is at least as
tight, and all are true; so it may be dropped, or raise `OutOfTime`, at any point after the first.
"""

import math
from collections.abc import Callable, Generator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Generic, Protocol, TypeAlias, TypeVar

from banditdim.solver.search.budget import Budget, Effort, OutOfTime, Undecided

Value: TypeAlias = int | Fraction


class Answer(Protocol):
    @property
    def lower(self) -> Value: ...

    @property
    def upper(self) -> Value: ...


A = TypeVar("A", bound=Answer)
B = TypeVar("B", bound=Answer)
Search: TypeAlias = Generator[A, None, None]


def last_answer(search: Search[A], is_enough: Callable[[A], object] = lambda _: False) -> A:
    """The last answer of a search: when its bounds meet, it is enough, or time runs out."""
    with closing(search):
        answer = next(search)
        with suppress(OutOfTime, StopIteration):
            while not is_enough(answer) and answer.lower < answer.upper:
                answer = next(search)
    return answer


def first_answer(search: Search[A]) -> A:
    return last_answer(search, lambda _: True)


def is_decided(answer: Answer, threshold: Value) -> bool:
    """Whether the bounds say if the value is at most the threshold."""
    return answer.upper <= threshold or answer.lower > threshold


def until_decided(search: Search[A], threshold: Value) -> A:
    """The first answer that `is_decided`; or the last, if the search ends sooner."""
    return last_answer(search, lambda answer: is_decided(answer, threshold))


def decide(search: Search[A], threshold: Value) -> A:
    """The first answer that `is_decided`, or else `OutOfTime`."""
    answer = until_decided(search, threshold)
    if not is_decided(answer, threshold):
        raise OutOfTime
    return answer


def solved(search: Search[A]) -> A:
    """The answer whose bounds meet, or else `OutOfTime`."""
    answer = last_answer(search)
    if answer.lower < answer.upper:
        raise OutOfTime
    return answer


def mapped(search: Search[A], change: Callable[[A], B]) -> Search[B]:
    with closing(search):
        for answer in search:
            yield change(answer)


@dataclass(frozen=True)
class Largest(Generic[A]):
    """Bounds on the largest of many values. `hardest` is the part, and its answer, that gives `lower`.

    `parts` gives each part's tightest answer. It is a function, as only the last bounds need that copy.
    """

    lower: Value
    upper: Value
    parts: Callable[[], Mapping[int, A]]
    hardest: tuple[int, A] | None


class _Maximum(Generic[A]):
    def __init__(self, known_lower: Value, known_upper: Value) -> None:
        self.answers: dict[int, A] = {}
        self.lower = known_lower
        self._known_upper = known_upper
        self._hardest: tuple[int, A] | None = None

    def record(self, part: int, answer: A) -> None:
        if part not in self.answers or answer.upper <= self.answers[part].upper:
            self.answers[part] = answer
        may_replace = self._hardest is None or self._hardest[0] == part
        if answer.lower > self.lower or (answer.lower == self.lower and may_replace):
            self.lower = answer.lower
            self._hardest = (part, answer)

    def bounds(self, upper: Value) -> Largest[A]:
        upper = min(self._known_upper, max(self.lower, upper))
        return Largest(self.lower, upper, self.answers.copy, self._hardest)


def largest(
    parts: int, search: Callable[[int, Value], Search[A]], budget: Budget, known_upper: Value
) -> Search[Largest[A]]:
    """The largest value among the parts, or 0 if that is larger.

    `search(part, enough)` may stop once its upper bound is `enough`. Parts are taken by falling first
    upper bound, and one that cannot raise the maximum is never solved.
    """
    maximum = _Maximum[A](0, known_upper)
    answers = maximum.answers
    yield maximum.bounds(known_upper)
    for part in range(parts):
        budget.check()
        maximum.record(part, first_answer(search(part, maximum.lower)))
        # Bounds that meet would end the search, and leave the other parts unlisted.
        if maximum.lower < known_upper or budget.is_over:
            yield maximum.bounds(known_upper)

    order = sorted(answers, key=lambda part: -answers[part].upper)
    upper_of_finished: Value = 0
    for place, part in enumerate(order):
        if answers[part].upper <= maximum.lower:
            break
        budget.check()
        upper_of_waiting = answers[order[place + 1]].upper if place + 1 < parts else 0
        with closing(search(part, maximum.lower)) as steps:
            for answer in steps:
                maximum.record(part, answer)
                yield maximum.bounds(max(upper_of_finished, answers[part].upper, upper_of_waiting))
                if answers[part].upper <= maximum.lower:
                    break
        upper_of_finished = max(upper_of_finished, answers[part].upper)
    yield maximum.bounds(upper_of_finished)


def least(answer: A, test: Callable[[A, int, Effort], A], budget: Budget, enough: Value = 0) -> Search[A]:
    """The least whole t that passes a test, from an answer that bounds it.

    `test(answer, t, effort)` gives the answer with an upper bound of at most t, or a lower bound above t.
    Tests near the value are the slow ones, so a few values of t take turns, with doubling effort.
    """
    steps = budget.strategy.first_effort
    tried: set[int] = set()
    while True:
        low = int(max(answer.lower, enough))
        high = int(answer.upper) - 1
        if low > high:
            return
        untried = [t for t in ((low + high) // 2, high, low) if t not in tried]
        if not untried:
            tried.clear()
            steps *= 2
            continue
        tried.add(untried[0])
        effort = Effort(math.inf if low == high else steps, budget)
        with suppress(Undecided):
            answer = test(answer, untried[0], effort)
            yield answer
