"""Rows and columns of a wide sheet that hold no rewards."""

from collections.abc import Iterator, Sequence

import numpy as np

from banditdim.instances.arrays import Bools, Floats
from banditdim.instances.messages import Message, Option
from banditdim.instances.numbers import fraction_of, rounded
from banditdim.instances.options import AS_IS, Options
from banditdim.instances.review import summaries, words
from banditdim.instances.review.findings import Finding, Question, Settled, passing, question
from banditdim.instances.review.sheets import Lines
from banditdim.instances.table.cells import Grid
from banditdim.instances.wording import listed, quoted

_MOST_NAMES = 300
"""Among more lines, a name such as "total" may be there by chance, so only the ends count."""

_WHOLE_BY_CHANCE = 0.01
_FAR_ABOVE = 3
_FAR_BELOW = 10
"""A line is far out by these factors. One arm may well be poor, but a count is seldom small."""


def intruders(grid: Grid, options: Options) -> Iterator[Finding]:
    rows, columns = Lines.both_of(grid, options)
    header = _row_of_parameters(rows) if grid.columns is None and options.header is None else None
    if header is not None:
        yield header
        return
    for lines in (columns, rows):
        if len(lines.names) > 1:
            yield from _among(lines)


def _among(lines: Lines) -> Iterator[Finding]:
    """Each line is reported once, by the first sign that it shows."""
    matches = summaries.matches_among(lines)
    settled = []
    why: dict[int, str] = {}
    for line, match in sorted(matches.items()):
        if words.is_summary(lines.names[line]) and match.chance < summaries.PLAUSIBLE_IF_NAMED:
            settled.append(line)
            note = f"the {lines.noun} {quoted(lines.names[line])} is a summary of the others"
            yield Settled(lines.excluding([line]), note)
        elif match.chance < summaries.UNLIKELY:
            why[line] = f"is the {match.summary} of the others"
    for sign in (_named, _spreads, _whole_among_fractions, _counting_up, _far_out, _footnotes):
        for line, reason in sign(lines):
            if line not in settled and lines.stands_out(line):
                why.setdefault(line, reason)
    first_holds_names = lines.options.row_names if lines.noun == "column" else lines.options.header
    if first_holds_names is False:  # The user has said that it holds rewards.
        why.pop(0, None)
    if why:
        yield about_lines(
            lines.noun, {lines.names[line]: why[line] for line in why}, lines.excluding(sorted(why))
        )


def about_lines(noun: str, reason_for: dict[str, str], excluding: Option) -> Question:
    names_with: dict[str, list[str]] = {}
    for name, reason in reason_for.items():
        names_with.setdefault(reason, []).append(quoted(name))
    sentences = []
    for reason, names in names_with.items():
        subject = f"The {noun}" if len(names) == 1 else f"Each of the {noun}s"
        sentences.append(f"{subject} {listed(names, 6)} {reason}.")
    one = len(reason_for) == 1
    return question(
        " ".join(sentences),
        passing("If it holds no rewards" if one else "If they hold no rewards", excluding),
        passing("If it does" if one else "If they do", AS_IS),
    )


def named_like_no_reward(names: Sequence[str], ends: Sequence[int]) -> Iterator[tuple[int, str]]:
    """Where all are so named, as `param_a` and `param_b` are, none stands out."""
    looked_at = range(len(names)) if len(names) <= _MOST_NAMES else ends
    kinds = {line: kind for line in looked_at if (kind := words.kind_of_name(names[line]))}
    if len(kinds) < len(names) or len(set(kinds.values())) > 1:
        yield from ((line, f"is named like {kind}") for line, kind in kinds.items())


def _named(lines: Lines) -> Iterator[tuple[int, str]]:
    return named_like_no_reward(lines.names, lines.ends)


def _spreads(lines: Lines) -> Iterator[tuple[int, str]]:
    """Every second line is small beside the one before it, as its deviation would be."""
    cells = lines.cells
    if (
        len(cells) % 2
        or cells.size < 16
        or len(cells) < (4 if lines.noun == "column" else 8)
        or (cells % 1 == 0).all()
    ):
        return
    values, spreads = np.abs(cells[::2]), cells[1::2]
    known = ~np.isnan(values + spreads)
    is_small = (spreads >= 0) & (2 * spreads <= values)
    if known.any() and is_small[known].mean() >= 0.95 and (spreads > 0).any(axis=1).all():
        yield from ((line, "may be the spread of the one before") for line in range(1, len(cells), 2))


def _whole_among_fractions(lines: Lines) -> Iterator[tuple[int, str]]:
    """Tasks may well differ in that, so it counts only for the file's columns and its outer rows."""
    if lines.are_tasks and lines.options.normalize:
        return
    found = np.flatnonzero(_is_whole_among_fractions(lines.cells)).tolist()
    if lines.noun == "column" or set(found) <= {0, len(lines.names) - 1}:
        yield from ((line, "is whole numbers among fractions") for line in found)


def _is_whole_among_fractions(cells: Floats) -> Bools:
    is_known = ~np.isnan(cells)
    is_whole = cells % 1 == 0
    has_only_whole = (is_whole | ~is_known).all(axis=1)
    if 2 * has_only_whole.sum() > len(cells):
        return np.zeros(len(cells), bool)
    # A cell is whole by chance as often as those of the other lines are, at its position or in all.
    others = is_whole[~has_only_whole]
    chances = np.maximum(others.mean(axis=0), max(others.mean(), 0.1))
    chance = np.where(is_known, chances, 1).prod(axis=1) * len(cells)
    # A time-out is whole too, and so are the worst and the best share.
    lowest, highest = np.fmin.reduce(cells, axis=1), np.fmax.reduce(cells, axis=1)
    varies = (lowest < highest) & ((lowest < 0) | (highest > 1))
    return np.asarray(has_only_whole & varies & (chance < _WHOLE_BY_CHANCE))


