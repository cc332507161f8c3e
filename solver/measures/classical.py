"""The classical dimensions. They are of the table of replies, whose cells are only labels; but for `dec`."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np

from banditdim.formulations import classical, distances
from banditdim.formulations.bitsets import first
from banditdim.formulations.problems import Decision, Game, Goal, Regrets, Subset
from banditdim.instances.messages import Option
from banditdim.instances.table.incidence import Incidence
from banditdim.instances.table.ranked import RankedTable
from banditdim.solver.engines.cover.certify import refute_cover
from banditdim.solver.engines.cover.packing import Packing
from banditdim.solver.engines.cover.search import CoverAnswer
from banditdim.solver.engines.dimensions.centres import Images, for_each_row, over_rows
from banditdim.solver.engines.dimensions.labellings import Labelling, search_labelling, specify_all
from banditdim.solver.engines.dimensions.mistake_trees import (
    MistakeTree,
    refute_deeper_tree,
    search_mistake_tree,
)
from banditdim.solver.engines.dimensions.peeling import Peeling, search_peeling
from banditdim.solver.engines.dimensions.subsets import SubsetAnswer, refute_larger_set, search_subset
from banditdim.solver.engines.game.matrix import GameAnswer, search_game
from banditdim.solver.engines.tree.search import search_tree
from banditdim.solver.measures import papers, signatures
from banditdim.solver.measures.answers import NamedAnswer, NamedSearch
from banditdim.solver.measures.context import Context
from banditdim.solver.measures.dispatch import hardest_of, named, search
from banditdim.solver.measures.measure import OTHER_REPLIES, Category, Refused
from banditdim.solver.measures.registry import measure
from banditdim.solver.results.evidence import ArmSet, DecisionTree, Labels, Part, Parts, TeachingPlan
from banditdim.solver.results.proofs import ProofStep
from banditdim.solver.results.witness import Evidence
from banditdim.solver.search.anytime import Largest, Search, Value, mapped
from banditdim.solver.symmetry import RowOrbits
from banditdim.solver.verify.limits import can_list_sets

_EXACT = (Refused.RESOLUTION,)


@measure(
    Category.CLASSICAL,
    "most arms on which every 0/1 pattern occurs",
    signatures.nothing,
    source=papers.VAPNIK_CHERVONENKIS,
    instead=Option("superlevel", True),
    refuses=_EXACT,
    is_maximum=True,
    is_of_replies=True,
    ignores_labels=True,
)
def vc(context: Context) -> NamedSearch:
    """The most arms on which every 0/1 pattern occurs.

    Examples
    --------
    >>> vc("intervals:6").value
    Fraction(2, 1)
    """
    problem = classical.Shattered(context.table)

    def with_names(found: SubsetAnswer) -> NamedAnswer:
        return NamedAnswer(
            found.lower,
            context.at_most(found.upper),
            evidence=lambda: ArmSet(context.names.arms(sorted(found.arms))),
            prove_upper=lambda most: refute_larger_set(problem, int(most), context.budget),
        )

    return mapped(search_subset(problem, context.budget), with_names)


@measure(
    Category.CLASSICAL,
    "depth of the deepest complete tree of mistakes",
    signatures.nothing,
    source=papers.LITTLESTONE,
    instead=Option("superlevel", True),
    refuses=_EXACT,
    is_maximum=True,
    is_of_replies=True,
    ignores_labels=True,
)
def littlestone(context: Context) -> NamedSearch:
    """The depth of the deepest complete tree of arms in which some function follows each path.

    Examples
    --------
    >>> littlestone("thresholds:7").value
    Fraction(3, 1)
    """
    sides = classical.sides(context.table)
    count = len(context.table.functions)

    def label(arm: int, side: int) -> str:
        if not context.table.has_labels:
            return str(side)
        return context.table.reply(int(context.table.replies[first(sides[arm][side]), arm]))

    def with_names(found: MistakeTree) -> NamedAnswer:
        return NamedAnswer(
            found.lower,
            context.at_most(found.upper),
            evidence=lambda: DecisionTree(context.names.tree(found.tree, Goal.IDENTIFY, label)),
            prove_upper=lambda most: refute_deeper_tree(sides, count, int(most), context.budget),
        )

    return mapped(search_mistake_tree(sides, count, context.budget), with_names)


@measure(
    Category.CLASSICAL,
    "most arms needed to tell one function from all others",
    signatures.nothing,
    source=papers.GOLDMAN_KEARNS,
    refuses=_EXACT,
    is_of_replies=True,
    ignores_labels=True,
)
def teaching(context: Context) -> NamedSearch:
    """Over the functions, the largest of: the fewest arms that tell it from every other.

    Examples
    --------
    >>> teaching("monomials:3").value
    Fraction(8, 1)
    """
    count, arms = context.table.replies.shape
    problem = partial(classical.teaching_set, context.table)

    def of_row(row: int, enough: Value) -> Search[CoverAnswer]:
        if count == 1:
            yield CoverAnswer((), 0, Packing({}))
        else:
            yield from search(context, problem(row), enough)

    def over_orbit(found: CoverAnswer, images: Images) -> dict[int, CoverAnswer]:
        return {row: replace(found, columns=tuple(sorted(own))) for row, own in images(found.columns).items()}

    def with_names(found: Largest[CoverAnswer]) -> NamedAnswer:
        return hardest_of(
            context, found, problem, context.names.around, lambda sets: Parts(teaching_sets=sets)
        )

    known_upper = min(arms, max(count - 1, 1))
    return mapped(
        over_rows(context.table.replies, context.budget, of_row, known_upper, over_orbit), with_names
    )


@measure(
    Category.CLASSICAL,
    "most arms needed when the easiest function goes first",
    signatures.nothing,
    source=papers.ZILLES,
    refuses=_EXACT,
    is_of_replies=True,
    ignores_labels=True,
)
def recursive_teaching(context: Context) -> NamedSearch:
    """Remove a function that is easiest to teach among those left, until none is; the largest set used.

    Examples
    --------
    >>> recursive_teaching("warmuth").value
    Fraction(3, 1)
    """
    table = context.table
    names = context.names
    count, arms = table.replies.shape

    def with_names(found: Peeling) -> NamedAnswer:
        core = np.array(found.core)

        def evidence() -> Evidence:
            plan = tuple(names.around(row, ArmSet(names.arms(own))) for row, own in found.plan)
            return TeachingPlan(plan, names.functions(found.core))

        def refute_row(row: int) -> ProofStep | None:
            cover = classical.teaching_set(table, row, core)
            return refute_cover(cover.hits, found.lower - 1, context.budget, cover.rows)

        def prove(_: Fraction) -> ProofStep:
            return for_each_row(table.replies, core, refute_row, context.budget)

        is_shown = found.lower <= 1 or can_list_sets(arms, found.lower - 1, len(core))
        return NamedAnswer(found.lower, found.upper, evidence, prove_lower=None if is_shown else prove)

    return mapped(
        search_peeling(count, arms, partial(classical.teaching_set, table), context.budget), with_names
    )


@measure(
    Category.CLASSICAL,
    "most arms needed to leave one function agreeing with any labels",
    signatures.nothing,
    source=papers.HEGEDUS,
    refuses=_EXACT,
    is_maximum=True,
    is_of_replies=True,
    ignores_labels=True,
)
def extended_teaching(context: Context) -> NamedSearch:
    """Over all vectors of labels, the largest of: the fewest arms that leave at most one function agreeing.

    Examples
    --------
    >>> extended_teaching("needle:6").value
    Fraction(5, 1)
    """
    table = context.table
    # A tree that identifies the function specifies any vector by the path that the vector takes.
    for tree in search_tree(classical.membership_queries(table), context.budget, is_quick=True):
        by_tree = replace(named(context, tree, None), lower=0, prove_lower=None)
        yield by_tree

    def with_names(found: Labelling) -> NamedAnswer:
        is_upper_shown = found.upper == by_tree.upper
        is_lower_shown = found.lower == 0 or can_list_sets(len(table.arms), found.lower - 1)

        def evidence() -> Evidence:
            labels = {arm: table.reply(label) for arm, label in zip(table.arms, found.labels, strict=True)}
            return Labels(labels, by_tree.evidence() if is_upper_shown else None)

        def prove_lower(_: Fraction) -> ProofStep | None:
            differs = Incidence(table.replies != np.array(found.labels))
            return refute_cover(differs, found.lower - 1, context.budget, max_uncovered=1)

        def prove_upper(most: Fraction) -> ProofStep:
            return specify_all(table.replies, int(most), context.budget)

        return NamedAnswer(
            found.lower,
            found.upper,
            evidence,
            prove_lower=None if is_lower_shown else prove_lower,
            prove_upper=None if is_upper_shown else prove_upper,
        )

    known_upper = int(context.at_most(by_tree.upper))
    yield from mapped(search_labelling(table.replies, known_upper, context.budget), with_names)


@measure(
    Category.CLASSICAL,
    "fewest adaptive pulls that are sure to identify the function",
    signatures.nothing,
    source=papers.ANGLUIN,
    refuses=_EXACT,
    is_of_replies=True,
    ignores_labels=True,
)
def membership_queries(context: Context) -> Decision:
    """The fewest adaptive pulls that are sure to identify the function.

    Examples
    --------
    >>> membership_queries("thresholds:7").value
    Fraction(3, 1)
    """
    return classical.membership_queries(context.table)


@measure(
    Category.CLASSICAL,
    "most arms that can each be changed alone around one function",
    signatures.nothing,
    source=papers.HANNEKE_YANG_STAR,
    refuses=_EXACT,
    is_maximum=True,
    is_of_replies=True,
    ignores_labels=True,
)
def star(context: Context) -> NamedSearch:
    """The most arms such that, around some function, another differs from it on each of them alone.

    Examples
    --------
    >>> star("thresholds:7").value
    Fraction(2, 1)
    """
    return _around_centres(context, lambda centre: classical.Star(context.table, centre))


@measure(
    Category.CLASSICAL,
    "longest sequence of arms that each hold a surprise",
    signatures.nothing,
    source=papers.LI_KAMATH_FOSTER_SREBRO.at("The combinatorial eluder dimension"),
    refuses=_EXACT,
    is_maximum=True,
    is_of_replies=True,
    ignores_labels=True,
)
def eluder(context: Context) -> NamedSearch:
    """The longest sequence of arms on each of which a function first differs from one centre.

    Examples
    --------
    >>> eluder("thresholds:7").value
    Fraction(7, 1)
    """
    return _around_centres(context, lambda centre: classical.Eluder(context.table, centre))


def _for_each_row(context: Context, refute: Callable[[int], ProofStep | None]) -> ProofStep:
    ranks = context.table.replies
    return for_each_row(ranks, np.arange(len(ranks)), refute, context.budget)


def _around_centres(context: Context, problem: Callable[[int], Subset]) -> NamedSearch:
    names = context.names

    def around(centre: int, enough: Value) -> Search[SubsetAnswer]:
        return search_subset(problem(centre), context.budget, enough)

    def prove(most: Fraction) -> ProofStep:
        return _for_each_row(
            context, lambda centre: refute_larger_set(problem(centre), int(most), context.budget)
        )

    def with_names(found: Largest[SubsetAnswer]) -> NamedAnswer:
        centre, hardest = found.hardest or (0, SubsetAnswer((), 0))
        return NamedAnswer(
            found.lower,
            context.at_most(found.upper),
            evidence=lambda: names.around(centre, ArmSet(names.arms(hardest.arms))),
            prove_upper=prove,
        )

    count, arms = context.table.replies.shape
    return mapped(over_rows(context.table.replies, context.budget, around, min(arms, count - 1)), with_names)


@measure(
    Category.CLASSICAL,
    "most arms in dispute for each unit of distance from one function",
    signatures.nothing,
    source=papers.HANNEKE.at("The distribution on arms is uniform here"),
    refuses=_EXACT,
    is_maximum=True,
    is_of_replies=True,
    ignores_labels=True,
)
def disagreement(context: Context) -> NamedSearch:
    """Over functions f and radii r, the largest of: the arms disputed within distance r of f, over r.

    Examples
    --------
    >>> disagreement("intervals:5").value
    Fraction(5, 1)
    """
    table = context.table
    known_upper = context.at_most(min(len(table.arms), len(table.functions) - 1))

    def around(row: int, radius: int, arms: list[int]) -> NamedAnswer:
        def evidence() -> Evidence:
            disputed = ArmSet(context.names.arms(arms))
            return Part(function=table.functions[row], radius=Fraction(radius), evidence=disputed)

        def prove(_: Fraction) -> ProofStep:
            """The checker counts around each row itself."""
            return _for_each_row(context, lambda _: None)

        return NamedAnswer(Fraction(len(arms), radius), known_upper, evidence, prove_upper=prove)

    best = around(0, 1, [])
    yield best
    for row in RowOrbits(table.replies, context.budget).firsts:
        context.budget.check()
        found = around(row, *classical.widest_dispute(table, row))
        if found.lower > best.lower:
            best = found
            yield best
    yield replace(best, upper=best.lower)


@measure(
    Category.CLASSICAL,
    "regret less γ times information, at the best trade-off",
    signatures.gamma,
    source=papers.FOSTER,
    refuses=(Refused.MISSING, *OTHER_REPLIES),
)
def dec(context: Context) -> NamedSearch:
    """The decision-estimation coefficient for noise-free rewards.

    It is the largest, over reference functions g, of min_p max_f E_p[max f − f(x) − 2γ·1(f(x) ≠ g(x))].

    Examples
    --------
    >>> dec("needle:6", gamma=0.1).value
    Fraction(10, 13)
    """
    return over_references(context, classical.dec)


def over_references(
    context: Context, game: Callable[[RankedTable, Regrets, Fraction, int], Game]
) -> NamedSearch:
    """The largest loss among the games of the reference rows."""
    table = context.table
    yield NamedAnswer(0, table.span)
    problem = partial(game, table, distances.regrets(table, context.budget.check), context.parameters.gamma)

    def of_row(row: int, _: Value) -> Search[GameAnswer]:
        return mapped(search_game(problem(row), context.budget, is_inner=True), GameAnswer.as_loss)

    def over_orbit(found: GameAnswer, images: Images) -> dict[int, GameAnswer]:
        answers = {}
        for row, arms in images(list(found.columns)).items():
            answers[row] = replace(found, columns=dict(zip(arms, found.columns.values(), strict=True)))
        return answers

    def with_names(found: Largest[GameAnswer]) -> NamedAnswer:
        return hardest_of(
            context, found, problem, context.names.around, lambda games: Parts(references=games)
        )

    yield from mapped(over_rows(table.ranks, context.budget, of_row, table.span, over_orbit), with_names)
