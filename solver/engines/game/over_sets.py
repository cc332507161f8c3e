"""The least size of a random set of columns that hits each row often enough."""

import math
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache
from typing import TypeAlias

import numpy as np

from banditdim.formulations.models import coverage_model
from banditdim.formulations.problems import SetGame
from banditdim.instances.arrays import Bools, Floats
from banditdim.instances.table.incidence import Incidence
from banditdim.solver.backends.highs import Program
from banditdim.solver.backends.solution import Ending
from banditdim.solver.engines.cover.branching import Branching
from banditdim.solver.engines.cover.certify import refute_cover
from banditdim.solver.engines.cover.packing import Packing
from banditdim.solver.engines.cover.reductions import undominated
from banditdim.solver.engines.cover.relaxation import relaxation
from banditdim.solver.engines.cover.search import search_cover
from banditdim.solver.engines.game.column_generation import Mixture, Pricing, TargetTest
from banditdim.solver.results.proofs import ProofStep
from banditdim.solver.search.anytime import Search, Value, least
from banditdim.solver.search.budget import Budget, Effort, OutOfTime, Undecided
from banditdim.solver.search.weights import Weights, renumbered, weights_of

Arms: TypeAlias = tuple[int, ...]

_MOST_ARMS_IN_A_WITNESS = 2_000_000
_SAMPLES = 30
_NOISES = (0, 0.3, 1)
_ROUNDS_OF_SWAPS = 2
_SAFE_TOTAL = 10**7
"""Whole weights of a smaller sum are far apart for a solver's tolerances."""


def search_set_game(
    problem: SetGame, budget: Budget, enough: Value = 0, hint: Sequence[int] = ()
) -> Search[Mixture[Arms]]:
    hits = Incidence(problem.hits)
    target = problem.target
    best: Mixture[Arms] = Mixture(1, hits.width + 1, (), {})
    with closing(search_cover(hits, budget, enough, hint, is_quick=target < 1)) as covers:
        for cover in covers:
            best = _with_windows(best, cover.columns, target)
            best = _with_packing(best, cover.packing, target)
            if target == 1 and cover.lower > best.lower:  # A set that may never miss is a cover.
                best = replace(best, lower=cover.lower, prior={}, certified=0)
            yield best
    if best.upper <= max(enough, best.lower):
        return

    block = undominated(hits, budget)
    reduced = hits.block(block.rows, block.columns)
    relaxed = relaxation(reduced, budget)
    duals = np.zeros(hits.count)
    duals[block.rows] = relaxed.duals
    best = _with_packing(best, Packing.of_duals(hits, duals, target), target)
    yield best

    @cache
    def test_of(size: int) -> TargetTest[Arms]:
        cells = reduced.array
        pricing = Pricing(
            rows=reduced.count,
            span=1,
            target=target,
            payoffs=lambda arms: reduced.covered_by(arms).astype(np.int8),
            guess=lambda shares: _greedy_sets(cells, shares, size),
            find=lambda prior, effort: _set_that_meets(cells, prior, size, target, effort),
        )
        return TargetTest(pricing, _systematic_samples(relaxed.amounts, size))

    def test(answer: Mixture[Arms], size: int, effort: Effort) -> Mixture[Arms]:
        found = test_of(size).applied(answer, size, effort)
        if found.lower > answer.lower:
            return replace(found, prior=renumbered(found.prior, block.rows))
        draws = [(tuple(block.columns[list(arms)].tolist()), weight) for arms, weight in found.draws]
        return replace(found, draws=tuple(draws))

    yield from least(best, test, budget, enough)


def refute_random_set(problem: SetGame, prior: Weights, size: int, budget: Budget) -> ProofStep | None:
    """Against the prior no single set meets the target, so no random one does.

    By default each row weighs 1.
    """
    prior = weights_of(prior, prior.values()) or dict.fromkeys(range(len(problem.hits)), 1)
    rows = np.array(list(prior))
    weights = list(prior.values())
    max_uncovered = math.floor((1 - problem.target) * sum(weights))
    return refute_cover(
        Incidence(problem.hits[rows]), size, budget, problem.table_rows(rows), weights, max_uncovered
    )


