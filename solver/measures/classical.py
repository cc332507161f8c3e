"""The classical dimensions. Values are labels here, except in `dec`."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np

from banditdim.formulations import classical, distances
from banditdim.formulations.problems import Decision, Game, Goal, Regrets, Subset
from banditdim.instances.function_class import FunctionClass
from banditdim.instances.messages import Option
from banditdim.solver.engines.cover.bounds import Packing
from banditdim.solver.engines.cover.branch_and_bound import refute_cover
from banditdim.solver.engines.cover.search import CoverAnswer
from banditdim.solver.engines.dimensions import certify
from banditdim.solver.engines.dimensions.centres import Images, over_rows
from banditdim.solver.engines.dimensions.labellings import Labelling, search_labelling
from banditdim.solver.engines.dimensions.mistake_tree import search_mistake_tree
from banditdim.solver.engines.dimensions.peeling import Peeling, search_peeling
from banditdim.solver.engines.dimensions.subset import SubsetAnswer, search_subset
from banditdim.solver.engines.game.matrix import GameAnswer, search_game
from banditdim.solver.engines.tree.search import search_tree
from banditdim.solver.evidence import ArmSet, DecisionTree, Labels, Part, Parts, TeachingPlan
from banditdim.solver.measures.claims import Claim, Claims, Prover, claim_of
from banditdim.solver.measures.registry import AtMost, Group, measure
from banditdim.solver.measures.run import Run
from banditdim.solver.measures.solving import claims, hardest_of, search
from banditdim.solver.proofs import Step
from banditdim.solver.search.anytime import Answer, Largest, Search, Value
from banditdim.solver.symmetry import RowOrbits
from banditdim.solver.verify.limits import can_list_sets
from banditdim.solver.witness import Evidence

_EXACT = ("resolution",)


@measure(
    Group.CLASSICAL,
    "most arms on which every 0/1 pattern occurs",
    instead=Option("superlevel", True),
    refuses=_EXACT,
    is_maximum=True,
    at_most=[AtMost("littlestone")],
    ignores_labels=True,
)
def vc(run: Run) -> Claims:
    """The most arms on which every 0/1 pattern occurs.

    >>> vc("intervals:6").value
    Fraction(2, 1)

    Vapnik and Chervonenkis.
    """
    problem = classical.Shattered(run.table)

    def prove(most: Fraction) -> Step | None:
        return certify.refute_set(problem, int(most) + 1, run.budget)

    answers = search_subset(problem, run.budget)
    return claims(
        answers, lambda found: _maximum(run, found, lambda: ArmSet(run.arms(sorted(found.arms))), prove)
    )


def _maximum(run: Run, found: Answer, evidence: Callable[[], Evidence], prove: Prover) -> Claim:
    return Claim(found.lower, run.capped(found.upper), evidence, prove_upper=prove)


@measure(
    Group.CLASSICAL,
    "depth of the deepest complete tree of mistakes",
    instead=Option("superlevel", True),
    refuses=_EXACT,
    is_maximum=True,
    ignores_labels=True,
)
def littlestone(run: Run) -> Claims:
    """The depth of the deepest complete tree of arms in which some function follows each path.

    >>> littlestone("thresholds:7").value
    Fraction(3, 1)

    Littlestone (1988).
    """
    sides, count = classical.sides(run.table), len(run.table.functions)

    def prove(most: Fraction) -> Step | None:
        return certify.refute_mistake_tree(sides, count, int(most) + 1, run.budget)

    answers = search_mistake_tree(sides, count, run.budget)
    return claims(
        answers,
        lambda found: _maximum(
            run, found, lambda: DecisionTree(run.tree(found.tree, Goal.IDENTIFY, str)), prove
        ),
    )


@measure(
    Group.CLASSICAL,
    "most arms needed to tell one function from all others",
    refuses=_EXACT,
    at_most=[AtMost("extended-teaching"), AtMost("star")],
    ignores_labels=True,
)
def teaching(run: Run) -> Claims:
    """Over the functions, the largest of: the fewest arms that tell it from every other.

    >>> teaching("monomials:3").value
    Fraction(8, 1)

    Goldman and Kearns (1995).
    """
    count, problem = len(run.table.functions), partial(classical.teaching_set, run.table)

    def of_row(row: int, enough: Value) -> Search[CoverAnswer]:
        if count == 1:
            yield CoverAnswer((), 0, Packing({}))
        yield from search(run, problem(row), enough)

    def moved(found: CoverAnswer, images: Images) -> dict[int, CoverAnswer]:
        return {
            row: replace(found, columns=tuple(sorted(arms))) for row, arms in images(found.columns).items()
        }

    answers = over_rows(
        run.table.ranks, run.budget, of_row, min(len(run.table.arms), max(count - 1, 1)), moved
    )
    return claims(
        answers,
        lambda found: hardest_of(run, found, problem, _around(run), lambda sets: Parts(teaching_sets=sets)),
    )


def _around(run: Run) -> Callable[[int], Part]:
    return lambda row: Part(function=run.table.functions[row])


@measure(
    Group.CLASSICAL,
    "most arms needed when the easiest function goes first",
    refuses=_EXACT,
    at_most=[AtMost("teaching")],
    ignores_labels=True,
)
def recursive_teaching(run: Run) -> Claims:
    """Remove a function that is easiest to teach among those left, until none is; the largest set used.

    >>> recursive_teaching("warmuth").value
    Fraction(3, 1)

    Zilles, Lange, Holte and Zinkevich (2011).
    """

    def claim(found: Peeling) -> Claim:
        def evidence() -> Evidence:
            plan = tuple(
                replace(_around(run)(row), evidence=ArmSet(run.arms(arms))) for row, arms in found.plan
            )
            return TeachingPlan(plan, run.functions(found.core))

        def untaught(row: int) -> Step | None:
            cover = classical.teaching_set(run.table, row, np.array(found.core))
            return refute_cover(cover.hits, found.lower - 1, run.budget, cover.rows)

        def prove(_: Fraction) -> Step:
            return certify.for_each_row(run.table.ranks, np.array(found.core), untaught, run.budget)

        is_listed = found.lower <= 1 or can_list_sets(len(run.table.arms), found.lower - 1, len(found.core))
        return Claim(found.lower, found.upper, evidence, None if is_listed else prove)

    count, arms = run.table.ranks.shape
    return claims(search_peeling(count, arms, partial(classical.teaching_set, run.table), run.budget), claim)


@measure(
    Group.CLASSICAL,
    "most arms needed to leave one function agreeing with any labels",
    refuses=_EXACT,
    is_maximum=True,
    at_most=[AtMost("membership-queries")],
    ignores_labels=True,
)
def extended_teaching(run: Run) -> Claims:
    """Over all vectors of labels, the largest of: the fewest arms that leave at most one function agreeing.

    >>> extended_teaching("needle:6").value
    Fraction(5, 1)

    Hegedűs (1995).
    """
    table = run.table
    # A tree that identifies the function specifies any vector by the path that the vector takes.
    for tree in search_tree(classical.membership_queries(table), run.budget, prove=False):
        yield (identified := replace(claim_of(run, tree, None), lower=0, prove_lower=None))

    def claim(found: Labelling) -> Claim:
        def evidence() -> Evidence:
            labels = dict(zip(table.arms, map(table.reply, found.labels), strict=True))
            return Labels(labels, identified.evidence() if found.upper == identified.upper else None)

        def unspecified(_: Fraction) -> Step | None:
            return refute_cover(table.ranks != np.array(found.labels), found.lower - 1, run.budget, spare=1)

        def specified(most: Fraction) -> Step:
            return certify.specify_all(table.ranks, int(most), run.budget)

        is_listed = not found.lower or can_list_sets(len(table.arms), found.lower - 1)
        by_tree = found.upper == identified.upper
        return Claim(
            found.lower,
            found.upper,
            evidence,
            None if is_listed else unspecified,
            None if by_tree else specified,
        )

    yield from claims(search_labelling(table.ranks, int(run.capped(identified.upper)), run.budget), claim)


@measure(
    Group.CLASSICAL,
    "fewest adaptive pulls that are sure to identify the function",
    refuses=_EXACT,
    ignores_labels=True,
)
def membership_queries(run: Run) -> Decision:
    """The fewest adaptive pulls that are sure to identify the function.

    >>> membership_queries("thresholds:7").value
    Fraction(3, 1)

    Angluin (1988).
    """
    return classical.membership_queries(run.table)


@measure(
    Group.CLASSICAL,
    "most arms that can each be changed alone around one function",
    refuses=_EXACT,
    is_maximum=True,
    at_most=[AtMost("eluder")],
    ignores_labels=True,
)
def star(run: Run) -> Claims:
    """The most arms such that, around some function, another differs from it on each of them alone.

    >>> star("thresholds:7").value
    Fraction(2, 1)

    Hanneke and Yang (2015).
    """
    return _around_centres(run, lambda centre: classical.Star(run.table, centre))


@measure(
    Group.CLASSICAL,
    "longest sequence of arms that each hold a surprise",
    refuses=_EXACT,
    is_maximum=True,
    ignores_labels=True,
)
def eluder(run: Run) -> Claims:
    """The longest sequence of arms on each of which a function first differs from one centre.

    >>> eluder("thresholds:7").value
    Fraction(7, 1)

    Russo and Van Roy (2013), in its combinatorial form.
    """
    return _around_centres(run, lambda centre: classical.Eluder(run.table, centre))


def _for_each_row(run: Run, refute: Callable[[int], Step | None]) -> Step:
    return certify.for_each_row(run.table.ranks, np.arange(len(run.table.functions)), refute, run.budget)


def _around_centres(run: Run, problem: Callable[[int], Subset]) -> Claims:
    def claim(found: Largest[SubsetAnswer]) -> Claim:
        centre, arms = (found.hardest[0], found.hardest[1].arms) if found.hardest else (0, ())
        return _maximum(
            run, found, lambda: replace(_around(run)(centre), evidence=ArmSet(run.arms(arms))), prove
        )

    def prove(most: Fraction) -> Step:
        return _for_each_row(
            run, lambda centre: certify.refute_set(problem(centre), int(most) + 1, run.budget)
        )

    def around(centre: int, enough: Value) -> Search[SubsetAnswer]:
        return search_subset(problem(centre), run.budget, enough)

    count, arms = run.table.ranks.shape
    return claims(over_rows(run.table.ranks, run.budget, around, min(arms, count - 1)), claim)


@measure(
    Group.CLASSICAL,
    "most arms in dispute for each unit of distance from one function",
    refuses=_EXACT,
    is_maximum=True,
    at_most=[AtMost("star")],
    ignores_labels=True,
)
def disagreement(run: Run) -> Claims:
    """Over functions f and radii r, the largest of: the arms disputed within distance r of f, over r.

    >>> disagreement("intervals:5").value
    Fraction(5, 1)

    Hanneke (2007), with the uniform distribution on arms.
    """
    table = run.table

    def claim(row: int, radius: int, arms: list[int]) -> Claim:
        evidence = partial(Part, None, table.functions[row], Fraction(radius))
        return Claim(
            Fraction(len(arms), radius), most, lambda: evidence(ArmSet(run.arms(arms))), prove_upper=prove
        )

    def prove(_: Fraction) -> Step:
        return _for_each_row(run, lambda _: None)

    most = run.capped(min(len(table.arms), len(table.functions) - 1))
    yield (best := claim(0, 1, []))
    for row in RowOrbits(table.ranks, run.budget).firsts:
        run.budget.check()
        if (found := claim(row, *classical.widest_dispute(table, row))).lower > best.lower:
            yield (best := found)
    yield replace(best, upper=best.lower)


@measure(
    Group.CLASSICAL,
    "regret less γ times information, at the best trade-off",
    ("gamma",),
    refuses=("missing", "resolution"),
)
def dec(run: Run) -> Claims:
    """The decision-estimation coefficient for noise-free rewards.

    It is the largest, over reference functions g, of min_p max_f E_p[max f − f(x) − 2γ·1(f(x) ≠ g(x))].

    >>> dec("needle:6", gamma=0.1).value
    Fraction(10, 13)

    Foster, Kakade, Qian and Rakhlin (2021).
    """
    return over_references(run, classical.dec)


def over_references(run: Run, game: Callable[[FunctionClass, Regrets, Fraction, int], Game]) -> Claims:
    """The largest loss among the games of the reference rows."""
    table = run.table
    span = table.span
    yield Claim(0, span)
    problem = partial(game, table, distances.regrets(table, run.budget.check), run.parameters.gamma)

    def of_row(row: int, enough: Value) -> Search[GameAnswer]:
        for found in search_game(problem(row), run.budget, is_inner=True):
            yield replace(found, lower=-found.upper, upper=-found.lower)

    def moved(found: GameAnswer, images: Images) -> dict[int, GameAnswer]:
        weights = list(found.columns.values())
        return {
            row: replace(found, columns=dict(zip(arms, weights, strict=True)))
            for row, arms in images(list(found.columns)).items()
        }

    answers = over_rows(run.table.ranks, run.budget, of_row, span, moved)
    yield from claims(
        answers,
        lambda found: hardest_of(run, found, problem, _around(run), lambda games: Parts(references=games)),
    )
