"""No tree: no decision tree with so few pulls serves the rows."""

from dataclasses import dataclass, field
from enum import Enum, auto
from functools import lru_cache

import numpy as np

from banditdim.instances.arrays import Bools, Ints
from banditdim.solver.documents import steps
from banditdim.solver.verify.faults import check_indices, check_same_length, require
from banditdim.solver.verify.incidence import Dense
from banditdim.solver.verify.rules.covers import Matrix, NoCover
from banditdim.solver.verify.rules.symmetries import orbits

DONE = 0
"""The part of a row for which the game is over once the arm is pulled."""

_FEW_REPLIES = 300
_FIRST_ROWS = 16
_COMPARISONS_FOR_A_SLOT = 16
_REMEMBERED_ARMS = 10**9
"""Of the sets whose arms are kept for the next step that lists them. Each takes a bit."""


class LastNode(Enum):
    PULLS_A_GOOD_ARM = auto()
    NAMES_A_GOOD_ARM = auto()
    NAMES_THE_ROW = auto()


class Game:
    """What a tree is played on. `parts` numbers each arm's different replies from 1, and has `DONE` too."""

    def __init__(self, replies: Ints, good: Bools, last_node: LastNode) -> None:
        self.replies = replies
        self.good = good
        self.last_node = last_node
        self.ends_at_a_good_pull = last_node is LastNode.PULLS_A_GOOD_ARM
        self.count: int = replies.shape[0]
        self.width: int = replies.shape[1]
        self.parts = _numbered(replies)
        if self.ends_at_a_good_pull:
            self.parts[good] = DONE
        self._stride = int(self.parts.max()) + 2
        self._offsets = np.arange(self.width) * self._stride
        self.arms_that_keep = lru_cache(_REMEMBERED_ARMS // self.width)(self._arms_that_keep)

    def part_counts(self, rows: Ints) -> tuple[Ints, Ints]:
        """For each arm, the size of its largest part of the rows, and its number of parts."""
        parts = self.parts[rows]
        if len(rows) ** 2 > _COMPARISONS_FOR_A_SLOT * self._stride:
            slots = np.bincount((parts + self._offsets).ravel(), minlength=self.width * self._stride)
            sizes = slots.reshape(self.width, self._stride)[:, DONE + 1 :]
            return sizes.max(axis=1), np.count_nonzero(sizes, axis=1)
        # With few rows it is quicker to count, for each, those up to it that are in its part.
        places = (parts != DONE).astype(np.int32)
        for row in range(len(rows) - 1):
            places[row + 1 :] += (parts[row + 1 :] == parts[row]) & (parts[row] != DONE)
        return places.max(axis=0), (places == 1).sum(axis=0, dtype=np.int32)

    def _arms_that_keep(self, packed_rows: bytes) -> int:
        """The arms that have all these rows in one part, as the bits of a number."""
        rows = np.frombuffer(packed_rows, np.int32)
        part = self.parts[rows[0]]
        keeps = part != DONE
        for row in rows[1:_FIRST_ROWS]:
            keeps &= self.parts[row] == part
        if len(rows) > _FIRST_ROWS:  # Few arms are left by now, so only their cells are read.
            arms = np.flatnonzero(keeps)
            keeps[arms] = (self.parts[np.ix_(rows, arms)] == part[arms]).all(axis=0)
        return int.from_bytes(np.packbits(keeps, bitorder="little").tobytes(), "little")


def _numbered(replies: Ints) -> Ints:
    """Small numbers from 1 that tell each arm's replies apart.

    A reply is a rank, or −1 for a missing cell.
    """
    if replies.max() < _FEW_REPLIES:
        return replies.astype(np.int16) + 2
    numbers = np.empty(replies.shape, np.int32)
    for arm in range(replies.shape[1]):
        numbers[:, arm] = 1 + np.unique(replies[:, arm], return_inverse=True)[1]
    return numbers


@dataclass(frozen=True, slots=True)
class NoTree:
    """No tree with so many `pulls` before its last node serves the rows. It holds if `pulls` is negative."""

    game: Game = field(repr=False)
    packed_rows: bytes
    pulls: int

    @classmethod
    def on(cls, game: Game, rows: Ints, pulls: int) -> "NoTree":
        # No tree gains by pulling an arm twice.
        return cls(game, rows.astype(np.int32).tobytes(), min(pulls, game.width))

    @classmethod
    def of_depth(cls, game: Game, rows: Ints, depth: int) -> "NoTree":
        """The depth counts the last node if that is a pull."""
        return cls.on(game, rows, depth - 1 if game.ends_at_a_good_pull else depth)

    @property
    def rows(self) -> Ints:
        return np.frombuffer(self.packed_rows, np.int32)


@dataclass(frozen=True, slots=True)
class Capacity:
    """The most rows that a tree serves, and that one of its subtrees does; and each arm's largest part."""

    of_tree: int
    of_subtree: int
    largest_part: Ints


def count(claim: NoTree, step: steps.Count) -> list[NoTree]:
    """A tree is a last node, or a first pull and a subtree for each part that the pull leaves.

    So there is none if no last node serves all the rows, and each arm leaves some part that no subtree
    serves. For a listed arm, that is its case. An arm that a symmetry maps to a listed one fares alike.
    """
    game = claim.game
    arms = step.arms or ()
    givers = step.replies or ()
    check_indices(arms, game.width, "arm")
    check_indices(givers, game.count, "row")
    check_same_length(arms, givers, '"arms" and "replies"')
    if claim.pulls < 0:
        return []
    served = served_by_a_last_node(claim)
    require(served < len(claim.rows), "one leaf serves all the rows")
    if claim.pulls == 0:
        return []

    open_arms = possible_first_arms(claim, capacity(claim, served))
    if step.symmetries is None:
        is_complete = set(open_arms) <= set(arms)
    else:
        leader = _orbits_of_arms(claim, step.symmetries)
        is_complete = {leader[arm] for arm in open_arms} <= {leader[arm] for arm in arms}
    require(is_complete, "an arm has no reply, and counting does not rule it out")
    return [_after_reply(claim, arm, giver) for arm, giver in zip(arms, givers, strict=True)]


def hard_sets(claim: NoTree, step: steps.HardSets) -> list[NoTree]:
    """Each case is some of the rows, which no subtree serves: a part that an arm leaves, or a listed set.

    An arm that has all the rows of a case in one part leaves a part that no subtree serves, since a tree for
    some rows serves any of them. Nor does a last node serve all the rows, as it would be such a subtree.
    """
    game = claim.game
    check_indices(step.arms, game.width, "arm")
    check_indices(step.replies, game.count, "row")
    check_same_length(step.arms, step.replies, '"arms" and "replies"')
    require(claim.pulls > 0, "a hard set says nothing where no pull is left")
    cases = [_after_reply(claim, arm, giver) for arm, giver in zip(step.arms, step.replies, strict=True)]
    own_rows = set(claim.rows.tolist())
    for rows in step.sets:
        require(own_rows.issuperset(rows), "a hard set has a row that is not left")
        cases.append(NoTree(game, np.array(sorted(set(rows)), np.int32).tobytes(), claim.pulls - 1))
    require(
        bool(cases) and all(case.packed_rows for case in cases), "there is no hard set, or one has no rows"
    )

    struck = 0
    for case in cases:
        struck |= game.arms_that_keep(case.packed_rows)
    if struck.bit_count() < game.width:
        open_arms = possible_first_arms(claim, capacity(claim, served_by_a_last_node(claim)))
        require(
            all(struck >> arm & 1 for arm in open_arms),
            "an arm keeps no hard set, and has room for its parts",
        )
    return cases


def served_by_a_last_node(claim: NoTree) -> int:
    """The most rows for which one arm is good; or one row, by naming it."""
    return max(1, int(claim.game.good[claim.rows].sum(axis=0, dtype=np.int32).max()))


def capacity(claim: NoTree, served: int) -> Capacity:
    """On fewer rows no count below is larger, so the same counts also bound a subtree."""
    largest_part, numbers_of_parts = claim.game.part_counts(claim.rows)
    most_parts = int(numbers_of_parts.max())
    removals = (len(claim.rows) - np.sort(largest_part)[: claim.pulls]).tolist()
    of_tree = _room(claim.game, served, most_parts, removals)
    of_subtree = _room(claim.game, served, most_parts, removals[:-1])
    return Capacity(of_tree, of_subtree, largest_part)


def _room(game: Game, served: int, most_parts: int, removals: list[int]) -> int:
    """The most rows that a tree serves, if its pulls remove at most these many, in falling order.

    Follow the path that takes each arm's largest part. The last node serves what is left at its end. What a
    pull removes from the path is done, or is served by that pull's other subtrees, which are smaller near
    the end. So the room is largest if the arms that remove least come last.
    """
    room = served
    full_subtree = served
    for removal in reversed(removals):
        beside_the_path = (most_parts - 1) * full_subtree
        if game.ends_at_a_good_pull:
            beside_the_path += served
        room += min(removal, beside_the_path)
        full_subtree = min(game.count, full_subtree + beside_the_path)
    return room


def possible_first_arms(claim: NoTree, room: Capacity) -> list[int]:
    """The arms that counting does not rule out. One whose part is all the rows only wastes a pull."""
    count = len(claim.rows)
    if room.of_tree < count:
        return []
    fits = room.largest_part <= min(room.of_subtree, count - 1)
    arms: list[int] = np.flatnonzero(fits).tolist()
    return arms


def _after_reply(claim: NoTree, arm: int, giver: int) -> NoTree:
    """The claim about the rows that are not done, and reply to the arm as the row `giver` does."""
    rows = claim.rows
    parts = claim.game.parts[rows, arm]
    is_in_part = (parts == claim.game.parts[giver, arm]) & (parts != DONE)
    return NoTree(claim.game, rows[is_in_part].tobytes(), claim.pulls - 1)


def _orbits_of_arms(claim: NoTree, symmetries: steps.Symmetries) -> list[int]:
    """Arms that are equal on these rows share an orbit. The symmetries permute the first of each kind."""
    game = claim.game
    rows = claim.rows
    # A cell's code holds whether it is good and, unless the row is then done, its reply.
    shown = np.where(game.parts[rows] == DONE, 0, game.replies[rows].astype(np.int64) + 2)
    codes = (2 * shown + game.good[rows]).astype(np.int32)
    first_with: dict[bytes, int] = {}
    first_of_kind = []
    for arm, column in enumerate(np.ascontiguousarray(codes.T)):
        first_of_kind.append(first_with.setdefault(column.tobytes(), arm))
    firsts = list(first_with.values())
    leader = orbits(codes[:, firsts], firsts, symmetries)
    return [leader[first] for first in first_of_kind]


def adversary(claim: NoTree, step: steps.Adversary) -> list[NoCover]:
    """Fix one reply to each arm, and follow the tree's path for those replies.

    Each row either leaves the path at an arm where it replies otherwise, or is served on the path. So the
    path's arms and the last node's arm are a cover. A last node that names a row has no arm, but it serves
    that one row.
    """
    game = claim.game
    check_indices(step.replies, game.count, "row")
    check_same_length(step.replies, range(game.width), '"replies" and the arms')
    fixed_parts = game.parts[list(step.replies), np.arange(game.width)]
    settles = Matrix(Dense((game.parts != fixed_parts) | game.good))
    if game.last_node is LastNode.NAMES_THE_ROW:
        return [NoCover.at_start(settles, claim.rows, claim.pulls, spare=1)]
    return [NoCover.at_start(settles, claim.rows, claim.pulls + 1)]