def _with_windows(best: Mixture[Arms], cover: Arms, target: Fraction) -> Mixture[Arms]:
    """A random stretch of a cover, set in a circle, holds each of its columns equally often."""
    size = math.ceil(target * len(cover))
    step = math.gcd(size, len(cover))
    if size * len(cover) // step > _MOST_ARMS_IN_A_WITNESS:
        size = step = len(cover)
    if size >= best.upper:
        return best
    circle = cover + cover
    windows = [tuple(sorted(circle[start : start + size])) for start in range(0, len(cover), step)]
    return replace(best, upper=size, draws=tuple((window, 1) for window in windows))


def _with_packing(best: Mixture[Arms], packing: Packing, target: Fraction) -> Mixture[Arms]:
    bound = packing.bound(target)
    if bound <= best.lower:
        return best
    return replace(best, lower=bound, prior=packing.weights, certified=bound)


def _systematic_samples(amounts: Floats, size: int) -> list[Arms]:
    """Sets that hold each column about as often as the LP asks, by evenly spaced marks along its shares."""
    rng = np.random.RandomState(0)
    samples = []
    for _ in range(_SAMPLES):
        order = rng.permutation(np.flatnonzero(amounts > 1e-9))
        ends = amounts[order].cumsum()
        marks = (rng.rand() + np.arange(size)) * ends[-1] / size
        marked = order[ends[:-1].searchsorted(marks)]
        samples.append(tuple(np.unique(marked).tolist()))
    return list(dict.fromkeys(samples))


def _greedy_sets(hits: Bools, shares: Floats, size: int) -> list[Arms]:
    """Greedy sets, improved by swaps. Rows of no weight break ties, so that a set serves them too."""
    matrix = hits.astype(np.float32)
    rng = np.random.RandomState(0)
    sets = []
    for noise in _NOISES:
        weights = (shares + 1e-4 * shares.max()) * (1 + noise * rng.rand(len(shares)))
        chosen: list[int] = []
        times_hit = np.zeros(len(hits), dtype=np.int32)
        for _ in range((1 + _ROUNDS_OF_SWAPS) * size):
            if len(chosen) == size:
                times_hit -= hits[:, chosen.pop(0)]
            gains = np.where(times_hit == 0, weights, 0).astype(np.float32) @ matrix
            chosen.append(int(gains.argmax()))
            times_hit += hits[:, chosen[-1]]
        sets.append(tuple(sorted(set(chosen))))
    return list(dict.fromkeys(sets))


def _set_that_meets(hits: Bools, prior: Weights, size: int, target: Fraction, effort: Effort) -> Arms | None:
    """Weighted maximum coverage: `size` columns that hit the target's share of the weight, or None."""
    budget = effort.budget
    weights = list(prior.values())
    needed = math.ceil(target * sum(weights))
    weighted_rows = hits[list(prior)]
    columns = undominated(Incidence(weighted_rows), budget, drops_rows=False).columns
    cells = weighted_rows[:, columns]

    def by_branching(allowed: Effort) -> Arms | None:
        found = Branching(cells, weights).within(size, allowed, sum(weights) - needed)
        return None if found is None else tuple(sorted(columns[found].tolist()))

    if sum(weights) < _SAFE_TOTAL:
        with suppress(Undecided):
            return by_branching(Effort(budget.strategy.pricing_steps, budget))
        effort.spend(budget.strategy.pricing_steps)
        model = coverage_model(cells, np.array(weights, dtype=np.float64), size)
        solution = Program(model, cutoff=0.5 - needed).solve(budget)
        if solution.ending is Ending.STOPPED:
            raise OutOfTime
        if solution.values is None:
            return None
        chosen = np.flatnonzero(solution.values[: len(columns)] > 0.5)
        if len(chosen) <= size and np.dot(cells[:, chosen].any(axis=1), weights) >= needed:
            return tuple(columns[chosen].tolist())
    return by_branching(effort)
