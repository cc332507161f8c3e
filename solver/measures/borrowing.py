"""What a result takes over from the other results of its table: their witnesses, and their bounds."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from banditdim.instances.table.ranked import RankedTable
from banditdim.solver.documents.results import SIDES, WITNESSES, Proof, Side
from banditdim.solver.documents.values import Record, fields_of
from banditdim.solver.figures import figure
from banditdim.solver.measures.certifying import NoteOnProof, certified
from banditdim.solver.measures.context import Context, ImpliedBound
from banditdim.solver.measures.evaluation import evaluate
from banditdim.solver.measures.measure import Measure
from banditdim.solver.measures.relations import is_tighter
from banditdim.solver.results.result import Result
from banditdim.solver.results.witness import Tree
from banditdim.solver.verify.measures import DEFINITIONS


def is_witnessed(measure: Measure, side: Side) -> bool:
    """Whether the measure's witness is there to show the bound on this side."""
    attained = "lower" if measure.is_maximum else "upper"
    return side == attained or side in DEFINITIONS[measure.name].always


def covers_in(results: Iterable[Result], table: RankedTable) -> Iterator[tuple[int, ...]]:
    """The sets of arms in their witnesses. The arms of a tree are one too."""
    for result in results:
        for witness in (result.witness, *result.witness.get("levels", ())):
            if "arms" in witness:
                yield tuple(map(table.column, witness.arms))
            elif "tree" in witness:
                names = {node.answer if node.arm is None else node.arm for _, _, node in witness.tree.walk()}
                yield tuple(sorted(table.column(name) for name in names if name is not None))


def trees_in(results: Iterable[Result]) -> list[Tree]:
    return [result.witness.tree for result in results if "tree" in result.witness]


def with_better_witness(measure: Measure, result: Result, context: Context) -> Result:
    """A later measure's cover or tree may be better than its own. A search's first answer takes that up."""
    sizes = [*map(len, context.covers), *(tree.depth - 1 for tree in context.trees)]
    if measure.is_maximum or all(size >= result.upper for size in sizes):
        return result
    at_once = replace(context, budget=context.budget.within(0), implied=(), certify=False)
    again = evaluate(measure, at_once)
    if again.upper >= result.upper or again.proof["upper"] is not Proof.CERTIFICATE:
        return result
    return replace(result, upper=again.upper, _witness=_joined(measure, result, again))


def _joined(measure: Measure, for_lower: Result, for_upper: Result) -> Record:
    """The witness of one result for the lower bound, with that of the other for the upper."""
    # Of many levels, the one at the top shows the lower bound and the list shows the upper.
    has_levels = "levels" in for_upper.witness
    upper_keys = ("levels", "fallback_arms") if has_levels else ("arms", "tree", "trees", "symmetries")
    lower_parts = {key: part for key, part in fields_of(for_lower._witness).items() if key not in upper_keys}
    upper_parts = {key: part for key, part in fields_of(for_upper._witness).items() if key in upper_keys}
    return WITNESSES[measure.name](**lower_parts, **upper_parts)


def with_implied_bounds(measure: Measure, result: Result, context: Context) -> Result:
    """The result, with the bounds that other measures imply where those are tighter."""
    best = result
    for side in SIDES:
        needs_a_proof = side in DEFINITIONS[measure.name].always
        offers = [
            implied
            for implied in context.implied
            if implied.side == side
            and is_tighter(side, implied.bound, result.bound(side))
            and (implied.has_a_proof or not needs_a_proof)
        ]
        if not offers:
            continue
        tightest = (max if side == "lower" else min)(offers, key=lambda implied: implied.bound)
        borrowing = _with_bound(result, tightest, is_witnessed(measure, side))
        if context.certify or needs_a_proof:
            borrowing = certified(borrowing, None, context, [side])
        if borrowing.proof[side] is Proof.CERTIFICATE or not needs_a_proof:
            best = _with_side_of(best, borrowing, side)
    return best


def _with_bound(result: Result, implied: ImpliedBound, is_beyond_witness: bool) -> Result:
    """A result that has nothing else to say about that side."""
    side = implied.side
    notes = []
    if is_beyond_witness:
        note = NoteOnProof(
            f"the {side} bound {figure(implied.bound)} follows from {implied.lender.measure}; "
            f"the witness here shows only {figure(result.bound(side))}"
        )
        note.side = side
        notes.append(note)
    return replace(
        result,
        lower=implied.bound if side == "lower" else result.lower,
        upper=implied.bound if side == "upper" else result.upper,
        proof={**result.proof, side: Proof.SEARCH},
        _steps={other: steps for other, steps in result._steps.items() if other != side},
        notes=tuple(notes),
    )


def _with_side_of(result: Result, other: Result, side: Side) -> Result:
    """The result, with the other's bound, proof and notes on one side."""
    kept_notes = [note for note in result.notes if not (isinstance(note, NoteOnProof) and note.side == side)]
    steps = {own: proof for own, proof in result._steps.items() if own != side}
    if side in other._steps:
        steps[side] = other._steps[side]
    return replace(
        result,
        lower=other.lower if side == "lower" else result.lower,
        upper=other.upper if side == "upper" else result.upper,
        proof={**result.proof, side: other.proof[side]},
        _steps=steps,
        notes=(*kept_notes, *other.notes),
        seconds=max(result.seconds, other.seconds),
    )
