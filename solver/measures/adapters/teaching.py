"""The teaching dimensions: of the hardest row, of the best order of rows, and of the hardest labels."""

from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np

from banditdim.formulations import maxima
from banditdim.formulations.problems import Cover, Specification
from banditdim.instances.table.incidence import Incidence
from banditdim.solver.documents import witnesses
from banditdim.solver.documents.values import fields_of
from banditdim.solver.engines.cover.certify import refute_cover
from banditdim.solver.engines.cover.packing import Packing
from banditdim.solver.engines.cover.search import CoverAnswer
from banditdim.solver.engines.dimensions.centres import Images, for_each_row, over_rows
from banditdim.solver.engines.dimensions.labellings import Labelling, search_labelling, specify_all
from banditdim.solver.engines.dimensions.peeling import Peeling, search_peeling
from banditdim.solver.engines.tree.search import TreeAnswer, search_tree
from banditdim.solver.measures.adapters import covers, decisions
from banditdim.solver.measures.answers import NamedAnswer, NamedSearch
from banditdim.solver.measures.context import Context
from banditdim.solver.results.proofs import ProofStep
from banditdim.solver.search.anytime import Largest, Search, Value, mapped
from banditdim.solver.verify.limits import can_list_sets


def solve_sets(context: Context, problem: maxima.TeachingSets) -> NamedSearch:
    table = context.table
    count, arms = table.replies.shape

    def of_row(row: int, enough: Value) -> Search[CoverAnswer]:
        cover = problem.at(row)
        if cover is None:
            yield CoverAnswer((), 0, Packing({}))
        else:
            yield from covers.search(context, cover, enough)

    def over_orbit(found: CoverAnswer, images: Images) -> dict[int, CoverAnswer]:
        return {row: replace(found, columns=tuple(sorted(own))) for row, own in images(found.columns).items()}

    known_upper = min(arms, max(count - 1, 1))
    search = over_rows(problem.colours, context.budget, of_row, known_upper, over_orbit)
    return mapped(search, partial(_named_sets, context, problem))


def _named_sets(context: Context, problem: maxima.TeachingSets, found: Largest[CoverAnswer]) -> NamedAnswer:
    functions = context.table.functions

    def listed() -> tuple[witnesses.TeachingSet, ...]:
        return tuple(
            witnesses.TeachingSet(function=functions[row], arms=context.names.arms(answer.columns))
            for row, answer in sorted(found.parts().items())
        )

    if found.hardest is None:
        return NamedAnswer(found.lower, found.upper, lambda: witnesses.TeachingSets(teaching_sets=listed()))
    row, answer = found.hardest

    def restated() -> Cover:
        cover = problem.at(row)
        assert cover is not None
        return cover

    hardest = covers.named(context, answer, restated if answer.columns else None)

    def witness() -> witnesses.TeachingSets:
        top = fields_of(hardest.witness())
        return witnesses.TeachingSets(function=functions[row], **top, teaching_sets=listed())

    return NamedAnswer(found.lower, found.upper, witness, hardest.prove_lower)


def solve_order(context: Context, problem: maxima.TeachingOrder) -> NamedSearch:
    table = context.table
    names = context.names
    count, arms = table.replies.shape

    def with_names(found: Peeling) -> NamedAnswer:
        hard_rows = np.array(found.core)

        def witness() -> witnesses.TeachingPlan:
            plan = tuple(
                witnesses.ArmsAround(function=table.functions[row], arms=names.arms(own))
                for row, own in found.plan
            )
            return witnesses.TeachingPlan(teaching_sets=plan, functions=names.functions(found.core))

        def refute_row(row: int) -> ProofStep | None:
            cover = problem.at(row, hard_rows)
            return refute_cover(cover.hits, found.lower - 1, context.budget, cover.rows)

        def prove(_: Fraction) -> ProofStep:
            return for_each_row(table.replies, hard_rows, refute_row, context.budget)

        is_shown = found.lower <= 1 or can_list_sets(arms, found.lower - 1, len(hard_rows))
        return NamedAnswer(found.lower, found.upper, witness, prove_lower=None if is_shown else prove)

    return mapped(search_peeling(count, arms, problem.at, context.budget), with_names)


def solve_specification(context: Context, problem: Specification) -> NamedSearch:
    table = context.table

    def by_tree(found: TreeAnswer) -> witnesses.Labels:
        return witnesses.Labels(**fields_of(decisions.witness(context, found)))

    for tree in search_tree(problem.identification, context.budget, is_quick=True):
        yield NamedAnswer(0, tree.upper, partial(by_tree, tree))

    def with_names(found: Labelling) -> NamedAnswer:
        is_upper_shown = found.upper == tree.upper
        is_lower_shown = found.lower == 0 or can_list_sets(len(table.arms), found.lower - 1)

        def witness() -> witnesses.Labels:
            labels = {arm: table.reply(label) for arm, label in zip(table.arms, found.labels, strict=True)}
            identified = fields_of(decisions.witness(context, tree)) if is_upper_shown else {}
            return witnesses.Labels(labels=labels, **identified)

        def prove_lower(_: Fraction) -> ProofStep | None:
            differs = Incidence(table.replies != np.array(found.labels))
            return refute_cover(differs, found.lower - 1, context.budget, max_uncovered=1)

        def prove_upper(most: Fraction) -> ProofStep:
            return specify_all(table.replies, int(most), context.budget)

        return NamedAnswer(
            found.lower,
            found.upper,
            witness,
            prove_lower=None if is_lower_shown else prove_lower,
            prove_upper=None if is_upper_shown else prove_upper,
        )

    known_upper = int(context.at_most(tree.upper))
    yield from mapped(search_labelling(table.replies, known_upper, context.budget), with_names)
