"""Handing a problem, or the largest of many, to its engine."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from banditdim.formulations import core
from banditdim.formulations.problems import Adversary, Cover, Decision, Game, Goal, Levels, Problem, SetGame
from banditdim.instances.hits import Hits, covered
from banditdim.solver.engines.adversary.search import search_adversary
from banditdim.solver.engines.cover.search import search_cover
from banditdim.solver.engines.game.matrix import search_game
from banditdim.solver.engines.game.over_sets import search_set_game
from banditdim.solver.engines.tree.search import search_tree
from banditdim.solver.evidence import Part, Parts
from banditdim.solver.measures.claims import Claim, Claims, Posed, claim_of
from banditdim.solver.measures.run import Run
from banditdim.solver.search.anytime import Answer, Largest, Search, Value, first_answer, largest
from banditdim.solver.witness import Evidence

A = TypeVar("A", bound=Answer)


def claims(search: Search[A], claim: Callable[[A], Claim]) -> Claims:
    with closing(search):
        for answer in search:
            yield claim(answer)


def solve(run: Run, problem: Problem | Levels) -> Claims:
    if isinstance(problem, Levels):
        return _over_levels(run, problem)
    return claims(search(run, problem), lambda found: claim_of(run, found, lambda: problem))


def search(run: Run, problem: Problem, enough: Value = 0, hint: Sequence[int] = ()) -> Search[Any]:
    """It may end once its upper bound is `enough`. `hint` may be a cover."""
    match problem:
        case Cover():
            return search_cover(
                problem, run.budget, enough, hint or _known_cover(run, problem.hits), int(run.floor)
            )
        case Game():
            return search_game(problem, run.budget)
        case SetGame():
            return search_set_game(problem, run.budget, enough, hint)
        case Adversary():
            return search_adversary(problem, run.budget, run.ceiling)
        case Decision():
            hint = hint or (() if problem.goal is Goal.IDENTIFY else _known_cover(run, problem.good))
            return search_tree(problem, run.budget, max(enough, run.floor), hint)


def _known_cover(run: Run, hits: Hits) -> Sequence[int]:
    return min((arms for arms in run.covers if covered(hits, arms).all()), key=len, default=())


def hardest_of(
    run: Run,
    found: Largest[Any],
    problem: Callable[[int], Problem],
    label: Callable[[int], Part],
    listed: Callable[[tuple[Evidence, ...]], Parts],
) -> Claim:
    """The claim for the largest of many parts, each with its problem and its label."""

    def evidence_of(part: int, posed: Posed, answer: Any) -> Evidence:
        return replace(label(part), evidence=claim_of(run, answer, posed).evidence())

    def evidence() -> Evidence:
        parts = listed(
            tuple(evidence_of(part, None, answer) for part, answer in sorted(found.parts().items()))
        )
        if found.hardest is None:
            return parts
        part, answer = found.hardest
        return replace(parts, hardest=evidence_of(part, partial(problem, part), answer))

    if found.hardest is None:
        return Claim(found.lower, found.upper, evidence)
    hardest = claim_of(run, found.hardest[1], partial(problem, found.hardest[0]))
    return Claim(found.lower, found.upper, evidence, hardest.prove_lower)


def _over_levels(run: Run, problem: Levels) -> Claims:
    table, good = run.table, run.hits(core.good, run.tolerance)
    levels = core.levels(table).tolist()
    # An arm that is good for a function reaches each of its levels.
    everywhere = first_answer(search(run, Cover(good))).columns

    def claim(found: Largest[Any]) -> Claim:
        return hardest_of(
            run,
            found,
            lambda part: problem.at(levels[part]),
            lambda part: Part(level=table.shown(levels[part])),
            lambda parts: Parts(
                levels=parts, fallback_arms=run.arms(everywhere) if len(parts) < len(levels) else None
            ),
        )

    def at_level(part: int, enough: Value) -> Search[Any]:
        return search(run, problem.at(levels[part]), enough, everywhere)

    return claims(largest(len(levels), at_level, run.budget, 0, len(everywhere)), claim)
