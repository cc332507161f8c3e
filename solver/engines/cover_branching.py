"""Branching on an unhit row, over bitsets. It wins where the answer is small and LP bounds are useless."""

import numpy as np

from banditdim.formulations.bitsets import bitsets, everything, first, members
from banditdim.instances.arrays import Bools
from banditdim.solver.engines.anytime import Effort, Nested, unwound


class Branching:
    def __init__(self, hits: Bools) -> None:
        # The sparsest rows come last, since the highest bit is the cheapest to find.
        hits = hits[np.argsort(hits.sum(axis=1), kind="stable")[::-1]]
        self._of_row, self._of_column = bitsets(hits), bitsets(hits.T)
        self._missed_by = bitsets(~hits.T)
        self._step = 1 + len(hits) / 2000

    def within(self, size: int, effort: Effort, spare: int = 0) -> list[int] | None:
        """At most `size` columns that hit all but `spare` rows, or None if there are none.

        One step of effort is about one operation on a set of rows.
        """
        rows, columns = everything(len(self._of_row)), everything(len(self._of_column))
        return unwound(self._cover(rows, columns, size, spare, effort))

    def _cover(
        self, rows: int, columns: int, size: int, spare: int, effort: Effort
    ) -> Nested[list[int] | None]:
        needed = rows.bit_count() - spare
        if needed <= 0 or size == 0:
            return [] if needed <= 0 else None
        effort.spend((10 + columns.bit_count()) * self._step)
        gains = {c: gain for c in members(columns) if (gain := (self._of_column[c] & rows).bit_count())}
        best = sorted(gains.values(), reverse=True)[:size]
        if sum(best) < needed:
            return None
        if best[0] >= needed:
            return [max(gains, key=gains.__getitem__)]
        # A column is of use only if it and the best of the others could hit enough.
        least = needed - sum(best[: size - 1])
        columns = sum(1 << c for c, gain in gains.items() if gain >= least)
        row, disjoint = self._narrowest(rows, columns)
        if disjoint > size + spare:
            return None
        for column in sorted(members(self._of_row[row] & columns), key=lambda c: -gains[c]):
            columns ^= 1 << column  # The later branches need not use it: this one tries all that do.
            left = rows & self._missed_by[column]
            if size == 2 and not spare:
                effort.spend(3 * self._step)
                rest = self._one_column(left, columns)
            else:
                rest = yield self._cover(left, columns, size - 1, spare, effort)
            if rest is not None:
                return [column, *rest]
        spared: list[int] | None = (
            (yield self._cover(rows ^ 1 << row, columns, size, spare - 1, effort)) if spare else None
        )
        return spared

    def _narrowest(self, rows: int, columns: int) -> tuple[int, int]:
        """Among the sparsest rows, the one with fewest columns; and how many of them share no column."""
        narrowest, fewest, used, disjoint = 0, len(self._of_column) + 1, 0, 0
        for _ in range(min(64, rows.bit_count())):
            rows ^= 1 << (row := rows.bit_length() - 1)
            own = self._of_row[row] & columns
            if own.bit_count() < fewest:
                narrowest, fewest = row, own.bit_count()
            if not own & used:
                used, disjoint = used | own, disjoint + 1
        return narrowest, disjoint

    def _one_column(self, rows: int, columns: int) -> list[int] | None:
        while columns:
            column = first(columns)
            missed = rows & self._missed_by[column]
            if not missed:
                return [column]
            columns &= self._of_row[missed.bit_length() - 1]
        return None
