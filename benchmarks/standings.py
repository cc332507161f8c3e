"""The suite's results as a table and a plot."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import geometric_mean

from matplotlib.figure import Figure

from benchmarks.baselines import METHODS
from benchmarks.contest import OURS, Attempt, Contest

_COLOURS = {
    OURS: "C0",
    "CBC": "C1",
    "HiGHS": "C2",
    "CP-SAT": "C3",
    "RC2": "C4",
    "plain": "C5",
    "STreeD": "C6",
}


def _cell(attempt: Attempt) -> str:
    if attempt.is_proved:
        return f"{attempt.seconds:.2f}" if attempt.seconds >= 0.01 else "<0.01"
    lower, upper = (
        f"{bound:.4g}" if 0 < bound < math.inf else "" for bound in (attempt.lower, attempt.upper)
    )
    return f"*{lower}…{upper}*" if lower or upper else "–"


def _by_kind(contests: Sequence[Contest]) -> dict[str, list[Contest]]:
    return {kind: own for kind in METHODS if (own := [c for c in contests if c.kind == kind])}


def line(contest: Contest) -> str:
    value = next((f"{each.lower:.4g}" for each in contest.attempts.values() if each.is_proved), "")
    return f"| {contest.title} | {value} | {' | '.join(map(_cell, contest.attempts.values()))} |"


def table(contests: Sequence[Contest]) -> Iterator[str]:
    for kind, own in _by_kind(contests).items():
        methods = list(own[0].attempts)
        yield f"| {kind.capitalize()} | value | {' | '.join(methods)} |"
        yield "|---|" + "--:|" * (1 + len(methods))
        for contest in own:
            yield line(contest)
        proved = (sum(contest.attempts[method].is_proved for contest in own) for method in methods)
        yield f"| **proved, of {len(own)}** | | {' | '.join(f'**{count}**' for count in proved)} |\n"
    slow = [c for c in contests if "CBC" in c.attempts and c.attempts["CBC"].seconds > 1]
    decided = [c for c in slow if c.attempts[OURS].is_proved or c.attempts["CBC"].is_proved]
    groups = {"that take it over a second": slow, "of those that either of the two proves": decided}
    for which, some in groups.items():
        if some:
            ratios = (
                min(c.attempts["CBC"].seconds, c.limit) / max(c.attempts[OURS].seconds, 0.001) for c in some
            )
            yield f"- Speed-up over CBC on the {len(some)} {which}: {geometric_mean(ratios):.1f}×."
    beaten = [
        c.title
        for c in contests
        if c.kind == "cover" and min(each.upper for each in c.attempts.values()) < c.attempts[OURS].upper
    ]
    yield f"- A baseline found a smaller cover on: {', '.join(beaten) or 'none'}."


def plot(contests: Sequence[Contest], path: Path) -> None:
    kinds = _by_kind(contests)
    figure = Figure(figsize=(2.4 * len(kinds), 3), dpi=110, layout="constrained")
    for place, (kind, own) in enumerate(kinds.items(), 1):
        axes = figure.add_subplot(1, len(kinds), place, title=kind, xscale="log", xlabel="seconds")
        end = max(contest.limit for contest in own)
        for method in own[0].attempts:
            times = sorted(
                max(c.attempts[method].seconds, 0.001) for c in own if c.attempts[method].is_proved
            )
            counts = [*range(len(times) + 1), len(times)]
            axes.step([0.001, *times, end], counts, where="post", label=method, color=_COLOURS[method])
        axes.set(ylim=(0, len(own) + 0.5), ylabel="instances proved" if place == 1 else "")
        axes.locator_params(axis="y", integer=True)
        axes.legend(frameon=False, fontsize=7)
    figure.savefig(path)
