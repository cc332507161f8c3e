"""A table and a witness, read from the definitions alone."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from banditdim.instances.arrays import Ints, Whole
from banditdim.instances.errors import quoted
from banditdim.instances.function_class import FunctionClass
from banditdim.instances.hits import Hits, is_sparse, loads
from banditdim.solver.verify.faults import Rejected, require
from banditdim.solver.verify.refutations.steps import Claim

Evidence = Mapping[str, Any]


@dataclass(frozen=True)
class Proved:
    """The bounds that a witness proves."""

    lower: Fraction | int = 0
    upper: Fraction | float = math.inf


def number(text: object) -> Fraction:
    match = (
        re.fullmatch(r"(-?\d+(?:\.\d+)?)(?:/(0*[1-9]\d*))?", text, re.ASCII)
        if isinstance(text, str)
        else None
    )
    if not match:
        raise Rejected(f"{quoted(text)} is not an exact number in quotes")
    return Fraction(Decimal(match[1])) / int(Decimal(match[2] or 1))


def numbers_in(entry: Evidence) -> dict[str, Fraction]:
    """A result's parameters, but for a reference."""
    return {name: number(value) for name, value in entry["parameters"].items() if name != "reference"}


@dataclass(frozen=True, eq=False)
class Weights:
    """Weights `amounts / unit` on some rows or columns."""

    places: Ints
    amounts: Whole
    unit: int

    @classmethod
    def of(cls, places: list[int], texts: list[object]) -> "Weights":
        values = [number(text) for text in texts]
        require(all(value >= 0 for value in values), "a weight is negative")
        unit = math.lcm(*(value.denominator for value in values))
        amounts = [int(value * unit) for value in values]
        return cls(
            np.array(places, dtype=np.intp),
            np.array(amounts, np.int64 if sum(amounts) < 2**62 else object),
            unit,
        )

    @property
    def total(self) -> Fraction:
        return Fraction(int(self.amounts.sum()), self.unit)

    def distribution(self) -> "Weights":
        require(self.total == 1, "the weights of a distribution do not sum to 1")
        return self

    def sums(self, matrix: Whole) -> Whole:
        """For each column, its weighted sum over these rows, in units."""
        if is_sparse(matrix):
            return loads(self.amounts, matrix[self.places])
        starts = range(0, len(self.places), 256)
        blocks = (self.amounts[s : s + 256] @ matrix[self.places[s : s + 256]] for s in starts)
        return sum(blocks, np.zeros(matrix.shape[1], dtype=self.amounts.dtype))


