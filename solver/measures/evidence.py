"""Each engine's answer as a claim. `rows` says which of the table's rows the problem had, if not all."""

import math
from collections.abc import Callable
from typing import Any

from banditdim.formulations.problems import Goal
from banditdim.instances.arrays import Ints
from banditdim.solver.engines.adversary import AdversaryAnswer
from banditdim.solver.engines.cover import CoverAnswer
from banditdim.solver.engines.game import GameAnswer
from banditdim.solver.engines.priced import Lottery
from banditdim.solver.engines.set_game import Arms
from banditdim.solver.engines.tree import TreeAnswer
from banditdim.solver.measures.run import Claim, Run, shares
from banditdim.solver.witness import Witness

FEW_SETS = 50_000
"""A bound that can be checked by listing at most this many sets of arms counts as a certificate."""

Rows = Callable[[], Ints] | None


def are_few(arms: int, size: int, times: int = 1) -> bool:
    return min(size, arms - size) <= 20 and math.comb(arms, max(size, 0)) * times <= FEW_SETS


def of_cover(run: Run, found: CoverAnswer, rows: Rows = None) -> Claim:
    def witness() -> dict[str, Any]:
        weights = run.function_weights(found.weights, rows() if rows else None, found.load)
        return {"arms": run.arms(found.columns), "function_weights": weights}

    return Claim(found.lower, found.upper, found.certified == found.lower, True, witness)


def of_game(run: Run, found: GameAnswer, rows: Rows = None) -> Claim:
    def witness() -> dict[str, Any]:
        weights = run.function_weights(found.rows, rows() if rows else None)
        return {"arm_weights": run.arm_weights(found.columns), "function_weights": weights}

    return Claim(found.lower, found.upper, True, True, witness)


def of_adversary(run: Run, found: AdversaryAnswer) -> Claim:
    return Claim(found.lower, found.upper, True, False, lambda: {"functions": run.functions(found.rows)})


def of_tree(run: Run, found: TreeAnswer, goal: Goal) -> Claim:
    def witness() -> dict[str, Any]:
        return {"arms": run.arms(found.arms)} if found.tree is None else {"tree": run.tree(found.tree, goal)}

    # That the root is not the last node can be seen from the table.
    return Claim(found.lower, found.upper, found.lower <= 1 + (goal is Goal.PULL), True, witness)


def of_sets(run: Run, found: Lottery[Arms], rows: Rows = None) -> Claim:
    def witness() -> dict[str, Any]:
        weights = shares([weight for _, weight in found.draws])
        draws = zip(found.draws, weights, strict=True)
        return {
            "sets": tuple(Witness(arms=run.arms(arms), weight=weight) for (arms, _), weight in draws),
            "function_weights": run.function_weights(found.rows, rows() if rows else None),
        }

    is_listable = bool(found.rows) and are_few(len(run.table.arms), found.lower - 1)
    return Claim(
        found.lower, found.upper, found.lower <= max(1, found.certified) or is_listable, True, witness
    )
