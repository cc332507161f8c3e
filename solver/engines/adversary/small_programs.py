"""The small LPs of the search on decided arms: the kernels' arrays, and their results as values."""

import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import compress
from typing import NamedTuple, TypeAlias

import numpy as np

from banditdim.formulations.problems import Adversary
from banditdim.instances.arrays import Bools, Floats, Ints, Whole
from banditdim.instances.table.scale import MISSING
from banditdim.solver.documents.steps import ArmWeights
from banditdim.solver.engines.tree.partitions import as_kernel_codes, reply_codes
from banditdim.solver.kernels import dual_simplex, haystack_arms, haystacks
from banditdim.solver.kernels.dual_simplex import NONE, SLOTS
from banditdim.solver.kernels.haystacks import GOOD, LONGEST_CHAIN, Claim
from banditdim.solver.kernels.running import Runner
from banditdim.solver.search.budget import Budget, Effort

_ARMS_AT_ONCE = 256


@dataclass(frozen=True, slots=True)
class Basis:
    """The arms that are constraints, with their replies; a mask of those that are `tight`; and basic rows."""

    arms: tuple[int, ...] = ()
    replies: tuple[int, ...] = ()
    tight: int = 0
    rows: tuple[int, ...] = ()

    def adding(self, arm: int, reply: int) -> "Basis":
        return Basis((*self.arms, arm), (*self.replies, reply), self.tight, (*self.rows, NONE))

    def without_slack(self, most: int) -> "Basis":
        """Without the first few of the arms that are not tight."""
        slots = range(len(self.arms))
        dropped = [slot for slot in slots if not self.tight >> slot & 1][:most]
        kept = [slot for slot in slots if slot not in dropped]
        rows = [row for row in self.rows if row != NONE]
        return Basis(
            arms=tuple(self.arms[slot] for slot in kept),
            replies=tuple(self.replies[slot] for slot in kept),
            tight=sum((self.tight >> slot & 1) << place for place, slot in enumerate(kept)),
            rows=(*rows, *[NONE] * (len(kept) - len(rows))),
        )


Closing: TypeAlias = tuple[int, ArmWeights]
"""Weights, after the last k that they rule out."""


class Children(NamedTuple):
    """For each usable reply of an arm: a row that gives it, and the least k that its LP leaves open.

    `open_places` are those of the replies that leave some k open, the hardest last.
    """

    replies: list[int]
    givers: list[int]
    first_open: list[int]
    open_places: list[int]


