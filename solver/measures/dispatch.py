"""Handing a problem, or the largest of many, to its engine; and naming what comes back."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from banditdim.formulations import core
from banditdim.formulations.problems import Adversary, Cover, Decision, Game, Goal, Levels, Problem, SetGame
from banditdim.instances.table.incidence import Incidence
from banditdim.solver.engines.adversary.certify import refute_subset
from banditdim.solver.engines.adversary.search import AdversaryAnswer, search_adversary
from banditdim.solver.engines.cover.certify import refute_cover
from banditdim.solver.engines.cover.search import CoverAnswer, search_cover
from banditdim.solver.engines.game.column_generation import Mixture
from banditdim.solver.engines.game.matrix import GameAnswer, search_game
from banditdim.solver.engines.game.over_sets import Arms, refute_random_set, search_set_game
from banditdim.solver.engines.tree.certify import refute_tree
from banditdim.solver.engines.tree.nodes import Node
from banditdim.solver.engines.tree.search import TreeAnswer, search_tree
from banditdim.solver.measures.answers import NamedAnswer, NamedSearch
from banditdim.solver.measures.context import Context
from banditdim.solver.results.evidence import (
    ArmSet,
    DecisionTree,
    Distributions,
    FunctionSet,
    Part,
    Parts,
    RandomChoice,
    Shares,
    draws_of,
)
from banditdim.solver.results.proofs import ProofStep, relation_step
from banditdim.solver.results.result import Status
from banditdim.solver.results.witness import Evidence, plain
from banditdim.solver.search.anytime import Largest, Search, Value, first_answer, largest, mapped
from banditdim.solver.search.weights import Weights
from banditdim.solver.verify.limits import can_list_sets

EngineAnswer: TypeAlias = CoverAnswer | GameAnswer | AdversaryAnswer | TreeAnswer | Mixture[Arms]
Restated: TypeAlias = Callable[[], Problem] | None
"""Gives the problem again. Without it, a witness leaves out what only the lower bound needs."""


def solve(context: Context, problem: Problem | Levels) -> NamedSearch:
    if isinstance(problem, Levels):
        return _over_levels(context, problem)
    return mapped(search(context, problem), lambda found: named(context, found, lambda: problem))


def search(context: Context, problem: Problem, enough: Value = 0, hint: Sequence[int] = ()) -> Search[Any]:
    """It may end once its upper bound is `enough`. `hint` may be a cover."""
    budget = context.budget
    match problem:
        case Cover():
            hint = hint or _known_cover(context, problem.hits)
            return search_cover(problem.hits, budget, enough, hint, context.known_lower)
        case Game():
            return search_game(problem, budget)
        case SetGame():
            return search_set_game(problem, budget, enough, hint)
        case Adversary():
            return search_adversary(problem, budget, context.known_upper)
        case Decision():
            hint = hint or _known_cover(context, Incidence(problem.good))
            guides = [context.names.numbered(tree) for tree in context.trees if problem.rows is None]
            return search_tree(problem, budget, max(enough, context.known_lower), hint, guides=guides)


def _known_cover(context: Context, hits: Incidence) -> Sequence[int]:
    return min((arms for arms in context.covers if hits.is_covered_by(arms)), key=len, default=())


def named(context: Context, found: EngineAnswer, restated: Restated) -> NamedAnswer:
    answer = NamedAnswer(found.lower, found.upper, partial(_evidence, context, found, restated))
    prove = partial(_prove, context, found, restated)
    if isinstance(found, AdversaryAnswer):
        return replace(answer, prove_upper=prove)
    return answer if _is_lower_shown(context, found) else replace(answer, prove_lower=prove)


def _evidence(context: Context, found: EngineAnswer, restated: Restated) -> Evidence:
    names = context.names

    def on_functions(weights: Weights, unit: int | None = None) -> Shares | None:
        if restated is None:
            return None
        rows = restated().table_rows(np.array(list(weights), np.intp)).tolist()
        return names.function_weights(dict(zip(rows, weights.values(), strict=True)), unit)

    match found:
        case CoverAnswer():
            return ArmSet(names.arms(found.columns), on_functions(found.packing.weights, found.packing.load))
        case GameAnswer():
            return Distributions(names.arm_weights(found.columns), on_functions(found.rows))
        case AdversaryAnswer():
            return FunctionSet(names.functions(found.rows))
        case TreeAnswer() if found.tree is not None:
            return DecisionTree(names.tree(found.tree, found.goal))
        case TreeAnswer():
            return ArmSet(names.arms(found.arms))
        case Mixture():
            sets = draws_of([(ArmSet(names.arms(arms)), weight) for arms, weight in found.draws])
            return RandomChoice(sets=sets, function_weights=on_functions(found.prior))


def _is_lower_shown(context: Context, found: EngineAnswer) -> bool:
    """Whether the checker can tell the lower bound from the witness."""
    match found:
        case CoverAnswer():
            return found.lower <= found.packing.bound()
        case TreeAnswer():  # That the root is not the last node can be seen from the table.
            return found.lower <= (2 if found.goal is Goal.PULL else 1)
        case Mixture():
            can_try_all = bool(found.prior) and can_list_sets(len(context.table.arms), found.lower - 1)
            return found.lower <= max(1, found.certified) or can_try_all
    return True


def _prove(context: Context, found: EngineAnswer, restated: Restated, bound: Fraction) -> ProofStep | None:
    """The bound that the witness cannot show."""
    if isinstance(found, AdversaryAnswer) and found.tree is not None and found.tree.depth <= bound:
        return _haystack_under(context, found.tree)
    assert restated is not None
    problem = restated()
    too_few = math.ceil(bound) - 1
    match problem:
        case Cover():
            return refute_cover(problem.hits, too_few, context.budget, problem.rows)
        case SetGame() if isinstance(found, Mixture):
            return refute_random_set(problem, found.prior, too_few, context.budget)
        case Decision():
            return refute_tree(problem, too_few, context.budget)
    assert isinstance(problem, Adversary)
    return refute_subset(problem, bound, context.budget)


def _haystack_under(context: Context, tree: Node) -> ProofStep:
    """A tree that pulls a good arm is a witness for max-queries."""
    is_optimal = tree.depth == 1
    entry = {
        "measure": "max-queries",
        "parameters": plain(vars(context.tolerance)),
        "status": Status.OPTIMAL if is_optimal else Status.BOUNDED,
        "value": "1" if is_optimal else None,
        "lower": "1",
        "upper": str(tree.depth),
        "witness": {"tree": plain(context.names.tree(tree, Goal.PULL))},
    }
    return relation_step(["haystack", "max-queries"], entry, "upper")


def hardest_of(
    context: Context,
    found: Largest[Any],
    problem: Callable[[int], Problem],
    label: Callable[[int], Part],
    listed: Callable[[tuple[Evidence, ...]], Parts],
) -> NamedAnswer:
    """The answer for the largest of many parts, each with its problem and its label."""

    def evidence_of(part: int, answer: EngineAnswer, restated: Restated) -> Evidence:
        return replace(label(part), evidence=_evidence(context, answer, restated))

    def evidence() -> Evidence:
        answers = found.parts()
        parts = listed(tuple(evidence_of(part, answers[part], None) for part in sorted(answers)))
        if found.hardest is None:
            return parts
        part, answer = found.hardest
        return replace(parts, hardest=evidence_of(part, answer, partial(problem, part)))

    prove_lower = None
    if found.hardest is not None:
        hardest, its_answer = found.hardest
        prove_lower = named(context, its_answer, partial(problem, hardest)).prove_lower
    return NamedAnswer(found.lower, found.upper, evidence, prove_lower)


def _over_levels(context: Context, problem: Levels) -> NamedSearch:
    table = context.table
    levels = core.levels(table).tolist()
    # An arm that is good for a function reaches each of its levels.
    for_all_levels = first_answer(search(context, Cover(core.good_hits(table, context.tolerance)))).columns

    def problem_at(part: int) -> Problem:
        return problem.at(levels[part])

    def search_at(part: int, enough: Value) -> Search[Any]:
        return search(context, problem_at(part), enough, for_all_levels)

    def listed(parts: tuple[Evidence, ...]) -> Parts:
        is_complete = len(parts) == len(levels)
        return Parts(levels=parts, fallback_arms=None if is_complete else context.names.arms(for_all_levels))

    def with_names(found: Largest[Any]) -> NamedAnswer:
        return hardest_of(
            context, found, problem_at, lambda part: Part(level=table.shown(levels[part])), listed
        )

    return mapped(largest(len(levels), search_at, context.budget, len(for_all_levels)), with_names)
