"""What one measure's bounds say about another's, at the same parameters."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from banditdim.instances.function_class import FunctionClass
from banditdim.solver.measures.context import ImpliedBound
from banditdim.solver.measures.measure import AtMost, Measure
from banditdim.solver.measures.parameters import Parameters
from banditdim.solver.measures.registry import MEASURES
from banditdim.solver.results.result import Result


@dataclass(frozen=True)
class _Path:
    """Measures from one's own outwards, with the sum of the gaps of the relations between them."""

    names: tuple[str, ...]
    gap: int


def implied_bounds(
    measure: Measure, known: Sequence[Result], table: FunctionClass, parameters: Parameters
) -> Iterator[ImpliedBound]:
    """The bounds that follow from other results, on the side that the measure's witness need not prove."""
    relations = _relations_on(table, parameters)
    results = {result.measure: result for result in known}
    for name, path in _shortest_paths(measure, relations).items():
        if name == measure.name or name not in results:
            continue
        other = results[name]
        if measure.is_maximum:
            yield ImpliedBound("upper", other.upper + path.gap, other, path.names)
        else:
            yield ImpliedBound("lower", Fraction(math.ceil(other.lower - path.gap)), other, path.names[::-1])
    for smaller, relation in relations:
        other_name = relation.measure
        if relation.is_reciprocal and smaller == measure.name and other_name in results:
            other = results[other_name]
            if other.lower > 0:
                yield ImpliedBound("upper", 1 / other.lower)


def _relations_on(table: FunctionClass, parameters: Parameters) -> list[tuple[str, AtMost]]:
    """Each relation that holds here, after the name of its smaller measure."""
    is_plain = not parameters.relative and not table.has_missing
    is_binary = table.is_binary and parameters.epsilon < 1
    return [
        (name, relation)
        for name, measure in MEASURES.items()
        for relation in measure.at_most
        if (is_plain or relation.always_holds)
        and (is_binary or not relation.is_binary)
        and (table.shows_rewards or not relation.needs_rewards_shown)
    ]


def _shortest_paths(measure: Measure, relations: list[tuple[str, AtMost]]) -> dict[str, _Path]:
    """To the measures above a maximum, or below a minimum, by Bellman and Ford."""
    paths = {measure.name: _Path((measure.name,), 0)}
    has_changed = True
    while has_changed:
        has_changed = False
        for smaller, relation in relations:
            near, far = (smaller, relation.measure) if measure.is_maximum else (relation.measure, smaller)
            if relation.is_reciprocal or near not in paths:
                continue
            gap = paths[near].gap + relation.plus
            if far not in paths or gap < paths[far].gap:
                paths[far] = _Path((*paths[near].names, far), gap)
                has_changed = True
    return paths