class SmallPrograms:
    """Each method after `relax` speaks of the node that was last relaxed."""

    def __init__(self, problem: Adversary, budget: Budget) -> None:
        self.count, self.width = problem.good.shape
        self._effort = Effort(math.inf, budget)
        # What a good cell shows does not count, so arms that differ only there get the same codes.
        shown = np.where(problem.good, MISSING, problem.replies)
        codes = as_kernel_codes(reply_codes(shown, problem.good, budget))
        first_codes = _first_codes(problem, codes, budget)
        self.table = haystacks.Table(
            codes=codes,
            codes_by_arm=_transposed(codes, budget),
            first_codes=first_codes,
            is_banned=np.zeros(first_codes.shape, bool),
            is_decided=np.zeros(self.width, bool),
        )
        replies = first_codes.shape[1]
        self._node = _empty_node(self.count)
        self._found = _empty_certificates(1)
        self._children = haystacks.Children(_ints(replies), _ints(replies), _empty_certificates(replies))
        lp = _empty_program(self.count)
        scratch = _empty_scratch(self.count, replies)
        claim = Claim(1, 1, 1, 1)
        variant = codes.dtype
        self._relaxing = Runner(
            haystacks.relax,
            (self.table, self._node, lp, self._found, scratch),
            haystacks.Relaxing(claim, 0, 0),
            stride=30 * self.count,
            variant=variant,
        )
        self._bounding = Runner(
            haystacks.bound_children,
            (self.table, self._node, lp, _empty_program(self.count), self._children, scratch),
            haystacks.Bounding(claim, 0, 0, 0),
            stride=30 * self.count,
            variant=variant,
        )
        self._picking = Runner(
            haystack_arms.pick_arm,
            (self.table, self._node, lp, _picking_scratch(codes, replies)),
            haystack_arms.Picking(1, False, NONE),
            stride=100 * self.width,
            variant=variant,
            interpreted_cost=haystack_arms.INTERPRETED_COST,
        )

    @property
    def work(self) -> int:
        return self._relaxing.work + self._bounding.work + self._picking.work

    @property
    def is_taken(self) -> Bools:
        """The rows that a set has to hold. The search changes this, and `is_allowed`, in place."""
        return self._node.is_taken

    @property
    def is_allowed(self) -> Bools:
        return self._node.is_allowed

    @property
    def amounts(self) -> Floats:
        return self._node.amounts

    def relax(self, claim: Claim, basis: Basis) -> tuple[int, Basis]:
        """The least k that the LP leaves open, and the basis at which it ends."""
        size = len(basis.arms)
        node = self._node
        node.arms[:size] = basis.arms
        node.replies[:size] = basis.replies
        node.basic_rows[:size] = basis.rows
        self._relaxing.position = haystacks.Relaxing(claim, size, basis.tight)
        self._relaxing.run(self._effort)
        rows = tuple(node.basic_rows[:size].tolist())
        return int(self._found.first_open[0]), Basis(
            basis.arms, basis.replies, self._relaxing.position.tight, rows
        )

    def overloaded_arm(self, k: int, has_bans: bool) -> int | None:
        self._picking.position = haystack_arms.Picking(k, has_bans, NONE)
        self._picking.run(self._effort)
        arm = self._picking.position.arm
        return None if arm == NONE else arm

    def children(self, claim: Claim, arm: int) -> Children:
        self._bounding.position = haystacks.Bounding(claim, arm, GOOD, 0)
        self._bounding.run(self._effort)
        count = self._bounding.position.children
        found = self._children.certificates
        first_open = found.first_open[:count]
        places = (first_open <= claim.most_k).nonzero()[0]
        hardness = found.excesses[places] / first_open[places]
        return Children(
            self._children.replies[:count].tolist(),
            self._children.givers[:count].tolist(),
            first_open.tolist(),
            places[hardness.argsort(kind="stable")].tolist(),
        )

    def closings(self, arms: tuple[int, ...], child: int | None = None) -> list[Closing]:
        """The certificates of the node, or of its child at a place, which has these arms as constraints."""
        found = self._found if child is None else self._children.certificates
        place = child or 0
        closings = []
        for link in range(found.lengths[place]):
            weights = found.weights[place, link, : len(arms)].tolist()
            rule = ArmWeights(
                unit=int(found.units[place, link]),
                arms=tuple(compress(arms, weights)),
                weights=tuple(compress(weights, weights)),
            )
            closings.append((int(found.last_closed[place, link]), rule))
        return closings

    def loads(self, arms: Ints, replies: Ints) -> Floats:
        """How much of the LP's point each of these replies settles."""
        rows = np.flatnonzero(self.amounts)
        codes = self.table.codes[rows[:, None], arms]
        is_left = (self.table.first_codes[arms, replies] <= codes) & (codes <= replies)
        return np.asarray(self.amounts[rows] @ ~is_left)

    def ratio_of(self, rows: Ints) -> Fraction:
        """|G| / k(G), in whole numbers."""
        codes = self.table.codes[rows]
        most_left = np.zeros(self.width, np.int64)
        arms = np.arange(self.width)
        for replies in codes:
            is_left = (self.table.first_codes[arms, replies] <= codes) & (codes <= replies)
            np.maximum(most_left, is_left.sum(axis=0) * (replies != GOOD), out=most_left)
        return Fraction(len(rows), len(rows) - int(most_left.min()))


