"""A loss: against a prior, every decision tree loses at least so much on average.

A *state* is what a learner knows. The least loss from a state is that of its best *option*: to stop learning,
or to pull an arm and go on from the states that follow.
"""

import math
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from typing import Never, TypeAlias

import numpy as np

from banditdim.instances.arrays import Ints, Whole
from banditdim.solver.documents import steps
from banditdim.solver.verify.faults import Rejected, check_indices, check_same_length, require
from banditdim.solver.verify.rules.counting import Counts, huffman_cost, places_in_parts
from banditdim.solver.verify.rules.symmetries import colours, orbits

Knowledge: TypeAlias = tuple[int, ...]
Total: TypeAlias = Fraction | int
"""A loss times its row's prior, summed over the rows of a state, and times `Play.denominator`."""

Evaluation: TypeAlias = Callable[[Knowledge, int | None], Total]
"""A lower bound on the loss from a state, with so many pulls left or, for None, any number."""


@dataclass(frozen=True, eq=False)
class Outlook:
    """The bounds by counting in a state: on the state, on pulling each arm, and on what may follow."""

    total: Total
    totals_by_arm: Whole
    evaluate: Evaluation


@dataclass(frozen=True, eq=False, kw_only=True)
class Play(ABC):
    """`losses` are numerators over the `denominator`. They count for the answer or for every pull.

    If it `ends_at_a_good_pull`, a row leaves the game at a pull that loses nothing.
    """

    losses: Whole
    denominator: int
    prior: list[int]
    counts_every_pull: bool = False
    ends_at_a_good_pull: bool = False

    @abstractmethod
    def start(self) -> Knowledge: ...

    @abstractmethod
    def state_of(self, numbers: Sequence[int]) -> Knowledge:
        """The state that an entry of a proof names."""

    @abstractmethod
    def totals(self, state: Knowledge) -> Whole:
        """For each arm, its `Total` loss in the state."""

    @abstractmethod
    def outcomes(self, state: Knowledge, arm: int) -> list[tuple[Fraction | int, Knowledge]]:
        """The states that may follow a pull, each after the factor by which its loss counts."""

    def outlook(self, state: Knowledge, pulls: int | None) -> "Outlook":
        """By default, only that no loss is negative."""
        return Outlook(0, np.zeros(self.losses.shape[1], np.int64), lambda after, pulls_after: 0)

    def is_over(self, state: Knowledge, totals: list[int]) -> bool:
        """Whether nothing more has to be lost. By default, that is if one arm loses nothing."""
        return min(totals) == 0

    def mean_of(self, total: Total) -> Fraction:
        return Fraction(total, self.denominator * sum(self.prior))

    def total_of(self, mean: Fraction) -> Fraction:
        return mean * self.denominator * sum(self.prior)


@dataclass(frozen=True, eq=False, kw_only=True)
class NoiselessPlay(Play):
    """A state is the rows that are still possible, in rising order."""

    replies: Ints

    def start(self) -> Knowledge:
        return tuple(row for row, weight in enumerate(self.prior) if weight > 0)

    def state_of(self, numbers: Sequence[int]) -> Knowledge:
        check_indices(numbers, len(self.prior), "row")
        return tuple(sorted(set(numbers)))

    def totals(self, state: Knowledge) -> Whole:
        if not state:
            return np.zeros(self.losses.shape[1], object)
        return np.asarray(self._weights[list(state)] @ self.losses[list(state)])

    def outcomes(self, state: Knowledge, arm: int) -> list[tuple[Fraction | int, Knowledge]]:
        rows = list(state)
        parts = defaultdict(list)
        for row, reply, loss in zip(
            rows, self.replies[rows, arm].tolist(), self.losses[rows, arm].tolist(), strict=True
        ):
            if loss > 0 or not self.ends_at_a_good_pull:
                parts[reply].append(row)
        return [(1, tuple(part)) for part in parts.values()]

    def outlook(self, state: Knowledge, pulls: int | None) -> Outlook:
        if not state:
            return super().outlook(state, pulls)
        rows = sorted(state, key=lambda row: -self.prior[row])
        replies = self.replies[rows]
        is_lost = self.losses[rows] > 0
        goes_on = is_lost if self.ends_at_a_good_pull else np.ones_like(is_lost)
        places = places_in_parts(replies, goes_on)
        has_open_rows = self.counts_every_pull and not self.ends_at_a_good_pull
        counted_places = places_in_parts(replies, is_lost) if has_open_rows else places
        counts = Counts(
            served=max(1, int((~is_lost).sum(axis=0).max())),
            parts=max(1, int((counted_places == 0).sum(axis=0).max())),
            gap=self._gap,
            counts_every_pull=self.counts_every_pull,
            ends_at_a_good_pull=self.ends_at_a_good_pull,
        )

        def evaluate(after: Knowledge, pulls_after: int | None) -> Total:
            return counts.bound([self.prior[row] for row in after], pulls_after)

        # The last item is for the place −1, of a row that has left the game.
        later = [*counts.least_losses(len(rows), pulls if pulls is None else max(0, pulls - 1)), 0]
        losses = np.array(later, self._weights.dtype)[places]
        if self.counts_every_pull:
            losses = losses + self.losses[rows]
        return Outlook(evaluate(state, pulls), self._weights[rows] @ losses, evaluate)

    @cached_property
    def _gap(self) -> int:
        return int(self.losses[self.losses > 0].min(initial=self.losses.max()))

    @cached_property
    def _weights(self) -> Whole:
        """In machine integers, if no sum over a tree can overflow them."""
        most = sum(self.prior) * max(1, int(self.losses.max())) * (len(self.prior) + 1)
        return np.array(self.prior, np.int64 if most < 2**62 else object)

    def first_arms(self, symmetries: steps.Symmetries) -> list[int]:
        """The first arm of each orbit. A symmetry has to keep each reply, each loss and each weight."""
        weights = np.array(self.prior, object)[:, None]
        leaders = orbits(
            colours(self.replies, self.losses, weights, *self._more_layers()),
            range(self.losses.shape[1]),
            symmetries,
        )
        first_with: dict[int, int] = {}
        for arm, leader in leaders.items():
            first_with.setdefault(leader, arm)
        return list(first_with.values())

    def _more_layers(self) -> list[Whole]:
        """What else a symmetry has to keep."""
        return []


