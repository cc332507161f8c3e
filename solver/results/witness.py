"""A witness as users see it. These are views of the types in `solver/documents/witnesses.py`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from banditdim.instances.wording import counted, listed
from banditdim.solver.documents.values import Record, fields_of
from banditdim.solver.documents.witnesses import Node, Root


@dataclass(frozen=True, repr=False)
class Tree:
    """A decision tree. A node pulls `arm` and goes on by its reply; a leaf names an arm or a function."""

    _node: Node
    _subtrees: tuple[Node, ...]

    @classmethod
    def of(cls, root: Node) -> "Tree":
        return cls(root, root.subtrees if isinstance(root, Root) else ())

    @property
    def arm(self) -> str | None:
        return self._node.arm

    @property
    def answer(self) -> str | None:
        return self._node.answer

    @property
    def function(self) -> str | None:
        return self._node.function

    @property
    def functions(self) -> tuple[str, ...] | None:
        """With sets of labels or classes, all that are still possible at a leaf."""
        return self._node.functions

    @property
    def classes(self) -> tuple[str, ...] | None:
        return self._node.classes

    @property
    def replies(self) -> dict[str, "Tree"]:
        trees = {}
        for reply, child in (self._node.replies or {}).items():
            node = child if child.subtree is None else self._subtrees[child.subtree]
            trees[reply] = Tree(node, self._subtrees)
        return trees

    def walk(self) -> Iterator[tuple[int, str | None, "Tree"]]:
        """Each node, depth first, after the number of pulls above it and the reply that leads to it."""
        waiting: list[tuple[int, str | None, Tree]] = [(0, None, self)]
        while waiting:
            above, reply, node = waiting.pop()
            yield above, reply, node
            children = [(above + 1, own, child) for own, child in node.replies.items()]
            waiting += reversed(children)

    @property
    def depth(self) -> int:
        return max(above if node.arm is None else above + 1 for above, _, node in self.walk())

    def to_networkx(self) -> Any:
        """A DiGraph with root 0. Nodes carry `arm`, or what they name; edges carry `reply`."""
        import networkx

        graph = networkx.DiGraph()
        path: list[int] = []
        for number, (above, reply, node) in enumerate(self.walk()):
            names = {key: getattr(node, key) for key in ("arm", "answer", "function", "functions", "classes")}
            graph.add_node(number, **{key: name for key, name in names.items() if name is not None})
            path[above:] = [number]
            if above:
                graph.add_edge(path[above - 1], number, reply=reply)
        return graph

    def __hash__(self) -> int:
        return hash((self.arm, self.answer, self.function))

    def __repr__(self) -> str:
        return f"<Tree: depth {self.depth}, {counted(sum(1 for _ in self.walk()), 'node')}>"


class Witness(Mapping[str, Any]):
    """A read-only mapping whose keys are also attributes, as in `witness.arms`."""

    __slots__ = ("_parts",)

    def __init__(self, record: Record) -> None:
        names = record.__struct_fields__
        defaults = dict(zip(reversed(names), reversed(record.__struct_defaults__), strict=False))
        parts = fields_of(record)
        self._parts = {
            key: part for key, part in parts.items() if key not in defaults or part != defaults[key]
        }

    def __getitem__(self, key: str) -> Any:
        return _view_of(self._parts[key])

    def __contains__(self, key: object) -> bool:
        return key in self._parts

    def __iter__(self) -> Iterator[str]:
        return iter(self._parts)

    def __len__(self) -> int:
        return len(self._parts)

    def __getattr__(self, key: str) -> Any:
        if key.startswith("_"):
            raise AttributeError(key)
        if key not in self._parts:
            raise AttributeError(f"this witness has no {key}; it has {listed(list(self)) or 'nothing'}")
        return self[key]

    def __dir__(self) -> list[str]:
        return list(self)

    def __repr__(self) -> str:
        def brief(part: Any) -> str:
            return f"<{len(part)} items>" if isinstance(part, tuple | dict) and len(part) > 8 else repr(part)

        return f"Witness({', '.join(f'{key}={brief(part)}' for key, part in self.items())})"


def _view_of(part: Any) -> Any:
    if isinstance(part, Node):
        return Tree.of(part)
    if isinstance(part, tuple) and part and isinstance(part[0], Record):
        return tuple(map(Witness, part))
    return dict(part) if isinstance(part, dict) else part
