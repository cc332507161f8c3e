"""A witness tree for Graphviz or TikZ."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import TypeAlias

from banditdim.instances.errors import InputError, unknown
from banditdim.instances.files import Output
from banditdim.instances.messages import Option
from banditdim.instances.wording import listed, shortened
from banditdim.solver.documents import witnesses
from banditdim.solver.documents.kinds import Hunt, Results, Sweep
from banditdim.solver.documents.results import AnyResult
from banditdim.solver.figures import figure
from banditdim.solver.output.markup import dot, latex
from banditdim.solver.output.text import possibilities, reply_text
from banditdim.solver.verify import parsing
from banditdim.solver.verify.documents import Checkable, text_of
from banditdim.solver.verify.faults import Rejected, check_index

_LIMITS = {".dot": 20_000, ".tex": 400}
SUFFIXES = tuple(_LIMITS)
_Point: TypeAlias = witnesses.Node | witnesses.State


@dataclass(frozen=True)
class _Saved:
    """A result, and whether its table `has_labels`."""

    result: AnyResult
    has_labels: bool


@dataclass(frozen=True)
class _Learner:
    """A tree, or a learner under noise. Its nodes may point to those that are `shared`, by their places."""

    start: _Point
    shared: Sequence[_Point]
    weight: Fraction = Fraction(1)

    def shared_at(self, place: int) -> _Point:
        check_index(place, len(self.shared), "node")
        return self.shared[place]


@dataclass(frozen=True)
class _Node:
    """Nodes are listed depth first. `edge` is the label on the way from the `parent`."""

    label: str
    is_pull: bool
    parent: int | None
    edge: str


def draw(result: Checkable, path: str | os.PathLike[str], measure: str | None = None) -> Path:
    """Write the decision tree in a result for Graphviz or TikZ.

    Parameters
    ----------
    result : Result, Results or str
        What a measure or `compute` returned, or its JSON.
    path : path
        A .dot or .tex file.
    measure : str, optional
        Whose tree to draw, if there are several.

    Returns
    -------
    pathlib.Path
        The file that was written.
    """
    draw_into(Output(path, SUFFIXES, reads=()), text_of(result), measure)
    return Path(path)


def draw_into(output: Output, text: str, measure: str | None) -> None:
    try:
        chosen = _chosen(_results_in(text), measure)
        nodes = _nodes(_learners_of(chosen.result), chosen.has_labels, _LIMITS[output.suffix])
    except Rejected as fault:
        raise InputError(f"the result cannot be drawn, as {fault}.") from None
    lines = _dot(nodes) if output.suffix == ".dot" else _tikz(nodes)
    output.write("\n".join([*lines, ""]))


def _results_in(text: str) -> list[_Saved]:
    results: list[_Saved] = []
    for piece in parsing.split(text):
        document = piece.parse()
        if isinstance(document, Results | Hunt | Sweep):
            own = document.steps if isinstance(document, Sweep) else document.results
            has_labels = document.instance is not None and document.instance.labels > 0
            results += [_Saved(result, has_labels) for result in own]
    return results


def _learners_of(result: AnyResult) -> list[_Learner]:
    witness = result.witness
    if isinstance(witness, witnesses.NoisyLearners | witnesses.NoisyRegretLearners) and witness.learners:
        return [_Learner(each.states[-1], each.states, each.weight) for each in witness.learners]
    if isinstance(witness, witnesses.RandomTrees | witnesses.RegretTrees) and witness.trees:
        return [_Learner(each.tree, each.tree.subtrees, each.weight) for each in witness.trees]
    if isinstance(witness, witnesses.MistakeTree):
        return [_Learner(witness.tree, ())]
    if isinstance(witness, witnesses.TreeOrArms | witnesses.TreesByLevel | witnesses.Labels) and witness.tree:
        return [_Learner(witness.tree, witness.tree.subtrees)]
    return []


def _chosen(results: list[_Saved], measure: str | None) -> _Saved:
    with_trees = [saved for saved in results if _learners_of(saved.result)]
    names = list(dict.fromkeys(saved.result.measure for saved in with_trees))
    if not names:
        raise InputError("there is no tree in this result. Measures such as max-queries have one.")
    if measure is None and len(names) > 1:
        raise InputError(
            f"these measures have a tree: {listed(names)}. Pick one with ", Option("measure", flag="-m"), "."
        )
    name = names[0] if measure is None else measure.replace("_", "-")
    if name not in names:
        raise unknown("tree of", name, names)
    chosen = [saved for saved in with_trees if saved.result.measure == name]
    if len(chosen) > 1:
        raise InputError(
            f"there are {len(chosen)} results of that measure. Save one alone, with `compute --json`."
        )
    return chosen[0]


def _nodes(learners: list[_Learner], has_labels: bool, limit: int) -> list[_Node]:
    nodes = []
    waiting: list[tuple[_Learner, _Point, int | None, str]]
    if len(learners) == 1:
        waiting = [(learners[0], learners[0].start, None, "")]
    else:
        nodes.append(_Node("chance", is_pull=False, parent=None, edge=""))
        waiting = [(each, each.start, 0, figure(each.weight)) for each in reversed(learners)]
    while waiting:
        learner, point, parent, edge = waiting.pop()
        if isinstance(point, witnesses.Node) and point.subtree is not None:
            point = learner.shared_at(point.subtree)
        nodes.append(_Node(shortened(_label(point), 80), point.arm is not None, parent, edge))
        if len(nodes) > limit:
            advice = " A .dot file may have more." if limit == _LIMITS[".tex"] else ""
            raise InputError(f"the tree is past the limit of {limit:,} nodes.{advice}")
        for reply, child in reversed(_children(learner, point)):
            waiting.append((learner, child, len(nodes) - 1, reply_text(reply, has_labels)))
    return nodes


def _label(point: _Point) -> str:
    if point.arm is not None:
        return f"pull {point.arm}"
    if isinstance(point, witnesses.Node) and point.answer is None:
        return f"it is {possibilities(point.function, point.functions, point.classes)}"
    return f"answer {point.answer}"


def _children(learner: _Learner, point: _Point) -> list[tuple[str, _Point]]:
    if isinstance(point, witnesses.Node):
        return list((point.replies or {}).items())
    if point.next is None:
        return []
    return [(draw, learner.shared_at(place)) for draw, place in sorted(point.next.items())]


def _dot(nodes: list[_Node]) -> Iterator[str]:
    yield "digraph tree {"
    yield "  rankdir=LR;"
    for place, node in enumerate(nodes):
        yield f"  n{place} [label={dot(node.label)}, shape={'box' if node.is_pull else 'plaintext'}];"
        if node.parent is not None:
            yield f"  n{node.parent} -> n{place} [label={dot(node.edge)}];"
    yield "}"


def _tikz(nodes: list[_Node]) -> Iterator[str]:
    """From left to right, with a line for each leaf. Each node hangs on its parent's right edge."""
    yield r"% It needs \usepackage{tikz}."
    yield r"\begin{tikzpicture}[anchor=west, font=\small]"
    parents = {node.parent for node in nodes}
    leaves = 0
    line_of = []
    for place, node in enumerate(nodes):
        line_of.append(leaves)
        if place not in parents:
            leaves += 1
        style = "[draw]" if node.is_pull else ""
        label = latex(node.label)
        if node.parent is None:
            yield rf"\node{style} (n0) {{{label}}};"
            continue
        room = 2 + Fraction(max(len(each.edge) for each in nodes if each.parent == node.parent), 2)
        shift = f"xshift={float(room):g}em, yshift={2 * (line_of[node.parent] - line_of[place])}em"
        yield rf"\node{style} (n{place}) at ([{shift}]n{node.parent}.east) {{{label}}};"
        edge = rf"node[pos=1, anchor=south east, inner sep=2pt, font=\scriptsize] {{{latex(node.edge)}}}"
        yield rf"\draw (n{node.parent}.east) -- ++(0.5em, 0) |- (n{place}.west) {edge};"
    yield r"\end{tikzpicture}"
