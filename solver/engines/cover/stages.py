"""The stages that narrow a component's bounds: when each applies, and what effort it gets."""

import math
from collections.abc import Callable, Generator
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from banditdim.instances.limits import CELL_LIMIT
from banditdim.solver.backends.cores import least_cover_below
from banditdim.solver.engines.cover import frontier, structure
from banditdim.solver.engines.cover.branching import Branching
from banditdim.solver.engines.cover.certify import has_no_cover_by_orbits
from banditdim.solver.engines.cover.component import Component
from banditdim.solver.engines.cover.local_search import LocalSearch
from banditdim.solver.engines.cover.pairs import PairSearch
from banditdim.solver.engines.cover.race import race
from banditdim.solver.engines.cover.relaxation import relaxation
from banditdim.solver.search.budget import Effort, Undecided
from banditdim.solver.search.strategy import Strategy
from banditdim.solver.symmetry import symmetries

Moves: TypeAlias = Generator[None, None, None]
"""A stage yields whenever a bound may have moved."""

_REPORTS = 50
"""How often a local search hands over its best cover."""


@dataclass(frozen=True)
class Stage:
    name: str
    applies: Callable[[Component], bool]
    effort: Callable[[Strategy], float]
    run: Callable[[Component, float], Moves]


def _is_small(part: Component) -> bool:
    """A large one gets its LP and its local search in the race."""
    return not part.is_large


def _has_small_cores(part: Component) -> bool:
    """Its rows are short, and it is local."""
    if part.is_large or not structure.suits_maxsat(part.hits, part.gap, True, part.strategy):
        return False
    return part.is_local


def _is_a_small_graph(part: Component) -> bool:
    """Whether each row is a pair. A solver soon closes a small gap."""
    is_small = part.hits.width <= part.strategy.large_columns
    return is_small and part.gap >= part.strategy.wide_gap and bool((part.hits.row_sizes == 2).all())


def _has_few_sets(part: Component) -> bool:
    """The last column of a smaller cover costs no branching."""
    chosen = min(len(part.cover) - 2, part.hits.width - len(part.cover) + 2)
    most = part.strategy.branching_sets
    # There are at least 2^k sets of k columns, which spares working out a huge number.
    return chosen <= most.bit_length() and math.comb(part.hits.width, chosen) <= most


def _may_be_narrow(part: Component) -> bool:
    """A solver soon closes a small gap, and a cover that is not local is never narrow."""
    is_small = not part.hits.is_sparse and part.hits.width <= part.strategy.large_columns
    return is_small and part.gap >= part.strategy.wide_gap and part.is_local


def _has_large_orbits(part: Component) -> bool:
    if part.is_large or part.hits.is_sparse:
        return False
    orbits = len(np.unique(symmetries(part.hits.array, part.budget).orbits))
    return orbits * part.strategy.orbit_size <= part.hits.width


def _fits_in_lists(part: Component) -> bool:
    return part.hits.nonzeros <= part.strategy.listed_nonzeros


def _relax(part: Component, _: float) -> Moves:
    part.take_relaxation(relaxation(part.hits, part.budget))
    yield


def _seek_cores(part: Component, conflicts: float) -> Moves:
    clauses = [[column + 1 for column in row] for row in part.hits.by_row.as_python()]
    with suppress(Undecided):
        least = least_cover_below(clauses, part.hits.width, len(part.cover), int(conflicts), part.budget)
        if least is None:
            part.lower = len(part.cover)
        else:
            part.offer([variable - 1 for variable in least])
            part.lower = len(least)
        yield


