"""Each engine's answer as a claim, in the user's names."""

from collections.abc import Callable, Sequence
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
from banditdim.solver.proofs import Step
from banditdim.solver.search.anytime import Search, Value
from banditdim.solver.verify.limits import can_list_sets
from banditdim.solver.witness import Evidence

EngineAnswer: TypeAlias = CoverAnswer | GameAnswer | AdversaryAnswer | TreeAnswer | Mixture[Arms]
Posed: TypeAlias = Callable[[], Problem] | None
"""Gives the problem again. Without it, a witness leaves out what only the lower bound needs."""


Prover: TypeAlias = Callable[[Fraction], Step | None]


@dataclass(frozen=True)
class Claim:
    """Bounds, their witness, and for each that the witness does not show, the way to a proof.

    Only the last claim's witness is ever built.
    """

    lower: Value
    upper: Value
    evidence: Callable[[], Evidence] = Evidence
    prove_lower: Prover | None = None
    prove_upper: Prover | None = None
    notes: tuple[str, ...] = ()


Claims: TypeAlias = Search[Claim]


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

    def prove(bound: Fraction) -> Step | None:
        from banditdim.solver.measures import proving

        if isinstance(found, AdversaryAnswer) and found.tree and found.tree.depth <= bound:
            return proving.haystack_under(run, found.tree)
        assert posed is not None
        return proving.prove(run, posed(), bound, found.rows if isinstance(found, Mixture) else {})

    if isinstance(found, AdversaryAnswer):
        return Claim(found.lower, found.upper, evidence, prove_upper=prove)
    return Claim(found.lower, found.upper, evidence, None if _shows_lower(run, found) else prove)


def _shows_lower(run: Run, found: EngineAnswer) -> bool:
    match found:
        case CoverAnswer():
            return found.lower <= found.packing.bound()
        case TreeAnswer():  # That the root is not the last node can be seen from the table.
            return found.lower <= 1 + (found.goal is Goal.PULL)
        case Mixture():
            is_listed = bool(found.rows) and can_list_sets(len(run.table.arms), found.lower - 1)
            return found.lower <= max(1, found.certified) or is_listed
    return True


def _draws(drawn: list[tuple[ArmSet | DecisionTree, int]]) -> tuple[Draw, ...]:
    chances: list[Fraction] = shares([weight for _, weight in drawn])
    return tuple(Draw(each, chance) for (each, _), chance in zip(drawn, chances, strict=True))


def random_trees(run: Run, draws: Sequence[tuple[Node, int]], prior: Weights) -> RandomChoice:
    trees = _draws([(DecisionTree(run.tree(tree, Goal.NAME)), weight) for tree, weight in draws])
    return RandomChoice(trees=trees, function_weights=run.function_weights(prior))
