"""The compute command."""

from typing import Any

import click

from banditdim.solver.cli import options
from banditdim.solver.cli.terminal import describe, live_bounds, note, read_table, show, stoppable


@click.command(cls=options.Command, short_help="Compute measures of a table.")
@options.together(options.source, options.measures, options.parameters, options.certify)
@options.together(options.limits("for each measure"), options.as_json, options.reading)
def compute(
    source: str,
    measures: tuple[str, ...],
    time_limit: str,
    solver: str | None,
    certify: bool,
    as_json: bool,
    **flags: Any,
) -> None:
    """Compute measures of the table in SOURCE: a file, - for standard input, or a family such as needle:8.

    Each row is a reward function, and each column is an arm. `banditdim measures` lists the measures.
    """
    from banditdim.solver.documents.values import json_text
    from banditdim.solver.figures import settings
    from banditdim.solver.measures.compute import Computation, asked_for, select
    from banditdim.solver.measures.registry import check_taken
    from banditdim.solver.output import text
    from banditdim.solver.output.witnesses import result_lines
    from banditdim.solver.parameters import PARAMETERS, Parameters
    from banditdim.solver.results.result import document, instance_of
    from banditdim.solver.search.budget import Budget

    given = {name: flags.pop(name) for name in PARAMETERS}
    parameters = Parameters.of(given)
    # A wrong name, parameter, limit or solver is refused before a large table is read.
    check_taken(given, asked_for(measures))
    Budget.start(time_limit, solver)
    table = read_table(source, flags)
    selection = select(measures, table, parameters)
    describe(table, as_json)
    is_listed = not as_json and "all" not in measures
    computation = Computation(table, parameters, certify)
    done = computation.results
    shown = 0
    with stoppable() as stop:
        for measure in selection.measures:
            with live_bounds() as progress:
                budget = selection.budget_for(measure, Budget.start(time_limit, solver, stop))
                computation.add(measure, budget, progress)
            # A later measure may still tighten an open result, so that one waits, with those after it.
            if is_listed and all(result.is_optimal for result in done):
                show(["", *result_lines(done[-1])])
                shown += 1
            if stop.is_set():
                break
        computation.tighten(lambda: Budget.start(time_limit, solver, stop))
        if as_json:
            show([json_text(document(instance_of(table), done))])
        elif is_listed:
            for result in done[shown:]:
                show(["", *result_lines(result)])
        else:
            from banditdim.solver.output.tables import results_table

            used = {name: value for result in done for name, value in result.parameters.items()}
            show([f"  at {settings(used)}"] if used else [])
            show(["", results_table(done)])
        if selection.skipped and (measures or not table.can_be_dense):
            reasons = text.skipped_lines(selection.skipped)
            click.echo("\n  ".join(["\nThese do not apply:", *reasons]), err=as_json)
        for each in text.advice(table, done):
            note(each)
    computation.raise_failures(done)
