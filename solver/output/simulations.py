"""Simulations as text."""

import textwrap
from collections.abc import Iterator
from fractions import Fraction

from banditdim.instances.numbers import rounded, spelled
from banditdim.instances.wording import counted, listed, shortened
from banditdim.solver.figures import figure
from banditdim.solver.learners.outcomes import Outcome, Simulation, Trace, minimax_measure
from banditdim.solver.output.choices import amount, mean_text
from banditdim.solver.output.tables import table_text
from banditdim.solver.output.text import label_text, name

_MOST_PULLS = 50


def simulation_lines(simulation: Simulation) -> Iterator[str]:
    settings = []
    for key, value in simulation.settings.items():
        if value is None or (key == "relative" and value == 0):
            continue
        settings.append(f"{key} {spelled(value) if isinstance(value, Fraction) else name(str(value))}")
    yield "  at " + ", ".join(settings)
    for outcome in simulation.learners:
        yield ""
        yield from _outcome_lines(outcome)
        if outcome.trace:
            yield textwrap.indent("\n".join(_trace_lines(outcome.trace)), "  ")
    if simulation.minimax_regret is not None:
        yield ""
        measure = minimax_measure(simulation.settings["noise"])
        yield (
            f"{measure} is {figure(simulation.minimax_regret)}: no learner "
            "expects less on its worst function."
        )


def _outcome_lines(outcome: Outcome) -> Iterator[str]:
    guarantee = outcome.guarantee
    low, high = outcome.success_interval
    yield (
        f"{outcome.learner}: {counted(outcome.runs, 'run')} on {counted(len(outcome.functions), 'function')}"
    )
    yield f"  pulls        worst {outcome.worst_pulls}, mean {mean_text(outcome.mean_pulls)}"
    yield f"  regret       worst {amount(outcome.worst_regret)}, mean {mean_text(outcome.mean_regret)}"
    doubt = "exactly" if low == high else f"95% confidence interval {low:.1%} to {high:.1%}"
    yield f"  success      {float(outcome.success_rate):.1%} of answers are good ({doubt})"
    if curve := outcome.cumulative_regret:
        yield (
            f"  cumulative   regret {mean_text(curve.mean[-1])} after {counted(curve.rounds[-1], 'round')} "
            f"(10th to 90th percentile {mean_text(curve.low[-1])} to {mean_text(curve.high[-1])})"
        )
        yield f"               {mean_text(curve.worst[-1])} on its worst function"
    weaker = " (weaker than it may be: a search ran out of time)" if guarantee.is_weakened else ""
    yield f"  guarantee    {guarantee.text}{weaker}"
    if bound := outcome.lower_bound:
        yield f"  lower bound  {counted(bound.pulls, 'pull')} for any learner with that aim ({bound.measure})"
    if outcome.broken:
        yield f"  BROKEN       the guarantee failed on {listed(outcome.broken)}"


def _trace_lines(trace: Trace) -> Iterator[str]:
    yield f"one run against {name(trace.truth)}:"
    rows = []
    done = 0
    for pull in trace.pulls[:_MOST_PULLS]:
        number = f"{done + 1}" if pull.times == 1 else f"{done + 1}–{done + pull.times}"
        possible = "any" if pull.possible is None else f"{len(pull.possible)}: {listed(pull.possible, 6)}"
        shown = _reward_text(pull.reward) if pull.label is None else label_text(pull.label)
        rows.append((number, shortened(pull.arm, 40), shown, possible))
        done += pull.times
    if rows:
        what = "reward" if trace.pulls[0].label is None else "reply"
        yield table_text(("pull", "arm", what, "functions still possible"), rows)
    if done < trace.total:
        yield f"… and {counted(trace.total - done, 'more pull')}"
    yield f"it recommends {name(trace.answer)}"


def _reward_text(reward: Fraction | float | None) -> str:
    if reward is None:
        return "missing"
    return rounded(reward) if isinstance(reward, Fraction) else f"{reward:.6g}"
