"""No tree: no decision tree with so few pulls serves the rows."""

from dataclasses import dataclass, field
from enum import Enum, auto

import numpy as np

from banditdim.instances.arrays import Bools, Ints
from banditdim.solver.verify.faults import check_indices, check_same_length, require
from banditdim.solver.verify.incidence import Dense
from banditdim.solver.verify.rules.covers import Matrix, NoCover
from banditdim.solver.verify.rules.symmetries import orbits
from banditdim.solver.verify.schema import steps

DONE = 0
"""The part of a row for which the game is over once the arm is pulled."""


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
        self.parts = np.empty(replies.shape, np.int32)
        for arm in range(self.width):
            self.parts[:, arm] = 1 + np.unique(replies[:, arm], return_inverse=True)[1]
        if self.ends_at_a_good_pull:
            self.parts[good] = DONE
        self._stride = int(self.parts.max()) + 2
        self._offsets = np.arange(self.width) * self._stride

    def part_sizes(self, rows: Ints) -> Ints:
        """For each arm, how many of the rows are in each of its parts. Rows that are done are in none."""
        slots = self.parts[rows] + self._offsets
        sizes = np.bincount(slots.ravel(), minlength=self.width * self._stride)
        return sizes.reshape(self.width, self._stride)[:, DONE + 1 :]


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
    require(served < len(claim.rows), "one last node serves all the rows")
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


def served_by_a_last_node(claim: NoTree) -> int:
    """The most rows for which one arm is good; or one row, by naming it."""
    return max(1, int(claim.game.good[claim.rows].sum(axis=0).max()))


def capacity(claim: NoTree, served: int) -> Capacity:
    """On fewer rows no count below is larger, so the same counts also bound a subtree."""
    sizes = claim.game.part_sizes(claim.rows)
    largest_part = sizes.max(axis=1)
    most_parts = int(np.count_nonzero(sizes, axis=1).max())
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