@dataclass(frozen=True, eq=False, kw_only=True)
class IdentifyingPlay(NoiselessPlay):
    """A pull loses its arm's cost.

    It starts with the `rows`, and is over once all that are left have one kind.
    """

    rows: Knowledge
    kinds: list[int]

    def start(self) -> Knowledge:
        return self.rows

    def is_over(self, state: Knowledge, totals: list[int]) -> bool:
        return len({self.kinds[row] for row in state}) <= 1

    def outlook(self, state: Knowledge, pulls: int | None) -> Outlook:
        """No tree beats Huffman's code for the kinds' weights, with each pull at the least cost."""
        arms = range(self.losses.shape[1])
        parts_by_arm = [[part for _, part in self.outcomes(state, arm)] for arm in arms]
        branches = max(2, *map(len, parts_by_arm))
        cheapest = int(self.losses[0].min())

        def evaluate(after: Knowledge, pulls_after: int | None) -> Total:
            weight_of: Counter[int] = Counter()
            for row in after:
                weight_of[self.kinds[row]] += self.prior[row]
            return cheapest * huffman_cost(list(weight_of.values()), branches)

        later = [sum(evaluate(part, None) for part in parts) for parts in parts_by_arm]
        return Outlook(evaluate(state, pulls), self.totals(state) + np.array(later, object), evaluate)

    def _more_layers(self) -> list[Whole]:
        """The kinds, unless each row is its own. Rows that it does not start with are a kind apart."""
        is_served = np.isin(np.arange(len(self.kinds)), self.rows)
        if len(set(self.kinds)) == len(self.kinds):
            return [np.broadcast_to(is_served[:, None], self.replies.shape)]
        return [
            np.broadcast_to(layer[:, None], self.replies.shape) for layer in (is_served, np.array(self.kinds))
        ]


