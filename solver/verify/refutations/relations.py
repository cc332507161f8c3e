"""A bound that is borrowed from another measure's result."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from banditdim.instances.function_class import FunctionClass
from banditdim.solver.verify.definitions import Evidence, number
from banditdim.solver.verify.faults import require
from banditdim.solver.verify.refutations.steps import Claim, Claims, Step

# The first is at most the second, plus so much.
RELATIONS = {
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
ON_BINARY_TABLES = {
    ("zero-teaching", "level-set-teaching"): 0,
    ("zero-teaching", "max-queries"): 0,
    ("zero-teaching", "adaptive-level-set-teaching"): 0,
    ("portfolio", "zero-teaching"): 0,
}


@dataclass(frozen=True, eq=False)
class Borrowed(Claim):
    """The measure has this bound. `unchecked` checks another result, and gives its bounds that have
    no proof.
    """

    rules = ("relation",)

    table: FunctionClass
    measure: str
    parameters: Mapping[str, Fraction]
    side: str
    bound: Fraction
    unchecked: Callable[[Evidence], tuple[str, ...]]

    def relation(self, step: Step) -> Claims:
        """Each measure in the `chain` is at most the next. This one stands at one end, and the result's at
        the other.
        """
        result, chain, table = step["result"], step["chain"], self.table
        theirs = {name: number(value) for name, value in result["parameters"].items()}
        ends = [self.measure, result["measure"]]
        require(
            [chain[0], chain[-1]] == (ends if self.side == "upper" else ends[::-1]),
            "the chain has other ends",
        )
        require(
            all(theirs.get(name, value) == value for name, value in self.parameters.items()),
            "the parameters differ",
        )
        both = {**theirs, **self.parameters}
        is_plain = not (both.get("relative") or table.has_missing or table.options.resolution is not None)
        require(
            is_plain or chain == ["haystack", "max-queries"], "the relations need exact replies and a plain ε"
        )
        known = RELATIONS | (ON_BINARY_TABLES if table.is_binary and both.get("epsilon", 0) < 1 else {})
        require(known.keys() >= set(pairwise(chain)), "a link of the chain is no known relation")
        gap, lent = sum(known.get(link, 0) for link in pairwise(chain)), number(result[self.side])
        # The larger measure of each relation is a whole number.
        least = math.ceil(lent - gap) if len(chain) > 1 else lent
        require(
            lent + gap <= self.bound if self.side == "upper" else least >= self.bound,
            "the borrowed bound is weaker",
        )
        require(self.side not in self.unchecked(result), "the borrowed bound has no proof")
        return ()
