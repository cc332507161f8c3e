"""The core measures. HY is Hanneke and Yang; AKS is Amin, Kearns and Syed."""

from banditdim.formulations import core
from banditdim.formulations.problems import Adversary, Cover, Game, Levels
from banditdim.solver.measures.context import Context
from banditdim.solver.measures.measure import TOLERANCE, AtMost, Category
from banditdim.solver.measures.registry import measure


@measure(
    Category.CORE,
    "fewest arms that show a 1 of every non-zero function",
    instead="level-set-teaching",
    model=True,
    is_sparse=True,
    at_most=[
        AtMost("level-set-teaching", is_binary=True),
        AtMost("max-queries", is_binary=True, needs_rewards_shown=True),
        AtMost("adaptive-level-set-teaching", is_binary=True, needs_rewards_shown=True),
    ],
)
def zero_teaching(context: Context) -> Cover:
    """The fewest arms, at least 1, such that each non-zero function is 1 on one of them.

    >>> zero_teaching([[1, 0, 0], [0, 1, 1], [0, 0, 0]]).witness.arms
    ('x1', 'x2')

    HY, Definition 2.
    """
    return Cover(core.ones(context.table), rows=core.nonzero_rows(context.table))


@measure(
    Category.CORE,
    "best guaranteed chance that one random pull shows a 1",
    instead="level-set-volume",
    model=True,
    is_sparse=True,
    falls=True,
)
def maximin_volume(context: Context) -> Game:
    """The largest v such that one distribution on arms gives each non-zero function a 1 with probability v.

    >>> maximin_volume("cofinite:5,2").value
    Fraction(3, 5)

    HY, Definition 3.
    """
    return Game(core.ones(context.table), rows=core.nonzero_rows(context.table))


@measure(
    Category.CORE,
    "fewest arms that reach a level wherever it can be reached",
    TOLERANCE,
    model=True,
    is_sparse=True,
    at_most=[AtMost("portfolio")],
)
def level_set_teaching(context: Context) -> Levels:
    """Over the levels c, the largest of: the fewest arms that reach c − ε on each function with max ≥ c.

    >>> level_set_teaching("staircase:4", epsilon=0.1)
    <Result: level-set-teaching(epsilon=0.1) = 1, optimal>

    HY, Definition 6.
    """

    def at(level: int) -> Cover:
        hits = core.level_hits(context.table, context.tolerance, level)
        return Cover(hits, rows=core.rows_at(context.table, level))

    return Levels(at)


@measure(
    Category.CORE,
    "best guaranteed chance that one random pull is good",
    TOLERANCE,
    model=True,
    is_sparse=True,
    falls=True,
)
def level_set_volume(context: Context) -> Game:
    """The largest v such that one distribution on arms gives each function a good arm with probability v.

    >>> level_set_volume("staircase:4", epsilon=0.1).value
    Fraction(1, 4)

    HY, Definition 7.
    """
    return Game(core.good_hits(context.table, context.tolerance))


@measure(
    Category.CORE,
    "fewest arms that hold a good one for every function",
    TOLERANCE,
    model=True,
    is_sparse=True,
    at_most=[AtMost("zero-teaching", is_binary=True)],
)
def portfolio(context: Context) -> Cover:
    """The fewest arms such that each function has a good arm among them.

    >>> portfolio([[0.8, 0.7], [0.1, 0.9]], epsilon=0.1).witness.arms
    ('x2',)
    """
    return Cover(core.good_hits(context.table, context.tolerance))


@measure(
    Category.CORE,
    "lower bound on the pulls that any sure search needs",
    TOLERANCE,
    is_maximum=True,
    at_most=[
        AtMost("max-queries", always_holds=True),
        AtMost("portfolio"),
        AtMost("level-set-volume", is_reciprocal=True),
    ],
)
def haystack(context: Context) -> Adversary:
    """The largest |G| / k(G) over sets of functions G, where one pull is sure to settle at most k(G) of them.

    >>> haystack([[1, 0], [0, 1]]).value
    Fraction(2, 1)

    AKS.
    """
    return Adversary(core.good(context.table, context.tolerance), context.table.replies)
