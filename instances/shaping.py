"""The one path from cells to a table: graph, transpose, exclude, cutoff, penalty, aggregate, missing, round,
and normalize or superlevel.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from banditdim.instances.arrays import Bools, Ints
from banditdim.instances.cells import Grid, Runs, as_among, composed, matches
from banditdim.instances.errors import InputError, check_size, counted, listed, quoted, unknown
from banditdim.instances.graphs import of_matrix
from banditdim.instances.hits import dense, is_sparse
from banditdim.instances.normalizing import by_range, by_rank
from banditdim.instances.numbers import Cell, cell_of, spelled
from banditdim.instances.options import Options
from banditdim.instances.rounding import noise_warning, rounded_cells
from banditdim.instances.scale import MISSING, Scale, compacted, ranked_cells, ranked_ratios, with_value

_SUMMARY = re.compile(r"(?:grand |overall )?(?:mean|average|avg|total)s?[.:]?", re.IGNORECASE)
_UNSHARED = "no arm is shared by two functions, so --long may name a column of run ids where the arms belong"
_EMPTY = "the cell is empty or marked as missing. Fill it in, or pass --missing worst or --penalty."


def shaped(cells: Grid | Runs, options: Options) -> Grid:
    """The cells with the options applied: named, with a value in each row, on a scale with no spares."""
    if isinstance(cells, Grid):
        _check_applicable(cells, options)
        cells = of_matrix(cells) if options.graph else cells
    if isinstance(cells, Grid) and is_sparse(cells.ranks):
        if not options.changes_cells:
            rows, columns = (
                _names(cells.rows, "f", cells.ranks.shape[0]),
                _names(cells.columns, "x", cells.ranks.shape[1]),
            )
            return replace(cells, rows=rows, columns=columns)
        cells = replace(cells, ranks=dense(cells.ranks).view(np.int8))
    grid = _wide(cells, options) if isinstance(cells, Grid) else _pivoted(cells, options)
    functions, arms, notes = grid.rows or (), grid.columns or (), list(grid.notes)
    for kind, names, dropped in (
        ("function", functions, options.exclude_function),
        ("arm", arms, options.exclude_arm),
    ):
        if dropped:
            notes.append(f"excluded {counted(len(set(dropped)), kind)}: {listed(dropped)}")
        notes += [
            f"warning: the {kind} {quoted(name)} looks like a summary; "
            f"--exclude-{kind} {quoted(name)} leaves it out"
            for name in filter(_SUMMARY.fullmatch, names)
        ]
    ranks = grid.ranks
    kept = ranks.max(axis=1) != MISSING
    if not kept.any():
        raise InputError("every cell is missing or cut off. Check --cutoff and --minimize.")
    if empty := _where(functions, ~kept):
        notes.append(f"dropped {counted(len(empty), 'function')} with no value: {listed(empty, 3)}")
        ranks, functions = ranks[kept], _where(functions, kept)
    if ranks.min() == MISSING:
        notes.append(f"treated {counted(int((ranks == MISSING).sum()), 'missing or cut-off cell')} as worst")
    ranks, scale = compacted(ranks, grid.scale)
    if options.round is not None:
        ranks, scale = rounded_cells(ranks, scale, options.round)
        notes.append(f"rounded each cell to {counted(options.round, 'significant digit')}")
    elif warning := noise_warning(scale):
        notes.append(warning)
    if options.normalize == "range":
        ranks, scale = by_range(ranks, scale, bool(options.minimize))
        notes.append("scaled each row so that its best is 1 and its worst 0")
    elif options.normalize:
        ranks, scale = by_rank(ranks, bool(options.minimize))
        notes.append("replaced each cell by its rank in its row, 1 the best")
    elif (
        scale.doubles[:3].tolist() == [0, 1]
        and not options.minimize
        and (is_zero := ranks.max(axis=1) == 0).any()
    ):
        zeros = listed([quoted(name) for name in _where(functions, is_zero)], 5)
        notes.append(f"every arm is best for a row of zeros, so nothing has to cover {zeros}")
    grid = Grid(ranks, scale, functions, arms, notes=tuple(notes), is_priced=grid.is_priced, dropped=empty)
    return _superlevel(grid, options) if options.superlevel else grid


def _check_applicable(grid: Grid, options: Options) -> None:
    if options.long or (options.name_column and not grid.has_layout):
        flag = "--long" if options.long else "--name-column"
        raise InputError(f"{flag} needs named columns, as in CSV, xlsx, ARFF or a DataFrame.")
    if options.where or options.minimize_where:
        flag = "--where" if options.where else "--minimize-where"
        raise InputError(f"{flag} picks lines of a long table. Pass --long FUNCTION,ARM,REWARD too.")


def _names(given: tuple[str, ...] | None, letter: str, count: int) -> tuple[str, ...]:
    return given or tuple(f"{letter}{number}" for number in range(1, count + 1))


def _where(names: Sequence[str], kept: Bools) -> tuple[str, ...]:
    return tuple(names[place] for place in np.flatnonzero(kept).tolist())


def _kept(names: Sequence[str], excluded: Sequence[str], kind: str) -> Bools:
    if not excluded:
        return np.ones(len(names), dtype=bool)
    for name in excluded:
        if as_among(name, names) not in names:
            raise unknown(f"--exclude-{kind} name", name, dict.fromkeys(names))
    dropped = set(map(composed, excluded))
    kept = np.array([composed(name) not in dropped for name in names])
    if not kept.any():
        raise InputError(f"--exclude-{kind} leaves no {kind}s.")
    return kept


def _cut(ranks: Ints, scale: Scale, options: Options) -> Ints:
    if options.cutoff is None:
        return ranks
    if options.minimize:
        return np.where(ranks >= scale.first_at_least(options.cutoff), MISSING, ranks)
    return np.where(ranks < scale.first_above(options.cutoff), MISSING, ranks)


def _wide(grid: Grid, options: Options) -> Grid:
    ranks, rows, columns = grid.ranks, grid.rows, grid.columns
    if options.transpose:
        ranks, rows, columns = ranks.T, columns, rows
    functions, arms = _names(rows, "f", ranks.shape[0]), _names(columns, "x", ranks.shape[1])
    kept_rows = _kept(functions, options.exclude_function, "function")
    kept_arms = _kept(arms, options.exclude_arm, "arm")
    if options.columns:
        names, kept = (functions, kept_rows) if options.transpose else (arms, kept_arms)
        kept &= np.array([matches(name, options.columns) for name in names])
        if not kept.any():
            raise unknown("column of rewards that matches --columns", options.columns[0], names)
    if not (kept_rows.all() and kept_arms.all()):
        ranks = ranks[np.ix_(kept_rows, kept_arms)]
        functions, arms = _where(functions, kept_rows), _where(arms, kept_arms)
    if not options.allows_gaps and ranks.min() == MISSING:
        row, arm = divmod(int(ranks.argmin()), len(arms))
        at = int(np.flatnonzero(kept_rows)[row]), int(np.flatnonzero(kept_arms)[arm])
        column, own = (functions[row], ranks[row]) if options.transpose else (arms[arm], ranks[:, arm])
        leaving = f" The whole column is, and {options.exclusion(column)} leaves it out." * bool(
            own.max() == MISSING
        )
        raise InputError(f"{grid.place(*(at[::-1] if options.transpose else at))}: {_EMPTY}{leaving}")
    ranks = _cut(ranks, grid.scale, options)
    is_priced = None if options.penalty is None else ranks == MISSING
    ranks, scale, notes = _priced(ranks, grid.scale, options, "cell")
    return Grid(ranks, scale, functions, arms, notes=grid.notes + notes, is_priced=is_priced)


def _priced(ranks: Ints, scale: Scale, options: Options, kind: str) -> tuple[Ints, Scale, tuple[str, ...]]:
    """The penalty in place of each missing cell."""
    if options.penalty is None or not (count := int((is_missing := ranks == MISSING).sum())):
        return ranks, scale, ()
    notes = [f"counted {counted(count, f'missing or cut-off {kind}')} as {spelled(options.penalty)}"]
    if count < ranks.size:
        middle = scale[int(np.median(ranks[~is_missing]))]
        if options.penalty < middle if options.minimize else options.penalty > middle:
            notes.append("warning: the penalty is better than most rewards; check --penalty and --minimize")
    ranks, scale, rank = with_value(ranks, scale, options.penalty)
    return np.where(is_missing, rank, ranks), scale, tuple(notes)


def _pivoted(runs: Runs, options: Options) -> Grid:
    functions, arms = (runs.arms, runs.functions) if options.transpose else (runs.functions, runs.arms)
    kept = _kept(functions, options.exclude_function, "function") & _kept(arms, options.exclude_arm, "arm")
    if not kept.any():
        raise InputError("--exclude-function and --exclude-arm leave no runs.")
    empty = kept & (runs.ranks == MISSING) & ~runs.cut_off
    if empty.any() and not options.allows_gaps:
        raise InputError(f"{runs.place(int(empty.argmax()))}: {_EMPTY}")
    (rows, row_of), (columns, column_of) = _numbered(_where(functions, kept)), _numbered(_where(arms, kept))
    check_size(len(rows), len(columns))
    ranks = _cut(np.where(runs.cut_off, MISSING, runs.ranks)[kept], runs.scale, options)
    cell_of_run = row_of * len(columns) + column_of
    places, counts = np.unique(cell_of_run, return_counts=True)

    def pair(place: int) -> str:
        return f"{quoted(rows[place // len(columns)])} on {quoted(columns[place % len(columns)])}"

    is_priced = None
    if options.penalty is not None:
        is_priced = (
            np.bincount(cell_of_run[ranks != MISSING], minlength=len(rows) * len(columns)).reshape(
                len(rows), -1
            )
            == 0
        )
    ranks, scale, notes = _priced(ranks, runs.scale, options, "run")
    notes = runs.notes + notes
    is_unshared = len(rows) > 1 and len(places) == len(columns)
    notes += (f"warning: {_UNSHARED}",) * is_unshared
    ranks = ranks[cell_of_run.argsort(kind="stable")]
    if counts.max() > 1:
        if not options.aggregate:
            repeated = int(places[counts.argmax()])
            again = int(np.flatnonzero(kept)[cell_of_run == repeated][1])
            raise InputError(
                f"{runs.place(again)}: there are {counts.max()} runs of {pair(repeated)}. "
                "Join them with --aggregate mean, median, best or worst. If another column tells them apart, "
                "pick lines with --where, or join it with +, as in --long F,A+B,R."
            )
        groups = np.split(ranks, np.cumsum(counts)[:-1])
        ranks, scale = ranked_cells([_joined(group.tolist(), scale, options) for group in groups])
        notes += (f"joined up to {counts.max()} runs to a cell by their {options.aggregate}",)
    if len(places) < len(rows) * len(columns) and not options.allows_gaps:
        absent = int((places == np.arange(len(places))).sum())
        raise InputError(
            f"there is no run of {pair(absent)}. "
            + (f"In fact {_UNSHARED}. " if is_unshared else "")
            + "Check how both are spelled in each line, add the run, or pass --missing worst or --penalty."
        )
    table = np.full((len(rows), len(columns)), MISSING, dtype=ranks.dtype)
    table.flat[places] = ranks
    table, scale, more = _priced(table, scale, options, "cell")
    return Grid(table, scale, rows, columns, notes=tuple(dict.fromkeys(notes + more)), is_priced=is_priced)


def _numbered(names: Sequence[str]) -> tuple[tuple[str, ...], Ints]:
    number_of: dict[str, int] = {}
    numbers = np.array([number_of.setdefault(composed(name), len(number_of)) for name in names])
    return tuple(names[first] for first in np.unique(numbers, return_index=True)[1]), numbers


def _joined(ranks: list[int], scale: Scale, options: Options) -> Cell:
    """One value for repeated runs. A run with no value is worse than any number."""
    ranks = sorted(ranks, key=lambda rank: (rank == MISSING, rank if options.minimize else -rank))
    middle = ranks[(len(ranks) - 1) // 2 : len(ranks) // 2 + 1]
    used = {"best": ranks[:1], "worst": ranks[-1:], "median": middle}.get(options.aggregate or "", ranks)
    if MISSING in used:
        return math.nan
    return cell_of(sum((scale[rank] for rank in used), Fraction(0)) / len(used))


def _superlevel(grid: Grid, options: Options) -> Grid:
    """All the distinct rows 1(f > c), for c ≥ 0. Only c = 0 and each row's own values give new ones."""
    if options.minimize or grid.scale[0] < 0:
        raise InputError("--superlevel needs rewards of 0 or more, with higher better.")
    if options.resolution is not None:
        raise InputError("--superlevel makes a 0/1 table, which leaves --resolution nothing to do. Drop one.")
    positive = grid.scale.first_above(Fraction(0))
    cuts = [np.unique(row[row >= positive]).tolist() for row in grid.ranks]
    rows: dict[bytes, str] = {}
    width = grid.ranks.shape[1]
    check_size(sum(map(len, cuts)) + 1, width)
    for name, row, ranks in zip(grid.rows or (), grid.ranks, cuts, strict=True):
        for rank in (positive - 1, *ranks):
            if (key := (row > rank).tobytes()) not in rows:
                rows[key] = f"{name}>{spelled(grid.scale[rank]) if rank >= positive else 0}"
    hits = np.frombuffer(b"".join(rows), dtype=np.int8).reshape(len(rows), width)
    note = f"replaced {counted(len(grid.ranks), 'function')} by their {len(rows)} superlevel sets"
    return Grid(
        *compacted(*ranked_ratios(hits)), tuple(rows.values()), grid.columns, notes=(*grid.notes, note)
    )