@dataclass(frozen=True, eq=False, kw_only=True)
class NoisyPlay(Play):
    """A pull draws a 0 or a 1. `chances` are those of a 1, as numerators over the `denominator`.

    A state has a whole number for each row, in proportion to the likelihood of the draws so far.
    """

    chances: Whole

    def start(self) -> Knowledge:
        return (1,) * len(self.prior)

    def state_of(self, numbers: Sequence[int]) -> Knowledge:
        check_same_length(numbers, self.prior, "a state and the rows")
        return tuple(numbers)

    def totals(self, state: Knowledge) -> Whole:
        weights = np.array(state, object) * np.array(self.prior, object)
        return np.asarray(weights @ self.losses)

    def outcomes(self, state: Knowledge, arm: int) -> list[tuple[Fraction | int, Knowledge]]:
        """A loss is in proportion to the likelihoods, so a common factor can be taken out of them."""
        outcomes: list[tuple[Fraction | int, Knowledge]] = []
        for chances in (self.denominator - self.chances[:, arm], self.chances[:, arm]):
            likelihoods = np.array(state, object) * chances
            factor = math.gcd(*likelihoods)
            if factor > 0:
                outcomes.append((Fraction(factor, self.denominator), tuple(likelihoods // factor)))
        return outcomes


@dataclass(frozen=True, eq=False)
class Loss:
    """The mean loss of every tree of so many `pulls`, or with None of any number, is above the `bound`.

    Unless it `is_strict`, it may also equal the bound.
    """

    play: Play
    pulls: int | None
    bound: Fraction
    is_strict: bool = True

    def follows_from(self, least_loss: Fraction) -> bool:
        return least_loss > self.bound if self.is_strict else least_loss >= self.bound


@dataclass(frozen=True, slots=True)
class Option:
    """To pull the arm and go on learning or, if it `is_final`, to keep to it or answer with it."""

    arm: int
    is_final: bool
    total: Total


def options(
    play: Play, state: Knowledge, pulls: int | None, evaluate: Evaluation, arms: Iterable[int] | None = None
) -> Iterator[Option]:
    """The options of which a best tree takes one, each with a lower bound on its loss.

    With `arms`, the other pulls are left out.
    """
    totals: list[int] = play.totals(state).tolist()
    best_arm = totals.index(min(totals))
    if play.is_over(state, totals):  # No loss is negative, so nothing does better.
        yield Option(best_arm, is_final=True, total=0)
        return
    if pulls is not None:  # With no last pull, keeping to an arm that loses would never end.
        times = pulls if play.counts_every_pull else 1
        yield Option(best_arm, is_final=True, total=totals[best_arm] * times)
    if pulls == 0:
        return
    pulls_after = None if pulls is None else pulls - 1
    for arm in range(len(totals)) if arms is None else arms:
        outcomes = play.outcomes(state, arm)
        if any(after == state for _, after in outcomes):
            continue  # The pull tells nothing, so a tree would lose no more by putting it off to the end.
        total: Total = totals[arm] if play.counts_every_pull else 0
        for factor, after in outcomes:
            total += factor * evaluate(after, pulls_after)
        yield Option(arm, is_final=False, total=total)


def least_total(play: Play, state: Knowledge, pulls: int | None, evaluate: Evaluation) -> Total:
    return min(option.total for option in options(play, state, pulls, evaluate))


def by_all_trees(play: Play) -> Evaluation:
    """The least loss itself. `limits.can_list_trees` says when that takes little time."""

    @cache
    def evaluate(state: Knowledge, pulls: int | None) -> Total:
        return least_total(play, state, pulls, evaluate)

    return evaluate


def by_counting(play: Play, pulls: int | None) -> Fraction:
    """A lower bound on the mean loss of every tree."""
    return play.mean_of(play.outlook(play.start(), pulls).total)


class KnownBounds:
    """Lower bounds on some states."""

    def __init__(self) -> None:
        self.totals: dict[tuple[Knowledge, int | None], Total] = {}

    def at_start(self, claim: Loss) -> Total:
        """If every pull counts, more rounds lose no less. So an entry for fewer is a bound too."""
        start = claim.play.start()
        if claim.pulls is None or not claim.play.counts_every_pull:
            return self.totals.get((start, claim.pulls), 0)
        own = {pulls: total for (state, pulls), total in self.totals.items() if state == start}
        return max((own[pulls] for pulls in own if pulls is not None and pulls <= claim.pulls), default=0)

    def beyond(self, outlook: Outlook) -> Evaluation:
        """For the states that may follow one with this outlook."""

        def evaluate(state: Knowledge, pulls: int | None) -> Total:
            return max(self.totals.get((state, pulls), 0), outlook.evaluate(state, pulls))

        return evaluate


def arms_at_start(play: Play, step: steps.Values) -> list[int]:
    """A symmetry turns a tree into one with the same loss. So one first arm of each orbit is enough."""
    if not step.symmetries:
        return list(range(play.losses.shape[1]))
    if not isinstance(play, NoiselessPlay):
        raise Rejected("symmetries do not apply under noise")
    return play.first_arms(step.symmetries)


def values(claim: Loss, step: steps.Values, checkpoint: Callable[[], object]) -> list[Never]:
    """By induction, each entry is a lower bound: it is at most what each option loses by earlier entries.

    A state with no entry counts what counting shows.
    """
    play = claim.play
    start = play.start()
    first_arms = set(arms_at_start(play, step))
    known = KnownBounds()
    for entry in step.entries:
        if (entry.pulls is None) != (claim.pulls is None):
            raise Rejected("an entry has a number of pulls where the claim has none, or the other way round")
        state = play.state_of(entry.state)
        total = play.total_of(entry.value)
        outlook = play.outlook(state, entry.pulls)
        # Counting settles most arms at once. Its bounds are whole numbers.
        arms = np.flatnonzero(outlook.totals_by_arm < math.ceil(total)).tolist()
        if state == start:
            arms = [arm for arm in arms if arm in first_arms]
        others = options(play, state, entry.pulls, known.beyond(outlook), arms)
        require(all(total <= option.total for option in others), "a learner may lose less than an entry")
        known.totals[state, entry.pulls] = total.numerator if total.denominator == 1 else total
        checkpoint()
    at_start = max(play.mean_of(known.at_start(claim)), by_counting(play, claim.pulls))
    require(claim.follows_from(at_start), "the entries leave room for a tree")
    return []
