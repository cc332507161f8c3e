"""The longest independent sequence at any scale.

A range of scales is split only if its relaxation has one.
"""

from dataclasses import dataclass, replace

from banditdim.formulations.scales import Differences, Independent
from banditdim.solver.documents import steps
from banditdim.solver.engines.dimensions.subsets import refute_larger_set, search_subset
from banditdim.solver.results.proofs import ProofStep
from banditdim.solver.search.anytime import Search, decide
from banditdim.solver.search.budget import Budget


@dataclass(frozen=True)
class SequenceAnswer:
    """The arms are independent at the scale, in this order."""

    arms: tuple[int, ...]
    scale: int
    upper: int

    @property
    def lower(self) -> int:
        return len(self.arms)


def _relaxation(differences: Differences, places: range) -> Independent:
    return Independent(differences, far=differences.scales[places[0]], near=differences.scales[places[-1]])


def _halves(places: range) -> tuple[range, range]:
    middle = len(places) // 2
    return places[:middle], places[middle:]


def _has_longer(problem: Independent, most: int, budget: Budget) -> bool:
    return decide(search_subset(problem, budget, enough=most), most).lower > most


def search_scales(differences: Differences, budget: Budget) -> Search[SequenceAnswer]:
    """There has to be a scale."""
    everything = range(len(differences.scales))
    relaxed = _relaxation(differences, everything)
    best = SequenceAnswer((), 0, relaxed.room(relaxed.start(), relaxed.arms()))
    yield best
    waiting = [everything]
    while waiting:
        places = waiting.pop()
        problem = _relaxation(differences, places)
        if len(places) == 1:
            for found in search_subset(problem, budget, enough=best.lower):
                if found.lower > best.lower:
                    arms = tuple(problem.in_order(found.arms))
                    best = replace(best, arms=arms, scale=differences.scales[places[0]])
                    yield best
        elif _has_longer(problem, best.lower, budget):
            waiting += _halves(places)
    yield replace(best, upper=best.lower)


def refute_longer_sequence(differences: Differences, most: int, budget: Budget) -> ProofStep | None:
    def refute(places: range) -> ProofStep | None:
        problem = _relaxation(differences, places)
        if len(places) == 1 or not _has_longer(problem, most, budget):
            return refute_larger_set(problem, most, budget)
        lower, upper = _halves(places)
        return ProofStep(steps.Range(at=lower[-1]), [refute(lower), refute(upper)])

    return refute(range(len(differences.scales))) if differences.scales else None
