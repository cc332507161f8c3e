"""Matrix games: one alone, or one for each reference row."""

from dataclasses import replace
from functools import partial

from banditdim.formulations import distances, maxima
from banditdim.formulations.problems import Game
from banditdim.solver.documents import witnesses
from banditdim.solver.engines.dimensions.centres import Images, over_rows
from banditdim.solver.engines.game.matrix import GameAnswer, search_game
from banditdim.solver.measures.answers import NamedAnswer, NamedSearch
from banditdim.solver.measures.context import Context
from banditdim.solver.search.anytime import Largest, Search, Value, mapped


def solve(context: Context, problem: Game) -> NamedSearch:
    names = context.names

    def witness(found: GameAnswer) -> witnesses.Distributions:
        prior = names.weights_on_rows(problem, found.rows)
        return witnesses.Distributions(arm_weights=names.arm_weights(found.columns), function_weights=prior)

    for found in search_game(problem, context.budget):
        yield NamedAnswer(found.lower, found.upper, partial(witness, found))


def solve_references(context: Context, problem: maxima.References) -> NamedSearch:
    table = context.table
    yield NamedAnswer(0, table.span, witnesses.GamesByReference)
    regrets = distances.regrets(table, context.budget.check)

    def of_row(row: int, _: Value) -> Search[GameAnswer]:
        return mapped(
            search_game(problem.at(regrets, row), context.budget, is_inner=True), GameAnswer.as_loss
        )

    def over_orbit(found: GameAnswer, images: Images) -> dict[int, GameAnswer]:
        answers = {}
        for row, arms in images(list(found.columns)).items():
            answers[row] = replace(found, columns=dict(zip(arms, found.columns.values(), strict=True)))
        return answers

    for found in over_rows(table.ranks, context.budget, of_row, table.span, over_orbit):
        yield NamedAnswer(found.lower, found.upper, partial(_by_reference, context, found))


def _by_reference(context: Context, found: Largest[GameAnswer]) -> witnesses.GamesByReference:
    names = context.names
    functions = context.table.functions
    games = tuple(
        witnesses.GameAtReference(function=functions[row], arm_weights=names.arm_weights(answer.columns))
        for row, answer in sorted(found.parts().items())
    )
    if found.hardest is None:
        return witnesses.GamesByReference(references=games)
    row, answer = found.hardest
    return witnesses.GamesByReference(
        function=functions[row],
        arm_weights=names.arm_weights(answer.columns),
        function_weights=names.function_weights(answer.rows),
        references=games,
    )
