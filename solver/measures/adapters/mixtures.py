"""The game against a mixture of rows: a given one, or the worst."""

import math
from fractions import Fraction
from functools import partial

from banditdim.formulations import distances, maxima
from banditdim.formulations.problems import (
    MixtureGame,
)
from banditdim.solver.documents import witnesses
from banditdim.solver.engines.game.matrix import GameAnswer, search_game
from banditdim.solver.engines.game.payoffs import worst_row
from banditdim.solver.engines.game.worst_mixture import UNIT, Box, WorstMixture, search_worst_mixture
from banditdim.solver.measures.answers import NamedAnswer, NamedSearch
from banditdim.solver.measures.context import Context

_DIGITS = 10**12
"""To which the bounds on an irrational value are rounded, outwards."""


def solve(context: Context, problem: MixtureGame) -> NamedSearch:
    yield NamedAnswer(-2 * context.parameters.gamma, context.table.span, witnesses.MixtureGame)
    with_low_roots, with_high_roots = problem.games()
    names = context.names

    def with_names(found: GameAnswer) -> NamedAnswer:
        lower = -found.upper
        _, payoff = worst_row(with_high_roots.payoffs, found.columns)
        upper = -payoff / with_high_roots.denominator
        notes: tuple[str, ...] = ()
        if lower < upper:
            lower = _rounded_down(lower)
            upper = -_rounded_down(-upper)
            if found.lower == found.upper:
                notes = ("its roots are irrational, so more time would not narrow it",)

        def witness() -> witnesses.MixtureGame:
            prior = names.function_weights(found.rows)
            return witnesses.MixtureGame(arm_weights=names.arm_weights(found.columns), function_weights=prior)

        return NamedAnswer(lower, upper, witness, notes=notes)

    for found in search_game(with_low_roots, context.budget):
        yield with_names(found)
        if found.lower == found.upper:
            return


def solve_worst(context: Context, problem: maxima.AllMixtures) -> NamedSearch:
    table = context.table
    yield NamedAnswer(0, table.span, witnesses.MixtureGame)
    regrets = distances.regrets(table, context.budget.check)
    for found in search_worst_mixture(table.ranks, regrets, problem.gamma, context.budget):
        notes: tuple[str, ...] = ()
        if found.is_final and found.lower < found.upper:
            notes = ("its boxes are as fine as they get, so more time would not narrow it",)
        witness = partial(_worst_witness, context, found)
        yield NamedAnswer(_rounded_down(found.lower), -_rounded_down(-found.upper), witness, notes=notes)


def _worst_witness(context: Context, found: WorstMixture) -> witnesses.MixtureGame:
    names = context.names

    def box_of(box: Box, is_split: bool) -> witnesses.ReferenceBox:
        if is_split:
            return witnesses.ReferenceBox(
                function=context.table.functions[box.row], cut=Fraction(box.cut, UNIT)
            )
        return witnesses.ReferenceBox(arm_weights=names.arm_weights(box.arms))

    return witnesses.MixtureGame(
        reference=names.function_weights(found.reference),
        function_weights=names.function_weights(found.prior),
        boxes=tuple(box_of(box, is_split) for box, is_split in found.boxes()),
    )


def _rounded_down(bound: Fraction) -> Fraction:
    return Fraction(math.floor(bound * _DIGITS), _DIGITS)
