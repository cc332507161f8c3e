"""A hunt's finding, as text."""

from collections.abc import Iterator

from banditdim.instances.function_class import FunctionClass
from banditdim.instances.numbers import spelled
from banditdim.instances.wording import counted
from banditdim.solver.hunting.finding import Finding, HuntProgress
from banditdim.solver.output.text import value_line

_MOST_ROWS = 40


def _classes(count: int) -> str:
    return f"{count:,} {'class' if count == 1 else 'classes'}"


def progress_text(progress: HuntProgress) -> str:
    return f"{_classes(progress.classes)} tried; settled up to {counted(progress.settled, 'function')}"


def finding_lines(found: Finding) -> Iterator[str]:
    scope = found.range
    arms = f"on {counted(scope['arms'], 'arm')} with values {', '.join(scope['values'])}"
    yield f"{found.claim}: {found.verdict}"
    if found.verdict == "holds":
        most = counted(scope["functions"], "function")
        manner = "up to symmetry" if found._is_up_to_symmetry else "tried, of which some are symmetric"
        yield f"  for every class of up to {most} {arms}: {_classes(found.classes)} {manner}"
    else:
        yield f"  {arms}: {progress_text(found)}"
    if found.undefined:
        yield f"  the claim is undefined on {found.undefined:,} of them, as by a division by zero"
    if found.undecided:
        yield f"  {found.undecided:,} of them are undecided: a value is bounded, or the sides are too close"
    if found.counterexample is not None:
        rank = "none has fewer functions" if found.smallest else "a smaller one may exist"
        yield from _class_lines(
            f"counterexample, {_shape(found.counterexample)}; {rank}:", found.counterexample, found
        )
    elif found.closest is not None and found.results:
        yield from _class_lines(f"closest, {_shape(found.closest)}:", found.closest, found)


def _shape(table: FunctionClass) -> str:
    return f"{len(table.functions)} × {len(table.arms)}"


def _class_lines(title: str, table: FunctionClass, found: Finding) -> Iterator[str]:
    yield ""
    yield title
    texts = [spelled(value) for value in table.scale.values()]
    width = max(len(text) for text in texts)
    for row in table.ranks[:_MOST_ROWS].tolist():
        yield "  " + " ".join(texts[rank].rjust(width) for rank in row)
    if len(table.functions) > _MOST_ROWS:
        yield f"  … and {len(table.functions) - _MOST_ROWS} more (-o and --json have all)"
    for result in found.results.values():
        yield value_line(result)
        yield from (f"  {note}" for note in result.notes)
