"""A hunt's finding, as text."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from banditdim.instances.function_class import FunctionClass, ranked_table
from banditdim.instances.numbers import rounded, spelled
from banditdim.instances.wording import counted
from banditdim.solver.figures import figure
from banditdim.solver.hunting.finding import Finding, HuntProgress, HuntRecord
from banditdim.solver.output.text import item_lines, value_line

_MOST_ROWS = 40


def _classes(count: int) -> str:
    return f"{count:,} {'class' if count == 1 else 'classes'}"


def progress_text(progress: HuntProgress) -> str:
    return f"{_classes(progress.classes)} tried; settled up to {counted(progress.settled, 'function')}"


def record_text(progress: HuntProgress) -> str:
    assert progress.best is not None
    return f"the record is {figure(progress.best)}, after {_classes(progress.classes)}"


def question_text(found: Finding) -> str:
    aim = str(found.claim or found.maximize)
    return f"{aim} if {' and '.join(found.conditions)}" if found.conditions else aim


def finding_lines(found: Finding) -> Iterator[str]:
    scope = found.range
    arms = f"on {counted(scope['arms'], 'arm')} with values {', '.join(scope['values'])}"
    yield f"{question_text(found)}: {_outcome(found)}"
    if found.verdict in ("holds", "optimal"):
        most = counted(scope["functions"], "function")
        manner = "up to symmetry" if found._is_up_to_symmetry else "tried, of which some are symmetric"
        over = "for" if found.verdict == "holds" else "over"
        yield f"  {over} every class of up to {most} {arms}: {_classes(found.classes)} {manner}"
    else:
        yield f"  {arms}: {progress_text(found)}"
    if found.undefined:
        subject = "claim" if found.maximize is None else "expression"
        yield f"  the {subject} is undefined on {found.undefined:,} of them, as by a division by zero"
    if found.undecided:
        yield f"  {found.undecided:,} of them are undecided: a value is bounded, or two are too close to tell"
    if found.counterexample is not None:
        rank = "none has fewer functions" if found.smallest else "a smaller one may exist"
        yield from _class_lines(
            f"counterexample, {_shape(found.counterexample)}; {rank}:", found.counterexample, found
        )
    elif found.closest is not None and (found.results or found.maximize) and not found._is_closest_trivial:
        title = "closest" if found.maximize is None else "best class"
        yield from _class_lines(f"{title}, {_shape(found.closest)}:", found.closest, found)
    if found.records:
        yield ""
        yield from item_lines("records, by the number of functions", _rises(found.records))


def _outcome(found: Finding) -> str:
    if found.maximize is None:
        return found.verdict
    if found.best is None:
        return f"no class has a value ({found.verdict})"
    value = figure(found.best) if found.is_best_exact else f"just over {rounded(found.best, 12)}"
    return (
        f"the largest value is {value} (optimal)" if found.verdict == "optimal" else f"reaches {value} (open)"
    )


def _rises(records: Sequence[HuntRecord]) -> list[str]:
    rises = []
    highest = None
    for record in records:
        if highest is None or record.value > highest:
            highest = record.value
            rises.append(f"{figure(record.value)} at {record.functions}")
    return rises


def _shape(table: FunctionClass) -> str:
    return f"{len(table.functions)} × {len(table.arms)}"


def _class_lines(title: str, table: FunctionClass, found: Finding) -> Iterator[str]:
    yield ""
    yield title
    texts = [spelled(value) for value in ranked_table(table).scale.values()]
    width = max(len(text) for text in texts)
    for row in ranked_table(table).ranks[:_MOST_ROWS].tolist():
        yield "  " + " ".join(texts[rank].rjust(width) for rank in row)
    if len(table.functions) > _MOST_ROWS:
        yield f"  … and {len(table.functions) - _MOST_ROWS} more (-o and --json have all)"
    for name, result in found.results.items():
        yield value_line(replace(result, measure=name))
        yield from (f"  {note}" for note in result.notes)