def _counting_up(lines: Lines) -> Iterator[tuple[int, str]]:
    first = lines.cells[0]
    steps = np.diff(first)
    is_a_counter = len(first) >= 5 and first[0] in (0, 1) and steps[0] >= 1 and (steps == steps[0]).all()
    if lines.noun == "column" and lines.has_names and is_a_counter:
        yield 0, "counts up, as ids do"


def _far_out(lines: Lines) -> Iterator[tuple[int, str]]:
    """One column may be so anywhere. A few lines at an end may be so together."""
    cells = lines.cells
    count = len(cells)
    least_others = 2 if lines.noun == "column" else 7  # Among fewer tasks, one may well have its own scale.
    if (lines.are_tasks and lines.options.normalize) or cells.shape[1] < 2:
        return
    if lines.noun == "column" and count > 3:
        largest = int(np.nan_to_num(np.abs(cells)).sum(axis=1).argmax())
        if _is_far(cells[largest], np.delete(cells, largest, axis=0)):
            yield largest, f"lies far outside the others, {_range_of(cells[largest])}"
    for outer in range(1, min(3, count - least_others, (count + 1) // 3) + 1):
        for end, others in ((range(outer), cells[outer:]), (range(count - outer, count), cells[:-outer])):
            if all(lines.stands_out(line) and _is_far(cells[line], others) for line in end):
                yield from ((line, f"lies far outside the others, {_range_of(cells[line])}") for line in end)


def _is_far(line: Floats, others: Floats) -> bool:
    """By a factor, and by more than the others differ among themselves."""
    own = np.abs(line[~np.isnan(line)])
    sizes = np.abs(others[np.abs(others) > 0])
    if len(own) < 2 or len(sizes) < 4 or own.min() == own.max():
        return False
    middle, smallest, largest = float(np.median(own)), float(sizes.min()), float(sizes.max())
    their_factor = largest / float(np.quantile(sizes, 0.1))
    if their_factor == 1:  # They take only one value besides 0, and have no scale.
        return own.min() > 0 and middle > _FAR_BELOW * largest
    if middle > _FAR_ABOVE * largest:
        return middle / largest > their_factor or largest <= 1
    return middle > 0 and smallest / float(own.max()) > max(_FAR_BELOW, their_factor)


def _footnotes(lines: Lines) -> Iterator[tuple[int, str]]:
    """The comma in `Source: our runs, 2026` makes a row of it, with one reward."""
    cells = lines.cells
    if lines.noun != "row" or cells.shape[1] < 2:
        return
    has_later_rewards = ~np.isnan(cells[:, 1:]).all(axis=1)
    last_row = int(np.flatnonzero(has_later_rewards)[-1])
    largest = np.nanmax(np.abs(cells[: last_row + 1]))
    names_have_colons = any(": " in name for name in lines.names[: last_row + 1])
    for line in range(last_row + 1, len(cells)):
        number = cells[line, 0]
        is_prose = ": " in lines.names[line] and not names_have_colons
        if not np.isnan(number) and (is_prose or number > _FAR_BELOW * largest > 0):
            yield line, "may be a footnote, with a number in it"


def _range_of(line: Floats) -> str:
    lowest, highest = (rounded(fraction_of(float(end))) for end in (np.nanmin(line), np.nanmax(line)))
    return f"from {lowest} to {highest}"


def _row_of_parameters(rows: Lines) -> Question | None:
    """In a table that seems to have no header, a first row such as 16, 32, 64."""
    cells = rows.cells
    if len(cells) < 2 or cells.shape[1] < 2 or np.isnan(cells[0]).any():
        return None
    first, others = cells[0], cells[1:]
    steps = np.diff(first)
    is_in_order = bool((steps > 0).all() or (steps < 0).all())
    is_round = len(first) >= 3 and _has_one_digit(first).all() and _has_one_digit(others).mean() < 0.3
    is_a_grid = _is_a_progression(first) and not any(map(_is_a_progression, others[:20]))
    has_fractions = bool((others % 1 > 0).any())
    is_whole = (first % 1 == 0).all() and first.max() > 1 and (others % 1 > 0).mean() > 0.7
    stands_out = _is_whole_among_fractions(cells)[0] or _is_far(first, others)
    if not stands_out and not (is_in_order and has_fractions and (is_round or is_a_grid or is_whole)):
        return None
    shown = listed([rounded(fraction_of(value)) for value in first.tolist()], 5)
    return question(
        Message(f"The first row, {shown}, looks like the values of a parameter."),
        passing("If it names the arms", Option("header", True)),
        passing("If it holds rewards", Option("header", False)),
    )


def _has_one_digit(cells: Floats) -> Bools:
    return np.array([float(f"{cell:.0e}") == cell for cell in cells[:100].ravel().tolist()])


def _is_a_progression(line: Floats) -> bool:
    with np.errstate(all="ignore"):
        ratios = line[1:] / line[:-1]
    is_geometric = len(line) >= 3 and np.allclose(ratios, ratios[0], rtol=1e-9)
    is_arithmetic = len(line) >= 4 and np.allclose(np.diff(line), line[1] - line[0], rtol=1e-9, atol=0)
    return bool(is_geometric or is_arithmetic)
