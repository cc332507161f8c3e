"""The problems of identification: panels of arms that are fixed in advance, and keys."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Protocol

import numpy as np

from banditdim.formulations.conflicts import Conflicts, parts_by
from banditdim.formulations.distances import Checkpoint
from banditdim.formulations.problems import Problem
from banditdim.instances.arrays import Bools, Ints


class Groups(Protocol):
    """Small sets of rows, each of which some arm of a panel has to split.

    A group is a row of an array. A short one repeats a member.
    """

    count: int
    width: int

    @property
    def colours(self) -> Ints:
        """A symmetry of these cells maps each group to a group."""

    def hits(self, groups: Ints, /) -> Bools:
        """For each group, the arms that split it."""

    def unsettled(self, arms: Sequence[int], most: int) -> Ints:
        """Groups that none of these arms splits. There is at least one, unless the arms are a panel."""

    def first_groups(self) -> Iterator[tuple[Ints, Bools]]:
        """The groups that are pairs, some at a time, with their hits."""

    def all_groups(self) -> Iterator[tuple[Ints, Bools]]:
        """Enough groups that any arms which split them are a panel."""

    def fewest_by_counting(self) -> int:
        """A lower bound that the checker works out too."""

    def fewest_by_a_clique(self) -> int:
        """One that it does not."""


@dataclass(frozen=True)
class Panel(Problem):
    """The fewest arms that split each group or, with `costs`, the cheapest. All the arms together do."""

    groups: Groups
    costs: Sequence[Fraction] | None = None


@dataclass(frozen=True)
class Key(Problem):
    """The shallowest tree at whose leaves no two possible rows conflict. An arm's parts may overlap."""

    conflicts: Conflicts


@dataclass(frozen=True)
class ExpectedKey(Problem):
    """The least mean cost of a tree up to such a leaf: on the worst row, or under the prior."""

    conflicts: Conflicts
    costs: Sequence[Fraction]


class NoCommonArm:
    """The sets of rows for which no one arm is good. A learner that cannot split one has no sure answer."""

    def __init__(self, replies: Ints, good: Bools, checkpoint: Checkpoint) -> None:
        self.count: int = replies.shape[0]
        self.width: int = replies.shape[1]
        self._replies = replies
        self._good = good
        self._checkpoint = checkpoint
        self._random = np.random.RandomState(0)

    @property
    def colours(self) -> Ints:
        return np.asarray(2 * self._replies.astype(np.int32) + self._good)

    def hits(self, groups: Ints) -> Bools:
        hits = np.zeros((len(groups), self.width), bool)
        for members in groups.T[1:]:
            hits |= self._replies[members] != self._replies[groups[:, 0]]
        return hits

    def unsettled(self, arms: Sequence[int], most: int) -> Ints:
        parts = parts_by(self._replies, arms)
        order = parts.argsort(kind="stable")
        starts = np.flatnonzero(np.diff(parts[order], prepend=-1))
        has_an_answer = np.asarray(np.logical_and.reduceat(self._good[order], starts).any(axis=1))
        open_rows = np.flatnonzero(~has_an_answer[parts])
        seeds = self._random.permutation(open_rows)[: max(1, min(most, _MOST_SEEDS))]
        return padded([self._grown(seed, np.flatnonzero(parts == parts[seed])) for seed in seeds.tolist()])

    def _grown(self, seed: int, part: Ints) -> list[int]:
        """Again and again, add the row that leaves the fewest good arms in common."""
        self._checkpoint()
        group = [seed]
        common = np.flatnonzero(self._good[seed])
        part = self._random.permutation(part)
        while len(common) > 0:
            group.append(int(part[self._good[np.ix_(part, common)].sum(axis=1).argmin()]))
            common = common[self._good[group[-1], common]]
        return group

    def first_groups(self) -> Iterator[tuple[Ints, Bools]]:
        for row in range(self.count):
            self._checkpoint()
            others = row + 1 + np.flatnonzero(~self._good[row + 1 :, self._good[row]].any(axis=1))
            yield (
                np.column_stack([np.full(len(others), row), others]),
                self._replies[others] != self._replies[row],
            )

    def all_groups(self) -> Iterator[tuple[Ints, Bools]]:
        """Each row of a least group takes away a good arm of those before it."""
        waiting = [([row], self._good[row]) for row in range(self.count)]
        while waiting:
            self._checkpoint()
            group, common = waiting.pop()
            later = np.arange(group[-1] + 1, self.count)
            left = self._good[later] & common
            sizes = left.sum(axis=1)
            groups = padded([[*group, row] for row in later[sizes == 0].tolist()])
            yield groups, self.hits(groups)
            is_narrower = (sizes > 0) & (sizes < common.sum())
            waiting += [
                ([*group, row], own)
                for row, own in zip(later[is_narrower].tolist(), left[is_narrower], strict=True)
            ]

    def fewest_by_counting(self) -> int:
        return 0

    def fewest_by_a_clique(self) -> int:
        return 0


_MOST_SEEDS = 300
"""Each group is grown in Python."""


def padded(groups: Sequence[Sequence[int]]) -> Ints:
    size = max(map(len, groups), default=2)
    return np.array([[*group, *[group[-1]] * (size - len(group))] for group in groups], np.intp).reshape(
        -1, size
    )
