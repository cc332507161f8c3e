"""The second pass: a proof for each bound that the witness leaves to search."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from banditdim.instances.errors import SolverError
from banditdim.solver.figures import figure
from banditdim.solver.measures.claims import Claim
from banditdim.solver.measures.run import Run
from banditdim.solver.proofs import Step, flattened, length_of
from banditdim.solver.result import Proof, Result, entry_of
from banditdim.solver.search.budget import OutOfTime
from banditdim.solver.verify import parsing
from banditdim.solver.verify.context import Watch
from banditdim.solver.verify.faults import Rejected
from banditdim.solver.verify.limits import STEP_LIMIT
from banditdim.solver.verify.results import check_result
from banditdim.solver.verify.schema.documents import Results
from banditdim.solver.verify.table import Table


def certified(result: Result, claim: Claim, run: Run, sides: Sequence[str] = ("lower", "upper")) -> Result:
    """A proof counts once the checker has accepted it, so a fault in making it cannot give a false label."""
    began = time.monotonic()
    for side in [side for side in sides if result.proof[side] is Proof.SEARCH]:
        bound = getattr(result, side)
        try:
            steps = _steps(result, side, claim, run)
            if steps is not None and length_of(steps) <= STEP_LIMIT:
                result = _accepted(result, side, steps, run)
                continue
            why = "the result that it comes from has no proof" if steps is None else "its proof is too long"
        except OutOfTime:
            why = "the time ran out before its proof was done"
        except parsing.PastLimit:
            why = "its proof is too long"
        result = replace(
            result, notes=(*result.notes, f"the {side} bound {figure(bound)} rests on search: {why}")
        )
    return replace(result, seconds=result.seconds + time.monotonic() - began)


def _steps(result: Result, side: str, claim: Claim, run: Run) -> list[dict[str, Any]] | None:
    bound, prove = getattr(result, side), claim.prove_lower if side == "lower" else claim.prove_upper
    for loan in run.loans:
        if (
            loan.side == side
            and loan.bound == bound
            and loan.result
            and loan.result.proof[side] is Proof.CERTIFICATE
        ):
            return flattened(relation(loan.chain, entry_of(loan.result), side))
    # A claim below the bound may speak of the wrong part. One above it can be proved at any true bound.
    if prove is None or (side == "lower" and claim.lower != bound):
        return None
    run.budget.check()
    return flattened(prove(bound))


def _accepted(result: Result, side: str, steps: list[dict[str, Any]], run: Run) -> Result:
    proof = {**result.proof, side: Proof.CERTIFICATE}
    alone = replace(result, proof=dict.fromkeys(proof, Proof.SEARCH), refutations={side: steps})
    try:
        (parsed,) = parsing.parse(alone.to_json().encode(), Results).results
    except Rejected as fault:
        raise SolverError(f"The proof of {result.measure} failed its check: {fault}.") from None
    check = check_result(parsed, Table(run.table), Watch(checkpoint=run.budget.check))
    if check.fault or side in check.unchecked:
        raise SolverError(
            f"The proof of {result.measure} failed its check: {check.fault or 'it is too weak'}."
        )
    return replace(result, proof=proof, refutations={**result.refutations, side: steps})


def relation(chain: Sequence[str], entry: dict[str, Any], side: str) -> Step:
    """The other result, with only what this side needs."""
    own = {"refutations": {side: entry["refutations"][side]}} if side in entry.get("refutations", {}) else {}
    proof = dict.fromkeys(("lower", "upper"), Proof.SEARCH) | {side: Proof.CERTIFICATE}
    lean = {key: part for key, part in entry.items() if key not in ("seconds", "notes", "refutations")}
    return Step("relation", {"chain": list(chain), "result": lean | {"proof": proof} | own})
