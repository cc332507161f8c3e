"""The largest of a problem's values at the levels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from banditdim.formulations import core, maxima
from banditdim.formulations.problems import Cover, Decision, SetGame
from banditdim.solver.documents import witnesses
from banditdim.solver.documents.values import Record, fields_of
from banditdim.solver.measures.adapters import covers, decisions, set_games
from banditdim.solver.measures.answers import NamedAnswer, NamedSearch
from banditdim.solver.measures.context import Context
from banditdim.solver.search.anytime import Largest, Search, Value, first_answer, largest, mapped


@dataclass(frozen=True)
class _Kind:
    """How the problem at one level is searched and named, and the types of its witness and of the whole."""

    search: Callable[[Context, Any, Value, Sequence[int]], Search[Any]]
    named: Callable[[Context, Any, Any], NamedAnswer]
    at_level: Callable[..., Record]
    by_level: Callable[..., Record]


_KINDS = {
    Cover: _Kind(covers.search, covers.named, witnesses.CoverAtLevel, witnesses.CoversByLevel),
    SetGame: _Kind(
        set_games.search, set_games.named, witnesses.RandomSetsAtLevel, witnesses.RandomSetsByLevel
    ),
    Decision: _Kind(decisions.search, decisions.named, witnesses.TreeAtLevel, witnesses.TreesByLevel),
}


def solve(context: Context, problem: maxima.Levels) -> NamedSearch:
    table = context.table
    kind = _KINDS[problem.kind]
    levels = core.levels(table).tolist()
    # An arm that is good for a function reaches each of its levels.
    good_arms = Cover(core.good_hits(table, context.tolerance))
    for_all_levels = first_answer(covers.search(context, good_arms)).columns

    def search_at(part: int, enough: Value) -> Search[Any]:
        return kind.search(context, problem.at(levels[part]), enough, for_all_levels)

    def keys_at(part: int, answer: NamedAnswer) -> dict[str, Any]:
        return {"level": table.shown(levels[part]), **fields_of(answer.witness())}

    def with_names(found: Largest[Any]) -> NamedAnswer:
        hardest = None
        if found.hardest is not None:
            part, answer = found.hardest
            hardest = kind.named(context, answer, partial(problem.at, levels[part]))

        def witness() -> Record:
            answers = found.parts()
            listed = tuple(
                kind.at_level(**keys_at(each, kind.named(context, answers[each], None)))
                for each in sorted(answers)
            )
            fallback_arms = None if len(listed) == len(levels) else context.names.arms(for_all_levels)
            top = {} if hardest is None else keys_at(part, hardest)
            return kind.by_level(levels=listed, fallback_arms=fallback_arms, **top)

        return NamedAnswer(found.lower, found.upper, witness, hardest.prove_lower if hardest else None)

    return mapped(largest(len(levels), search_at, context.budget, len(for_all_levels)), with_names)
