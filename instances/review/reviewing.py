"""Running the signs on what was read. Each settles a doubt as an option, or asks; none only warns."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from banditdim.instances.errors import InputError
from banditdim.instances.messages import Message, Option, Part, Together
from banditdim.instances.options import AS_IS, Options
from banditdim.instances.review import directions, intruders, labels, layouts, long_tables, values
from banditdim.instances.review.findings import Answer, Finding, Question, Settled
from banditdim.instances.shaping.identifying import class_cells
from banditdim.instances.shaping.selecting import Kept
from banditdim.instances.shaping.steps import labelled
from banditdim.instances.table.cells import Cells, Grid, Runs, SheetFacts

Reviewed = tuple[Options, tuple[Message, ...]]
"""The options with what was settled, and the notes that say why."""


def reviewed(cells: Cells, options: Options, source: str | None) -> Reviewed:
    return _concluded(list(_findings(cells, options, source)), options)


def reviewed_after_joining(runs: Runs, grid: Grid, options: Options) -> Reviewed:
    """The means of repeated runs may differ by noise, though the runs show none."""
    if options.aggregate is None or options.round is not None or not runs.has_doubles:
        return options, ()
    return _concluded(list(values.noise(grid.scale, runs.scale)), options)


def review_replies(table: Grid, options: Options) -> None:
    """The table has the labels and the facts of a sheet of replies."""
    assert table.labels is not None and table.sheet is not None
    _concluded(
        list(labels.about_labels(labels.Labels(table.labels, table.columns or (), table.sheet, options))),
        options,
    )


def _findings(cells: Cells, options: Options, source: str | None) -> Iterator[Finding]:
    if not isinstance(cells, Runs):
        yield from layouts.like_a_graph(cells, options)
    if options.graph:
        return
    if options.labels:
        if isinstance(cells, Grid) and cells.sheet is not None:
            yield from _in_labels(cells, options)
    elif options.lists_pairs:
        if cells.sheet is not None:
            yield from long_tables.about_pairs(cells.sheet, options)
    elif isinstance(cells, Grid | Runs) and len(cells.scale) > 0:
        yield from _in_numbers(cells, options, source)


def _in_labels(grid: Grid, options: Options) -> Iterator[Finding]:
    assert grid.sheet is not None
    kept = Kept.of(grid, options)
    table = labelled(grid, options).labels
    assert table is not None
    if (classes := class_cells(table, kept, options)) is not None:
        yield from labels.two_spellings(
            labels.Labels(classes, ["class"], SheetFacts(), replace(options, either=None))
        )
    table = table.block(kept.rows, kept.columns)
    if options.ignore_case and options.goal:
        options = replace(options, goal=options.goal.casefold())
    if options.transpose:
        seen = labels.Labels(table.transposed, kept.row_names, grid.sheet, options)
    else:
        seen = labels.Labels(table, kept.column_names, grid.sheet, options)
    yield from labels.about_labels(seen)
    if not options.long and grid.columns is not None:
        yield from labels.about_columns(seen, kept.column_names)


def _in_numbers(cells: Grid | Runs, options: Options, source: str | None) -> Iterator[Finding]:
    if isinstance(cells, Runs):
        yield from directions.unstated(options, source, cells.heading, list(dict.fromkeys(cells.arms)))
        yield from long_tables.about_runs(long_tables.RewardedRuns(cells, options))
    elif cells.sheet is not None:
        yield from _in_a_wide_sheet(cells, options, source)
    if cells.sheet is not None:
        yield from values.spellings(cells.sheet)
        yield from values.mark_of_failure(cells, options)
    yield from values.mild_penalty(cells, options)
    if cells.has_doubles and options.round is None:
        yield from values.noise(cells.scale, cells.scale)


def _in_a_wide_sheet(grid: Grid, options: Options, source: str | None) -> Iterator[Finding]:
    found = list(intruders.intruders(grid, options))
    yield from found
    yield from layouts.skipped_columns(grid, options)

    # The direction is that of the lines that hold rewards, if the user follows the advice.
    leaving_out = [each.option if isinstance(each, Settled) else each.answers[0].options[0] for each in found]
    gone = {name for option in leaving_out if isinstance(option.value, tuple) for name in option.value}
    kept = Kept.of(grid, options)
    columns = [name for name in kept.column_names if name not in gone]
    disagreements = list(directions.disagreeing(columns, options))
    yield from disagreements
    if not disagreements:
        yield from directions.unstated(options, source, "", columns)


def _concluded(findings: Sequence[Finding], options: Options) -> Reviewed:
    settled = [each for each in findings if isinstance(each, Settled)]
    questions = [each for each in findings if isinstance(each, Question)]
    if questions:
        raise _refusal(questions, [each.option for each in settled])
    for each in settled:
        name, value = each.option.name, each.option.value
        if isinstance(value, tuple):
            value = (*getattr(options, name), *value)
        options = replace(options, **{name: value})  # type: ignore[arg-type]
    return options, tuple(Message(each.note) for each in settled)


def _refusal(questions: Sequence[Question], settled: Sequence[Option]) -> InputError:
    parts: list[Part] = ["the table can be read in more than one way."]
    for question in questions:
        parts += ["\n  ", question.seen]
        for answer in question.answers:
            parts += ["\n    ", _advice(answer, settled)]
    return InputError(*parts)


def _advice(answer: Answer, settled: Sequence[Option]) -> Message:
    """No full stop follows the options, so that they can be copied. `as_is` would undo what was settled."""
    if not answer.options:
        return Message(f"{answer.condition}, {answer.edit}.")
    options = (*answer.options, *_merged(settled)) if AS_IS in answer.options else answer.options
    return Message(f"{answer.condition}, pass ", Together(options))


def _merged(options: Sequence[Option]) -> list[Option]:
    """Python takes each keyword once."""
    merged: dict[str, Option] = {}
    for option in options:
        earlier = merged.get(option.name)
        if earlier is not None and isinstance(earlier.value, tuple) and isinstance(option.value, tuple):
            option = replace(option, value=(*earlier.value, *option.value))
        merged[option.name] = option
    return list(merged.values())
