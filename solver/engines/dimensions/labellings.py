"""The vector of labels that takes most arms to leave at most one row agreeing with it."""

from dataclasses import dataclass, replace
from math import inf

import numpy as np

from banditdim.instances.arrays import Bools, Ints
from banditdim.solver.backends.sat import Choices
from banditdim.solver.engines.cover.branching import Branching
from banditdim.solver.engines.tree.partitions import commonest, reply_codes
from banditdim.solver.search.anytime import Search
from banditdim.solver.search.budget import Budget, Effort


@dataclass(frozen=True)
class Labelling:
    """No fewer than `lower` arms specify `labels`."""

    labels: tuple[int, ...]
    lower: int
    upper: int


def search_labelling(ranks: Ints, most: int, budget: Budget) -> Search[Labelling]:
    """Each vector that turns out easy rules out all that share its few arms; a SAT solver offers the next.

    A label that no row has on its arm is specified by that arm alone, so only the others are tried.
    """
    yield (best := Labelling(tuple(ranks[0].tolist()), min(1, most), most))
    codes, arms = reply_codes(ranks, None, budget), np.arange(ranks.shape[1])
    labels: Ints | None = ranks[(codes == commonest(codes, budget)).argmax(axis=0), arms]
    rows = iter(ranks)
    with Choices([np.unique(column).tolist() for column in ranks.T]) as choices:
        while labels is not None:
            branching = Branching(ranks != labels)
            while (found := branching.within(best.lower, Effort(inf, budget), spare=1)) is None:
                yield (best := replace(best, labels=tuple(labels.tolist()), lower=best.lower + 1))
            choices.forbid({arm: int(labels[arm]) for arm in _fewest(ranks == labels, found)})
            labels = next(rows, None)
            if labels is None and (offered := choices.next(budget)) is not None:
                labels = np.array(offered)
    yield replace(best, upper=best.lower)


def _fewest(agrees: Bools, arms: list[int]) -> list[int]:
    for arm in arms.copy():
        if agrees[:, [other for other in arms if other != arm]].all(axis=1).sum() <= 1:
            arms.remove(arm)
    return arms
