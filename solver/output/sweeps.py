"""Sweeps as text."""

from collections.abc import Iterator, Sequence

from banditdim.instances.numbers import rounded, spelled
from banditdim.instances.wording import listed
from banditdim.solver.decisions.results import Sweep
from banditdim.solver.figures import interval
from banditdim.solver.measures.registry import MEASURES
from banditdim.solver.output.tables import table_text
from banditdim.solver.output.text import name, standing
from banditdim.solver.parameters import AXES

_MOST_STEPS = 200


def step_table(found: Sweep) -> tuple[Sequence[str], list[tuple[str, str, str]]]:
    header = ("from ε" if found.is_curve else f"at {AXES[found.over].symbol}", "value", "status")
    rows = [
        (rounded(step.parameters[found.over], up=True), interval(step.lower, step.upper), standing(step))
        for step in found.steps
    ]
    return header, rows


def sweep_lines(found: Sweep) -> Iterator[str]:
    yield ""
    yield f"{found.measure}: {MEASURES[found.measure].meaning}"
    header, rows = step_table(found)
    if len(rows) > _MOST_STEPS:
        rows[_MOST_STEPS // 2 : -_MOST_STEPS // 2] = [("…", f"{len(rows) - _MOST_STEPS} more", "")]
    yield table_text(header, rows)
    last = found.steps[-1]
    if found.is_curve and last.upper == 1:
        yield f"From ε = {rounded(last.epsilon, up=True)}, one arm suffices: {name(last.witness.arms[0])}"
    elif found.is_curve and last.is_optimal:
        yield "No ε lets fewer arms do, since cells are missing or cut off."
    yield f"Pass --json for each exact {AXES[found.over].symbol}, with its witness."


def sweep_notes(found: Sweep) -> Iterator[str]:
    """Each note once, with the steps that have it."""
    for why in dict.fromkeys(why for step in found.steps for why in step.notes):
        places = [spelled(step.parameters[found.over]) for step in found.steps if why in step.notes]
        yield f"at {AXES[found.over].symbol} = {listed(places)}: {why}"
