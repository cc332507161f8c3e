"""One self-contained HTML page about a table."""

import base64
import os
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from banditdim.formulations import core
from banditdim.instances.errors import printable, shortened
from banditdim.instances.files import check_writable, replacing
from banditdim.instances.function_class import FunctionClass
from banditdim.instances.numbers import Number, rounded, spelled
from banditdim.instances.options import names_of
from banditdim.instances.sources import load
from banditdim.solver import result
from banditdim.solver.decisions.sweeping import sweep
from banditdim.solver.measures import several
from banditdim.solver.measures.parameters import Parameters
from banditdim.solver.measures.registry import MEASURES, Group, Progress
from banditdim.solver.output import text
from banditdim.solver.result import figure, interval
from banditdim.solver.search.budget import DEFAULT_TIME_LIMIT

_DRAWN = ("portfolio", "level-set-volume", "max-queries")


def report(
    table: Any,
    path: str | os.PathLike[str],
    measures: str | Iterable[str] = (),
    *,
    time_limit: Number | None = DEFAULT_TIME_LIMIT,
    solver: str | None = None,
    stop: threading.Event | None = None,
    progress: Progress | None = None,
    **parameters: Number,
) -> Path:
    """Write the page. It has the measures that are asked for, or the core, and those that it draws."""
    import jinja2

    from banditdim.solver.output import heat_map, plots

    checked, loaded = Parameters.of(parameters), load(table)
    check_writable(path, ".html", ".htm")
    selection = several.select(names_of(measures or ()), loaded, checked)
    names = {*_DRAWN, *(measure.name for measure in selection.measures)}
    limits: dict[str, Any] = {"time_limit": time_limit, "solver": solver, "stop": stop}
    settings: dict[str, Any] = {**limits, **parameters, "progress": progress}
    results = several.compute(loaded, [n for n in MEASURES if n in names], **settings)
    curve = sweep(loaded, relative=checked.relative, **limits)
    witness = [*map(loaded.column, results["portfolio"].witness.arms)]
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
        notes=[*text.reading_notes(loaded), *(note for note in loaded.notes if note.startswith("warning:"))],
        advice=list(text.advice(loaded, list(results.values()))),
        epsilon=spelled(checked.epsilon)
        + (f" plus {rounded(100 * checked.relative)}%" if checked.relative else ""),
        results=results,
        groups={
            group: [r for r in results.values() if MEASURES[r.measure].group is group] for group in Group
        },
        measures=MEASURES,
        skipped=selection.skipped if measures else {},
        interval=interval,
        settings=result.settings,
        map=heat_map.heat_map(loaded, core.good(loaded, checked.tolerance), witness),
        colours=heat_map,
        curve=curve,
        curve_png=plots.picture(plots.sweep_figure(curve, ""), "png"),
        tree=tree,
        is_small=tree is not None and text.is_small(tree, 80),
    )
    with replacing(path) as target:
        target.write_text(page, encoding="utf-8")
    return Path(path)


def _option_lines(table: FunctionClass) -> list[str]:
    lines = []
    for name, value in table.options.to_dict().items():
        words = ["yes" if value else "no"] if isinstance(value, bool) else names_of(value)
        lines += [f"{name.replace('_', ' ')}: {', '.join(words)}"] * (name != "minimize")
    return lines
