"""Rows that no arm tells apart. If replies hide the rewards, one answer has to do for all of such a group."""

from collections.abc import Callable, Iterator
from fractions import Fraction

import numpy as np

from banditdim.formulations import core, distances
from banditdim.formulations.learners import RandomAnswer, misses
from banditdim.formulations.problems import Game, Regrets
from banditdim.instances.arrays import Ints
from banditdim.instances.messages import Message, Option
from banditdim.instances.table.ranked import RankedTable
from banditdim.instances.wording import listed, quoted
from banditdim.solver.engines.game.matrix import search_game
from banditdim.solver.figures import figure
from banditdim.solver.parameters import Parameters
from banditdim.solver.search.anytime import solved
from banditdim.solver.search.budget import Budget


def _groups_with_no_good_arm(table: RankedTable, parameters: Parameters) -> Iterator[Ints]:
    if len(table.of_replies.functions) == len(table.functions):
        return
    good = core.good(table, parameters.tolerance)
    rows_with: dict[bytes, list[int]] = {}
    for row, replies in enumerate(table.replies):
        rows_with.setdefault(replies.tobytes(), []).append(row)
    for rows in rows_with.values():
        if not good[rows].all(axis=0).any():
            yield np.array(rows)


def regrets_of(table: RankedTable, _: Parameters) -> Regrets:
    return distances.regrets(table, lambda: None)


def misses_of(table: RankedTable, parameters: Parameters) -> Regrets:
    return misses(core.good(table, parameters.tolerance))


def random_answers(
    table: RankedTable, parameters: Parameters, losses_of: Callable[[RankedTable, Parameters], Regrets]
) -> dict[RandomAnswer, Fraction]:
    """For each group that has no good arm in common: the best answer, and its worst expected loss."""
    groups = list(_groups_with_no_good_arm(table, parameters))
    if not groups:
        return {}
    losses = losses_of(table, parameters)
    answers = {}
    for rows in groups:
        game = Game(-losses.numerators[rows], losses.denominator)
        found = solved(search_game(game, Budget(), is_inner=True))
        answers[RandomAnswer(rows, found.columns)] = -found.lower
    return answers


def why_no_sure_answer(table: RankedTable, parameters: Parameters) -> Message | None:
    rows = next(_groups_with_no_good_arm(table, parameters), None)
    return None if rows is None else _impossible(table, rows, "none is good for all of them")


def why_no_random_answer(table: RankedTable, parameters: Parameters) -> Message | None:
    for answer, regret in random_answers(table, parameters, regrets_of).items():
        if regret > parameters.epsilon:
            fault = f"any answer has an expected regret of {figure(regret)} or more on one of them"
            return _impossible(table, answer.rows, fault)
    return None


def why_no_probable_answer(table: RankedTable, parameters: Parameters) -> Message | None:
    for answer, chance in random_answers(table, parameters, misses_of).items():
        if chance > parameters.delta:
            fault = f"any answer is wrong with a chance of {figure(chance)} or more on one of them"
            return _impossible(table, answer.rows, fault, "delta")
    return None


def _impossible(table: RankedTable, rows: Ints, fault: str, too_small: str = "epsilon") -> Message:
    names = listed([quoted(table.functions[row]) for row in rows.tolist()])
    return Message(
        f"is impossible here: no arm tells {names} apart, and {fault}. Raise ",
        Option(too_small),
        ", or use max-queries, which only has to pull a good arm",
    )
