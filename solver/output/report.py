"""One self-contained HTML page about a table."""

import base64
import math
import os
import threading
from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any, Unpack

from banditdim.formulations import core
from banditdim.instances.files import Output, files_among
from banditdim.instances.function_class import ranked_table
from banditdim.instances.messages import Message
from banditdim.instances.names import names_of
from banditdim.instances.numbers import Number, rounded, spelled
from banditdim.instances.table.ranked import RankedTable
from banditdim.instances.wording import printable, shortened
from banditdim.solver import figures
from banditdim.solver.decisions.choose import choice_of
from banditdim.solver.decisions.request import CHOOSING, ChoosingOptions, Request
from banditdim.solver.decisions.results import Choice, Sweep
from banditdim.solver.decisions.sweep import sweep
from banditdim.solver.documents.choices import Objective
from banditdim.solver.measures.compute import asked_for, compute, select
from banditdim.solver.measures.evaluation import Progress
from banditdim.solver.measures.measure import Category
from banditdim.solver.measures.registry import MEASURES, check_taken
from banditdim.solver.measures.signatures import MeasureParameters
from banditdim.solver.output import choices, text
from banditdim.solver.parameters import Parameters
from banditdim.solver.results.result import Result
from banditdim.solver.search.budget import DEFAULT_TIME_LIMIT, Budget

_DRAWN = ("level-set-volume", "max-queries")
_FOLDS = 5
_MOST_CELLS_TO_ADAPT = 1_000_000
_MOST_NODES = 80


class ReportOptions(ChoosingOptions, MeasureParameters, total=False):
    """Those of `choose`, and those of the measures."""


def report(
    table: Any,
    path: str | os.PathLike[str],
    measures: str | Iterable[str] = (),
    *,
    seed: int | None = 0,
    time_limit: Number | None = DEFAULT_TIME_LIMIT,
    solver: str | None = None,
    stop: threading.Event | None = None,
    progress: Progress | None = None,
    **options: Unpack[ReportOptions],
) -> Path:
    """Write one self-contained HTML page about a table of results.

    It has the portfolio that `choose` gives with these options, how that does on tasks that are held out, and
    the measures.

    Parameters
    ----------
    table : FunctionClass, array-like, data frame, path or str
        The results, with a row for each task and a column for each arm. Anything but a FunctionClass is
        passed to `load`.
    path : path
        An .html file.
    folds : int, str, path or mapping, default 5
        The folds of the cross-validation, as in `choose`.
    time_limit : number or None, default 60
        The seconds for the choice, for the curve and for each measure.

    Returns
    -------
    pathlib.Path
        The file that was written.
    """
    request = Request.of({name: value for name, value in options.items() if name in CHOOSING})
    parameters = {name: value for name, value in options.items() if name not in CHOOSING}
    names = names_of(measures or ())
    if any("costs" in measure.takes for measure in asked_for(names)):
        parameters["costs"] = request.costs
    checked = Parameters.of(parameters)
    # The page always has the portfolio, which takes the tolerance.
    check_taken(parameters, [*asked_for(names), MEASURES["portfolio"]])
    loaded = ranked_table(table)
    reads = [*loaded.files, *checked.files, *files_among(request.costs, request.weights, request.folds)]
    output = Output(path, (".html", ".htm"), reads, stop)
    loaded.check_has_rewards()
    selection = select(names, loaded, checked)
    has_a_tolerance = not request.given("size", "evaluate")
    tolerance = vars(checked.tolerance) if has_a_tolerance else {}
    budget = Budget.start(time_limit, solver, stop)
    choice = choice_of(loaded, _with_held_out(request, loaded), tolerance, seed, budget, progress)

    wanted = {*_DRAWN, *(measure.name for measure in selection.measures)}
    limits: dict[str, Any] = {"time_limit": time_limit, "solver": solver, "stop": stop}
    needed = {name for measure in wanted for name in MEASURES[measure].takes}
    taken = {name: value for name, value in parameters.items() if name in needed}
    keywords: dict[str, Any] = {**limits, **taken, "progress": progress}
    results = compute(loaded, [name for name in MEASURES if name in wanted], **keywords)
    curve = _agreeing(sweep(loaded, relative=checked.relative, **limits), choice, checked)
    page = _page(loaded, checked, choice, curve, results, selection.skipped if measures else {})
    output.write(page)
    return output.path


