"""The core measures."""

from banditdim.formulations import core
from banditdim.formulations.maxima import (
    Levels,
)
from banditdim.formulations.problems import Adversary, Cover, Game
from banditdim.solver.measures import papers, signatures
from banditdim.solver.measures.context import Context
from banditdim.solver.measures.measure import Category
from banditdim.solver.measures.registry import measure


@measure(
    Category.CORE,
    "fewest arms that show a 1 of every non-zero function",
    signatures.nothing,
    source=papers.HY.at("Definition 2"),
    instead="level-set-teaching",
    model=True,
    is_sparse=True,
)
def zero_teaching(context: Context) -> Cover:
    """The fewest arms, at least 1, such that each non-zero function is 1 on one of them.

    Examples
    --------
    >>> zero_teaching([[1, 0, 0], [0, 1, 1], [0, 0, 0]]).witness.arms
    ('x1', 'x2')
    """
    return Cover(core.ones(context.table), rows=core.nonzero_rows(context.table))


@measure(
    Category.CORE,
    "best guaranteed chance that one random pull shows a 1",
    signatures.nothing,
    source=papers.HY.at("Definition 3"),
    instead="level-set-volume",
    model=True,
    is_sparse=True,
    falls=True,
)
def maximin_volume(context: Context) -> Game:
    """The largest v such that one distribution on arms gives each non-zero function a 1 with probability v.

    Examples
    --------
    >>> maximin_volume("cofinite:5,2").value
    Fraction(3, 5)
    """
    return Game(core.ones(context.table), rows=core.nonzero_rows(context.table))


@measure(
    Category.CORE,
    "fewest arms that reach a level wherever it can be reached",
    signatures.tolerance,
    source=papers.HY.at("Definition 6"),
    model=True,
    is_sparse=True,
)
def level_set_teaching(context: Context) -> Levels:
    """Over the levels c, the largest of: the fewest arms that reach c − ε on each function with max ≥ c.

    Examples
    --------
    >>> level_set_teaching("staircase:4", epsilon=0.1)
    <Result: level-set-teaching(epsilon=0.1) = 1, optimal>
    """

    def at(level: int) -> Cover:
        hits = core.level_hits(context.table, context.tolerance, level)
        return Cover(hits, rows=core.rows_at(context.table, level))

    return Levels(Cover, at)


@measure(
    Category.CORE,
    "best guaranteed chance that one random pull is good",
    signatures.tolerance,
    source=papers.HY.at("Definition 7"),
    model=True,
    is_sparse=True,
    falls=True,
)
def level_set_volume(context: Context) -> Game:
    """The largest v such that one distribution on arms gives each function a good arm with probability v.

    Examples
    --------
    >>> level_set_volume("staircase:4", epsilon=0.1).value
    Fraction(1, 4)
    """
    return Game(core.good_hits(context.table, context.tolerance))


@measure(
    Category.CORE,
    "fewest arms that hold a good one for every function",
    signatures.tolerance,
    model=True,
    is_sparse=True,
)
def portfolio(context: Context) -> Cover:
    """The fewest arms such that each function has a good arm among them.

    Examples
    --------
    >>> portfolio([[0.8, 0.7], [0.1, 0.9]], epsilon=0.1).witness.arms
    ('x2',)
    """
    return Cover(core.good_hits(context.table, context.tolerance))


@measure(
    Category.CORE,
    "lower bound on the pulls that any sure search needs",
    signatures.tolerance,
    source=papers.AKS,
    is_maximum=True,
)
def haystack(context: Context) -> Adversary:
    """Over sets of functions, the largest ratio of their number to the most that one pull is sure to settle.

    Examples
    --------
    >>> haystack([[1, 0], [0, 1]]).value
    Fraction(2, 1)
    """
    return Adversary(core.good(context.table, context.tolerance), context.table.replies)
