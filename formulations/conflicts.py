"""Which rows have to be told apart.

An arm *separates* two rows if their cells share no label. Two rows *conflict* if their classes differ and
some arm separates them. A large table has too many pairs to list, so they are found as they are needed.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from banditdim.formulations.distances import Checkpoint
from banditdim.instances.arrays import Bools, Ints, Whole
from banditdim.instances.table.ranked import RankedTable

_CELLS_AT_ONCE = 4_000_000
_PAIRS_AT_ONCE = 2_000_000
_ARMS_AT_ONCE = 8
_DRAWS_FOR_A_PAIR = 50


class Conflicts:
    """Pairs of rows are the rows of an array. Without classes, each row is its own."""

    def __init__(self, table: RankedTable, checkpoint: Checkpoint = lambda: None) -> None:
        self.codes = table.replies
        self.count: int = self.codes.shape[0]
        self.width: int = self.codes.shape[1]
        self.has_classes = table.classes_as_read is not None
        self.classes: Ints = np.arange(self.count)
        if table.classes_as_read is not None:
            self.classes = np.unique(np.array(table.classes_as_read)[table.first_tasks], return_inverse=True)[
                1
            ]
        self.has_sets = table.label_sets is not None
        self._table = table
        self._checkpoint = checkpoint
        self._random = np.random.RandomState(0)

    @property
    def is_plain(self) -> bool:
        """Whether any two rows conflict, and each arm splits them into disjoint parts."""
        return not self.has_sets and not self.has_classes

    @cached_property
    def colours(self) -> Ints:
        """A symmetry of these cells keeps the conflicts."""
        if not self.has_classes:
            return self.codes
        return np.asarray(self.codes.astype(np.int64) * (self.classes.max() + 1) + self.classes[:, None])

    # Sets of labels

    @cached_property
    def _labels(self) -> list[str]:
        return sorted(set().union(*self._table.label_sets or ()))

    @cached_property
    def _may_show(self) -> Bools:
        """Codes by labels. An unknown cell has them all."""
        label_sets = self._table.label_sets or ()
        place_of = {label: place for place, label in enumerate(self._labels)}
        may_show = np.zeros((len(label_sets), len(place_of)), bool)
        for code, labels in enumerate(label_sets):
            may_show[code, [place_of[label] for label in labels] or slice(None)] = True
        return may_show

    @cached_property
    def _share_a_label(self) -> Bools:
        """Codes by codes."""
        shares = np.array([self._may_show[:, own].any(axis=1) for own in self._may_show])
        return np.asarray(shares | np.eye(len(shares), dtype=bool))

    def replies_to(self, arm: int) -> tuple[list[str], Bools]:
        """The labels that the arm may show and, for each, the rows that may show it."""
        column = self.codes[:, arm]
        codes = np.unique(column)
        label_sets = self._table.label_sets
        known = [code for code in codes.tolist() if label_sets and label_sets[code]]
        if not known:  # Each cell is one label, or nothing is known of the arm.
            return [self._table.reply(code) for code in codes.tolist()], column == codes[:, None]
        labels = np.flatnonzero(self._may_show[known].any(axis=0))
        return [self._labels[label] for label in labels.tolist()], self._may_show[:, labels][column].T

    # Pairs

    def differ(self, one: Ints, other: Ints) -> Bools:
        """Whether cells with these codes share no label."""
        return np.asarray(~self._share_a_label[one, other] if self.has_sets else one != other)

    def hits(self, pairs: Ints) -> Bools:
        """For each pair, the arms that separate it."""
        hits = np.empty((len(pairs), self.width), bool)
        step = max(1, _CELLS_AT_ONCE // self.width)
        for start in range(0, len(pairs), step):
            self._checkpoint()
            block = pairs[start : start + step]
            hits[start : start + step] = self.differ(self.codes[block[:, 0]], self.codes[block[:, 1]])
        return hits

    def with_row(self, row: int, start: int = 0) -> tuple[Ints, Bools]:
        """The rows from `start` on that conflict with this one, and for each, the arms that separate them."""
        others = start + np.flatnonzero(self.classes[start:] != self.classes[row])
        hits = self.differ(self.codes[row], self.codes[others])
        is_separable = hits.any(axis=1)
        return others[is_separable], hits[is_separable]

    def all_groups(self) -> Iterator[tuple[Ints, Bools]]:
        """Every pair in conflict, some at a time, with the arms that separate it."""
        for row in range(self.count):
            self._checkpoint()
            others, hits = self.with_row(row, row + 1)
            yield np.column_stack([np.full(len(others), row), others]), hits

    first_groups = all_groups

    def _are_conflicts(self, pairs: Ints) -> Bools:
        return np.asarray(
            (self.classes[pairs[:, 0]] != self.classes[pairs[:, 1]]) & self.hits(pairs).any(axis=1)
        )

    def unsettled(self, arms: Sequence[int], most: int) -> Ints:
        """Pairs in conflict that none of these arms separates: all, or a sample of about the `most`."""
        if not self.has_sets:
            return self._in_one_part(arms, most)
        # While many pairs are left, random ones soon give a sample.
        draws = min(_DRAWS_FOR_A_PAIR * max(most, 100), self.count**2 // _DRAWS_FOR_A_PAIR)
        drawn = self._left_by(self._random.randint(self.count, size=(draws, 2)), arms)[: 2 * most]
        found = drawn[self._are_conflicts(drawn)]
        if 4 * len(found) >= most:
            return np.asarray(found[:most])
        found = found[:0]
        for pairs in self.together(arms):
            found = np.concatenate([found, pairs[self._are_conflicts(pairs)]])
            if len(found) >= most:
                break
        return np.asarray(self._random.permutation(found)[:most])

    def _left_by(self, pairs: Ints, arms: Sequence[int]) -> Ints:
        """Those that none of the arms separates. The first few arms mostly leave little for the others."""
        for first in range(0, len(arms), _ARMS_AT_ONCE):
            if len(pairs) == 0:
                break
            columns = np.asarray(arms[first : first + _ARMS_AT_ONCE])
            differs = self.differ(self.codes[pairs[:, :1], columns], self.codes[pairs[:, 1:], columns])
            pairs = pairs[~differs.any(axis=1)]
        return pairs

    def together(self, arms: Sequence[int]) -> Iterator[Ints]:
        """The pairs of rows of different classes that none of these arms separates, block by block.

        The pairs are bits at first. Once few are left, a list of them is quicker.
        """
        bits_of = _SharingBits(self)
        block_size = max(1, _PAIRS_AT_ONCE // self.count)
        for start in range(0, self.count, block_size):
            self._checkpoint()
            rows = np.arange(start, min(start + block_size, self.count))
            bits = np.tile(np.packbits(np.arange(self.count) >= start), (len(rows), 1))
            done = 0
            while done < len(arms) and np.count_nonzero(bits) * 64 > bits.size:
                for arm in arms[done : done + _ARMS_AT_ONCE]:
                    bits &= bits_of.rows(arm, rows)
                done += _ARMS_AT_ONCE
            places, octets = np.nonzero(bits)
            found, offsets = np.nonzero(np.unpackbits(bits[places, octets, None], axis=1))
            ones = rows[places[found]]
            others = 8 * octets[found] + offsets
            is_wanted = (ones < others) & (self.classes[ones] != self.classes[others])
            yield self._left_by(np.column_stack([ones, others])[is_wanted], arms[done:])

    def inseparable(self, most: int) -> Ints:
        """The first pairs of rows of different classes that no arm separates."""
        if not self.has_sets:
            later = np.flatnonzero(self._twins < np.arange(self.count))[:most]
            return np.column_stack([self._twins[later], later])
        found = np.zeros((0, 2), np.intp)
        for pairs in self.together(range(self.width)):
            found = np.concatenate([found, pairs])[:most]
            if len(found) == most:
                break
        return found

    # Without sets of labels

    @cached_property
    def _twins(self) -> Ints:
        """For each row, the first that has the same cells and another class; or else itself."""
        twins = np.arange(self.count)
        if not self.has_classes:
            return twins
        first_with: dict[bytes, int] = {}
        for row, cells in enumerate(self.codes):
            first = first_with.setdefault(cells.tobytes(), row)
            twins[row] = first
            if twins[first] == first:
                twins[first] = row
        return twins

    def kinds(self, rows: Ints) -> Ints:
        """Among these rows, no two of a set conflict just if all the set's rows are of one kind.

        A kind is a class, or else the rows that have the same cells but different classes.
        """
        kinds = self.classes.copy()
        if self.has_classes:
            first_of_twins = np.minimum(self._twins, np.arange(self.count))[rows]
            is_mixed = np.bincount(first_of_twins)[first_of_twins] > 1
            kinds[rows[is_mixed]] = self.count + first_of_twins[is_mixed]
        return np.unique(kinds, return_inverse=True)[1]

    def _in_one_part(self, arms: Sequence[int], most: int) -> Ints:
        kinds = self.kinds(np.arange(self.count))
        parts = parts_by(self.codes, arms)
        order = np.lexsort((kinds, parts))
        # In this order, a row's partners run from the end of its kind to the end of its part.
        keys = parts[order] * (self.count + 1) + kinds[order]
        starts = keys.searchsorted(keys, "right")
        partners = parts[order].searchsorted(parts[order], "right") - starts
        ends = partners.cumsum()
        picks = (
            np.arange(ends[-1])
            if ends[-1] <= most
            else np.unique(self._random.randint(ends[-1], size=most, dtype=np.int64))
        )
        places = ends.searchsorted(picks, "right")
        ones = order[places]
        others = order[starts[places] + picks - (ends[places] - partners[places])]
        # Rows of different kinds may share a class. One of them then has a twin, which does not.
        ones = np.where(self.classes[ones] == self.classes[others], self._twins[ones], ones)
        others = np.where(self.classes[ones] == self.classes[others], self._twins[others], others)
        return np.column_stack([ones, others])

    def fewest_by_counting(self) -> int:
        """A panel's arms have to show as many patterns as there are kinds. Sets of labels give no bound."""
        if self.has_sets:
            return 0
        ordered = np.sort(self.codes, axis=0)
        labels = 1 + (ordered[1:] != ordered[:-1]).sum(axis=0)
        return _fewest_for(int(self.kinds(np.arange(self.count)).max()) + 1, labels.tolist())

    def fewest_by_a_clique(self) -> int:
        """The same with sets of labels, for rows that conflict pairwise. It takes a pass over all pairs."""
        is_in_clique = np.zeros(self.count, bool)
        is_in_clique[np.unique(self.classes, return_index=True)[1]] = True
        for pairs in self.together(range(self.width)):
            is_in_clique[pairs[:, 1]] = False
        labels = [len(self.replies_to(arm)[0]) for arm in range(self.width)]
        return _fewest_for(int(is_in_clique.sum()), labels)


