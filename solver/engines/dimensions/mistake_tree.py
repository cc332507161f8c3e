"""The deepest complete tree of arms whose every path some row follows."""

from dataclasses import dataclass, replace

from banditdim.formulations.bitsets import everything, first
from banditdim.solver.engines.tree.nodes import Node, pull
from banditdim.solver.search.anytime import Search
from banditdim.solver.search.budget import Budget


@dataclass(frozen=True)
class MistakeTree:
    """The children of a node are under 0 and 1."""

    tree: Node
    upper: int

    @property
    def lower(self) -> int:
        return self.tree.depth


def search_mistake_tree(sides: list[tuple[int, int]], count: int, budget: Budget) -> Search[MistakeTree]:
    """`sides` has, for each arm, the rows that are 0 and those that are 1."""
    yield (best := MistakeTree(Node(0), min(len(sides), count.bit_length() - 1)))
    known: dict[tuple[int, int], Node | None] = {}

    def grown(rows: int, arms: list[int], depth: int) -> Node | None:
        if depth == 0:
            return Node(first(rows))
        if (rows, depth) not in known:
            budget.check()
            if len(known) * (300 + count // 8) > budget.strategy.cache_bytes:
                known.clear()
            smaller = {arm: min((rows & side).bit_count() for side in sides[arm]) for arm in arms}
            splitting = sorted(filter(smaller.__getitem__, arms), key=lambda arm: -smaller[arm])
            # A complete tree of depth d has a different row at each of its 2^d leaves.
            trees = (
                rooted(rows, splitting, depth, arm) for arm in splitting if smaller[arm] >= 1 << depth - 1
            )
            known[rows, depth] = next(filter(None, trees), None)
        return known[rows, depth]

    def rooted(rows: int, arms: list[int], depth: int, arm: int) -> Node | None:
        children = {}
        for label in sorted((0, 1), key=lambda label: (rows & sides[arm][label]).bit_count()):
            if (child := grown(rows & sides[arm][label], arms, depth - 1)) is None:
                return None
            children[label] = child
        return pull(arm, children)

    while tree := grown(everything(count), list(range(len(sides))), best.lower + 1):
        yield (best := replace(best, tree=tree))
    yield replace(best, upper=best.lower)