class Subject:
    """The table, with what a result claims of it. `prove` checks a side's refutation against a claim."""

    def __init__(
        self,
        table: FunctionClass,
        parameters: Mapping[str, Fraction],
        entry: Evidence,
        prove: Callable[[str, Callable[[], Claim]], bool],
    ):
        self.table, self.parameters, self._witness, self.proves = table, parameters, entry["witness"], prove
        self.reference = entry["parameters"].get("reference")
        self.lower, self.upper = number(entry["lower"]), number(entry["upper"])
        # A definition is evaluated only for a bound that is called a certificate, and has no other.
        self.has_refutation = "lower" in entry.get("refutations", {})
        self.wants_listing = entry["proof"]["lower"] == "certificate" and not self.has_refutation
        self.count, self.width = len(table.functions), len(table.arms)
        self.rows = np.arange(self.count)
        self.maxima = table.ranks.max(axis=1) if table.sparse is None else np.sign(table.sparse.sum(axis=1))

    @property
    def ranks(self) -> Ints:
        return self.table.ranks

    def at_least(self, ranks: Ints | int) -> Hits:
        """The cells of at least this rank, or of one for each row. A sparse table's ones stay sparse."""
        is_listed = self.table.sparse is not None and np.all(np.equal(ranks, 1))
        return self.table.sparse if is_listed else self.ranks >= np.reshape(ranks, (-1, 1))

    def lower_by(self, evidence: Evidence, claim: Callable[[int], Claim]) -> int:
        """The lower bound, if a refutation shows the claim that one less does not suffice; else 0.

        Of many parts, it speaks of the one that stands at the top of the witness.
        """
        lower = math.ceil(self.lower)
        return lower if evidence is self._witness and self.proves("lower", lambda: claim(lower - 1)) else 0

    def upper_by(self, claim: Callable[[Fraction], Claim]) -> Fraction | float:
        """The upper bound, if a refutation shows the claim that nothing exceeds it."""
        return self.upper if self.proves("upper", lambda: claim(self.upper)) else math.inf

    def rank_of(self, value: Fraction) -> int:
        """The first rank whose value is at least this."""
        return self.table.scale.first_at_least(value)

    def _aim(self, level: int) -> Fraction:
        value = self.table.scale[level]
        return value - self.parameters.get("relative", 0) * abs(value)

    def threshold(self, level: int) -> int:
        return self.rank_of(self._aim(level) - self.parameters["epsilon"])

    def good(self) -> Hits:
        return self._at_least(self.threshold)

    def good_below(self, epsilon: Fraction | None) -> Hits:
        """The cells that are good at some smaller ε; with None, at any."""
        return self._at_least(
            lambda top: 0 if epsilon is None else self.table.scale.first_above(self._aim(top) - epsilon)
        )

    def _at_least(self, threshold: Callable[[int], int]) -> Hits:
        thresholds = {top: threshold(top) for top in set(self.maxima.tolist())}
        return self.at_least(np.array([thresholds[top] for top in self.maxima.tolist()]))

    def lowest_within(self, distance: Fraction) -> Ints:
        """For each rank, the first whose value is no more than the distance below its own."""
        values = [self.table.scale[rank] for rank in range(len(self.table.scale))]
        lowest, at = np.empty(len(values), dtype=self.ranks.dtype), 0
        for rank, value in enumerate(values):
            while values[at] < value - distance:
                at += 1
            lowest[rank] = at
        return lowest

    def ones(self) -> tuple[Hits, Ints]:
        """Where a 0/1 table is 1, and its non-zero rows."""
        require(self.table.is_binary, "the table is not of zeros and ones")
        ones = self.at_least(self.rank_of(Fraction(1)))
        return ones, np.flatnonzero(ones.sum(axis=1))

    def whole_values(self) -> tuple[Whole, int]:
        """The cells as whole numbers of one unit."""
        values = [self.table.scale[rank] for rank in range(len(self.table.scale))]
        unit = math.lcm(*(value.denominator for value in values))
        return np.array([int(value * unit) for value in values], dtype=object)[self.ranks], unit

    def arms(self, names: object) -> list[int]:
        if not isinstance(names, list):
            raise Rejected("a list of arms is not a list")
        columns = [self.table.column(name) for name in names]
        require(len(set(columns)) == len(columns), "an arm is listed twice")
        return columns

    def functions(self, names: object) -> list[int]:
        if not isinstance(names, list):
            raise Rejected("a list of functions is not a list")
        rows = [self.table.row(name) for name in names]
        require(len(set(rows)) == len(rows), "a function is listed twice")
        return rows

    def arm_weights(self, evidence: Evidence) -> Weights:
        weights = evidence["arm_weights"]
        return Weights.of(self.arms(list(weights)), list(weights.values())).distribution()

    def function_weights(self, evidence: Evidence, among: Ints) -> Weights:
        weights = evidence.get("function_weights", {})
        rows = self.functions(list(weights))
        require(not rows or np.isin(rows, among).all(), "a function that asks for nothing here has a weight")
        return Weights.of(rows, list(weights.values()))

    def prior(self, evidence: Evidence, among: Ints) -> tuple[list[int], Ints]:
        """A whole weight for each row of the table, and the rows that have one. With none given,
        each has 1.
        """
        weights, prior = self.function_weights(evidence, among), np.zeros(self.count, dtype=object)
        prior[weights.places if len(weights.places) else among] = weights.amounts.tolist() or 1
        return prior.tolist(), np.flatnonzero(prior)

    def name(self, row: int) -> str:
        return quoted(self.table.functions[row])
