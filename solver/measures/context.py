"""What a measure is given."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from banditdim.instances.numbers import Tolerance
from banditdim.instances.table.incidence import Incidence
from banditdim.instances.table.ranked import RankedTable
from banditdim.solver.documents.results import Proof, Side
from banditdim.solver.measures.names import Names
from banditdim.solver.parameters import Parameters
from banditdim.solver.results.result import Result
from banditdim.solver.results.witness import Tree
from banditdim.solver.search.anytime import Value
from banditdim.solver.search.budget import Budget
from banditdim.solver.search.weights import Weights, in_whole_numbers, weights_of


@dataclass(frozen=True)
class ImpliedBound:
    """A bound that follows from one of the `lender`, by a chain in which each measure is at most the next."""

    side: Side
    bound: Fraction
    lender: Result
    lent_side: Side
    chain: tuple[str, ...]

    @property
    def has_a_proof(self) -> bool:
        return self.lender.proof[self.lent_side] is Proof.CERTIFICATE


@dataclass(frozen=True)
class Context:
    """One measure on one table.

    The `implied` bounds follow from other measures of the table, and `covers` and `trees` come from the
    witnesses of those. They let a search stop sooner.
    """

    table: RankedTable
    parameters: Parameters
    budget: Budget
    implied: Sequence[ImpliedBound] = ()
    covers: Sequence[tuple[int, ...]] = ()
    certify: bool = False
    trees: Sequence[Tree] = ()

    @cached_property
    def known_lower(self) -> int:
        """For a whole number. It is 0 if nothing is known."""
        return int(self.at_least(0))

    @cached_property
    def known_upper(self) -> Value | None:
        return min((each.bound for each in self.implied if each.side == "upper"), default=None)

    def at_least(self, lower: Value) -> Value:
        return max([lower, *(each.bound for each in self.implied if each.side == "lower")])

    def at_most(self, upper: Value) -> Value:
        return upper if self.known_upper is None else min(upper, self.known_upper)

    def known_cover(self, hits: Incidence) -> Sequence[int]:
        """The smallest of the `covers` that does for these rows, or none."""
        return min((arms for arms in self.covers if hits.is_covered_by(arms)), key=len, default=())

    @property
    def prior(self) -> Weights | None:
        """In whole numbers, on the functions."""
        if self.parameters.prior is None:
            return None
        shares, _ = in_whole_numbers(self.parameters.prior.on(self.table))
        return weights_of(range(len(shares)), shares)

    @property
    def tolerance(self) -> Tolerance:
        return self.parameters.tolerance

    @property
    def names(self) -> Names:
        return Names(self.table)
