"""An engine's answer, as a measure passes it on."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias, TypeVar

from banditdim.solver.documents.values import Record
from banditdim.solver.results.proofs import ProofStep
from banditdim.solver.search.anytime import Search, Value

Prover: TypeAlias = Callable[[Fraction], ProofStep | None]

ProblemT = TypeVar("ProblemT")
Restated: TypeAlias = Callable[[], ProblemT] | None
"""Gives a part's problem again. Without it, a witness leaves out what only the lower bound needs."""


@dataclass(frozen=True)
class NamedAnswer:
    """Bounds, their witness in the user's names, and for each that the witness does not show, a prover.

    Only the last answer's witness is ever built.
    """

    lower: Value
    upper: Value
    witness: Callable[[], Record]
    prove_lower: Prover | None = None
    prove_upper: Prover | None = None
    notes: tuple[str, ...] = ()


NamedSearch: TypeAlias = Search[NamedAnswer]