def _search_locally(part: Component, steps: float, steps_per_nonzero: float = math.inf) -> Moves:
    """It gives up after `steps_per_nonzero`, and four times the work of its last gain."""
    if not part.is_open or 3 * part.hits.nonzeros > steps:  # Setting it up would cost more than that.
        return
    search = LocalSearch(part.hits, part.cover)
    while search.can_improve(part.target):
        if search.work >= min(steps, steps_per_nonzero * part.hits.nonzeros + 4 * search.found_at):
            return
        search.run(int(steps) // _REPORTS + 1, part.target, part.budget)
        if search.size < len(part.cover):
            part.offer(search.cover)
            yield


def _search_briefly(part: Component, steps: float) -> Moves:
    return _search_locally(part, steps, part.strategy.local_steps_per_nonzero)


def _branch(part: Component, steps: float) -> Moves:
    if not part.is_open or part.hits.size > min(64 * steps, CELL_LIMIT):  # One node reads each word once.
        return
    branching = Branching(part.hits.array)
    effort = Effort(steps, part.budget)
    with suppress(Undecided):
        while part.is_open:
            smaller = branching.within(len(part.cover) - 1, effort)
            if smaller is None:
                part.lower = len(part.cover)
            else:
                part.offer(smaller)
            yield


def _branch_at_length(part: Component, steps: float) -> Moves:
    """If a first try does not end, local search comes before the rest, for a cover to fall back on."""
    yield from _branch(part, steps * part.strategy.trial_share)
    yield from _search_locally(part, part.strategy.long_local_search)
    yield from _branch(part, steps)


def _branch_on_pairs(part: Component, steps: float) -> Moves:
    """A local graph gets only a first try, as a solver does well on it.

    On any other, a solver's bound stays far off. So the gap is first halved from below, while that is quick.
    """
    yield from _search_locally(part, part.strategy.long_local_search)
    effort = Effort(steps * part.strategy.trial_share, part.budget)
    if not part.is_local:
        with suppress(Undecided):
            while part.is_open:
                yield from _seek_on_pairs(part, (part.lower + len(part.cover) + 1) // 2, effort)
        effort = Effort(steps, part.budget)
    with suppress(Undecided):
        yield from _seek_on_pairs(part, len(part.cover), effort)


def _seek_on_pairs(part: Component, size: int, effort: Effort) -> Moves:
    """Ever smaller covers below this size, until there is none."""
    search = PairSearch(part.hits, size)
    while part.is_open:
        smaller = search.smaller(effort)
        if smaller is None:
            part.lower = min(size, len(part.cover))
            yield
            return
        part.offer(smaller)
        yield


def _follow_frontier(part: Component, steps: float) -> Moves:
    """It gives the least size but no cover, so local search has to find one. A better cover prunes more."""
    order = frontier.narrow_order(part.hits, part.budget)
    if order is None:
        return
    ordered = part.hits.with_columns(order)
    for allowed in (steps * part.strategy.trial_share, steps):
        is_finished = False
        with suppress(Undecided):
            part.lower = frontier.least_size(
                ordered, part.duals, len(part.cover), Effort(allowed, part.budget)
            )
            is_finished = True
            yield
        yield from _search_locally(part, part.strategy.long_local_search)
        if is_finished or not part.is_open:
            return


def _branch_on_orbits(part: Component, steps: float) -> Moves:
    """It proves the best cover least, or nothing.

    So a first try raises the lower bound, one size at a time.
    """
    yield from _search_locally(part, part.strategy.long_local_search)
    trial = Effort(steps * part.strategy.trial_share, part.budget)
    with suppress(Undecided):
        while part.is_open:
            if not has_no_cover_by_orbits(part.hits, part.lower, trial):
                return
            part.lower += 1
            yield
    with suppress(Undecided):
        if part.is_open and has_no_cover_by_orbits(
            part.hits, len(part.cover) - 1, Effort(steps, part.budget)
        ):
            part.lower = len(part.cover)
            yield


def _always(_: Component) -> bool:
    return True


QUICK_STAGES = (
    Stage("relaxation", _is_small, lambda s: math.inf, _relax),
    Stage("brief MaxSAT", _has_small_cores, lambda s: s.brief_conflicts, _seek_cores),
    Stage("brief branching", _always, lambda s: s.brief_branching, _branch),
    Stage("local search", _is_small, lambda s: s.brief_local_search, _search_briefly),
)
"""Every component goes through these before any goes on."""

SLOW_STAGES = (
    Stage("pairs", _is_a_small_graph, lambda s: s.long_proof, _branch_on_pairs),
    Stage("branching", _has_few_sets, lambda s: s.long_proof, _branch_at_length),
    Stage("frontier", _may_be_narrow, lambda s: s.long_proof, _follow_frontier),
    Stage("orbits", _has_large_orbits, lambda s: s.long_proof, _branch_on_orbits),
    Stage("solver", _fits_in_lists, lambda s: s.raced_local_search, race),
)
