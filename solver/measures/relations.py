"""What one measure's bounds say about another's, at the same parameters."""

import math
from collections.abc import Iterable
from fractions import Fraction

from banditdim.instances.function_class import FunctionClass
from banditdim.solver.measures.parameters import Parameters
from banditdim.solver.measures.registry import MEASURES, Measure
from banditdim.solver.result import Bounds
from banditdim.solver.search.anytime import Value


def implied(
    measure: Measure, known: Iterable[Bounds], table: FunctionClass, parameters: Parameters
) -> tuple[Value, Value | None]:
    """A floor and a ceiling for a measure. It takes only the one that its witness does not have to prove."""
    if parameters.relative or table.has_missing or table.options.resolution is not None:
        return 0, None
    is_binary = table.is_binary and parameters.epsilon < 1
    relations = [
        (name, r) for name, each in MEASURES.items() for r in each.at_most if is_binary or not r.is_binary
    ]
    lower = {bounds.measure: bounds.lower for bounds in known}
    upper = {bounds.measure: bounds.upper for bounds in known}
    for _ in range(3):  # No chain of relations that matters is longer.
        for small, relation in relations:
            large, most = relation.measure, None
            if relation.is_reciprocal:
                most = 1 / lower[large] if lower.get(large) else None
            elif large in upper:
                most = upper[large] + relation.plus
            if most is not None:
                upper[small] = min(upper.get(small, most), most)
            if small in lower and not relation.is_reciprocal:
                lower[large] = max(lower.get(large, Fraction(0)), lower[small] - relation.plus)
    return (
        (0, upper.get(measure.name)) if measure.is_maximum else (math.ceil(lower.get(measure.name, 0)), None)
    )
