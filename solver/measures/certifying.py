"""The second pass: a proof for each bound that the witness leaves to search."""

from collections.abc import Sequence
from dataclasses import replace

from banditdim.instances.errors import SolverError
from banditdim.solver.documents.kinds import Results
from banditdim.solver.documents.results import SIDES, Proof, Side
from banditdim.solver.documents.steps import Step
from banditdim.solver.figures import figure
from banditdim.solver.measures.answers import NamedAnswer
from banditdim.solver.measures.context import Context
from banditdim.solver.results.proofs import NoRule, ProofTooLong, flattened, length_of, relation_step
from banditdim.solver.results.result import Result, entry_of
from banditdim.solver.search.budget import OutOfTime
from banditdim.solver.verify import parsing
from banditdim.solver.verify.context import Watch
from banditdim.solver.verify.faults import Rejected
from banditdim.solver.verify.limits import STEP_LIMIT
from banditdim.solver.verify.results import check_result
from banditdim.solver.verify.table import Table


class NoteOnProof(str):
    """Says why the bound on one side has no proof."""

    side: Side


def certified(
    result: Result, answer: NamedAnswer | None, context: Context, sides: Sequence[Side] = SIDES
) -> Result:
    """A proof counts once the checker has accepted it, so a fault in making it cannot give a false label.

    Without an `answer`, only the results that lent a bound can prove it.
    """
    began = context.budget.clock.now()
    for side in sides:
        if result.proof[side] is Proof.SEARCH:
            result = _with_proof(result, side, answer, context)
    return replace(result, seconds=result.seconds + context.budget.clock.now() - began)


def _with_proof(result: Result, side: Side, answer: NamedAnswer | None, context: Context) -> Result:
    try:
        steps = _steps(result, side, answer, context)
        if steps is None:
            return _with_note(result, side, "the result that it comes from has no proof")
        if length_of(steps) > STEP_LIMIT:
            return _with_note(result, side, "its proof is too long")
        _check(result, side, steps, context)
    except NoRule as why:
        return _with_note(result, side, str(why))
    except OutOfTime:
        return _with_note(result, side, "the time ran out before its proof was done")
    except (ProofTooLong, parsing.PastLimit):
        return _with_note(result, side, "its proof is too long")
    proof = {**result.proof, side: Proof.CERTIFICATE}
    return replace(result, proof=proof, _steps={**result._steps, side: steps})


def _with_note(result: Result, side: Side, why: str) -> Result:
    note = NoteOnProof(f"the {side} bound {figure(getattr(result, side))} rests on search: {why}")
    note.side = side
    return replace(result, notes=(*result.notes, note))


def _steps(
    result: Result, side: Side, answer: NamedAnswer | None, context: Context
) -> tuple[Step, ...] | None:
    bound = getattr(result, side)
    for implied in context.implied:
        if implied.side == side and implied.bound == bound and implied.has_a_proof:
            return flattened(relation_step(implied.chain, entry_of(implied.lender), implied.lent_side))
    if answer is None:
        return None
    prove = answer.prove_lower if side == "lower" else answer.prove_upper
    # An answer below the bound may speak of the wrong part. One above it can be proved at any true bound.
    if prove is None or (side == "lower" and answer.lower != bound):
        return None
    context.budget.check()
    return flattened(prove(bound))


def _check(result: Result, side: Side, steps: tuple[Step, ...], context: Context) -> None:
    alone = replace(result, proof=dict.fromkeys(result.proof, Proof.SEARCH), _steps={side: steps})
    failure = f"The proof of {result.measure} failed its check"
    try:
        (parsed,) = parsing.parse(alone.to_json().encode(), Results).results
    except Rejected as fault:
        raise SolverError(f"{failure}: {fault}.") from None
    check = check_result(parsed, Table(context.table), Watch(checkpoint=context.budget.check))
    if check.fault or side in check.unchecked:
        raise SolverError(f"{failure}: {check.fault or 'it is too weak'}.")
