"""An engine's answer, as a measure passes it on."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

from banditdim.solver.results.proofs import ProofStep
from banditdim.solver.results.witness import Evidence
from banditdim.solver.search.anytime import Search, Value

Prover: TypeAlias = Callable[[Fraction], ProofStep | None]


@dataclass(frozen=True)
class NamedAnswer:
    """Bounds, their witness in the user's names, and for each that the witness does not show, a prover.

    Only the last answer's witness is ever built.
    """

    lower: Value
    upper: Value
    evidence: Callable[[], Evidence] = Evidence
    prove_lower: Prover | None = None
    prove_upper: Prover | None = None
    notes: tuple[str, ...] = ()


NamedSearch: TypeAlias = Search[NamedAnswer]
