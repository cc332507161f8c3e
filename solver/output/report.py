"""One self-contained HTML page about a table."""

import base64
import math
import os
import threading
from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any

from banditdim.formulations import core
from banditdim.instances.files import check_writable, replacing
from banditdim.instances.function_class import FunctionClass
from banditdim.instances.names import names_of
from banditdim.instances.numbers import Number, rounded, spelled
from banditdim.instances.sources import load
from banditdim.instances.wording import printable, shortened
from banditdim.solver import figures
from banditdim.solver.decisions.choice import Choice
from banditdim.solver.decisions.choosing import choice_of
from banditdim.solver.decisions.conditions import Conditions, Objective
from banditdim.solver.decisions.splits import Splits
from banditdim.solver.decisions.sweeping import Step, Sweep, sweep
from banditdim.solver.figures import figure, interval
from banditdim.solver.measures.compute import compute, select
from banditdim.solver.measures.parameters import Parameters
from banditdim.solver.measures.registry import MEASURES, Group, Progress
from banditdim.solver.output import choices, text
from banditdim.solver.search.budget import DEFAULT_TIME_LIMIT, Budget, seed_in

_DRAWN = ("level-set-volume", "max-queries")
_FOLDS, _ADAPTIVE_CELLS = 5, 1_000_000


def report(
    table: Any,
    path: str | os.PathLike[str],
    measures: str | Iterable[str] = (),
    *,
    size: int | None = None,
    evaluate: str | Iterable[str] | None = None,
    objective: str | None = None,
    coverage: Number | None = None,
    keep: str | Iterable[str] | None = None,
    costs: str | os.PathLike[str] | Mapping[str, Number] | None = None,
    own_costs: bool = False,
    weights: str | os.PathLike[str] | Mapping[str, Number] | None = None,
    folds: int | str | os.PathLike[str] | Mapping[str, object] | None = None,
    repeats: int | None = None,
    adaptive: bool = False,
    in_every_optimum: bool = False,
    seed: int | None = 0,
    time_limit: Number | None = DEFAULT_TIME_LIMIT,
    solver: str | None = None,
    stop: threading.Event | None = None,
    progress: Progress | None = None,
    **parameters: Number,
) -> Path:
    """Write the page: the portfolio that `choose` gives with these options, how it does on tasks that are
    held out, and the measures that are asked for, or the core.
    """
    import jinja2

    from banditdim.solver.output import heat_map, plots

    checked, loaded = Parameters.of(parameters), load(table)
    check_writable(path, ".html", ".htm")
    selection = select(names_of(measures or ()), loaded, checked)
    asked: dict[str, object] = {
        "size": size,
        "evaluate": evaluate,
        "objective": objective,
        "coverage": coverage,
    }
    asked |= {"keep": keep, "costs": costs, "own_costs": own_costs, "weights": weights, "folds": folds}
    conditions = Conditions.of(
        loaded, asked | (vars(checked.tolerance) if size is None and evaluate is None else {})
    )
    if folds is None and evaluate is None and len(loaded.tasks) > 1:
        folds = min(_FOLDS, len(loaded.tasks))
    splits = None if folds is None else Splits.of(loaded, folds, repeats, seed_in(seed))
    adaptive = adaptive or (
        not loaded.options.normalize and len(loaded.tasks) * len(loaded.arms) <= _ADAPTIVE_CELLS
    )
    budget = Budget.start(time_limit, solver, stop)
    choice = choice_of(loaded, conditions, splits, adaptive, in_every_optimum, budget, progress)
    names = {*_DRAWN, *(measure.name for measure in selection.measures)}
    limits: dict[str, Any] = {"time_limit": time_limit, "solver": solver, "stop": stop}
    settings: dict[str, Any] = {**limits, **parameters, "progress": progress}
    results = compute(loaded, [n for n in MEASURES if n in names], **settings)
    steps = _agreeing(sweep(loaded, relative=checked.relative, **limits), choice, checked)
    ways = choices.held_out_ways(choice, choice.held_out) if choice.held_out else {}
    curves = {
        title: way.curve
        for title, way in ways.items()
        if title != "single best by mean" and way.curve[-1] is not None
    }
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."), autoescape=True, undefined=jinja2.StrictUndefined
    )
    pages.filters.update(
        name=lambda name: shortened(name, 400),
        base64=lambda content: base64.b64encode(content).decode(),
        **{f.__name__: f for f in (rounded, figure, printable, text.standing, text.action, text.reply_text)},
    )
    tree = results["max-queries"].witness.get("tree")
    page = pages.get_template("report.html").render(
        table=loaded,
        title=text.title(loaded),
        options=_option_lines(loaded),
        notes=[*text.reading_notes(loaded), *text.warnings_about(loaded)],
        advice=list(text.advice(loaded, list(results.values()))),
        epsilon=spelled(checked.epsilon)
        + (f" plus {rounded(100 * checked.relative)}%" if checked.relative else ""),
        results=results,
        groups={
            group: [r for r in results.values() if MEASURES[r.measure].group is group] for group in Group
        },
        measures=MEASURES,
        skipped={name: why.for_command_line() for name, why in selection.skipped.items()} if measures else {},
        interval=interval,
        settings=figures.settings,
        choice=choice,
        choices=choices,
        is_plain=_is_plain(choice),
        pulls_png=plots.picture(plots.pulls_figure(curves), "png") if curves else None,
        map=heat_map.heat_map(
            loaded, core.good(loaded, checked.tolerance), [loaded.column(each.arm) for each in choice.order]
        ),
        colours=heat_map,
        curve=steps,
        curve_png=plots.picture(plots.sweep_figure(steps, ""), "png"),
        tree=tree,
        is_small=tree is not None and text.is_small(tree, 80),
    )
    with replacing(path) as target:
        target.write_text(page, encoding="utf-8")
    return Path(path)


def _is_plain(choice: Choice) -> bool:
    """Whether the choice answers the same question as the curve."""
    given = choice.conditions
    return given["coverage"] == 1 and not given["keep"] and choice.cost is None


def _agreeing(curve: Sweep, choice: Choice, parameters: Parameters) -> Sweep:
    """Where time ran out, the curve may know less than the choice does. Each bound of either is true."""
    reach, least = choice.conditions.get("epsilon", choice.epsilon), choice.least
    if (
        reach is None
        or choice.conditions["coverage"] < 1
        or (parameters.relative and "size" in choice.conditions)
    ):
        return curve
    steps = list(curve.steps)
    before = next(step for step in reversed(steps) if step.epsilon <= reach)
    if before.epsilon < reach and before.upper > choice.size:
        steps.insert(
            steps.index(before) + 1, replace(before, parameters={**before.parameters, "epsilon": reach})
        )
    floor = least.lower if least and least.objective == Objective.SIZE and _is_plain(choice) else 0

    def agreed(step: Step, end: Fraction | float) -> Step:
        upper = min(step.upper, Fraction(choice.size)) if step.epsilon >= reach else step.upper
        return replace(
            step, lower=max(step.lower, Fraction(floor)) if end <= reach else step.lower, upper=upper
        )

    ends: list[Fraction | float] = [*(step.epsilon for step in steps[1:]), math.inf]
    return replace(curve, steps=tuple(map(agreed, steps, ends)))


def _option_lines(table: FunctionClass) -> list[str]:
    lines = []
    for name, value in table.options.to_dict().items():
        words = ["yes" if value else "no"] if isinstance(value, bool) else names_of(value)
        lines += [f"{name.replace('_', ' ')}: {', '.join(words)}"] * (name != "minimize")
    return lines
