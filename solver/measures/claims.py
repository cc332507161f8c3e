"""Each engine's answer as a claim, in the user's names."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

from banditdim.formulations.problems import Goal, Problem
from banditdim.solver.backends.exact import Weights
from banditdim.solver.engines.adversary.search import AdversaryAnswer
from banditdim.solver.engines.cover.search import CoverAnswer
from banditdim.solver.engines.game.column_generation import Mixture
from banditdim.solver.engines.game.matrix import GameAnswer
from banditdim.solver.engines.game.over_sets import Arms
from banditdim.solver.engines.tree.nodes import Node
from banditdim.solver.engines.tree.search import TreeAnswer
from banditdim.solver.evidence import (
    ArmSet,
    DecisionTree,
    Distributions,
    Draw,
    FunctionSet,
    RandomChoice,
    Shares,
)
from banditdim.solver.measures.run import Run, shares
from banditdim.solver.search.anytime import Search, Value
from banditdim.solver.witness import Evidence

FEW_SETS = 50_000
"""A bound that can be checked by listing at most this many sets of arms counts as a certificate."""

EngineAnswer: TypeAlias = CoverAnswer | GameAnswer | AdversaryAnswer | TreeAnswer | Mixture[Arms]
Posed: TypeAlias = Callable[[], Problem] | None
"""Gives the problem again. Without it, a witness leaves out what only the lower bound needs."""


@dataclass(frozen=True)
class Claim:
    """Bounds, and whether the witness proves each. Only the last claim's witness is ever built."""

    lower: Value
    upper: Value
    proves_lower: bool
    proves_upper: bool
    evidence: Callable[[], Evidence] = Evidence


Claims: TypeAlias = Search[Claim]


def are_few(arms: int, size: int, times: int = 1) -> bool:
    return min(size, arms - size) <= 20 and math.comb(arms, max(size, 0)) * times <= FEW_SETS


def claim_of(run: Run, found: EngineAnswer, posed: Posed) -> Claim:
    def on_rows(weights: Weights, unit: int | None = None) -> Shares | None:
        return run.function_weights(weights, posed().rows, unit) if posed else None

    def evidence() -> Evidence:
        match found:
            case CoverAnswer(columns, _, packing):
                return ArmSet(run.arms(columns), on_rows(packing.weights, packing.load))
            case GameAnswer():
                return Distributions(run.arm_weights(found.columns), on_rows(found.rows))
            case AdversaryAnswer():
                return FunctionSet(run.functions(found.rows))
            case TreeAnswer():
                return (
                    DecisionTree(run.tree(found.tree, found.goal))
                    if found.tree
                    else ArmSet(run.arms(found.arms))
                )
            case Mixture():
                sets = _draws([(ArmSet(run.arms(arms)), weight) for arms, weight in found.draws])
                return RandomChoice(sets=sets, function_weights=on_rows(found.rows))

    return Claim(
        found.lower, found.upper, _proves_lower(run, found), not isinstance(found, AdversaryAnswer), evidence
    )


def _proves_lower(run: Run, found: EngineAnswer) -> bool:
    match found:
        case CoverAnswer():
            return found.lower <= found.packing.bound()
        case TreeAnswer():  # That the root is not the last node can be seen from the table.
            return found.lower <= 1 + (found.goal is Goal.PULL)
        case Mixture():
            is_listable = bool(found.rows) and are_few(len(run.table.arms), found.lower - 1)
            return found.lower <= max(1, found.certified) or is_listable
    return True


def _draws(drawn: list[tuple[ArmSet | DecisionTree, int]]) -> tuple[Draw, ...]:
    chances: list[Fraction] = shares([weight for _, weight in drawn])
    return tuple(Draw(each, chance) for (each, _), chance in zip(drawn, chances, strict=True))


def claim_of_trees(run: Run, found: Mixture[Node]) -> Claim:
    def evidence() -> Evidence:
        trees = _draws([(DecisionTree(run.tree(tree, Goal.NAME)), weight) for tree, weight in found.draws])
        return RandomChoice(trees=trees, function_weights=run.function_weights(found.rows))

    is_small = found.lower == 1 or (len(found.rows) <= 10 and len(run.table.arms) <= 30)
    return Claim(
        found.lower, found.upper, found.lower == 0 or (is_small and bool(found.rows)), True, evidence
    )
