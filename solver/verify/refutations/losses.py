"""The least that any decision tree loses against a prior, by dynamic programming over what it may know."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

import numpy as np

from banditdim.instances.arrays import Ints, Whole
from banditdim.solver.verify.definitions import number
from banditdim.solver.verify.faults import require
from banditdim.solver.verify.refutations.steps import Claim, Claims, Step, whole, wholes

State = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Play:
    """A state is the rows that are still possible. `losses` are in `unit`s, and count for the answer alone
    or, if it `counts_pulls`, for each pull. If it `ends_at_good`, a row leaves at a pull that loses nothing.
    """

    replies: Ints
    losses: Whole
    unit: int
    prior: list[int]
    counts_pulls: bool = False
    ends_at_good: bool = False

    def start(self) -> State:
        return tuple(row for row, weight in enumerate(self.prior) if weight)

    def state(self, numbers: list[object]) -> State:
        return tuple(sorted(set(wholes(numbers, len(self.prior)))))

    def sums(self, state: State) -> Whole:
        sums: Whole = np.array([self.prior[row] for row in state], object) @ self.losses[list(state)]
        return sums

    def outcomes(self, state: State, arm: int) -> list[tuple[Fraction | int, State]]:
        parts = defaultdict(list)
        for row in state:
            if self.losses[row, arm] or not self.ends_at_good:
                parts[self.replies[row, arm]].append(row)
        return [(1, tuple(part)) for part in parts.values()]


class NoisyPlay(Play):
    """`replies` are the chances of a 1, in `unit`s. A state is each row's likelihood, in lowest terms."""

    def start(self) -> State:
        return (1,) * len(self.prior)

    def state(self, numbers: list[object]) -> State:
        return tuple(whole(each, math.inf) for each, _ in zip(numbers, self.prior, strict=True))

    def sums(self, state: State) -> Whole:
        sums: Whole = (np.array(state, object) * np.array(self.prior, object)) @ self.losses
        return sums

    def outcomes(self, state: State, arm: int) -> list[tuple[Fraction | int, State]]:
        products = (
            np.array(state, object) * chances
            for chances in (self.unit - self.replies[:, arm], self.replies[:, arm])
        )
        return [
            (Fraction(factor, self.unit), tuple(each // factor))
            for each in products
            if (factor := math.gcd(*each))
        ]


@dataclass(frozen=True, eq=False)
class Regret(Claim):
    """Every tree of so many `pulls`, or of any number, loses more than `allowed`; or unless `is_strict`, as
    much.
    """

    rules = ("values",)

    play: Play
    pulls: int | None
    allowed: Fraction
    is_strict: bool = True

    def is_met_by(self, loss: Fraction) -> bool:
        return loss > self.allowed or (loss == self.allowed and not self.is_strict)

    def _options(
        self, state: State, left: int | None, value: Callable[[State, int | None], Fraction | int]
    ) -> Iterator[Fraction | int]:
        """To keep to one arm from now on, or to pull one. A pull that changes nothing would do as
        well last.
        """
        play, sums = self.play, self.play.sums(state)
        if left is not None or not sums.min():
            yield sums.min() * ((left or 0) if play.counts_pulls else 1)
        for arm, loss in enumerate(sums if left != 0 and sums.min() else ()):
            outcomes = play.outcomes(state, arm)
            if not outcomes or outcomes[0][1] != state:
                yield loss * play.counts_pulls + sum(
                    chance * value(after, left and left - 1) for chance, after in outcomes
                )

    def least(self) -> Fraction:
        """By trying all trees."""

        @cache
        def value(state: State, left: int | None) -> Fraction | int:
            return min(self._options(state, left, value))

        return Fraction(value(self.play.start(), self.pulls), self.play.unit * sum(self.play.prior))

    def values(self, step: Step) -> Claims:
        """Each entry bounds the loss in some state with some pulls left, from earlier entries; any other is
        0.
        """
        known, unit = dict[tuple[State, int | None], Fraction](), self.play.unit * sum(self.play.prior)
        for numbers, pulls, text in step["entries"]:
            state, left = self.play.state(numbers), None if self.pulls is None else whole(pulls)
            options = self._options(state, left, lambda *key: known.get(key, 0))
            require((value := number(text) * unit) <= min(options), "a learner may lose less than an entry")
            known[state, left] = value
            yield None
        least = known.get((self.play.start(), self.pulls), Fraction(0)) / unit
        require(self.is_met_by(least), "the entries leave room for a tree")