def _with_held_out(request: Request, table: RankedTable) -> Request:
    """Unlike `choose`, the page holds tasks out and tries adapting without being asked, wherever it can."""
    if request.folds is None and request.evaluate is None and len(table.functions) > 1:
        request = replace(request, folds=min(_FOLDS, len(table.functions)))
    if len(table.tasks) * len(table.arms) <= _MOST_CELLS_TO_ADAPT:
        request = replace(request, adaptive=True)
    return request


def _page(
    table: RankedTable,
    parameters: Parameters,
    choice: Choice,
    curve: Sweep,
    results: Mapping[str, Result],
    skipped: Mapping[str, Message],
) -> str:
    from banditdim.solver.output import heat_map, plots

    epsilon = spelled(parameters.epsilon)
    if parameters.relative:
        epsilon += f" plus {rounded(100 * parameters.relative)}%"
    groups = {
        category: [result for result in results.values() if MEASURES[result.measure].category is category]
        for category in Category
    }
    regret_by_pulls = {}
    if choice.held_out is not None:
        for title, method in choices.held_out_methods(choice, choice.held_out).items():
            if method is not choice.held_out.single_best and method.curve[-1] is not None:
                regret_by_pulls[title] = method.curve
    tried = [table.column(each.arm) for each in choice.order]
    tree = results["max-queries"].witness.get("tree")
    page: str = _template().render(
        table=table,
        title=text.title(table),
        options=_option_lines(table),
        notes=text.reading_notes(table, "task"),
        advice=list(text.advice(table, list(results.values()))),
        epsilon=epsilon,
        results=results,
        groups=groups,
        measures=MEASURES,
        skipped={name: why.for_command_line() for name, why in skipped.items()},
        interval=figures.interval,
        settings=figures.settings,
        choice=choice,
        choices=choices,
        is_plain=_is_plain(choice),
        pulls_png=plots.picture(plots.pulls_figure(regret_by_pulls), "png") if regret_by_pulls else None,
        map=heat_map.heat_map(table, core.good(table, parameters.tolerance), tried),
        colours=heat_map,
        curve=curve,
        curve_png=plots.picture(plots.sweep_figure(curve, ""), "png"),
        tree=tree,
        is_small=tree is not None and text.is_small(tree, _MOST_NODES),
    )
    return page


def _template() -> Any:
    import jinja2

    loader = jinja2.PackageLoader(__package__, ".")
    pages = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    pages.filters["name"] = lambda name: shortened(name, 400)
    pages.filters["base64"] = lambda content: base64.b64encode(content).decode()
    for function in (rounded, figures.figure, printable, text.standing, text.action, text.reply_text):
        pages.filters[function.__name__] = function
    return pages.get_template("report.html")


def _is_plain(choice: Choice) -> bool:
    """Whether the choice answers the same question as the curve."""
    given = choice.conditions
    return given["coverage"] == 1 and not given["keep"] and choice.cost is None


def _agreeing(curve: Sweep, choice: Choice, parameters: Parameters) -> Sweep:
    """Where time ran out, the curve may know less than the choice does. Each bound of either is true."""
    conditions = choice.conditions
    epsilon = conditions.get("epsilon", choice.epsilon)
    asks_another_question = conditions["coverage"] < 1 or (parameters.relative and "size" in conditions)
    if epsilon is None or asks_another_question:
        return curve
    known_lower = Fraction(0)
    if choice.least is not None and choice.least.objective == Objective.SIZE and _is_plain(choice):
        known_lower = choice.least.lower

    steps = list(curve.steps)
    place = max(place for place, step in enumerate(steps) if step.epsilon <= epsilon)
    around = steps[place]
    if around.epsilon < epsilon and around.upper > choice.size:
        steps.insert(place + 1, replace(around, parameters={**around.parameters, "epsilon": epsilon}))
    ends: list[Fraction | float] = [*(step.epsilon for step in steps[1:]), math.inf]
    for place, end in enumerate(ends):
        step = steps[place]
        if step.epsilon >= epsilon:
            steps[place] = replace(step, upper=min(step.upper, Fraction(choice.size)))
        elif end <= epsilon:
            steps[place] = replace(step, lower=max(step.lower, known_lower))
    return replace(curve, steps=tuple(steps))


def _option_lines(table: RankedTable) -> list[str]:
    lines = []
    for name, value in table.options.to_dict().items():
        if name == "minimize":  # The title says it.
            continue
        if name == "replies":  # The page is for sending, so it does not show the user's folders.
            value = Path(value).name
        words = ["yes" if value else "no"] if isinstance(value, bool) else names_of(value)
        lines.append(f"{name.replace('_', ' ')}: {', '.join(words)}")
    return lines
