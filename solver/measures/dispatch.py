"""The adapter for each type of problem."""

from collections.abc import Callable
from typing import Any

from banditdim.formulations import identification, learners, maxima, problems
from banditdim.formulations.scales import FatShattering, ScaledEluder
from banditdim.solver.measures.adapters import (
    adversaries,
    allocations,
    covers,
    decisions,
    dimensions,
    games,
    levels,
    mixtures,
    noisy_games,
    panels_and_keys,
    scales,
    set_games,
    teaching,
    tree_games,
)
from banditdim.solver.measures.answers import NamedSearch
from banditdim.solver.measures.context import Context

ADAPTERS: dict[type[problems.Problem], Callable[[Context, Any], NamedSearch]] = {
    problems.Cover: covers.solve,
    problems.Net: covers.solve_net,
    problems.Game: games.solve,
    problems.MixtureGame: mixtures.solve,
    problems.SetGame: set_games.solve,
    problems.Adversary: adversaries.solve,
    problems.BlurredAdversary: adversaries.solve_blurred,
    problems.Decision: decisions.solve,
    problems.LargestSubset: dimensions.solve_subset,
    problems.MistakeTree: dimensions.solve_mistake_tree,
    problems.Specification: teaching.solve_specification,
    FatShattering: scales.solve_shattering,
    ScaledEluder: scales.solve_eluder,
    maxima.Levels: levels.solve,
    maxima.TeachingSets: teaching.solve_sets,
    maxima.TeachingOrder: teaching.solve_order,
    maxima.Centres: dimensions.solve_centres,
    maxima.Disputes: dimensions.solve_disputes,
    maxima.References: games.solve_references,
    maxima.AllMixtures: mixtures.solve_worst,
    maxima.Allocations: allocations.solve,
    identification.Panel: panels_and_keys.solve_panel,
    identification.Key: panels_and_keys.solve_key,
    identification.ExpectedKey: tree_games.solve_expected_key,
    learners.RandomDepth: tree_games.solve_depth,
    learners.ExpectedPulls: tree_games.solve_expected_pulls,
    learners.TotalRegret: tree_games.solve_regret,
    learners.NoisyTotalRegret: noisy_games.solve_regret,
    learners.NoisyDepth: noisy_games.solve_depth,
}


def solve(context: Context, problem: problems.Problem) -> NamedSearch:
    return ADAPTERS[type(problem)](context, problem)
