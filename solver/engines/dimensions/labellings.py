"""The vector of labels that takes most arms to specify: to leave at most one row agreeing with it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from banditdim.instances.arrays import Bools, Ints
from banditdim.solver.backends.sat import Choices
from banditdim.solver.documents import steps
from banditdim.solver.engines.cover.branching import Branching
from banditdim.solver.engines.tree.partitions import commonest, reply_codes
from banditdim.solver.results.proofs import FalseBound, ProofStep
from banditdim.solver.search.anytime import Search
from banditdim.solver.search.budget import Budget, Effort
from banditdim.solver.search.recursion import Recursion, trampoline


@dataclass(frozen=True)
class Labelling:
    """No fewer than `lower` arms specify `labels`."""

    labels: tuple[int, ...]
    lower: int
    upper: int


def _specifying(differs: Bools, size: int, budget: Budget) -> list[int] | None:
    """At most `size` arms on which all rows but one differ from a vector."""
    return Branching(differs).within(size, Effort(math.inf, budget), max_uncovered=1)


def search_labelling(ranks: Ints, known_upper: int, budget: Budget) -> Search[Labelling]:
    """Each vector that turns out easy rules out all that share its few arms; a SAT solver offers the next.

    A label that no row has on its arm is specified by that arm alone, so only the others are tried.
    """
    best = Labelling(tuple(ranks[0].tolist()), min(1, known_upper), known_upper)
    yield best
    with Choices([np.unique(column).tolist() for column in ranks.T]) as choices:
        for labels in _vectors_to_try(ranks, choices, budget):
            differs = ranks != labels
            while (arms := _specifying(differs, best.lower, budget)) is None:
                best = replace(best, labels=tuple(labels.tolist()), lower=best.lower + 1)
                yield best
            choices.forbid({arm: int(labels[arm]) for arm in _without_needless(differs, arms)})
    yield replace(best, upper=best.lower)


def _vectors_to_try(ranks: Ints, choices: Choices, budget: Budget) -> Iterator[Ints]:
    """The commonest labels and the rows themselves are likely to be hard, so they come first."""
    codes = reply_codes(ranks, None, budget)
    rows_with_commonest = (codes == commonest(codes, budget)).argmax(axis=0)
    yield ranks[rows_with_commonest, np.arange(ranks.shape[1])]
    yield from ranks
    while (offered := choices.next(budget)) is not None:
        yield np.array(offered)


def _without_needless(differs: Bools, arms: list[int]) -> list[int]:
    for arm in arms:
        others = [other for other in arms if other != arm]
        agreeing = ~differs[:, others].any(axis=1)
        if agreeing.sum() <= 1:
            arms = others
    return arms


def specify_all(ranks: Ints, size: int, budget: Budget) -> ProofStep:
    """A proof that `size` arms specify each vector.

    The SAT solver's own reasons are no such proof. This one branches on the labels of the arms that specify a
    hard vector, and leaves out a branch that plays no part.
    """
    if len(ranks) == 1:
        return ProofStep(steps.Count())
    labels_of = [np.unique(column) for column in ranks.T]

    def prove(vector: Ints, decided: list[int]) -> Recursion[tuple[ProofStep, set[int]]]:
        """The step, and the decided arms that it uses."""
        budget.check()
        places = _specifying(ranks[:, decided] != vector[decided], size, budget)
        if places is not None:
            arms = [decided[place] for place in places]
            return ProofStep(steps.Count(arms=tuple(arms))), set(arms)

        hard = _hard_completion(ranks, vector, decided)
        specifying = _specifying(ranks != hard, size, budget)
        if specifying is None:
            raise FalseBound
        arm = next(arm for arm in specifying if arm not in decided)
        cases = []
        used: set[int] = set()
        for label in labels_of[arm]:
            hard[arm] = label
            step, own = yield prove(hard, [*decided, arm])
            if arm not in own:
                return step, own
            cases.append(step)
            used |= own
        return ProofStep(steps.Label(arm=arm), cases), used - {arm}

    step, _ = trampoline(prove(ranks[0], []))
    return step


def _hard_completion(ranks: Ints, vector: Ints, decided: list[int]) -> Ints:
    """On each other arm, the commonest label of the rows nearest to the vector on the decided ones."""
    agreements = (ranks[:, decided] == vector[decided]).sum(axis=1)
    nearest = ranks[agreements >= np.sort(agreements)[-2]]
    completed = vector.copy()
    for arm in set(range(len(vector))) - set(decided):
        labels, counts = np.unique(nearest[:, arm], return_counts=True)
        completed[arm] = labels[counts.argmax()]
    return completed
