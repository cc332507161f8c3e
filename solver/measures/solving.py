"""Handing a problem, or the largest of many, to its engine."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

from banditdim.formulations import core
from banditdim.formulations.problems import Adversary, Cover, Decision, Game, Goal
from banditdim.instances.arrays import Bools
from banditdim.solver.engines.adversary import search_adversary
from banditdim.solver.engines.anytime import Answer, Largest, Search, Value, largest
from banditdim.solver.engines.cover import search_cover
from banditdim.solver.engines.game import search_game
from banditdim.solver.engines.tree import search_tree
from banditdim.solver.measures import evidence
from banditdim.solver.measures.evidence import Rows
from banditdim.solver.measures.run import Claim, Claims, Run, claims
from banditdim.solver.witness import Witness

A = TypeVar("A", bound=Answer)


def _known_cover(run: Run, hits: Bools) -> Sequence[int]:
    return min((arms for arms in run.covers if hits[:, arms].any(axis=1).all()), key=len, default=())


def cover(run: Run, problem: Cover, rows: Rows = None) -> Claims:
    search = search_cover(problem, run.budget, hint=_known_cover(run, problem.hits), spared=int(run.floor))
    return claims(search, lambda found: evidence.of_cover(run, found, rows))


def game(run: Run, problem: Game, rows: Rows = None) -> Claims:
    return claims(search_game(problem, run.budget), lambda found: evidence.of_game(run, found, rows))


def adversary(run: Run, problem: Adversary) -> Claims:
    return claims(search_adversary(problem, run.budget, run.ceiling), partial(evidence.of_adversary, run))


def tree(run: Run, problem: Decision) -> Claims:
    hint = () if problem.goal is Goal.IDENTIFY else _known_cover(run, problem.good)
    search = search_tree(problem, run.budget, run.floor, hint)
    return claims(search, lambda found: evidence.of_tree(run, found, problem.goal))


def hardest_of(
    found: Largest[A], claim: Callable[[int, A], Claim], key: str, rest: dict[str, Any] | None = None
) -> Claim:
    """The claim for the largest of many parts.

    Its witness is that of the hardest part, then each part's evidence for the upper bound under `key`.
    `rest` is the evidence for parts that there was no time to list, or that are listed as larger.
    """

    def witness() -> dict[str, Any]:
        listed = (claim(*part).witness() for part in sorted(found.parts.items()))
        parts = tuple(
            Witness(**{k: v for k, v in part.items() if k != "function_weights"}) for part in listed
        )
        return (claim(*found.hardest).witness() if found.hardest else {}) | {key: parts} | (rest or {})

    proves_lower = found.hardest is None or claim(*found.hardest).proves_lower
    return Claim(found.lower, found.upper, proves_lower, True, witness)


def labelled(claim: Claim, **label: Any) -> Claim:
    """The claim with some keys ahead of its witness."""
    return Claim(
        claim.lower, claim.upper, claim.proves_lower, claim.proves_upper, lambda: label | claim.witness()
    )


def over_levels(
    run: Run,
    search: Callable[[int, Value, Sequence[int]], Search[A]],
    claim: Callable[[A, Rows], Claim],
) -> Claims:
    """The largest value over the levels. `search` takes a level, what is enough, and a cover of it."""
    table, good = run.table, core.good(run.table, run.tolerance)
    levels = core.levels(table).tolist()
    # An arm that is good for a function reaches each of its levels.
    everywhere = next(search_cover(Cover(good), run.budget, hint=_known_cover(run, good))).columns

    def at_level(part: int, found: A) -> Claim:
        return labelled(
            claim(found, lambda: core.rows_at(table, levels[part])), level=table.shown(levels[part])
        )

    def joined(found: Largest[A]) -> Claim:
        rest = {"fallback_arms": run.arms(everywhere)} if len(found.parts) < len(levels) else None
        return hardest_of(found, at_level, "levels", rest)

    def searched(part: int, enough: Value) -> Search[A]:
        return search(levels[part], enough, everywhere)

    return claims(largest(len(levels), searched, run.budget, 0, len(everywhere)), joined)
