"""Keys: trees for a table with sets of labels or classes.

A panel and a greedy key bound the depth from above.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from banditdim.formulations.conflicts import Conflicts
from banditdim.formulations.problems import Goal
from banditdim.solver.documents import steps
from banditdim.solver.engines.cover.panels import search_panel
from banditdim.solver.engines.tree.nodes import Node, pull
from banditdim.solver.engines.tree.search import TreeAnswer
from banditdim.solver.kernels import keys as kernel
from banditdim.solver.kernels.keys import NONE, OPEN, Position
from banditdim.solver.kernels.running import Outcome, Runner
from banditdim.solver.kernels.words import Words, packed, words_for
from banditdim.solver.results.proofs import FalseBound, ProofStep, ProofTooLong
from banditdim.solver.search.anytime import Search, least
from banditdim.solver.search.budget import Budget, Effort, Undecided
from banditdim.solver.search.recursion import Recursion, trampoline

LEAF = Node(NONE)
"""What a leaf names is worked out when the tree is played. A branch is the number of a label on its arm."""

_FIRST_SETS = 1024
_CASES_FOR_A_SET = 8


def search_key(conflicts: Conflicts, budget: Budget, known_lower: int) -> Search[TreeAnswer]:
    best = TreeAnswer(Goal.IDENTIFY, 0, tuple(range(conflicts.width)))
    yield best
    if len(conflicts.unsettled((), 1)) == 0:
        yield best.with_tree(LEAF)
        return
    best = best.with_lower(1)
    search = KeySearch(conflicts, budget)
    with suppress(Undecided):
        best = best.with_tree(search.greedy())
    yield best
    if best.tree is None:
        for panel in search_panel(conflicts, None, budget, is_quick=True):
            best = replace(best, arms=panel.columns)
            yield best

    def test(answer: TreeAnswer, depth: int, effort: Effort) -> TreeAnswer:
        tree = search.within(depth, effort)
        return answer.with_lower(depth + 1) if tree is None else answer.with_tree(tree)

    yield from least(best, test, budget, known_lower)


class KeySearch:
    """If it `keeps_all`, no hard set is forgotten, so that they can be listed as a proof."""

    def __init__(self, conflicts: Conflicts, budget: Budget, keeps_all: bool = False) -> None:
        self._conflicts = conflicts
        self._budget = budget
        self._keeps_all = keeps_all
        self._table = _table_of(conflicts, budget)
        self._all_rows = packed(np.ones((1, conflicts.count), bool))[0]
        arms, labels, row_words = self._table.rows_with.shape
        self._scratch = kernel.Scratch(
            members=np.zeros(conflicts.count, np.int64),
            chosen=np.zeros(row_words, np.uint64),
            part=np.zeros(row_words, np.uint64),
            arms=np.zeros(words_for(arms), np.uint64),
            pairs_together=np.zeros((arms, labels), np.int64),
        )
        self._most_sets = max(
            _FIRST_SETS, budget.strategy.cache_bytes // (8 * (row_words + words_for(arms) + 10))
        )
        self._stride = 10 * conflicts.count + 200 * arms
        self._set_up(1)

    def _set_up(self, depth: int) -> None:
        self._frames = _empty_frames(self._table, depth)
        self._store = _empty_store(self._table, _FIRST_SETS, depth, self._budget.strategy.recent_hard_sets)
        self._runner = self._runner_from(Position(0, 0, OPEN))

    def _runner_from(self, position: Position) -> Runner[Position]:
        return Runner(
            kernel.fit, (self._table, self._frames, self._store, self._scratch), position, self._stride
        )

    def greedy(self) -> Node:
        """It is `Undecided` if it grows too large."""
        frames = _empty_frames(self._table, 1)
        runner = Runner(
            kernel.pick_greedily, (self._table, frames, self._scratch), Position(0, 0, OPEN), self._stride
        )
        nodes = Effort(self._budget.strategy.key_nodes, self._budget)

        def arm_for(rows: Words, _: int) -> int:
            nodes.spend(1)
            frames.rows[0] = rows
            runner.run(Effort(math.inf, self._budget))
            return int(frames.arm[0])

        return self._built(arm_for, 0)

    def within(self, depth: int, effort: Effort) -> Node | None:
        """A key of at most this depth, which is 1 or more; or None if there is none."""
        if self._verdict(self._all_rows, depth, effort) != kernel.FITS:
            return None

        def arm_for(rows: Words, pulls: int) -> int:
            """A part gets as few pulls as it needs, if that is one or none."""
            if pulls == 0 or not self._has_a_conflict(rows):
                return NONE
            for tried in (1, pulls):
                if self._verdict(rows, tried, Effort(math.inf, self._budget)) == kernel.FITS:
                    break
            return int(self._frames.arm[0])

        return self._built(arm_for, depth)

    def _has_a_conflict(self, rows: Words) -> bool:
        return bool((self._table.conflicts[_members(rows)] & rows).any())

    def _built(self, arm_for: Callable[[Words, int], int], depth: int) -> Node:
        def subtree(rows: Words, pulls: int) -> Recursion[Node]:
            arm = arm_for(rows, pulls)
            if arm == NONE:
                return LEAF
            children = {}
            parts = self._table.rows_with[arm] & rows
            for label in np.flatnonzero(parts.any(axis=1)).tolist():
                children[label] = yield subtree(parts[label], pulls - 1)
            return pull(arm, children)

        return trampoline(subtree(self._all_rows, depth))

    def _verdict(self, rows: Words, pulls: int, effort: Effort) -> int:
        if pulls >= len(self._frames.arm):
            self._set_up(pulls)
        self._frames.rows[0] = rows
        self._runner.position = Position(pulls, 0, OPEN)
        while self._runner.run(effort) is Outcome.FULL:
            self._make_room()
        return self._runner.position.verdict

    def _make_room(self) -> None:
        """Once the store may grow no more, it keeps only the sets that are in use, without their cases."""
        old = self._store
        size = min(4 * len(old.rows), self._most_sets)
        self._store = store = _empty_store(self._table, size, len(old.stored) - 1, old.recent.shape[1])
        if size > len(old.rows):
            for old_array, new_array in zip(old, store, strict=True):
                new_array[: len(old_array)] = old_array
        elif self._keeps_all:
            raise ProofTooLong
        else:
            self._keep_sets_in_use(old)
        self._runner = self._runner_from(self._runner.position)

    def _keep_sets_in_use(self, old: kernel.Store) -> None:
        """Those of the frames, and the one that the search has just come back with."""
        position = self._runner.position
        frames = self._frames
        cases = [frames.cases[depth, : frames.case_count[depth]] for depth in range(position.depth + 1)]
        kept = np.unique(np.concatenate([*cases, [max(0, position.verdict)]]))
        self._store.rows[: len(kept)] = old.rows[kept]
        self._store.keeping_arms[: len(kept)] = old.keeping_arms[kept]
        self._store.sizes[kernel.SETS] = len(kept)
        for own in cases:
            own[:] = kept.searchsorted(own)
        if position.verdict >= 0:
            self._runner.position = position._replace(verdict=int(kept.searchsorted(position.verdict)))

    def refutation(self, depth: int) -> ProofStep:
        """Each hard set is a step, whose cases are the sets that it is the union of."""
        root = self._verdict(self._all_rows, depth, Effort(math.inf, self._budget))
        if root == kernel.FITS:
            raise FalseBound
        store = self._store
        rows_of: dict[int, tuple[int, ...]] = {}
        step_of: dict[tuple[tuple[int, ...], int], ProofStep] = {}

        def rows(hard: int) -> tuple[int, ...]:
            if hard not in rows_of:
                rows_of[hard] = tuple(_members(store.rows[hard]))
            return rows_of[hard]

        def proved(hard: int, pulls: int) -> Recursion[ProofStep]:
            key = (rows(hard), pulls)
            if key not in step_of:
                self._budget.check()
                cases = store.cases[store.case_starts[hard] : store.case_starts[hard + 1]].tolist()
                proofs = []
                for case in cases:
                    proofs.append((yield proved(case, pulls - 1)))
                rule = steps.HardSets(sets=tuple(map(rows, cases))) if cases else steps.Count(rows=rows(hard))
                step_of[key] = ProofStep(rule, proofs)
            return step_of[key]

        return trampoline(proved(root, depth))


def _members(rows: Words) -> list[int]:
    members: list[int] = np.unpackbits(rows.view(np.uint8), bitorder="little").nonzero()[0].tolist()
    return members


def _table_of(conflicts: Conflicts, budget: Budget) -> kernel.Table:
    count, arms = conflicts.count, conflicts.width
    by_arm = []
    for arm in range(arms):
        budget.check()
        by_arm.append(packed(conflicts.replies_to(arm)[1]))
    labels = max(map(len, by_arm))
    rows_with = np.zeros((arms, labels, words_for(count)), np.uint64)
    for arm, own in enumerate(by_arm):
        rows_with[arm, : len(own)] = own
    arms_with = np.zeros((count, labels, words_for(arms)), np.uint64)
    for label in range(labels):
        budget.check()
        shows = np.unpackbits(rows_with[:, label].view(np.uint8), axis=1, count=count, bitorder="little")
        arms_with[:, label] = packed(shows.view(bool).T)
    return kernel.Table(_conflict_sets(conflicts), rows_with, arms_with, packed(np.ones((1, arms), bool))[0])


def _conflict_sets(conflicts: Conflicts) -> Words:
    sets = np.concatenate([packed(conflicts.classes[None] != own) for own in conflicts.classes.tolist()])
    for pairs in conflicts.together(range(conflicts.width)):
        for one, other in (pairs.T, pairs.T[::-1]):
            np.bitwise_xor.at(sets, (one, other >> 6), np.uint64(1) << (other & 63).astype(np.uint64))
    return sets


def _empty_frames(table: kernel.Table, depth: int) -> kernel.Frames:
    arms, _, row_words = table.rows_with.shape
    depths = depth + 1
    return kernel.Frames(
        rows=np.zeros((depths, row_words), np.uint64),
        open_arms=np.zeros((depths, words_for(arms)), np.uint64),
        scores=np.zeros((depths, arms), np.int64),
        worst_labels=np.zeros((depths, arms), np.int64),
        arm=np.zeros(depths, np.int64),
        parts_done=np.zeros(depths, np.int64),
        cases=np.zeros((depths, arms), np.int64),
        case_count=np.zeros(depths, np.int64),
    )


def _empty_store(table: kernel.Table, sets: int, depth: int, ring: int) -> kernel.Store:
    arms, _, row_words = table.rows_with.shape
    sets = max(sets, 2 * arms * (depth + 1))
    return kernel.Store(
        sizes=np.zeros(2, np.int64),
        rows=np.zeros((sets, row_words), np.uint64),
        keeping_arms=np.zeros((sets, words_for(arms)), np.uint64),
        case_starts=np.zeros(sets + 1, np.int64),
        cases=np.zeros(_CASES_FOR_A_SET * sets, np.int64),
        stored=np.zeros(depth + 1, np.int64),
        recent=np.zeros((depth + 1, ring), np.int64),
        recent_rows=np.zeros((depth + 1, ring, row_words), np.uint64),
    )
