"""Decision trees. A tree is checked by playing it on every function."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from banditdim.instances.arrays import Bools, Ints
from banditdim.instances.wording import counted, listed, quoted
from banditdim.solver.documents import witnesses
from banditdim.solver.documents.values import Names
from banditdim.solver.documents.witnesses import Node, Root
from banditdim.solver.verify.conflicts import Conflicts
from banditdim.solver.verify.context import NOT_NEGATIVE, Bound, Context, Proved, highest
from banditdim.solver.verify.faults import Rejected, check_index, given, require
from banditdim.solver.verify.rules.trees import Game, LastNode, NoTree
from banditdim.solver.verify.table import Table
from banditdim.solver.verify.witnesses import covers
from banditdim.solver.verify.witnesses.covers import Demand


@dataclass(frozen=True, slots=True)
class Pull:
    """The `rows` pull the arm, as their pull `number`, counted from 1."""

    arm: int
    rows: Ints
    number: int


@dataclass(frozen=True, slots=True)
class Leaf:
    """The `rows` end at this node, after so many `pulls`."""

    node: Node
    rows: Ints
    pulls: int

    def answer(self, table: Table) -> int:
        return table.column(given(self.node.answer, "answer"))


def play(
    table: Table, root: Root, rows: Ints, good: Bools | None = None, may_give_up: bool = False
) -> Iterator[Pull | Leaf]:
    """All that happens when the tree is played on the rows.

    With `good`, a row leaves the tree at its first good pull, and so there is no leaf. Any other row must
    find a branch for its reply, unless the tree `may_give_up`.
    """
    conflicts = Conflicts(table)
    waiting: list[tuple[Node, Ints, int]] = [(root, rows, 0)]
    while waiting:
        node, rows, pulls = waiting.pop()
        if pulls > table.count + table.width:
            raise Rejected("the tree goes round in circles")
        if node.subtree is not None:
            check_index(node.subtree, len(root.subtrees), "subtree")
            node = root.subtrees[node.subtree]
        if node.arm is None or node.replies is None:
            require(good is None, "the tree stops before it has pulled a good arm")
            yield Leaf(node, rows, pulls)
            continue

        arm = table.column(node.arm)
        yield Pull(arm, rows, pulls + 1)
        if good is not None:
            rows = rows[~good[rows, arm]]
        for reply, part in conflicts.parts(rows, arm).items():
            if reply in node.replies:
                waiting.append((node.replies[reply], np.array(part), pulls + 1))
            else:
                require(
                    may_give_up, f"the tree has no branch for {table.name(part[0])} at {quoted(node.arm)}"
                )


def leaves(table: Table, root: Root) -> list[Leaf]:
    """Where the tree ends for each function."""
    return [event for event in play(table, root, table.rows) if isinstance(event, Leaf)]


def no_tree(table: Table, good: Bools, last_node: LastNode, rows: Ints, depth: int) -> NoTree:
    return NoTree.of_depth(Game(table.replies, good, last_node), rows, depth)


def played(root: Root, depth: int, outcome: str) -> Bound:
    start = "" if root.arm is None else f", which starts with {quoted(root.arm)},"
    return Bound(depth, f"the tree{start} {outcome} within {counted(depth, 'pull')}, whatever the function")


def pulling_depth(table: Table, witness: witnesses.TreeOrArms, demand: Demand) -> Bound:
    """The most pulls until one of them is good."""
    if witness.tree is None:
        return covers.size_of_cover(table, given(witness.arms, "arms"), demand)
    events = play(table, witness.tree, demand.rows, demand.hits.in_full())
    depth = max(event.number if isinstance(event, Pull) else event.pulls for event in events)
    return played(witness.tree, depth, "pulls a good arm")


def pulling_tree(context: Context, witness: witnesses.TreeOrArms, demand: Demand) -> Proved:
    table = context.table
    good = demand.hits.in_full()
    by_steps = context.lower_by_steps(
        lambda depth: no_tree(table, good, LastNode.PULLS_A_GOOD_ARM, demand.rows, depth)
    )
    if good[demand.rows].all(axis=0).any():
        evident = Bound(1, "an arm has to be pulled")
    else:
        evident = Bound(2, "no one arm is good for all the functions")
    return Proved(highest(by_steps, evident), pulling_depth(table, witness, demand))


def max_queries(context: Context, witness: witnesses.TreeOrArms) -> Proved:
    return pulling_tree(context, witness, covers.good_arms(context))


def naming_depth(context: Context, witness: witnesses.TreeOrArms) -> Bound:
    """The most pulls until a good arm is named."""
    table = context.table
    demand = covers.good_arms(context)
    if witness.tree is None:
        return _naming_after_all(table, given(witness.arms, "arms"), demand)
    depth = 0
    for leaf in leaves(table, witness.tree):
        covers.check_served(table, [leaf.answer(table)], Demand(demand.hits, leaf.rows))
        depth = max(depth, leaf.pulls)
    return played(witness.tree, depth, "names a good arm")


def _naming_after_all(table: Table, names: Names, demand: Demand) -> Bound:
    """These arms are all pulled, and then one is named."""
    if table.shows_rewards:  # The best arm of a cover is good.
        return covers.size_of_cover(table, names, demand)
    return size_of_naming_panel(table, names, demand.hits.in_full())


def size_of_naming_panel(table: Table, names: Names, good: Bools) -> Bound:
    good_after: dict[bytes, Bools] = {}
    for row, replies in enumerate(table.replies[:, table.columns_named(names)]):
        shown = replies.tobytes()
        good_after[shown] = good_after.get(shown, good[row]) & good[row]
        require(good_after[shown].any(), f"the arms leave no sure answer for {table.name(row)}")
    return Bound(len(names), f"whatever [{listed(names)}] show, one arm is good for all the functions left")


def query_complexity(context: Context, witness: witnesses.TreeOrArms) -> Proved:
    table = context.table
    good = context.good().in_full()
    by_steps = context.lower_by_steps(
        lambda depth: no_tree(table, good, LastNode.NAMES_A_GOOD_ARM, table.rows, depth)
    )
    evident = NOT_NEGATIVE
    if not good.all(axis=0).any():
        evident = Bound(1, "no one arm is good for all the functions")
    return Proved(highest(by_steps, evident), naming_depth(context, witness))
