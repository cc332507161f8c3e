"""Decision trees, with numbered arms and replies."""

from dataclasses import dataclass, field


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class Node:
    """A pull of the arm `choice`, with a subtree for each reply. At depth 0, the arm or row that is named."""

    choice: int
    depth: int = 0
    children: dict[int, "Node"] = field(default_factory=dict)


def pull(arm: int, children: dict[int, Node]) -> Node:
    return Node(arm, 1 + max((child.depth for child in children.values()), default=0), children)
