"""The dimensions at a scale. Their problems take time to state, so a plain bound comes first."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache

from banditdim.formulations.classical import Shattered
from banditdim.formulations.scales import Cut, FatShattering, ScaledEluder
from banditdim.solver.documents import witnesses
from banditdim.solver.engines.dimensions.scales import SequenceAnswer, refute_longer_sequence, search_scales
from banditdim.solver.engines.dimensions.subsets import SubsetAnswer, refute_larger_set, search_subset
from banditdim.solver.measures.answers import NamedAnswer, NamedSearch
from banditdim.solver.measures.context import Context
from banditdim.solver.search.anytime import mapped


def solve_shattering(context: Context, problem: FatShattering) -> NamedSearch:
    table = context.table
    count, arms = table.ranks.shape
    cuts = cache(problem.cuts)
    shattered = cache(lambda: Shattered([cut.sides for cut in cuts()], count))

    def witness(taken: Sequence[Cut]) -> witnesses.Thresholds:
        thresholds = {
            table.arms[cut.arm]: (table.shown(cut.low) + table.shown(cut.high)) / 2 for cut in taken
        }
        return witnesses.Thresholds(thresholds=thresholds)

    def with_names(found: SubsetAnswer) -> NamedAnswer:
        return NamedAnswer(
            found.lower,
            context.at_most(min(found.upper, arms)),
            witness=lambda: witness([cuts()[place] for place in sorted(found.arms)]),
            prove_upper=None
            if found.upper >= arms
            else lambda most: refute_larger_set(shattered(), int(most), context.budget),
        )

    yield with_names(SubsetAnswer((), count.bit_length() - 1))
    yield from mapped(search_subset(shattered(), context.budget), with_names)


def solve_eluder(context: Context, problem: ScaledEluder) -> NamedSearch:
    table = context.table
    arms = len(table.arms)
    differences = cache(problem.differences)

    def witness(found: SequenceAnswer) -> witnesses.IndependentArms:
        if not found.arms:
            return witnesses.IndependentArms(arms=(), pairs=(), scale=Fraction(context.parameters.epsilon))
        scale, pairs = differences().evidence(found.arms, found.scale)
        named = tuple((table.functions[one], table.functions[other]) for one, other in pairs)
        return witnesses.IndependentArms(arms=context.names.arms(found.arms), pairs=named, scale=scale)

    def with_names(found: SequenceAnswer) -> NamedAnswer:
        return NamedAnswer(
            found.lower,
            context.at_most(found.upper),
            witness=lambda: witness(found),
            prove_upper=None
            if found.upper == arms
            else lambda most: refute_longer_sequence(differences(), int(most), context.budget),
        )

    yield with_names(SequenceAnswer((), 0, arms))
    if differences().scales:
        yield from mapped(search_scales(differences(), context.budget), with_names)
    else:
        yield with_names(SequenceAnswer((), 0, 0))
