"""The least size of a random set of columns that hits each row often enough."""

import math
from collections import Counter
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache

import numpy as np

from banditdim.formulations.models import coverage_model
from banditdim.formulations.problems import Cover, SetGame
from banditdim.instances.arrays import Bools, Floats
from banditdim.solver.backends.exact import Weights
from banditdim.solver.backends.highs import Program
from banditdim.solver.backends.solution import Ending
from banditdim.solver.engines.cover.bounds import Packing, relaxation
from banditdim.solver.engines.cover.branching import Branching
from banditdim.solver.engines.cover.reductions import undominated
from banditdim.solver.engines.cover.search import search_cover
from banditdim.solver.engines.game.column_generation import Mixture, Pricing, RestrictedMaster, decided
from banditdim.solver.search.anytime import Search, Value, least
from banditdim.solver.search.budget import Budget, Effort, OutOfTime, Undecided

Arms = tuple[int, ...]
_WITNESS_ARMS = 2_000_000


def search_set_game(
    problem: SetGame, budget: Budget, enough: Value = 0, hint: Sequence[int] = ()
) -> Search[Mixture[Arms]]:
    hits, target = problem.hits, problem.target
    best: Mixture[Arms] = Mixture(1, hits.shape[1] + 1, (), {})
    with closing(search_cover(Cover(hits), budget, enough, hint, 0 if target == 1 else math.inf)) as covers:
        for cover in covers:
            best = _with_windows(best, cover.columns, target)
            best = _with_packing(best, cover.packing, target) if cover.lower > 1 else best
            if target == 1 and cover.lower > best.lower:  # A set that may never miss is a cover.
                best = replace(best, lower=cover.lower, rows={}, certified=0)
            yield best
    if best.upper <= max(enough, best.lower):
        return
    block = undominated(hits, budget)
    small = hits[np.ix_(block.rows, block.columns)]
    amounts, duals = relaxation(small, budget)
    spread = np.bincount(block.rows, duals, len(hits)).astype(np.float64)
    best = _with_packing(best, Packing.of_duals(hits, spread, target), target)
    yield best

    @cache
    def master(size: int) -> RestrictedMaster[Arms]:
        pricing = Pricing(
            len(small),
            1,
            target,
            lambda arms: small[:, arms].any(axis=1),
            lambda shares: _guesses(small, shares, size),
            lambda rows, effort: _find(small, rows, size, target, effort),
        )
        return RestrictedMaster(pricing, _systematic(amounts, size))

    def test(answer: Mixture[Arms], size: int, effort: Effort) -> Mixture[Arms]:
        found = decided(answer, size, master(size), effort)
        if found.upper < answer.upper:
            return replace(
                found, draws=tuple((tuple(block.columns[[*a]].tolist()), w) for a, w in found.draws)
            )
        return replace(found, rows={int(block.rows[row]): weight for row, weight in found.rows.items()})

    yield from least(best, test, budget, enough)


def _with_windows(best: Mixture[Arms], cover: Arms, target: Fraction) -> Mixture[Arms]:
    """A random stretch of a cover, set in a circle, holds each of its columns equally often."""
    size = math.ceil(target * len(cover))
    step = math.gcd(size, len(cover))
    if size * len(cover) // step > _WITNESS_ARMS:
        size = step = len(cover)
    if size >= best.upper:
        return best
    draws = tuple(
        (tuple(sorted((cover * 2)[start : start + size])), 1) for start in range(0, len(cover), step)
    )
    return replace(best, upper=size, draws=draws)


def _with_packing(best: Mixture[Arms], packing: Packing, target: Fraction) -> Mixture[Arms]:
    bound = packing.bound(target)
    return replace(best, lower=bound, rows=packing.weights, certified=bound) if bound > best.lower else best


def _systematic(amounts: Floats, size: int) -> list[Arms]:
    """Sets that hold each column about as often as the LP asks, by evenly spaced marks along its shares."""
    random, sets = np.random.RandomState(0), Counter[Arms]()
    for _ in range(30):
        order = random.permutation(np.flatnonzero(amounts > 1e-9))
        ends = amounts[order].cumsum()
        marks = (random.rand() + np.arange(size)) * ends[-1] / size
        sets[tuple(np.unique(order[ends[:-1].searchsorted(marks)]).tolist())] += 1
    return list(sets)


def _guesses(hits: Bools, shares: Floats, size: int) -> list[Arms]:
    """Greedy sets, improved by swaps. Rows of no weight break ties, so that the set serves them too."""
    matrix, random, found = hits.astype(np.float32), np.random.RandomState(0), dict[Arms, None]()
    for noise in (0, 0.3, 1):
        weights = ((shares + 1e-4 * shares.max()) * (1 + noise * random.rand(len(shares)))).astype(np.float32)
        chosen: list[int] = []
        times = np.zeros(len(hits), dtype=np.int32)
        for turn in range(3 * size):
            if turn >= size:
                times -= hits[:, chosen.pop(0)]
            chosen.append(int(((weights * (times == 0)) @ matrix).argmax()))
            times += hits[:, chosen[-1]]
        found[tuple(sorted(set(chosen)))] = None
    return list(found)


def _find(hits: Bools, weights: Weights, size: int, target: Fraction, effort: Effort) -> Arms | None:
    """Weighted maximum coverage: `size` columns that hit the target's share of the weight, or None."""
    amounts, budget = list(weights.values()), effort.budget
    part, needed = hits[list(weights)], math.ceil(target * sum(amounts))
    columns = undominated(part, budget, rows_too=False).columns
    part = part[:, columns]

    def branched(allowed: Effort) -> Arms | None:
        found = Branching(part, amounts).within(size, allowed, sum(amounts) - needed)
        return None if found is None else tuple(sorted(columns[found].tolist()))

    if sum(amounts) < 10**7:  # Whole weights this small are far apart for a solver's tolerances.
        with suppress(Undecided):
            return branched(Effort(budget.strategy.pricing_steps, budget))
        effort.spend(budget.strategy.pricing_steps)
        model = coverage_model(part, np.array(amounts, dtype=np.float64), size)
        solution = Program(model, cutoff=0.5 - needed).solve(budget)
        if solution.ending is Ending.STOPPED:
            raise OutOfTime
        if solution.values is None:
            return None
        chosen = np.flatnonzero(solution.values[: len(columns)] > 0.5)
        if len(chosen) <= size and np.dot(part[:, chosen].any(axis=1), amounts) >= needed:
            return tuple(columns[chosen].tolist())
    return branched(effort)
