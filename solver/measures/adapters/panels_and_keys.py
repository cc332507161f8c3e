"""Panels of arms that are fixed in advance, and keys."""

import math
from fractions import Fraction

import numpy as np

from banditdim.formulations.identification import Key, Panel
from banditdim.instances.table.incidence import Incidence
from banditdim.solver.documents import steps, witnesses
from banditdim.solver.engines.cover.certify import refute_cover
from banditdim.solver.engines.cover.panels import PanelAnswer, search_panel
from banditdim.solver.engines.tree.keys import KeySearch, search_key
from banditdim.solver.engines.tree.search import TreeAnswer
from banditdim.solver.measures.answers import NamedAnswer, NamedSearch
from banditdim.solver.measures.context import Context
from banditdim.solver.results.proofs import NoRule, ProofStep
from banditdim.solver.search.anytime import mapped
from banditdim.solver.search.weights import in_whole_numbers


def solve_panel(context: Context, problem: Panel) -> NamedSearch:
    costs, unit = (None, 1) if problem.costs is None else in_whole_numbers(problem.costs)

    def with_names(found: PanelAnswer) -> NamedAnswer:
        def prove(bound: Fraction) -> ProofStep:
            if costs is not None:
                raise NoRule("no rule of proof speaks of a cover's costs")
            if found.groups is None or len(found.groups) == 0:
                raise NoRule("no rule of proof counts rows with sets of labels")
            hits = Incidence(problem.groups.hits(found.groups))
            rule = steps.Groups(sets=tuple(tuple(sorted(set(group))) for group in found.groups.tolist()))
            return ProofStep(rule, [refute_cover(hits, math.ceil(bound) - 1, context.budget)])

        return NamedAnswer(
            Fraction(found.lower, unit),
            Fraction(found.upper, unit),
            witness=lambda: witnesses.ArmSet(arms=context.names.arms(found.columns)),
            prove_lower=None if found.groups is None else prove,
        )

    known_lower = context.known_lower if costs is None else 0
    return mapped(
        search_panel(problem.groups, costs, context.budget, context.covers, known_lower), with_names
    )


def solve_key(context: Context, problem: Key) -> NamedSearch:
    conflicts = problem.conflicts

    def prove(bound: Fraction) -> ProofStep:
        return KeySearch(conflicts, context.budget, keeps_all=True).refutation(math.ceil(bound) - 1)

    def with_names(found: TreeAnswer) -> NamedAnswer:
        def witness() -> witnesses.TreeOrArms:
            if found.tree is None:
                return witnesses.TreeOrArms(arms=context.names.arms(found.arms))
            return witnesses.TreeOrArms(
                tree=context.names.key(found.tree, conflicts, np.arange(conflicts.count))
            )

        return NamedAnswer(found.lower, found.upper, witness, None if found.lower <= 1 else prove)

    return mapped(search_key(conflicts, context.budget, context.known_lower), with_names)
