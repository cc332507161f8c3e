"""What one measure's bounds say about another's, at the same parameters."""

import math
from collections.abc import Iterable
from fractions import Fraction

from banditdim.instances.function_class import FunctionClass
from banditdim.solver.engines.anytime import Value
from banditdim.solver.measures.parameters import Parameters
from banditdim.solver.result import Bounds

# (a, b, gap) says that a ≤ b + gap.
_ALWAYS = [
    ("haystack", "max-queries", 0),
    ("haystack", "portfolio", 0),
    ("max-queries", "portfolio", 0),
    ("level-set-teaching", "portfolio", 0),
    ("randomized-level-set-teaching", "level-set-teaching", 0),
    ("adaptive-level-set-teaching", "level-set-teaching", 0),
    ("adaptive-level-set-teaching", "max-queries", 0),
    ("max-queries", "query-complexity", 1),
    ("query-complexity", "max-queries", 0),
    ("query-complexity", "membership-queries", 0),
    ("randomized-query-complexity", "query-complexity", 0),
    ("recursive-teaching", "teaching", 0),
    ("teaching", "extended-teaching", 0),
    ("extended-teaching", "membership-queries", 0),
    ("teaching", "star", 0),
    ("star", "eluder", 0),
    ("disagreement", "star", 0),
    ("vc", "littlestone", 0),
]
_BINARY = [
    ("zero-teaching", "level-set-teaching", 0),
    ("zero-teaching", "max-queries", 0),
    ("zero-teaching", "adaptive-level-set-teaching", 0),
    ("portfolio", "zero-teaching", 0),
]
# The other bound of each of these always has a certificate, which a borrowed bound would lack.
_TAKE_CEILINGS = {"haystack", "vc", "star", "eluder", "disagreement", "extended-teaching"}


def implied(
    name: str, known: Iterable[Bounds], table: FunctionClass, parameters: Parameters
) -> tuple[Value, Value | None]:
    """A floor and a ceiling for a measure. One of them is void."""
    if parameters.relative or table.has_missing or table.options.resolution is not None:
        return 0, None
    relations = _ALWAYS + (_BINARY if table.is_binary and parameters.epsilon < 1 else [])
    lower = {bounds.measure: bounds.lower for bounds in known}
    upper = {bounds.measure: bounds.upper for bounds in known}
    if lower.get("level-set-volume"):
        upper["haystack"] = 1 / lower["level-set-volume"]
    for _ in range(3):  # No chain of relations that matters is longer.
        for small, large, gap in relations:
            if small in lower:
                lower[large] = max(lower.get(large, Fraction(0)), lower[small] - gap)
            if large in upper:
                upper[small] = min(upper.get(small, upper[large] + gap), upper[large] + gap)
    if name in _TAKE_CEILINGS:
        return 0, upper.get(name)
    return 0 if name == "littlestone" else math.ceil(lower.get(name, 0)), None
