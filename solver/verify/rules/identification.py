"""No panel: no set of so few arms is enough. No key: no tree of so few pulls settles every conflict."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import combinations

import numpy as np

from banditdim.instances.arrays import Bools
from banditdim.solver.documents import steps
from banditdim.solver.verify.conflicts import Conflicts
from banditdim.solver.verify.faults import check_indices, require
from banditdim.solver.verify.incidence import Dense
from banditdim.solver.verify.rules import bitsets
from banditdim.solver.verify.rules.covers import Matrix, NoCover

_REMEMBERED_SETS = 200_000


@dataclass(frozen=True, slots=True)
class NoPanel:
    """No `size` arms are a panel."""

    must_split: Callable[[tuple[int, ...]], bool] = field(repr=False)
    """Whether each panel has an arm that splits a set of rows."""
    splitting: Callable[[tuple[int, ...]], Bools] = field(repr=False)
    """The arms that do."""
    count: int
    size: int


def groups(claim: NoPanel, step: steps.Groups) -> list[NoCover]:
    """A panel has an arm that splits each of these sets, so it is a cover of them.

    Its rows are their places.
    """
    for group in step.sets:
        check_indices(group, claim.count, "row")
    require(
        bool(step.sets) and all(map(claim.must_split, step.sets)), "a panel need not split one of the sets"
    )
    matrix = Matrix(Dense(np.array([claim.splitting(group) for group in step.sets])), groups=step.sets)
    return [NoCover.at_start(matrix, np.arange(len(step.sets)), claim.size)]


class KeyGame:
    """What a key is played on."""

    def __init__(self, conflicts: Conflicts) -> None:
        self.conflicts = conflicts
        self.all_arms = bitsets.set_of_first(conflicts.table.width)
        self.arms_that_keep = lru_cache(_REMEMBERED_SETS)(self._arms_that_keep)

    def _arms_that_keep(self, rows: tuple[int, ...]) -> int:
        return bitsets.set_of_marked(self.conflicts.arms_that_keep(rows))

    def is_conflict(self, one: int, other: int) -> bool:
        classes = self.conflicts.table.classes
        return bool(classes[one] != classes[other]) and self.arms_that_keep((one, other)) != self.all_arms


@dataclass(frozen=True, slots=True)
class NoKey:
    """Each tree of so many `pulls` has a leaf at which two of the rows are possible, and conflict."""

    game: KeyGame = field(repr=False)
    rows: frozenset[int]
    pulls: int


def count(claim: NoKey, step: steps.Count) -> list[NoKey]:
    """A key to all the rows is one to some of them. A single pull has to separate each of their conflicts.

    With any number of pulls, each row is possible at some leaf. So rows that conflict pairwise need as many.
    """
    game = claim.game
    rows = sorted(claim.rows if step.rows is None else set(step.rows))
    require(claim.rows.issuperset(rows), "a counted row is not left")
    if claim.pulls == 1:
        missing_one = 0
        for pair in combinations(rows, 2):
            if missing_one == game.all_arms:
                break
            if game.is_conflict(*pair):
                missing_one |= game.arms_that_keep(pair)
        require(missing_one == game.all_arms, "one arm separates every conflict")
    else:
        others = np.array(rows)
        is_a_clique = all(len(game.conflicts.in_conflict_with(row, others)) == len(rows) - 1 for row in rows)
        leaves = game.conflicts.most_labels ** min(claim.pulls, len(rows))
        require(is_a_clique and len(rows) > leaves, "a tree may have a leaf for each row")
    return []


def hard_sets(claim: NoKey, step: steps.HardSets) -> list[NoKey]:
    """Each case is a set of the rows for which one pull fewer is not enough, so it holds a conflict.

    An arm on which all its rows may show one label leaves them all possible. So it cannot start a tree.
    """
    require(claim.pulls > 0, "a key has no first pull to rule out")
    struck = 0
    for rows in step.sets:
        require(claim.rows.issuperset(rows), "a hard set of a key has a row that is not left")
        struck |= claim.game.arms_that_keep(rows)
    require(struck == claim.game.all_arms, "an arm keeps no hard set of the key")
    return [NoKey(claim.game, frozenset(rows), claim.pulls - 1) for rows in step.sets]
