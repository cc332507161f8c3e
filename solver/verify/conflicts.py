"""Which rows have to be told apart, worked out from the cells.

An arm *separates* two rows if their cells share no label. Two rows *conflict* if their classes differ and
some arm separates them.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, cached_property

import numpy as np

from banditdim.instances.arrays import Bools, Ints
from banditdim.solver.verify.table import Table


class Conflicts:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.labels_on = cache(self._labels_on)
        self._reply = cache(table.reply)

    @cached_property
    def _labels(self) -> list[str]:
        return sorted({label for labels in self.table.label_sets for label in labels})

    @cached_property
    def _may_show(self) -> Bools:
        """For each code and label. An unknown cell may show any, and has a last column for itself."""
        return np.array(
            [[not own or label in own for label in (*self._labels, None)] for own in self.table.label_sets]
        )

    @cached_property
    def _share_a_label(self) -> Bools:
        return np.array([self._may_show[:, own].any(axis=1) for own in self._may_show])

    def separating(self, row: int, others: Ints, arms: Sequence[int] | None = None) -> Bools:
        """For each of the others, whether each arm separates it from the row."""
        replies = self.table.replies
        own = replies[row] if arms is None else replies[row, list(arms)]
        theirs = replies[others] if arms is None else replies[np.ix_(others, np.array(arms, np.intp))]
        return np.asarray(~self._share_a_label[own, theirs] if self.table.has_sets else own != theirs)

    def in_conflict_with(self, row: int, others: Ints) -> Ints:
        others = others[self.table.classes[others] != self.table.classes[row]]
        return np.asarray(others[self.separating(row, others).any(axis=1)])

    def first_conflict(self, rows: Ints, arms: Sequence[int] = ()) -> tuple[int, int] | None:
        """Two of these rows that conflict, and that none of the arms separates."""
        for part in self._unseparated_parts(rows, arms):
            if len(set(self.table.classes[part].tolist())) == 1:
                continue
            for place, row in enumerate(part.tolist()):
                later = part[place + 1 :]
                others = self.in_conflict_with(row, later[~self.separating(row, later, arms).any(axis=1)])
                if len(others) > 0:
                    return row, int(others[0])
        return None

    def _unseparated_parts(self, rows: Ints, arms: Sequence[int]) -> list[Ints]:
        """Rows in different parts are separated by the arms. With sets of labels there is only one part."""
        if self.table.has_sets:
            return [rows]
        parts = defaultdict(list)
        for row, cells in zip(
            rows.tolist(), self.table.replies[np.ix_(rows, np.array(arms, np.intp))], strict=True
        ):
            parts[cells.tobytes()].append(row)
        return [np.array(part) for part in parts.values() if len(part) > 1]

    def _labels_on(self, arm: int) -> dict[str, list[int]]:
        """Each label that the arm may show, with the codes of the cells that may show it."""
        table = self.table
        codes = np.unique(table.replies[:, arm]).tolist()
        codes_with = defaultdict(list)
        for code in codes:
            for label in table.label_sets[code] if table.has_sets else [table.reply(code)]:
                codes_with[label].append(code)
        unknown = [code for code in codes if table.has_sets and not table.label_sets[code]]
        if not codes_with:  # Nothing is known of the arm, so it shows what its cells say.
            return {table.reply(unknown[0]): unknown}
        return {label: own + unknown for label, own in codes_with.items()}

    def parts(self, rows: Ints, arm: int) -> dict[str, list[int]]:
        """For each label that one of the rows may show on the arm, those that may."""
        rows_with = defaultdict(list)
        for row, code in zip(rows.tolist(), self.table.replies[rows, arm].tolist(), strict=True):
            rows_with[code].append(row)
        if not self.table.has_sets:
            return {self._reply(code): part for code, part in rows_with.items()}
        parts = {
            label: sorted(row for code in codes for row in rows_with.get(code, ()))
            for label, codes in self.labels_on(arm).items()
        }
        return {label: part for label, part in parts.items() if part}

    def arms_that_keep(self, rows: Sequence[int]) -> Bools:
        """Those on which all these rows may show one label."""
        replies = self.table.replies[list(rows)]
        if self.table.has_sets:
            return np.asarray(np.any(self._may_show[replies].all(axis=0), axis=1))
        return np.asarray((replies == replies[0]).all(axis=0))

    @cached_property
    def most_labels(self) -> int:
        return max(len(self.labels_on(arm)) for arm in range(self.table.width))

    def kinds(self, rows: Ints) -> list[int]:
        """Without sets of labels, no two of some rows conflict just if they have one kind among the `rows`.

        A row's kind is its class, unless another row with the same cells has a different one. Those rows are
        then a kind of their own.
        """
        kinds: list[int] = self.table.classes.tolist()
        for part in self._unseparated_parts(rows, range(self.table.width)):
            for row in part.tolist():
                kinds[row] = -1 - int(part[0])
        return kinds
