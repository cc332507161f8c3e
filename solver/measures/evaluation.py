"""Running one measure, and turning its last answer into a result."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import TypeAlias

from banditdim.formulations.conflicts import Conflicts
from banditdim.instances.table.ranked import RankedTable
from banditdim.solver.documents.results import Proof
from banditdim.solver.measures.answers import NamedAnswer
from banditdim.solver.measures.certifying import certified
from banditdim.solver.measures.context import Context
from banditdim.solver.measures.dispatch import solve
from banditdim.solver.measures.measure import Measure
from banditdim.solver.results.result import Bounds, Result, instance_of
from banditdim.solver.search.anytime import last_answer

Progress: TypeAlias = Callable[[Bounds], object]

_MOST_PAIRS = 1000


def evaluate(measure: Measure, context: Context, progress: Progress | None = None) -> Result:
    """Search until the bounds meet or the budget ends."""
    budget = context.budget.noting_failures()
    context = replace(context, budget=budget)
    began = budget.clock.now()
    shown = None

    def show(answer: NamedAnswer) -> None:
        nonlocal shown
        if progress is None:
            return
        bounds = _bounds(measure, answer, context)
        if bounds != shown:
            shown = bounds
            progress(bounds)

    own = replace(context, table=measure.table_in(context.table))
    answer = last_answer(solve(own, measure.statement(own)), show)
    result = result_of(measure, answer, context, seconds=budget.clock.now() - began)
    if budget.failures:
        budget.raise_failures(replace(result, notes=(*result.notes, "a solver failed before the end")))
    return result


def _bounds(measure: Measure, answer: NamedAnswer, context: Context) -> Bounds:
    return Bounds(
        measure.name, Fraction(context.at_least(answer.lower)), Fraction(context.at_most(answer.upper))
    )


def _inseparable(table: RankedTable) -> tuple[tuple[str, str], ...]:
    """Rows that have different classes, and that no arm tells apart. A copy is paired with its first."""
    table = table.of_replies
    firsts = table.first_tasks
    pairs = firsts[Conflicts(table).inseparable(_MOST_PAIRS)].tolist()
    if table.classes_as_read is None:
        pairs += [[first, task] for task, first in enumerate(firsts[table.row_of].tolist()) if first != task]
    return tuple((table.tasks[one], table.tasks[other]) for one, other in sorted(pairs)[:_MOST_PAIRS])


def result_of(measure: Measure, answer: NamedAnswer, context: Context, seconds: float) -> Result:
    bounds = _bounds(measure, answer, context)
    is_lower_shown = answer.prove_lower is None and bounds.lower == answer.lower
    is_upper_shown = answer.prove_upper is None and bounds.upper == answer.upper
    result = Result(
        measure=measure.name,
        lower=bounds.lower,
        upper=bounds.upper,
        parameters=context.parameters.recorded(measure.takes, measure.table_in(context.table)),
        proof={
            "lower": Proof.CERTIFICATE if is_lower_shown else Proof.SEARCH,
            "upper": Proof.CERTIFICATE if is_upper_shown else Proof.SEARCH,
        },
        _witness=answer.witness(),
        seconds=seconds,
        _instance=instance_of(context.table),
        notes=answer.notes,
        inseparable=_inseparable(context.table) if measure.identifies and context.table.has_labels else (),
    )
    return certified(result, answer, context) if context.certify else result
