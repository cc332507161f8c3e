"""The core measures. HY is Hanneke and Yang; AKS is Amin, Kearns and Syed."""

from collections.abc import Sequence

from banditdim.formulations import core
from banditdim.solver.engines.anytime import Search, Value
from banditdim.solver.engines.cover import CoverAnswer, search_cover
from banditdim.solver.measures import evidence, solving
from banditdim.solver.measures.registry import TOLERANCE, Group, measure
from banditdim.solver.measures.run import Claims, Run


@measure(Group.CORE, "fewest arms that show a 1 of every non-zero function", instead="level-set-teaching")
def zero_teaching(run: Run) -> Claims:
    """The fewest arms, at least 1, such that each non-zero function is 1 on one of them.

    >>> zero_teaching([[1, 0, 0], [0, 1, 1], [0, 0, 0]]).witness.arms
    ('x1', 'x2')

    HY, Definition 2.
    """
    return solving.cover(run, core.zero_teaching(run.table), lambda: core.nonzero_rows(run.table))


@measure(Group.CORE, "best guaranteed chance that one random pull shows a 1", instead="level-set-volume")
def maximin_volume(run: Run) -> Claims:
    """The largest v such that one distribution on arms gives each non-zero function a 1 with probability v.

    >>> maximin_volume("cofinite:5,2").value
    Fraction(3, 5)

    HY, Definition 3.
    """
    return solving.game(run, core.maximin_volume(run.table), lambda: core.nonzero_rows(run.table))


@measure(Group.CORE, "fewest arms that reach a level wherever it can be reached", TOLERANCE)
def level_set_teaching(run: Run) -> Claims:
    """Over the levels c, the largest of: the fewest arms that reach c − ε on each function with max ≥ c.

    >>> level_set_teaching("staircase:4", epsilon=0.1)
    <Result: level-set-teaching(epsilon=0.1) = 1, optimal>

    HY, Definition 6.
    """

    def search(level: int, enough: Value, hint: Sequence[int]) -> Search[CoverAnswer]:
        return search_cover(
            core.level_cover(run.table, run.tolerance, level), run.budget, enough, hint, int(run.floor)
        )

    return solving.over_levels(run, search, lambda found, rows: evidence.of_cover(run, found, rows))


@measure(Group.CORE, "best guaranteed chance that one random pull is good", TOLERANCE)
def level_set_volume(run: Run) -> Claims:
    """The largest v such that one distribution on arms gives each function a good arm with probability v.

    >>> level_set_volume("staircase:4", epsilon=0.1).value
    Fraction(1, 4)

    HY, Definition 7.
    """
    return solving.game(run, core.level_set_volume(run.table, run.tolerance))


@measure(Group.CORE, "fewest arms that hold a good one for every function", TOLERANCE)
def portfolio(run: Run) -> Claims:
    """The fewest arms such that each function has a good arm among them.

    >>> portfolio([[0.8, 0.7], [0.1, 0.9]], epsilon=0.1).witness.arms
    ('x2',)
    """
    return solving.cover(run, core.portfolio(run.table, run.tolerance))


@measure(Group.CORE, "lower bound on the pulls that any sure search needs", TOLERANCE)
def haystack(run: Run) -> Claims:
    """The largest |G| / k(G) over sets of functions G, where one pull is sure to settle at most k(G) of them.

    >>> haystack([[1, 0], [0, 1]]).value
    Fraction(2, 1)

    AKS.
    """
    return solving.adversary(run, core.haystack(run.table, run.tolerance))
