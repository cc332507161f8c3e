"""No decision tree is so shallow."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from banditdim.instances.arrays import Bools, Ints
from banditdim.solver.verify.faults import require
from banditdim.solver.verify.refutations.covers import Matrix, NoCover
from banditdim.solver.verify.refutations.steps import Claim, Claims, Step, orbits, wholes


class Game:
    """A tree's last node pulls a good arm, names one, or names the only row left.

    Each arm's replies are numbered from 1. A row that is done once the arm is pulled has 0.
    """

    def __init__(self, replies: Ints, good: Bools, last: Literal["pull", "name", "identify"]) -> None:
        self.good, self.last = good, last
        self.count, self.width = replies.shape
        numbered = [np.unique(column, return_inverse=True)[1].astype(np.int32) + 1 for column in replies.T]
        self.replies, self.ranks = np.column_stack(numbered) * ~(good & (last == "pull")), replies
        self.kinds = int(self.replies.max()) + 2


@dataclass(frozen=True)
class NoTree(Claim):
    """No tree with so many `pulls` before its last node serves the `rows`."""

    rules = ("count", "adversary")

    game: Game = field(repr=False)
    rows: bytes
    pulls: int

    @classmethod
    def of(cls, game: Game, rows: Ints, pulls: int) -> "NoTree":
        return cls(game, rows.astype(np.int32).tobytes(), min(pulls, game.width))

    @property
    def places(self) -> Ints:
        return np.frombuffer(self.rows, np.int32)

    def count(self, step: Step) -> Claims:
        """Each arm leaves a part that counting rules out, or has a reply in the step, or is alike to one that
        has.
        """
        game, rows = self.game, self.places
        served = max(1, int(game.good[rows].sum(axis=0).max()))
        require(self.pulls < 0 or served < len(rows), "one last node serves all the rows")
        if self.pulls <= 0:
            return
        replies = game.replies[rows]
        offsets = np.arange(game.width) * game.kinds
        sizes = np.bincount((replies + offsets).ravel(), minlength=game.width * game.kinds).reshape(
            game.width, -1
        )
        largest, widest = sizes[:, 1:].max(axis=1), int(np.count_nonzero(sizes[:, 1:], axis=1).max())
        removed = (len(rows) - np.sort(largest)[: self.pulls]).tolist()
        arms, givers = wholes(step.get("arms", ()), game.width), wholes(step.get("replies", ()), game.count)
        if self._room(served, widest, removed) >= len(rows):
            # An arm that leaves all the rows only wastes a pull.
            fitting = (
                (largest <= min(len(rows) - 1, self._room(served, widest, removed[:-1])))
                .nonzero()[0]
                .tolist()
            )
            if "symmetries" in step:
                orbit_of = self._orbits(step["symmetries"])
                fitting, arms_done = [orbit_of[arm] for arm in fitting], [orbit_of[arm] for arm in arms]
            else:
                arms_done = arms
            require(set(fitting) <= set(arms_done), "an arm has no reply, and counting does not rule it out")
        for arm, giver in zip(arms, givers, strict=True):
            part = rows[replies[:, arm] == game.replies[giver, arm]]
            yield NoTree(game, part.tobytes(), self.pulls - 1)

    def _room(self, served: int, widest: int, removed: list[int]) -> int:
        """The most rows under a tree whose pulls remove at most these many, in falling order.

        Follow each arm's commonest reply. What a pull removes must fit in its other subtrees, which are
        smaller near the end. So the most is held if the arms that remove least come last.
        """
        held = subtree = served
        for most in reversed(removed):
            aside = served * (self.game.last == "pull") + (widest - 1) * subtree
            held, subtree = held + min(most, aside), min(self.game.count, subtree + aside)
        return held

    def _orbits(self, symmetries: list[list[list[int]]]) -> list[int]:
        """Arms that are equal on these rows are alike, and symmetries permute the first of each kind."""
        rows, game, first = self.places, self.game, dict[bytes, int]()
        cells = 2 * (game.ranks[rows].astype(np.int32) + 2) * (game.replies[rows] > 0) + game.good[rows]
        stands_for = [first.setdefault(column.tobytes(), arm) for arm, column in enumerate(cells.T.copy())]
        distinct = np.array(list(first.values()))
        orbit_of = orbits(lambda: cells[:, distinct], distinct, symmetries)
        return [orbit_of[arm] for arm in stands_for]

    def adversary(self, step: Step) -> Claims:
        """Against one fixed reply to each arm, the arms on a path must rule out or serve the rows."""
        game, givers = self.game, wholes(step["replies"], self.game.count)
        given = game.replies[givers, np.arange(game.width)]
        settles = Matrix((game.replies != given) | game.good)
        if game.last == "identify":
            yield NoCover.of(settles, self.places, self.pulls, spare=1)
        else:
            yield NoCover.of(settles, self.places, self.pulls + 1)
