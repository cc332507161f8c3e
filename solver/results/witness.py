"""The evidence for a result, in the user's names."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, is_dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

from banditdim.instances.wording import counted, listed

_NESTING = 100
"""JSON readers refuse deep nesting, so a tree is cut into pieces of this depth."""


@dataclass(frozen=True, eq=False, repr=False)
class Tree:
    """A decision tree. A node pulls `arm` and goes on by its reply; a leaf names an arm or a function."""

    arm: str | None = None
    replies: Mapping[str, "Tree"] = field(default_factory=dict)
    answer: str | None = None
    function: str | None = None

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
        """A DiGraph with root 0. Nodes carry `arm`, `answer` or `function`; edges carry `reply`."""
        import networkx

        graph = networkx.DiGraph()
        path: list[int] = []
        for number, (above, reply, node) in enumerate(self.walk()):
            graph.add_node(number, **node._label())
            path[above:] = [number]
            if above:
                graph.add_edge(path[above - 1], number, reply=reply)
        return graph

    def _label(self) -> dict[str, Any]:
        names = {"arm": self.arm, "answer": self.answer, "function": self.function}
        return {key: name for key, name in names.items() if name is not None}

    def _plain(self) -> dict[str, Any]:
        pieces: list[dict[str, Any]] = []
        path: list[dict[str, Any]] = []
        for above, reply, node in self.walk():
            entry = node._label()
            if node.arm is not None:
                entry["replies"] = {}
            path[above:] = [entry]
            if above and above % _NESTING == 0:
                pieces.append(entry)
                entry = {"subtree": len(pieces) - 1}
            if above:
                path[above - 1]["replies"][reply] = entry
        root = path[0]
        if pieces:
            root["subtrees"] = pieces
        return root

    def __repr__(self) -> str:
        return f"<Tree: depth {self.depth}, {counted(sum(1 for _ in self.walk()), 'node')}>"


@dataclass(frozen=True)
class Evidence:
    """A witness of one kind; `evidence.py` has them. A field that is itself evidence adds its own keys."""


class Witness(Mapping[str, Any]):
    """Evidence as users see it: a read-only mapping whose keys are also attributes, as in `witness.arms`."""

    __slots__ = ("_parts",)

    def __init__(self, evidence: Evidence) -> None:
        self._parts: dict[str, Any] = {}
        for key, part in vars(evidence).items():
            if isinstance(part, Evidence):
                self._parts |= Witness(part)._parts
            elif isinstance(part, tuple) and part and isinstance(part[0], Evidence):
                self._parts[key] = tuple(map(Witness, part))
            elif part is not None:
                self._parts[key] = part

    def with_lower_bound_of(self, other: "Witness") -> "Witness":
        """The same, but with the other's evidence for the lower bound."""
        merged = Witness(Evidence())
        # Of many levels, the one at the top shows the lower bound and the list shows the upper.
        for_upper = ("levels", "fallback_arms") if "levels" in self else ("arms", "tree")
        merged._parts = {key: part for key, part in other._parts.items() if key not in for_upper}
        merged._parts |= {key: part for key, part in self._parts.items() if key in for_upper}
        return merged

    def __getitem__(self, key: str) -> Any:
        part = self._parts[key]
        return dict(part) if isinstance(part, dict) else part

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


def plain(value: Any) -> Any:
    """The value as JSON holds it. Fractions become exact strings."""
    if value is None or isinstance(value, str):
        return value
    if type(value) is Fraction:
        # Decimal spells integers of any length; str refuses the longest.
        numerator = str(Decimal(value.numerator))
        return numerator if value.denominator == 1 else f"{numerator}/{Decimal(value.denominator)!s}"
    if isinstance(value, Tree):
        return value._plain()
    if is_dataclass(value):
        return {key: plain(part) for key, part in vars(value).items() if not key.startswith("_")}
    if isinstance(value, Mapping):
        return {key: plain(part) for key, part in value.items()}
    return [plain(part) for part in value] if isinstance(value, tuple | list) else value
