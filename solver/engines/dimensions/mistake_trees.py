"""The deepest complete tree of arms whose every path some row follows. One search finds it, or the proof."""

from dataclasses import dataclass, replace
from typing import TypeAlias

from banditdim.formulations.bitsets import everything, first
from banditdim.solver.documents import steps
from banditdim.solver.engines.tree.nodes import Node, pull
from banditdim.solver.results.proofs import FalseBound, ProofStep
from banditdim.solver.search.anytime import Search
from banditdim.solver.search.budget import Budget

Sides: TypeAlias = list[tuple[int, int]]
"""For each arm, the rows that are 0 and those that are 1."""

_TreeOrProof: TypeAlias = Node | ProofStep | None


@dataclass(frozen=True)
class MistakeTree:
    """The children of a node are under 0 and 1."""

    tree: Node
    upper: int

    @property
    def lower(self) -> int:
        return self.tree.depth


def search_mistake_tree(sides: Sides, count: int, budget: Budget) -> Search[MistakeTree]:
    best = MistakeTree(Node(0), min(len(sides), count.bit_length() - 1))
    yield best
    search = _DepthFirst(sides, count, budget, is_proving=False)
    while isinstance(tree := search.from_the_start(best.lower + 1), Node):
        best = replace(best, tree=tree)
        yield best
    yield replace(best, upper=best.lower)


def refute_deeper_tree(sides: Sides, count: int, most: int, budget: Budget) -> ProofStep | None:
    found = _DepthFirst(sides, count, budget, is_proving=True).from_the_start(most + 1)
    if isinstance(found, Node):
        raise FalseBound
    return found


class _DepthFirst:
    def __init__(self, sides: Sides, count: int, budget: Budget, is_proving: bool) -> None:
        self._sides = sides
        self._count = count
        self._budget = budget
        self._is_proving = is_proving
        self._known: dict[tuple[int, int], _TreeOrProof] = {}

    def from_the_start(self, depth: int) -> _TreeOrProof:
        return self._remembered(everything(self._count), list(range(len(self._sides))), depth)

    def _remembered(self, rows: int, arms: list[int], depth: int) -> _TreeOrProof:
        if depth == 0:
            return Node(first(rows))
        if (rows, depth) not in self._known:
            self._budget.check()
            if len(self._known) * (300 + self._count // 8) > self._budget.strategy.cache_bytes:
                self._known.clear()
            found = self._search(rows, arms, depth)
            self._known[rows, depth] = found
        return self._known[rows, depth]

    def _search(self, rows: int, arms: list[int], depth: int) -> _TreeOrProof:
        smaller_side = {}
        for arm in arms:
            zeros, ones = self._sides[arm]
            smaller_side[arm] = min((rows & zeros).bit_count(), (rows & ones).bit_count())
        splitting = sorted((arm for arm in arms if smaller_side[arm] > 0), key=lambda arm: -smaller_side[arm])

        refuted = []
        labels = []
        cases = []
        for arm in splitting:
            # A complete tree has a different row at each of its leaves.
            if smaller_side[arm] < 2 ** (depth - 1):
                break
            parts = [rows & side for side in self._sides[arm]]
            children = {}
            for label in sorted((0, 1), key=lambda label: parts[label].bit_count()):
                child = self._remembered(parts[label], splitting, depth - 1)
                if not isinstance(child, Node):
                    refuted.append(arm)
                    labels.append(label)
                    cases.append(child)
                    break
                children[label] = child
            if len(children) == 2:
                return pull(arm, children)
        if not refuted or not self._is_proving:
            return None
        return ProofStep(steps.Count(arms=tuple(refuted), labels=tuple(labels)), cases)
