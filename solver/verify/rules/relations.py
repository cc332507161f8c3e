"""A borrowed bound: one that follows from another measure's, by the relations in docs/measures.md."""

import math
from fractions import Fraction
from itertools import pairwise

from banditdim.solver.figures import figure
from banditdim.solver.verify.faults import require
from banditdim.solver.verify.schema.results import AnyResult, Relation, Side
from banditdim.solver.verify.table import Table

Link = tuple[str, str]

# The first is at most the second, plus so much. The second is always a whole number.
RELATIONS: dict[Link, int] = {
    ("haystack", "max-queries"): 0,
    ("haystack", "portfolio"): 0,
    ("max-queries", "portfolio"): 0,
    ("level-set-teaching", "portfolio"): 0,
    ("randomized-level-set-teaching", "level-set-teaching"): 0,
    ("adaptive-level-set-teaching", "level-set-teaching"): 0,
    ("adaptive-level-set-teaching", "max-queries"): 0,
    ("max-queries", "query-complexity"): 1,
    ("query-complexity", "max-queries"): 0,
    ("query-complexity", "membership-queries"): 0,
    ("randomized-query-complexity", "query-complexity"): 0,
    ("randomized-query-complexity", "noisy-query-complexity"): 0,
    ("expected-max-queries", "max-queries"): 0,
    ("randomized-max-queries", "max-queries"): 0,
    ("recursive-teaching", "teaching"): 0,
    ("teaching", "extended-teaching"): 0,
    ("extended-teaching", "membership-queries"): 0,
    ("teaching", "star"): 0,
    ("star", "eluder"): 0,
    ("disagreement", "star"): 0,
    ("vc", "littlestone"): 0,
}
# These hold on a table of zeros and ones, at an ε below 1.
ON_BINARY_TABLES: dict[Link, int] = {
    ("zero-teaching", "level-set-teaching"): 0,
    ("zero-teaching", "max-queries"): 0,
    ("zero-teaching", "adaptive-level-set-teaching"): 0,
    ("portfolio", "zero-teaching"): 0,
}
# These need a pull to show its reward, and nothing else. The others hold whatever the replies.
_WITH_REWARDS_SHOWN = (
    ("query-complexity", "max-queries"),
    ("query-complexity", "membership-queries"),
    ("randomized-query-complexity", "noisy-query-complexity"),
    ("zero-teaching", "max-queries"),
    ("zero-teaching", "adaptive-level-set-teaching"),
)
# This one alone also holds with a relative tolerance, and with missing cells.
_ALWAYS = ("haystack", "max-queries")


def relation(table: Table, result: AnyResult, side: Side, step: Relation) -> None:
    """Each measure in the chain is at most the next, up to a gap. So a lower bound on the first gives one on
    the last, and an upper bound on the last gives one on the first.

    The caller has to check the lender's own bound.
    """
    lender = step.result
    first, last = (lender, result) if side == "lower" else (result, lender)
    require((step.chain[0], step.chain[-1]) == (first.measure, last.measure), "the chain has other ends")

    ours = result.parameters.numbers()
    theirs = lender.parameters.numbers()
    require(all(ours[name] == theirs[name] for name in ours.keys() & theirs.keys()), "the parameters differ")
    parameters = ours | theirs
    is_plain = parameters.get("relative", 0) == 0 and not table.has_missing
    require(is_plain or step.chain == _ALWAYS, "the relations need every cell and a plain ε")

    links = dict(RELATIONS)
    if table.is_binary and parameters.get("epsilon", 0) < 1:
        links |= ON_BINARY_TABLES
    require(all(link in links for link in pairwise(step.chain)), "a link of the chain is no known relation")
    needs_rewards = any(link in _WITH_REWARDS_SHOWN for link in pairwise(step.chain))
    require(table.shows_rewards or not needs_rewards, "a link of the chain needs rewards to be shown")

    implied = implied_bound(side, step)
    is_enough = implied >= result.lower if side == "lower" else implied <= result.upper
    require(is_enough, "the borrowed bound is weaker")


def gap_of(link: Link) -> int:
    return (RELATIONS | ON_BINARY_TABLES).get(link, 0)


def implied_bound(side: Side, step: Relation) -> Fraction:
    gap = sum(gap_of(link) for link in pairwise(step.chain))
    if side == "upper":
        return step.result.upper + gap
    return Fraction(math.ceil(step.result.lower - gap))


def in_words(side: Side, step: Relation) -> str:
    inequalities = []
    for link in pairwise(step.chain):
        plus = f" + {gap_of(link)}" if gap_of(link) else ""
        inequalities.append(f"{link[0]} ≤ {link[1]}{plus}")
    sign = "≥" if side == "lower" else "≤"
    return f"{', '.join(inequalities)}, and {step.result.measure} {sign} {figure(step.result.bound(side))}"
