"""The one path from cells to a table: transpose, exclude, cutoff, aggregate, missing, round, superlevel."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from banditdim.instances.arrays import Bools, Ints
from banditdim.instances.cells import Grid, Runs, as_among, composed
from banditdim.instances.errors import InputError, check_size, counted, listed, quoted, unknown
from banditdim.instances.hits import dense, is_sparse
from banditdim.instances.numbers import Cell, cell_of, spelled
from banditdim.instances.options import Options
from banditdim.instances.rounding import noise_warning, rounded_cells
from banditdim.instances.scale import MISSING, Scale, compacted, ranked_cells, ranked_ratios

_SUMMARY = re.compile(r"(?:grand |overall )?(?:mean|average|avg|total)s?[.:]?", re.IGNORECASE)
_EMPTY = "the cell is empty or marked as missing. Fill it in, or pass --missing worst."


def shaped(cells: Grid | Runs, options: Options) -> Grid:
    """The cells with the options applied: named, with a value in each row, on a scale with no spares."""
    if options.long and isinstance(cells, Grid):
        raise InputError("--long needs named columns, as in CSV, xlsx, ARFF or a DataFrame.")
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
    if not kept.all():
        empty = _where(functions, ~kept)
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
    grid = Grid(ranks, scale, functions, arms, notes=tuple(notes))
    return _superlevel(grid, options) if options.superlevel else grid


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
    if options.exclude_function or options.exclude_arm:
        ranks = ranks[np.ix_(kept_rows, kept_arms)]
        functions, arms = _where(functions, kept_rows), _where(arms, kept_arms)
    if not options.missing and ranks.min() == MISSING:
        row, arm = divmod(int(ranks.argmin()), len(arms))
        at = int(np.flatnonzero(kept_rows)[row]), int(np.flatnonzero(kept_arms)[arm])
        raise InputError(f"{grid.place(*(at[::-1] if options.transpose else at))}: {_EMPTY}")
    return replace(grid, ranks=_cut(ranks, grid.scale, options), rows=functions, columns=arms)


def _pivoted(runs: Runs, options: Options) -> Grid:
    functions, arms = (runs.arms, runs.functions) if options.transpose else (runs.functions, runs.arms)
    kept = _kept(functions, options.exclude_function, "function") & _kept(arms, options.exclude_arm, "arm")
    if not kept.any():
        raise InputError("--exclude-function and --exclude-arm leave no runs.")
    empty = kept & (runs.ranks == MISSING) & ~runs.cut_off
    if empty.any() and not options.missing:
        raise InputError(f"{runs.place(int(empty.argmax()))}: {_EMPTY}")
    (rows, row_of), (columns, column_of) = _numbered(_where(functions, kept)), _numbered(_where(arms, kept))
    check_size(len(rows), len(columns))
    ranks = _cut(np.where(runs.cut_off, MISSING, runs.ranks)[kept], runs.scale, options)
    cell_of_run = row_of * len(columns) + column_of
    places, counts = np.unique(cell_of_run, return_counts=True)

    def pair(place: int) -> str:
        return f"{quoted(rows[place // len(columns)])} on {quoted(columns[place % len(columns)])}"

    scale, notes = runs.scale, runs.notes
    ranks = ranks[cell_of_run.argsort(kind="stable")]
    if counts.max() > 1:
        if not options.aggregate:
            repeated = int(places[counts.argmax()])
            again = int(np.flatnonzero(kept)[cell_of_run == repeated][1])
            raise InputError(
                f"{runs.place(again)}: there are {counts.max()} runs of {pair(repeated)}. "
                "Join them with --aggregate mean, median, best or worst."
            )
        groups = np.split(ranks, np.cumsum(counts)[:-1])
        ranks, scale = ranked_cells([_joined(group.tolist(), runs.scale, options) for group in groups])
        notes += (f"joined up to {counts.max()} runs to a cell by their {options.aggregate}",)
    if len(places) < len(rows) * len(columns) and not options.missing:
        absent = int((places == np.arange(len(places))).sum())
        raise InputError(
            f"there is no run of {pair(absent)}. "
            "Check how both are spelled in each line, add the run, or pass --missing worst."
        )
    table = np.full((len(rows), len(columns)), MISSING, dtype=ranks.dtype)
    table.flat[places] = ranks
    return Grid(table, scale, rows, columns, notes=notes)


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
