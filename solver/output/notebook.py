"""Tables and results as HTML, for a notebook. Importing it fills in `instances/display.py`."""

from collections.abc import Iterable, Sequence
from html import escape

from banditdim.instances.display import html_of
from banditdim.instances.function_class import FunctionClass, ranked_table
from banditdim.instances.numbers import rounded
from banditdim.instances.table.ranked import RankedTable
from banditdim.instances.wording import shortened
from banditdim.solver.batch.batch import BatchSummary
from banditdim.solver.decisions.results import Choice, Sweep
from banditdim.solver.decisions.suggest import Suggestion
from banditdim.solver.figures import interval
from banditdim.solver.hunting.finding import Finding
from banditdim.solver.learners.outcomes import Simulation
from banditdim.solver.measures.compute import Results
from banditdim.solver.measures.registry import MEASURES
from banditdim.solver.output import choices, text
from banditdim.solver.output.comparison import Comparison, plain_cell
from banditdim.solver.output.findings import finding_lines
from banditdim.solver.output.simulations import simulation_lines
from banditdim.solver.output.sweeps import step_table
from banditdim.solver.output.witnesses import result_lines
from banditdim.solver.results.result import Result
from banditdim.solver.verify.verdict import Verdict

_MOST_ROWS = 20
_MOST_ARMS = 12
_MOST_LINES = 60
_GAP = "…"


def _element(tag: str, content: str, style: str = "") -> str:
    attribute = f' style="{style}"' if style else ""
    return f"<{tag}{attribute}>{escape(content)}</{tag}>"


def _block(*parts: str) -> str:
    """The classes keep MathJax from taking a name with dollar signs for a formula."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _paragraphs(lines: Iterable[str]) -> str:
    return "".join(_element("p", line.strip()) for line in lines)


def _preformatted(lines: Iterable[str]) -> str:
    return _element("pre", "\n".join(lines))


def _grid(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        return "<tr>" + "".join(_element(tag, cell, "text-align: left") for cell in cells) + "</tr>"

    body = "".join(line("td", row) for row in rows[:_MOST_LINES])
    if len(rows) > _MOST_LINES:
        body += line("td", [f"… and {len(rows) - _MOST_LINES} more"])
    return f"<table><thead>{line('th', header)}</thead><tbody>{body}</tbody></table>"


@html_of.register
def _table(public: FunctionClass) -> str:
    table = ranked_table(public)
    arms = table.arms[:_MOST_ARMS]
    header = ["", *map(shortened, arms)]
    rows = [[shortened(row), *(_cell(table, row, arm) for arm in arms)] for row in table.tasks[:_MOST_ROWS]]
    if len(table.arms) > _MOST_ARMS:
        header.append(_GAP)
        rows = [[*row, _GAP] for row in rows]
    if len(table.tasks) > _MOST_ROWS:
        rows.append([_GAP] * len(header))
    return _block(_grid(header, rows), _paragraphs([str(public), *table.notes]))


def _cell(table: RankedTable, row: str, arm: str) -> str:
    if not table.has_rewards:
        return text.label_text(table.label(row, arm))
    reward = table.cell(row, arm)
    shown = "–" if reward is None else rounded(reward)
    return f"{shown} ({text.label_text(table.label(row, arm))})" if table.has_labels else shown


@html_of.register
def _result(result: Result) -> str:
    value, meaning, *witness = result_lines(result)
    lines = [line.removeprefix("  ") for line in witness]
    return _block(
        f"<p>{_element('b', value)}<br>{escape(meaning.strip())}</p>",
        _preformatted(lines) if lines else "",
        _paragraphs(result.notes),
    )


@html_of.register
def _results(results: Results) -> str:
    rows = [
        (each.measure, interval(each.lower, each.upper), text.standing(each), MEASURES[each.measure].meaning)
        for each in results.values()
    ]
    return _block(_grid(("measure", "value", "status", "meaning"), rows))


@html_of.register
def _choice(choice: Choice) -> str:
    parts = [
        _paragraphs(choices.headline(choice)),
        _grid(*choices.arm_table(choice)),
        _grid(*choices.comparison(choice)),
    ]
    if held := choice.held_out:
        parts.append(_paragraphs([f"{choices.held_out_title(held)}:"]))
        parts.append(_grid(*choices.held_out_table(choice, held)))
        parts.append(_paragraphs(choices.held_out_lines(choice, held)))
    return _block(*parts, _paragraphs([choice.scope]))


@html_of.register
def _suggestion(suggestion: Suggestion) -> str:
    rows = [(text.name(arm),) for arm in suggestion.arms]
    lines = [*suggestion.warnings, *suggestion.notes]
    if suggestion.best is not None and suggestion.best_reward is not None:
        lines.append(
            f"The best so far is {text.name(suggestion.best)}, with {rounded(suggestion.best_reward)}."
        )
    return _block(_grid(("try next",), rows), _paragraphs(lines))


@html_of.register
def _sweep(sweep: Sweep) -> str:
    title = f"{sweep.measure}: {MEASURES[sweep.measure].meaning}"
    return _block(_paragraphs([title]), _grid(*step_table(sweep)))


@html_of.register
def _comparison(comparison: Comparison) -> str:
    header, *rows = comparison.lines(shortened, plain_cell, "–")
    return _block(_grid(header, rows), _paragraphs(comparison.failures))


@html_of.register
def _batch(summary: BatchSummary) -> str:
    return _block(_paragraphs([str(summary), *summary.failures[:_MOST_LINES]]))


@html_of.register
def _finding(finding: Finding) -> str:
    return _block(_preformatted(finding_lines(finding)))


@html_of.register
def _simulation(simulation: Simulation) -> str:
    return _block(_preformatted(simulation_lines(simulation)))


@html_of.register
def _verdict(verdict: Verdict) -> str:
    return _block(_preformatted(verdict.lines()))
