"""The way from numbered rows and arms back to the user's names."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np

from banditdim.formulations.problems import Goal
from banditdim.instances.table.ranked import RankedTable
from banditdim.solver.engines.tree.nodes import Node, pull
from banditdim.solver.results.evidence import Part, Shares
from banditdim.solver.results.witness import Evidence, Tree
from banditdim.solver.search.recursion import Recursion, trampoline
from banditdim.solver.search.weights import Weights, shares_of
from banditdim.solver.symmetry import PermutationGroup


@dataclass(frozen=True)
class Names:
    table: RankedTable

    def arms(self, columns: Iterable[int]) -> tuple[str, ...]:
        return tuple(self.table.arms[column] for column in columns)

    def functions(self, rows: Iterable[int]) -> tuple[str, ...]:
        return tuple(self.table.functions[row] for row in rows)

    def around(self, row: int, evidence: Evidence | None = None) -> Part:
        return Part(function=self.table.functions[row], evidence=evidence)

    def arm_weights(self, weights: Weights) -> Shares:
        return dict(zip(self.arms(weights), shares_of(weights.values()), strict=True))

    def function_weights(self, weights: Weights, unit: int | None = None) -> Shares:
        """They sum to 1, or else are in the `unit`."""
        return dict(zip(self.functions(weights), shares_of(weights.values(), unit), strict=True))

    def permutations(self, group: PermutationGroup) -> tuple[tuple[tuple[str, ...], ...], ...]:
        """A few with the group's orbits on the arms, each as its cycles."""
        permutations = group.cycles(np.arange(len(self.table.arms)))
        return tuple(tuple(self.arms(cycle) for cycle in cycles) for cycles in permutations)

    def tree(self, root: Node, goal: Goal, label: Callable[[int, int], str] | None = None) -> Tree:
        """`label` gives the text of a branch from its arm and its number, if that is not a reply's code."""
        table = self.table
        reply = cache(table.reply)

        def named(node: Node) -> Recursion[Tree]:
            if node.depth == 0 and goal is Goal.IDENTIFY:
                return Tree(function=table.functions[node.choice])
            if node.depth == 0:
                return Tree(answer=table.arms[node.choice])
            replies = {}
            for code in sorted(node.children, reverse=table.minimize and not table.has_labels):
                text = reply(code) if label is None else label(node.choice, code)
                replies[text] = yield named(node.children[code])
            return Tree(table.arms[node.choice], replies)

        return trampoline(named(root))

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
