"""A hunt's finding, as text."""

from collections.abc import Iterator

from banditdim.instances.function_class import FunctionClass
from banditdim.instances.numbers import spelled
from banditdim.instances.wording import counted
from banditdim.solver.hunting.finding import Finding, Headway
from banditdim.solver.output.text import value_line

_ROWS = 40


def _classes(count: int) -> str:
    return f"{count:,} {'class' if count == 1 else 'classes'}"


def headway_text(headway: Headway) -> str:
    return f"{_classes(headway.classes)} tried; settled up to {counted(headway.settled, 'function')}"


def finding_lines(found: Finding) -> Iterator[str]:
    scope = found.range
    arms = f"on {counted(scope['arms'], 'arm')} with values {', '.join(scope['values'])}"
    yield f"{found.claim}: {found.verdict}"
    if found.verdict == "holds":
        most = counted(scope["functions"], "function")
        manner = "up to symmetry" if found._is_up_to_symmetry else "tried, of which some are symmetric"
        yield f"  for every class of up to {most} {arms}: {_classes(found.classes)} {manner}"
    else:
        yield f"  {arms}: {headway_text(found)}"
    if found.undefined:
        yield f"  the claim is undefined on {found.undefined:,} of them, as by a division by zero"
    if found.undecided:
        yield f"  {found.undecided:,} of them are undecided: a value is bounded, or the sides are too close"
    if table := found.counterexample:
        rank = "none has fewer functions" if found.smallest else "a smaller one may exist"
        yield from ("", f"counterexample, {len(table.functions)} × {len(table.arms)}; {rank}:")
    elif found.results and (table := found.closest):
        yield from ("", f"closest, {len(table.functions)} × {len(table.arms)}:")
    if table:
        yield from _rows(table)
        for result in found.results.values():
            yield value_line(result)
            yield from (f"  {each}" for each in result.notes)


def _rows(table: FunctionClass) -> Iterator[str]:
    texts = [spelled(table.scale[rank]) for rank in range(len(table.scale))]
    for row in table.ranks[:_ROWS].tolist():
        yield "  " + " ".join(texts[rank].rjust(max(map(len, texts))) for rank in row)
    if len(table.functions) > _ROWS:
        yield f"  … and {len(table.functions) - _ROWS} more (-o and --json have all)"
