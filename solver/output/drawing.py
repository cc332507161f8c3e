"""A witness tree for Graphviz or TikZ."""

import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

from banditdim.instances.errors import InputError, listed, shortened, unknown
from banditdim.instances.files import replacing, suffix_of
from banditdim.solver.output.markup import dot, latex
from banditdim.solver.output.text import reply_text
from banditdim.solver.result import Result, figure
from banditdim.solver.verify.definitions import Evidence, number
from banditdim.solver.verify.documents import parsed
from banditdim.solver.verify.faults import Rejected

_LIMITS = {".dot": 20_000, ".tex": 400}
_KEYS = ("tree", "trees", "learners")


@dataclass(frozen=True)
class _Node:
    """Nodes are listed depth first. `edge` is the label on the way from the `parent`."""

    label: str
    is_pull: bool
    depth: int
    parent: int | None
    edge: str


def draw(
    result: Result | str | Mapping[str, Any], path: str | os.PathLike[str], measure: str | None = None
) -> Path:
    """Write the tree in a result, or in its JSON, as .dot or .tex. `measure` picks one of several."""
    suffix = suffix_of(path, *_LIMITS)
    text = (
        result
        if isinstance(result, str)
        else result.to_json()
        if isinstance(result, Result)
        else json.dumps(result)
    )
    try:
        nodes = _nodes(_witness(parsed(text), measure), _LIMITS[suffix])
    except InputError:
        raise
    except (KeyError, TypeError, AttributeError, IndexError, ValueError, Rejected):
        raise InputError("the result is not in the documented form. `banditdim verify` checks it.") from None
    with replacing(path) as target:
        target.write_text("\n".join([*(_dot if suffix == ".dot" else _tikz)(nodes), ""]), encoding="utf-8")
    return Path(path)


def _witness(documents: list[Evidence], measure: str | None) -> Evidence:
    entries = [each for document in documents for each in document.get("results", document.get("steps", ()))]
    entries = [each for each in entries if any(key in each["witness"] for key in _KEYS)]
    names = list(dict.fromkeys(str(each["measure"]) for each in entries))
    if not entries:
        raise InputError("there is no tree in this result. Measures such as max-queries have one.")
    if measure is not None and (measure := measure.replace("_", "-")) not in names:
        raise unknown("tree of", measure, names)
    if measure is None and len(names) > 1:
        raise InputError(f"these measures have a tree: {listed(names)}. Pick one with -m.")
    if len(entries := [each for each in entries if measure in (None, each["measure"])]) > 1:
        raise InputError(
            f"there are {len(entries)} results of that measure. Save one alone, with `compute --json`."
        )
    witness: Evidence = entries[0]["witness"]
    return witness


def _nodes(witness: Evidence, limit: int) -> list[_Node]:
    draws = witness.get("trees") or witness.get("learners") or [witness]
    nodes = [_Node("chance", False, 0, None, "")] * (len(draws) > 1)
    for each in draws:
        root, shared = (
            each.get("tree") or each["states"][-1],
            each.get("states") or each["tree"].get("subtrees", ()),
        )
        waiting = [(root, 0, figure(number(each["weight"]))) if len(draws) > 1 else (root, None, "")]
        while waiting:
            node, parent, edge = waiting.pop()
            node = shared[node["subtree"]] if "subtree" in node else node
            label = next(
                f"{verb}{node[key]}"
                for key, verb in (("arm", "pull "), ("answer", "answer "), ("function", "it is "))
                if key in node or key == "function"
            )
            nodes.append(
                _Node(
                    shortened(label, 80),
                    "arm" in node,
                    0 if parent is None else nodes[parent].depth + 1,
                    parent,
                    edge,
                )
            )
            if len(nodes) > limit:
                other = " A .dot file may have more." * (limit == _LIMITS[".tex"])
                raise InputError(f"the tree is past the limit of {limit:,} nodes.{other}")
            below = node.get("replies") or {reply: shared[at] for reply, at in node.get("next", {}).items()}
            waiting += [
                (child, len(nodes) - 1, reply_text(reply)) for reply, child in reversed(below.items())
            ]
    return nodes


def _dot(nodes: list[_Node]) -> Iterator[str]:
    yield from ("digraph tree {", "  rankdir=LR;")
    for place, node in enumerate(nodes):
        yield f"  n{place} [label={dot(node.label)}, shape={'box' if node.is_pull else 'plaintext'}];"
        if node.parent is not None:
            yield f"  n{node.parent} -> n{place} [label={dot(node.edge)}];"
    yield "}"


def _tikz(nodes: list[_Node]) -> Iterator[str]:
    """From left to right, with a line for each leaf. Each node hangs on its parent's right edge."""
    yield from (r"% It needs \usepackage{tikz}.", r"\begin{tikzpicture}[anchor=west, font=\small]")
    line, line_of, parents = 0, list[int](), {node.parent for node in nodes}
    for place, node in enumerate(nodes):
        line_of.append(line)
        line += place not in parents
        style, label = "[draw]" * node.is_pull, latex(node.label)
        if node.parent is None:
            yield rf"\node{style} (n0) {{{label}}};"
            continue
        room = 2 + Fraction(max(len(each.edge) for each in nodes if each.parent == node.parent), 2)
        shift = f"xshift={float(room):g}em, yshift={2 * (line_of[node.parent] - line_of[place])}em"
        yield rf"\node{style} (n{place}) at ([{shift}]n{node.parent}.east) {{{label}}};"
        edge = rf"node[pos=1, anchor=south east, inner sep=2pt, font=\scriptsize] {{{latex(node.edge)}}}"
        yield rf"\draw (n{node.parent}.east) -- ++(0.5em, 0) |- (n{place}.west) {edge};"
    yield r"\end{tikzpicture}"
