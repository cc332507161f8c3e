"""What one measure's bounds say about another's, at the same parameters."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction

from banditdim.instances.function_class import FunctionClass
from banditdim.solver.measures.parameters import Parameters
from banditdim.solver.measures.registry import MEASURES, Measure
from banditdim.solver.measures.run import Loan
from banditdim.solver.result import Result


def loans_to(
    measure: Measure, known: Sequence[Result], table: FunctionClass, parameters: Parameters
) -> Iterator[Loan]:
    """The bounds that follow from other results. A measure takes only those that its witness need
    not prove.
    """
    if parameters.relative or table.has_missing or table.options.resolution is not None:
        return
    is_binary, side = table.is_binary and parameters.epsilon < 1, "upper" if measure.is_maximum else "lower"
    links = [
        (name, r) for name, each in MEASURES.items() for r in each.at_most if is_binary or not r.is_binary
    ]
    results = {result.measure: result for result in known}
    chains: dict[str, tuple[int, tuple[str, ...]]] = {measure.name: (0, (measure.name,))}
    for _ in range(3):  # No chain of relations that matters is longer.
        for small, link in links:
            near, far = (small, link.measure) if measure.is_maximum else (link.measure, small)
            if link.is_reciprocal:
                if near == measure.name and far in results and results[far].lower:
                    yield Loan(side, 1 / results[far].lower)
            elif near in chains and chains[near][0] + link.plus < chains.get(far, (math.inf,))[0]:
                chains[far] = chains[near][0] + link.plus, (*chains[near][1], far)
    for name, (gap, chain) in chains.items():
        if result := results.get(name):
            bound = result.upper + gap if measure.is_maximum else Fraction(math.ceil(result.lower - gap))
            yield Loan(side, bound, result, chain if measure.is_maximum else chain[::-1])
