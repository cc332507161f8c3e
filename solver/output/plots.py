"""Pictures. Names are never read as mathematics, and no global state of matplotlib is touched."""

import io
import warnings
from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from banditdim.instances.files import Output
from banditdim.instances.wording import shortened
from banditdim.solver.decisions.results import Sweep
from banditdim.solver.hunting.finding import Finding
from banditdim.solver.learners.outcomes import Simulation, minimax_measure
from banditdim.solver.output.findings import question_text
from banditdim.solver.parameters import AXES
from banditdim.solver.results.result import Bounds

INK = "#1f5fa8"
GAP = "#e08a1e"
_POINT = 1e-9
"""A narrower interval is drawn as a point."""


def _double(value: Fraction | None) -> float:
    return np.nan if value is None else float(min(value, Fraction(10**300)))


def canvas(title: str, across: str, up: str) -> tuple[Figure, Any]:
    figure = Figure(figsize=(6.4, 3.9), dpi=130, layout="constrained")
    axes = figure.add_subplot(xlabel=across, ylabel=up)
    axes.set_title(shortened(title, 70), parse_math=False, loc="left", fontsize=11)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    return figure, axes


def picture(figure: Figure, format: str) -> bytes:
    with warnings.catch_warnings(), io.BytesIO() as stream:
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        figure.savefig(stream, format=format)
        return stream.getvalue()


def save(figure: Figure, output: Output, shortfall: str | None = None) -> bool:
    return output.write(picture(figure, output.suffix[1:]), shortfall)


def records_figure(found: Finding) -> Figure:
    figure, axes = canvas(question_text(found), "functions in the class", "largest value found")
    sizes = np.array([record.functions for record in found.records])
    values = np.array([_double(max(record.value, Fraction(-(10**300)))) for record in found.records])
    is_settled = sizes <= found.settled
    axes.plot(sizes, values, ":", color=INK, lw=1)
    if is_settled.any():
        axes.plot(sizes[is_settled], values[is_settled], "o", color=INK, label="proved largest")
    if not is_settled.all():
        axes.plot(sizes[~is_settled], values[~is_settled], "^", color=GAP, label="a larger may exist")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    if found.records:
        axes.legend(frameon=False)
    return figure


def sweep_figure(found: Sweep, title: str) -> Figure:
    figure, axes = canvas(title, AXES[found.over].symbol, found.measure)
    places = np.array([_double(step.parameters[found.over]) for step in found.steps])
    lowers = np.array([_double(step.lower) for step in found.steps])
    uppers = np.array([_double(step.upper) for step in found.steps])
    if found.is_curve:
        # The last step holds for ever, and is drawn a little way on.
        places = np.append(places, 1.08 * places[-1] or 1)
        lowers = np.append(lowers, lowers[-1])
        uppers = np.append(uppers, uppers[-1])
        axes.step(places, uppers, where="post", color=INK, label="best found")
        axes.fill_between(places, lowers, uppers, step="post", color=GAP, alpha=0.4, lw=0, label="open gap")
    else:
        is_point = uppers - lowers <= _POINT
        label = "proved" if is_point.sum() == sum(step.is_optimal for step in found.steps) else "to 9 places"
        axes.plot(places, np.where(is_point, uppers, np.nan), "o:", color=INK, label=label)
        axes.fill_between(places, lowers, uppers, color=GAP, alpha=0.2, lw=0)
        axes.vlines(places, lowers, uppers, color=GAP, lw=4, label=None if is_point.all() else "open gap")
    if uppers.max() >= 20 * lowers.min() > 0:
        axes.set_yscale("log", base=2)
        axes.yaxis.set_major_formatter("{x:.5g}")
    else:
        axes.set_ylim(bottom=None if lowers.min() < 0 else 0)
        axes.yaxis.set_major_locator(MaxNLocator(integer=bool((uppers % 1 == 0).all())))
    if not found.is_optimal:
        axes.legend(frameon=False)
    return figure


def comparison_figure(names: Sequence[str], measures: Mapping[str, Sequence[Bounds | None]]) -> Figure:
    """A bounded result is a bar."""
    figure, axes = canvas("", "", "value")
    for (title, own), mark in zip(measures.items(), cycle("os^vDPX")):
        lowers = np.array([np.nan if each is None else _double(each.lower) for each in own])
        uppers = np.array([np.nan if each is None else _double(each.upper) for each in own])
        points = np.where(uppers - lowers <= _POINT, uppers, np.nan)
        (line,) = axes.plot(points, marker=mark, mfc="none", label=title)
        axes.vlines(range(len(names)), lowers, uppers, color=line.get_color(), lw=4, alpha=0.5)
    ticks = range(0, len(names), 1 + len(names) // 25)
    axes.set_xticks(
        ticks, [shortened(names[at], 24) for at in ticks], rotation=40, ha="right", parse_math=False
    )
    if measures:
        axes.legend(frameon=False)
    return figure


def pulls_figure(curves: Mapping[str, Sequence[Fraction | None]]) -> Figure:
    figure, axes = canvas("", "pulls", "mean regret on held-out tasks")
    for (title, curve), mark in zip(curves.items(), cycle("os^v")):
        values = [_double(value) for value in curve]
        axes.plot(range(1, len(curve) + 1), values, marker=mark, ms=5, mfc="none", label=title)
    axes.set_ylim(bottom=0)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.legend(frameon=False)
    return figure


def regret_figure(simulation: Simulation, title: str) -> Figure:
    noise = simulation.settings["noise"]
    figure, axes = canvas(title + (f", noise {noise}" if noise else ""), "round", "cumulative regret")
    for outcome in simulation.learners:
        if curve := outcome.cumulative_regret:
            (line,) = axes.plot(curve.rounds, curve.mean, label=outcome.learner)
            axes.fill_between(curve.rounds, curve.low, curve.high, color=line.get_color(), alpha=0.2, lw=0)
            if simulation.minimax_regret is not None:
                axes.plot(curve.rounds, curve.worst, ":", color=line.get_color())
    if simulation.minimax_regret is not None:
        axes.plot([], [], ":", color="grey", label="on the worst function")
        axes.axhline(
            float(simulation.minimax_regret),
            color="black",
            ls="--",
            lw=1,
            label=f"{minimax_measure(simulation.settings['noise'])}, at the horizon",
        )
    if simulation.learners:
        figure.legend(
            frameon=False,
            title="mean, and 10th to 90th percentile",
            loc="outside lower center",
            ncols=3,
            fontsize=9,
        )
    return figure
