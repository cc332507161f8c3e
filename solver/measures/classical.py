"""The classical dimensions. Values are labels here, except in `dec`."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from banditdim.formulations import classical, queries
from banditdim.formulations.problems import Goal, Subset
from banditdim.solver.engines.anytime import Largest, Search, Value, largest
from banditdim.solver.engines.cover import CoverAnswer, search_cover
from banditdim.solver.engines.game import GameAnswer, search_game
from banditdim.solver.engines.labellings import Labelling, search_labelling
from banditdim.solver.engines.mistake_tree import MistakeTree, search_mistake_tree
from banditdim.solver.engines.peeling import Peeling, search_peeling
from banditdim.solver.engines.subset import SubsetAnswer, search_subset
from banditdim.solver.engines.tree import search_tree
from banditdim.solver.measures import evidence, solving
from banditdim.solver.measures.registry import Group, measure
from banditdim.solver.measures.run import Claim, Claims, Run, claims
from banditdim.solver.witness import Witness

_EXACT = ("resolution",)


@measure(Group.CLASSICAL, "most arms on which every 0/1 pattern occurs", (), "--superlevel", _EXACT)
def vc(run: Run) -> Claims:
    """The most arms on which every 0/1 pattern occurs.

    >>> vc("intervals:6").value
    Fraction(2, 1)

    Vapnik and Chervonenkis.
    """
    search = search_subset(classical.Shattered(run.table), run.budget)
    return claims(search, lambda found: _of_subset(run, found.lower, found.upper, sorted(found.arms)))


def _of_subset(run: Run, lower: Value, upper: Value, arms: list[int], **label: str) -> Claim:
    return Claim(lower, run.capped(upper), True, False, lambda: label | {"arms": run.arms(arms)})


@measure(Group.CLASSICAL, "depth of the deepest complete tree of mistakes", (), "--superlevel", _EXACT)
def littlestone(run: Run) -> Claims:
    """The depth of the deepest complete tree of arms in which some function follows each path.

    >>> littlestone("thresholds:7").value
    Fraction(3, 1)

    Littlestone (1988).
    """

    def claim(found: MistakeTree) -> Claim:
        return Claim(
            found.lower, found.upper, True, False, lambda: {"tree": run.tree(found.tree, Goal.IDENTIFY, str)}
        )

    return claims(
        search_mistake_tree(classical.sides(run.table), len(run.table.functions), run.budget), claim
    )


@measure(Group.CLASSICAL, "most arms needed to tell one function from all others", refuses=_EXACT)
def teaching(run: Run) -> Claims:
    """Over the functions, the largest of: the fewest arms that tell it from every other.

    >>> teaching("monomials:3").value
    Fraction(8, 1)

    Goldman and Kearns (1995).
    """
    table, count = run.table, len(run.table.functions)

    def search(row: int, enough: Value) -> Search[CoverAnswer]:
        if count == 1:
            yield CoverAnswer((), 0, {}, 0)
        yield from search_cover(classical.teaching_set(table, row), run.budget, enough, spared=int(run.floor))

    def of_row(row: int, found: CoverAnswer) -> Claim:
        claim = evidence.of_cover(run, found, lambda: np.delete(np.arange(count), row))
        return solving.labelled(claim, function=table.functions[row])

    most = min(len(table.arms), max(count - 1, 1))
    return claims(
        largest(count, search, run.budget, 0, most),
        lambda found: solving.hardest_of(found, of_row, "teaching_sets"),
    )


@measure(Group.CLASSICAL, "most arms needed when the easiest function goes first", refuses=_EXACT)
def recursive_teaching(run: Run) -> Claims:
    """Remove a function that is easiest to teach among those left, until none is; the largest set used.

    >>> recursive_teaching("warmuth").value
    Fraction(3, 1)

    Zilles, Lange, Holte and Zinkevich (2011).
    """
    table = run.table

    def claim(found: Peeling) -> Claim:
        def witness() -> dict[str, Any]:
            plan = tuple(
                Witness(function=table.functions[row], arms=run.arms(arms)) for row, arms in found.plan
            )
            return {"teaching_sets": plan, "functions": run.functions(found.core)}

        is_listable = evidence.are_few(len(table.arms), found.lower - 1, len(found.core))
        return Claim(found.lower, found.upper, found.lower <= 1 or is_listable, True, witness)

    search = search_peeling(
        len(table.functions),
        len(table.arms),
        lambda row, left: classical.teaching_set(table, row, left),
        run.budget,
    )
    return claims(search, claim)


@measure(Group.CLASSICAL, "most arms needed to leave one function agreeing with any labels", refuses=_EXACT)
def extended_teaching(run: Run) -> Claims:
    """Over all vectors of labels, the largest of: the fewest arms that leave at most one function agreeing.

    >>> extended_teaching("needle:6").value
    Fraction(5, 1)

    Hegedűs (1995).
    """
    table = run.table
    # A tree that identifies the function specifies any vector by the path that the vector takes.
    for tree in search_tree(classical.membership_queries(table), run.budget, prove=False):
        yield (identified := replace(evidence.of_tree(run, tree, Goal.IDENTIFY), lower=0))

    def claim(found: Labelling) -> Claim:
        def witness() -> dict[str, Any]:
            labels = dict(zip(table.arms, map(table.reply, found.labels), strict=True))
            return {"labels": labels} | (identified.witness() if found.upper == identified.upper else {})

        is_listable = evidence.are_few(len(table.arms), found.lower - 1)
        return Claim(found.lower, found.upper, is_listable, found.upper == identified.upper, witness)

    yield from claims(search_labelling(table.ranks, int(run.capped(identified.upper)), run.budget), claim)


@measure(Group.CLASSICAL, "fewest adaptive pulls that are sure to identify the function", refuses=_EXACT)
def membership_queries(run: Run) -> Claims:
    """The fewest adaptive pulls that are sure to identify the function.

    >>> membership_queries("thresholds:7").value
    Fraction(3, 1)

    Angluin (1988).
    """
    return solving.tree(run, classical.membership_queries(run.table))


@measure(Group.CLASSICAL, "most arms that can each be changed alone around one function", refuses=_EXACT)
def star(run: Run) -> Claims:
    """The most arms such that, around some function, another differs from it on each of them alone.

    >>> star("thresholds:7").value
    Fraction(2, 1)

    Hanneke and Yang (2015).
    """
    return _around_centres(run, lambda centre: classical.Star(run.table, centre))


@measure(Group.CLASSICAL, "longest sequence of arms that each hold a surprise", refuses=_EXACT)
def eluder(run: Run) -> Claims:
    """The longest sequence of arms on each of which a function first differs from one centre.

    >>> eluder("thresholds:7").value
    Fraction(7, 1)

    Russo and Van Roy (2013), in its combinatorial form.
    """
    return _around_centres(run, lambda centre: classical.Eluder(run.table, centre))


def _around_centres(run: Run, problem: Callable[[int], Subset]) -> Claims:
    def claim(found: Largest[SubsetAnswer]) -> Claim:
        centre, arms = (found.hardest[0], found.hardest[1].arms) if found.hardest else (0, ())
        return _of_subset(run, found.lower, found.upper, list(arms), function=run.table.functions[centre])

    def search(centre: int, enough: Value) -> Search[SubsetAnswer]:
        return search_subset(problem(centre), run.budget, enough)

    count, arms = run.table.ranks.shape
    return claims(largest(count, search, run.budget, 0, min(arms, count - 1)), claim)


@measure(Group.CLASSICAL, "most arms in dispute for each unit of distance from one function", refuses=_EXACT)
def disagreement(run: Run) -> Claims:
    """Over functions f and radii r, the largest of: the arms disputed within distance r of f, over r.

    >>> disagreement("intervals:5").value
    Fraction(5, 1)

    Hanneke (2007), with the uniform distribution on arms.
    """
    table = run.table

    def claim(row: int, radius: int, arms: list[int]) -> Claim:
        label = {"function": table.functions[row], "radius": Fraction(radius)}
        return Claim(Fraction(len(arms), radius), most, True, False, lambda: label | {"arms": run.arms(arms)})

    most = run.capped(min(len(table.arms), len(table.functions) - 1))
    yield (best := claim(0, 1, []))
    for row in range(len(table.functions)):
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
    table = run.table
    span = table.scale[len(table.scale) - 1] - table.scale[0]
    yield Claim(0, span, True, True)
    regrets = queries.regrets(table, run.budget.check)

    def search(row: int, enough: Value) -> Search[GameAnswer]:
        for found in search_game(
            classical.dec(table, regrets, run.parameters.gamma, row), run.budget, is_inner=True
        ):
            yield replace(found, lower=-found.upper, upper=-found.lower)

    def of_row(row: int, found: GameAnswer) -> Claim:
        return solving.labelled(evidence.of_game(run, found), function=table.functions[row])

    search_all = largest(len(table.functions), search, run.budget, 0, span)
    yield from claims(search_all, lambda found: solving.hardest_of(found, of_row, "references"))
