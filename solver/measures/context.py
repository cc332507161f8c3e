"""What a measure is given."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from banditdim.instances.function_class import FunctionClass
from banditdim.instances.numbers import Tolerance
from banditdim.solver.measures.names import Names
from banditdim.solver.measures.parameters import Parameters
from banditdim.solver.results.result import Result
from banditdim.solver.search.anytime import Value
from banditdim.solver.search.budget import Budget


@dataclass(frozen=True)
class ImpliedBound:
    """A bound that follows from another result, by a chain in which each measure is at most the next."""

    side: str
    bound: Fraction
    result: Result | None = None
    chain: tuple[str, ...] = ()


@dataclass(frozen=True)
class Context:
    """One measure on one table.

    The `implied` bounds follow from other measures of the table, and `covers` holds the sets of arms that
    those found. They let a search stop sooner.
    """

    table: FunctionClass
    parameters: Parameters
    budget: Budget
    implied: Sequence[ImpliedBound] = ()
    covers: Sequence[tuple[int, ...]] = ()
    certify: bool = False

    @cached_property
    def known_lower(self) -> int:
        """0 if nothing is known."""
        return max([0, *(int(each.bound) for each in self.implied if each.side == "lower")])

    @cached_property
    def known_upper(self) -> Value | None:
        return min((each.bound for each in self.implied if each.side == "upper"), default=None)

    def at_least(self, lower: Value) -> Value:
        return max(lower, self.known_lower) if self.known_lower > 0 else lower

    def at_most(self, upper: Value) -> Value:
        return upper if self.known_upper is None else min(upper, self.known_upper)

    @property
    def tolerance(self) -> Tolerance:
        return self.parameters.tolerance

    @property
    def names(self) -> Names:
        return Names(self.table)
