"""The commands that compute, check and list. Imports wait until a command runs, so that help is quick."""

import sys
from typing import Any

import click

from banditdim.solver.cli import options
from banditdim.solver.cli.options import Command
from banditdim.solver.cli.terminal import describe, live_bounds, note, read_table, show, show_json, stoppable


@click.command(cls=Command, short_help="Compute measures of a table.")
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
    """Compute measures of SOURCE: a file, - for standard input, or a family such as needle:8."""
    from banditdim.solver.figures import settings
    from banditdim.solver.measures.compute import Computation, named, select
    from banditdim.solver.measures.parameters import PARAMETER_NAMES, Parameters
    from banditdim.solver.output import text
    from banditdim.solver.result import document, instance_of
    from banditdim.solver.search.budget import Budget

    parameters = Parameters.of({name: flags.pop(name) for name in PARAMETER_NAMES})
    named(measures)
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
                show(["", *text.result_lines(done[-1])])
                shown += 1
            if stop.is_set():
                break
        computation.tighten(lambda: Budget.start(time_limit, solver, stop))
        if as_json:
            show_json(document(instance_of(table), done))
        elif is_listed:
            for result in done[shown:]:
                show(["", *text.result_lines(result)])
        else:
            from banditdim.solver.output.tables import results_table

            used = {name: value for result in done for name, value in result.parameters.items()}
            show([f"  at {settings(used)}", "", results_table(done)])
        if skipped := [
            f"{name} {why.for_command_line()}."
            for name, why in selection.skipped.items()
            if measures or not table.can_be_dense
        ]:
            click.echo("\n  ".join(["\nThese do not apply:", *skipped]), err=as_json)
        for each in text.advice(table, done):
            note(each)
    computation.raise_failures(done)


@click.command(short_help="Check saved results from the definitions.")
@click.argument("result")
@click.option("--instance", metavar="SOURCE", help="The table, if it has moved or came from standard input.")
@click.option("--strict", is_flag=True, help="Also exit 1 unless both bounds of every result were checked.")
@click.option(
    "--explain", is_flag=True, help="Say why each bound holds, with the first 100 steps of its proof."
)
def verify(result: str, instance: str | None, strict: bool, explain: bool) -> None:
    """Check RESULT, which is JSON or JSON Lines, against its table. Exit 1 if any claim is false."""
    from banditdim.instances.sources import text_in
    from banditdim.solver.verify.documents import sections_in
    from banditdim.solver.verify.limits import BYTE_LIMIT

    status = 0
    for section in sections_in(text_in(result, BYTE_LIMIT), instance, explain):
        show(section.lines())
        if not section.passes(strict):
            status = 1
    sys.exit(status)


@click.command()
def measures() -> None:
    """List the measures."""
    from banditdim.solver.output.tables import measures_table

    click.echo(measures_table())


@click.command()
def families() -> None:
    """List the families, which stand wherever a file does."""
    from banditdim.instances.families import FAMILIES
    from banditdim.solver.output.tables import table_text

    click.echo(table_text(("", ""), ((family.usage, family.meaning) for family in FAMILIES.values())))


@click.command(short_help="Write a family to a file.")
@click.argument("family")
@options.output("A .csv, .json or .npy file.")
def generate(family: str, output: str) -> None:
    """Write FAMILY, such as needle:8, to a file that reads back exactly."""
    from banditdim.instances import writers
    from banditdim.instances.wording import printable

    note(f"wrote {printable(output)}: {writers.generate(family, output)}")


@click.command(cls=Command, short_help="Write a measure's LP or ILP.")
@options.source
@click.option("-m", "--measure", required=True, metavar="NAME", help="A measure that is one model.")
@click.option("--level", metavar="C", help="Which level, for level-set-teaching.")
@options.together(options.output("An .lp or .mps file."), options.epsilon, options.relative, options.reading)
def export(source: str, measure: str, output: str, **flags: Any) -> None:
    """Write the LP or ILP of a measure of SOURCE, and beside it a map from variables to arms."""
    from banditdim.instances.wording import printable
    from banditdim.solver.output.export import export

    table = read_table(source, flags)
    beside = export(table, measure, output, **flags)
    describe(table, is_quiet=True)
    note(printable(f"wrote {output}, and the names of its variables to {beside}"))
