"""Running a search, and the two ways of joining many problems into one.

A search is a generator of answers. Its first answer takes next to no time, each later one is at least as
tight, and all are true; so it may be dropped, or raise `OutOfTime`, at any point after the first.
"""

import math
from collections.abc import Callable, Generator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import count
from typing import Generic, Protocol, TypeAlias, TypeVar

from banditdim.solver.search.budget import Budget, Effort, OutOfTime, Undecided

Value: TypeAlias = int | Fraction


class Answer(Protocol):
    @property
    def lower(self) -> Value: ...

    @property
    def upper(self) -> Value: ...


A = TypeVar("A", bound=Answer)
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
    """The first answer of a search."""
    return last_answer(search, lambda _: True)


@dataclass(frozen=True)
class Largest(Generic[A]):
    """Bounds on the largest of many values. `hardest` is the part, and its answer, that gives `lower`."""

    lower: Value
    upper: Value
    parts: Callable[[], Mapping[int, A]]
    hardest: tuple[int, A] | None


def largest(
    parts: int, search: Callable[[int, Value], Search[A]], budget: Budget, least: Value, most: Value
) -> Search[Largest[A]]:
    """The largest value among the parts, which is known to lie from `least` to `most`.

    `search(part, enough)` may stop once its upper bound is `enough`. Parts are taken by falling first
    upper bound, and one that cannot raise the maximum is never solved.
    """
    answers: dict[int, A] = {}
    lower, hardest = least, None

    def note(part: int, answer: A) -> None:
        nonlocal lower, hardest
        if part not in answers or answer.upper <= answers[part].upper:
            answers[part] = answer
        if answer.lower > lower or (answer.lower == lower and (hardest is None or hardest[0] == part)):
            lower, hardest = answer.lower, (part, answer)

    yield Largest(lower, most, answers.copy, hardest)
    for part in range(parts):
        budget.check()
        note(part, first_answer(search(part, lower)))
        # Bounds that meet would end the search, and leave the other parts unlisted.
        if lower < most or budget.is_over:
            yield Largest(lower, most, answers.copy, hardest)
    order = sorted(answers, key=lambda part: -answers[part].upper)
    done = least
    for place, part in enumerate(order):
        if answers[part].upper <= lower:
            break
        budget.check()
        waiting = answers[order[place + 1]].upper if place + 1 < parts else least
        with closing(search(part, lower)) as steps:
            for answer in steps:
                note(part, answer)
                yield Largest(
                    lower, min(most, max(lower, done, waiting, answers[part].upper)), answers.copy, hardest
                )
                if answers[part].upper <= lower:
                    break
        done = max(done, answers[part].upper)
    yield Largest(lower, min(most, max(lower, done)), answers.copy, hardest)


def least(answer: A, test: Callable[[A, int, Effort], A], budget: Budget, enough: Value = 0) -> Search[A]:
    """The least whole t that passes a test, from an answer that bounds it.

    `test(answer, t, effort)` gives the answer with an upper bound of at most t, or a lower bound above t.
    Tests near the value are the slow ones, so a few values of t take turns, with doubling effort.
    """
    for doubling in count():
        tried: set[int] = set()
        while True:
            low, high = int(max(answer.lower, enough)), int(answer.upper) - 1
            if low > high:
                return
            untried = [t for t in ((low + high) // 2, high, low) if t not in tried]
            if not untried:
                break
            tried.add(untried[0])
            with suppress(Undecided):
                answer = test(
                    answer,
                    untried[0],
                    Effort(math.inf if low == high else budget.strategy.first_effort << doubling, budget),
                )
                yield answer