def _fewest_for(patterns: int, labels: list[int]) -> int:
    """How many arms with these numbers of labels it takes to show so many patterns."""
    arms = 0
    shown = 1
    for own in sorted(labels, reverse=True):
        if shown < patterns:
            shown *= own
            arms += 1
    return arms


class _SharingBits:
    """For some rows and an arm, the rows that share a label with each, as bits. An arm's are kept."""

    def __init__(self, conflicts: Conflicts) -> None:
        self._conflicts = conflicts
        self._of_arm: dict[int, tuple[Whole, Ints]] = {}

    def rows(self, arm: int, rows: Ints) -> Whole:
        if arm not in self._of_arm:
            column = self._conflicts.codes[:, arm]
            codes, places = np.unique(column, return_inverse=True)
            self._of_arm[arm] = np.packbits(~self._conflicts.differ(codes[:, None], column), axis=1), places
        bits, places = self._of_arm[arm]
        return np.asarray(bits[places[rows]])


def parts_by(codes: Ints, arms: Sequence[int]) -> Ints:
    """A number for each row, which two share just if they have the same cells on these arms."""
    parts = np.zeros(len(codes), np.int64)
    for arm in arms:
        column = codes[:, arm].astype(np.int64) + 1
        parts = np.unique(parts * (column.max() + 1) + column, return_inverse=True)[1]
    return parts