def _first_codes(problem: Adversary, codes: Whole, budget: Budget) -> Whole:
    arms = codes.shape[1]
    first_codes = np.tile(np.arange(int(codes.max()) + 1, dtype=codes.dtype), (arms, 1))
    if problem.lowest is None:
        return first_codes
    for arm in range(arms):
        budget.check()
        rows = np.flatnonzero(~problem.good[:, arm])
        values, firsts = np.unique(problem.replies[rows, arm], return_index=True)
        own_codes = codes[rows[firsts], arm]
        first_codes[arm, own_codes] = own_codes[values.searchsorted(problem.lowest[values])]
    return first_codes


def _transposed(codes: Whole, budget: Budget) -> Whole:
    """In blocks, which stay in the processor's cache."""
    by_arm = np.empty(codes.shape[::-1], codes.dtype)
    for start in range(0, len(by_arm), _ARMS_AT_ONCE):
        budget.check()
        by_arm[start : start + _ARMS_AT_ONCE] = codes[:, start : start + _ARMS_AT_ONCE].copy().T
    return by_arm


def _ints(*shape: int) -> Ints:
    return np.zeros(shape, np.int64)


def _empty_node(count: int) -> haystacks.Node:
    return haystacks.Node(
        arms=_ints(SLOTS),
        replies=_ints(SLOTS),
        basic_rows=_ints(SLOTS),
        is_taken=np.zeros(count, bool),
        is_allowed=np.ones(count, bool),
        masks=_ints(count),
        groups=_ints(count),
        amounts=np.zeros(count),
    )


def _empty_certificates(count: int) -> haystacks.Certificates:
    return haystacks.Certificates(
        lengths=_ints(count),
        first_open=_ints(count),
        excesses=np.zeros(count),
        last_closed=_ints(count, LONGEST_CHAIN),
        units=_ints(count, LONGEST_CHAIN),
        weights=_ints(count, LONGEST_CHAIN, SLOTS),
    )


def _empty_program(rows: int) -> dual_simplex.Program:
    columns = SLOTS + rows
    return dual_simplex.Program(
        sizes=_ints(2),
        masks=_ints(columns),
        lows=np.zeros(columns),
        highs=np.zeros(columns),
        reduced_costs=np.zeros(columns),
        sides=np.zeros(columns),
        basis=_ints(SLOTS),
        values=np.zeros(SLOTS),
        inverse=np.zeros((SLOTS, SLOTS)),
        room=np.zeros(SLOTS),
    )


def _empty_scratch(rows: int, replies: int) -> haystacks.Scratch:
    columns = SLOTS + rows
    simplex = dual_simplex.Scratch(
        byte_sums=np.zeros(8 * 256),
        pivot_row=np.zeros(columns),
        pivot_column=np.zeros(SLOTS),
        candidates=_ints(columns),
        ratios=np.zeros(columns),
        duals=np.zeros(SLOTS),
    )
    return haystacks.Scratch(
        simplex=simplex,
        whole_byte_sums=_ints(8 * 256),
        whole_weights=_ints(SLOTS),
        group_at_hash=_ints(2 << rows.bit_length()),
        first_rows=_ints(columns),
        left_lows=np.zeros(columns),
        left_highs=np.zeros(columns),
        starts=_ints(replies + 1),
        sorted_rows=_ints(rows),
    )


def _picking_scratch(codes: Whole, replies: int) -> haystack_arms.Scratch:
    count, arms = codes.shape
    most = haystack_arms.HEAVY_ROWS
    return haystack_arms.Scratch(
        rows=_ints(most),
        costs=np.zeros(most),
        weights=np.zeros(most, np.int16),
        codes=np.zeros((most, arms), codes.dtype),
        agreeing=np.zeros(arms, np.int16),
        scores=np.zeros(arms, np.int32),
        support=_ints(count),
        amount_by_code=np.zeros(replies),
    )
