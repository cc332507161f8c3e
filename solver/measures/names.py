"""The way from numbered rows and arms back to the user's names."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np

from banditdim.formulations.conflicts import Conflicts
from banditdim.formulations.problems import Goal, OnRows
from banditdim.instances.arrays import Ints
from banditdim.instances.table.ranked import RankedTable
from banditdim.solver.documents import witnesses
from banditdim.solver.documents.values import Shares, fields_of
from banditdim.solver.engines.tree.nodes import Node, pull
from banditdim.solver.results.witness import Tree
from banditdim.solver.search.recursion import Recursion, trampoline
from banditdim.solver.search.weights import Weights, shares_of
from banditdim.solver.symmetry import PermutationGroup

_NESTING = 100
"""JSON readers refuse deep nesting, so a tree is cut into pieces of this depth."""


@dataclass(frozen=True)
class Names:
    table: RankedTable

    def arms(self, columns: Iterable[int]) -> tuple[str, ...]:
        return tuple(self.table.arms[column] for column in columns)

    def functions(self, rows: Iterable[int]) -> tuple[str, ...]:
        return tuple(self.table.functions[row] for row in rows)

    def arm_weights(self, weights: Weights) -> Shares:
        return dict(zip(self.arms(weights), shares_of(weights.values()), strict=True))

    def function_weights(self, weights: Weights, unit: int | None = None) -> Shares:
        """They sum to 1, or else are in the `unit`."""
        return dict(zip(self.functions(weights), shares_of(weights.values(), unit), strict=True))

    def weights_on_rows(self, problem: OnRows, weights: Weights, unit: int | None = None) -> Shares:
        """The same, for weights on the problem's own rows."""
        rows = problem.table_rows(np.array(list(weights), np.intp)).tolist()
        return self.function_weights(dict(zip(rows, weights.values(), strict=True)), unit)

    def permutations(self, group: PermutationGroup | None) -> witnesses.NamedSymmetries:
        """A few with the group's orbits on the arms, each as its cycles."""
        if not group:
            return ()
        permutations = group.cycles(np.arange(len(self.table.arms)))
        return tuple(tuple(self.arms(cycle) for cycle in cycles) for cycles in permutations)

    def tree(self, root: Node, goal: Goal, label: Callable[[int, int], str] | None = None) -> witnesses.Root:
        """`label` gives the text of a branch from its arm and its number, if that is not a reply's code."""
        table = self.table
        reply = cache(table.reply)
        subtrees: list[witnesses.Node] = []

        def named(node: Node, pulls_above: int) -> Recursion[witnesses.Node]:
            if node.depth == 0 and goal is Goal.IDENTIFY:
                return witnesses.Node(function=table.functions[node.choice])
            if node.depth == 0:
                return witnesses.Node(answer=table.arms[node.choice])
            replies = {}
            for code in sorted(node.children, reverse=table.minimize and not table.has_labels):
                text = reply(code) if label is None else label(node.choice, code)
                replies[text] = yield named(node.children[code], pulls_above + 1)
            return _pulling(table.arms[node.choice], replies, pulls_above, subtrees)

        top = trampoline(named(root, 0))
        return witnesses.Root(**fields_of(top), subtrees=tuple(subtrees))

    def key(
        self,
        root: Node,
        conflicts: Conflicts,
        rows: Ints,
        branch_of: Callable[[int, int, Ints], int] = lambda arm, label, rows: label,
    ) -> witnesses.Root:
        """The tree is played on the rows, so that each leaf can name all that is still possible.

        `branch_of` gives a child's number from the arm, the number of its label, and the rows that show it.
        """
        table = self.table
        replies_to = cache(conflicts.replies_to)
        subtrees: list[witnesses.Node] = []
        tasks_of: list[list[int]] = [[] for _ in table.functions]
        for task, row in enumerate(table.row_of.tolist()):
            tasks_of[row].append(task)

        def leaf(possible: Ints) -> witnesses.Node:
            tasks = sorted(task for row in possible.tolist() for task in tasks_of[row])
            classes = table.classes_as_read
            return witnesses.Node(
                functions=tuple(table.tasks[task] for task in tasks),
                classes=None if classes is None else tuple(sorted({classes[task] for task in tasks})),
            )

        def named(node: Node, possible: Ints, pulls_above: int) -> Recursion[witnesses.Node]:
            if node.depth == 0:
                return leaf(possible)
            labels, may_show = replies_to(node.choice)
            is_left = may_show[:, possible]
            replies = {}
            for label in np.flatnonzero(is_left.any(axis=1)).tolist():
                part = possible[is_left[label]]
                child = node.children[branch_of(node.choice, label, part)]
                replies[labels[label]] = yield named(child, part, pulls_above + 1)
            return _pulling(table.arms[node.choice], replies, pulls_above, subtrees)

        top = trampoline(named(root, rows, 0))
        return witnesses.Root(**fields_of(top), subtrees=tuple(subtrees))

    def numbered(self, root: Tree) -> Node:
        """The way back, for the pulls of a tree. Its leaves name nothing."""
        table = self.table

        @cache
        def codes_on(column: int) -> dict[str, int]:
            return {table.reply(code): code for code in np.unique(table.replies[:, column]).tolist()}

        def node_of(tree: Tree) -> Recursion[Node]:
            if tree.arm is None:
                return Node(0)
            column = table.column(tree.arm)
            children = {}
            for reply, subtree in tree.replies.items():
                children[codes_on(column)[reply]] = yield node_of(subtree)
            return pull(column, children)

        return trampoline(node_of(root))


def _pulling(
    arm: str, replies: dict[str, witnesses.Node], pulls_above: int, subtrees: list[witnesses.Node]
) -> witnesses.Node:
    """The node of a pull or, at a depth where the tree is cut, its place among the `subtrees`."""
    pulled = witnesses.Node(arm=arm, replies=replies)
    if pulls_above == 0 or pulls_above % _NESTING > 0:
        return pulled
    subtrees.append(pulled)
    return witnesses.Node(subtree=len(subtrees) - 1)
