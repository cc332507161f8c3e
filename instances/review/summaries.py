"""A row or column at an end of the table that is the sum, mean, median, best or deviation of the others."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from banditdim.instances.arrays import Floats
from banditdim.instances.review import words
from banditdim.instances.review.sheets import FIRST_LINES, LAST_LINES, Lines

UNLIKELY = 1e-5
"""A match that chance gives more often than this is no sign, unless the line's name is a summary's."""

PLAUSIBLE_IF_NAMED = 0.1
_FIRST_POSITIONS = 3
_MOST_DECIMALS = 12


@dataclass(frozen=True)
class Match:
    """A line is the `summary` of the others. An arm would come as close with about this `chance`."""

    summary: str
    chance: float


def matches_among(lines: Lines) -> dict[int, Match]:
    """For each line at an end, the least likely match with the lines further in."""
    cells = lines.cells
    count = len(cells)
    candidates = [line for line in lines.ends if lines.stands_out(line) and not np.isnan(cells[line]).all()]
    if not candidates or count < 3:
        return {}
    unit_of = {line: _unit_of(cells[line]) for line in candidates}
    usual_unit = _unit_of(cells[:: 1 + count // 10].ravel())
    best = "smallest" if lines.options.minimize else "largest"
    found: dict[int, Match] = {}
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        for start, end in _inner_ranges(count):
            inner = cells[start:end]
            outer = [line for line in candidates if not start <= line < end]
            # Most lines fail on the first few positions, which spares the work on all of them.
            first = _summaries_of(inner[:, :_FIRST_POSITIONS])
            # Leaving out lines that may be arms gives chance many more tries.
            left_out = [*range(start), *range(end, count)]
            leaves_out_no_arm = all(words.kind_of_name(lines.names[line]) for line in left_out)
            for line in outer:
                slack = _slack(unit_of[line], usual_unit, len(inner))
                if (np.abs(first - cells[line, :_FIRST_POSITIONS]) > slack).any(axis=1).all():
                    continue
                for match in _matches(cells[line], inner, unit_of[line], slack, best):
                    counts = leaves_out_no_arm or match.chance < UNLIKELY
                    if counts and (line not in found or match.chance < found[line].chance):
                        found[line] = match
    return found


def _inner_ranges(count: int) -> Iterator[tuple[int, int]]:
    """Other summaries may stand between a line and those that it sums up."""
    for start in range(FIRST_LINES + 1):
        for end in range(count, max(count - LAST_LINES, start + 2) - 1, -1):
            if 2 * (end - start) >= min(count, 8) - 1 and end - start < count:
                yield start, end


_SUMMARIES = ("sum", "mean", "median", "largest", "smallest", "standard deviation", "standard deviation")


def _summaries_of(inner: Floats) -> Floats:
    """A row for each of `_SUMMARIES`. They pass over missing cells, as a spreadsheet's do."""
    ascending = np.sort(inner, axis=0)
    counts = (~np.isnan(inner)).sum(axis=0)
    positions = np.arange(inner.shape[1])
    total = np.nansum(inner, axis=0)
    squares = np.nansum((inner - total / counts) ** 2, axis=0)
    median = (ascending[(counts - 1) // 2, positions] + ascending[counts // 2, positions]) / 2
    deviations = np.sqrt(squares / (counts - 1)), np.sqrt(squares / counts)
    return np.array(
        [total, total / counts, median, ascending[counts - 1, positions], ascending[0], *deviations]
    )


def _slack(own_unit: float, usual_unit: float, count: int) -> Floats:
    """How far off each summary may be, if it was worked out before any cell was rounded."""
    rounded_cells = np.ones((len(_SUMMARIES), 1))
    rounded_cells[_SUMMARIES.index("sum")] = min(count, 2 * np.sqrt(count))
    rounded_cells[[_SUMMARIES.index("largest"), _SUMMARIES.index("smallest")]] = (
        0  # Rounding keeps the order.
    )
    return (own_unit + rounded_cells * usual_unit) / 2 * 1.001


def _matches(line: Floats, inner: Floats, unit: float, slack: Floats, best: str) -> Iterator[Match]:
    errors = np.abs(_summaries_of(inner) - line)
    spread = np.fmax(np.nanmax(inner, axis=0), line) - np.fmin(np.nanmin(inner, axis=0), line)
    for summary, error, allowed in zip(_SUMMARIES, errors, slack, strict=True):
        is_off = error > allowed + 1e-12 * np.abs(line)
        # The last position may be a summary of the other axis.
        counted = np.arange(len(line)) < len(line) - (len(line) > 5 and is_off[-1])
        counted &= ~np.isnan(error)
        if is_off[counted].any() or not counted.any():
            continue
        step = _smallest_step(np.vstack([inner, line]))
        window = max(unit, step, 2 * error[counted].max())
        # An arm lands in the window by the spread of the cells, or as often as the other arms tie there.
        ties = (np.abs(inner - line) <= window / 2).sum(axis=0)
        chances = np.maximum(window / spread, (ties - 1) / len(inner)).clip(max=1)
        repeats_a_line = (np.abs(inner - line)[:, counted] <= window / 2).all(axis=1).any()
        is_constant = np.ptp(line[counted]) == 0
        chance = float(chances[counted].prod())
        # Two arms may be the same, and one may always time out. Only a name makes a summary of those.
        needs_a_name = is_constant or (repeats_a_line and summary != best)
        yield Match(summary, max(chance, UNLIKELY) if needs_a_name else chance)


def _smallest_step(cells: Floats) -> float:
    """Shares of 60 trials have many digits, yet lie 1/60 apart, and so they often tie."""
    values = np.unique(cells[~np.isnan(cells)].round(_MOST_DECIMALS))
    return float(np.diff(values).min()) if len(values) > 1 else 0.0


def _unit_of(cells: Floats) -> float:
    """The last printed digit of the cell that has the most."""
    cells = cells[~np.isnan(cells)]
    with np.errstate(all="ignore"):
        decimals = next((n for n in range(_MOST_DECIMALS) if (cells.round(n) == cells).all()), _MOST_DECIMALS)
    return float(10.0**-decimals)
