"""What the check of a witness is given, and what it gives back."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from fractions import Fraction

from banditdim.solver.documents.results import AnyResult, Side
from banditdim.solver.verify.faults import given, require
from banditdim.solver.verify.incidence import Incidence
from banditdim.solver.verify.rules.following import Checkpoint, Claim, Trace, follow
from banditdim.solver.verify.rules.losses import Loss
from banditdim.solver.verify.table import Table


@dataclass(frozen=True)
class Bound:
    """A bound that has been checked. The other fields are only for --explain.

    It may rest on the `trace` of a proof, on trying all trees for a `listed_loss`, or on a `lender`'s bound.
    """

    value: Fraction | float
    reason: str
    trace: Trace | None = None
    listed_loss: Loss | None = None
    lender: "Bound | None" = None

    def about(self, part: str) -> "Bound":
        """The same bound, said of one level or function."""
        return replace(self, reason=f"{part}, {self.reason}")

    def as_hardest(self, noun: str) -> "Bound":
        """The same upper bound, said of the hardest of many parts."""
        return replace(self, reason=f"each {noun} was checked, and this is the hardest: {self.reason}")


NOT_NEGATIVE = Bound(0, "the measure is never negative")
UNBOUNDED = Bound(math.inf, "nothing bounds it")


def highest(*bounds: Bound) -> Bound:
    return max(bounds, key=lambda bound: bound.value)


def lowest(*bounds: Bound) -> Bound:
    return min(bounds, key=lambda bound: bound.value)


@dataclass(frozen=True)
class Proved:
    """The bounds that a witness proves, and what else it says that was `not_checked`."""

    lower: Bound = NOT_NEGATIVE
    upper: Bound = UNBOUNDED
    not_checked: tuple[str, ...] = ()


@dataclass(frozen=True)
class Watch:
    """How a caller looks on: a `checkpoint` that may break a check off, and how many cases to trace."""

    checkpoint: Checkpoint = lambda: None
    traced_cases: int = 0


@dataclass(frozen=True)
class Context:
    """A result, and its table. The sides in `open_proofs` have steps that the check may follow."""

    table: Table
    result: AnyResult
    watch: Watch
    open_proofs: frozenset[Side]
    followed_proofs: set[Side] = field(default_factory=set)

    @property
    def epsilon(self) -> Fraction:
        return given(self.result.parameters.epsilon, "epsilon")

    @property
    def relative(self) -> Fraction:
        return self.result.parameters.relative or Fraction(0)

    @property
    def delta(self) -> Fraction:
        return given(self.result.parameters.delta, "delta")

    @property
    def gamma(self) -> Fraction:
        return given(self.result.parameters.gamma, "gamma")

    @property
    def horizon(self) -> int:
        rounds = given(self.result.parameters.horizon, "horizon")
        require(rounds.denominator == 1 and rounds > 0, "the horizon is not a whole number of pulls")
        return int(rounds)

    def good(self) -> Incidence:
        return self.table.good(self.epsilon, self.relative)

    def without_steps(self) -> "Context":
        """For a part of a witness other than the hardest, of which alone the steps speak."""
        return replace(self, open_proofs=frozenset())

    @property
    def too_few(self) -> int:
        """For a measure in whole numbers, the largest that the claimed lower bound rules out."""
        return math.ceil(self.result.lower) - 1

    @property
    def wants_listing(self) -> bool:
        """A lower bound that is called a certificate, and has no steps, asks for all cases to be tried."""
        return self.result.is_called_certificate("lower") and self.result.steps_for("lower") is None

    def by_steps(self, side: Side, claim: Callable[[], Claim], value: Fraction | int, reason: str) -> Bound:
        """The bound `value`, if the result has steps that show the claim; else a bound that says nothing."""
        proof = self.result.steps_for(side)
        if proof is None or side not in self.open_proofs:
            return NOT_NEGATIVE if side == "lower" else UNBOUNDED
        trace = follow(proof, claim(), self.watch.checkpoint, self.watch.traced_cases)
        self.followed_proofs.add(side)
        return Bound(value, reason, trace)

    def lower_by_steps(self, claim_for: Callable[[int], Claim]) -> Bound:
        """For a measure in whole numbers. `claim_for(n)` is the claim that n do not suffice."""
        too_few = self.too_few
        return self.by_steps("lower", lambda: claim_for(too_few), too_few + 1, "the steps rule out any fewer")

    def upper_by_steps(self, claim_for: Callable[[Fraction], Claim]) -> Bound:
        """`claim_for(b)` is the claim that nothing exceeds b."""
        upper = self.result.upper
        return self.by_steps("upper", lambda: claim_for(upper), upper, "the steps rule out any more")
