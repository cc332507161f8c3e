"""Checks of decision trees, and of the sets of functions that hold out against them."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache, partial
from typing import Literal

import numpy as np

from banditdim.instances.arrays import Bools, Ints
from banditdim.instances.errors import quoted
from banditdim.instances.hits import Hits, dense
from banditdim.solver.verify.covers import cover_size
from banditdim.solver.verify.definitions import Evidence, Proved, Subject
from banditdim.solver.verify.faults import Rejected, require
from banditdim.solver.verify.refutations.haystacks import Haystack, NoSubset
from banditdim.solver.verify.refutations.steps import Claim
from banditdim.solver.verify.refutations.trees import Game, NoTree


def ends(
    subject: Subject,
    root: Evidence,
    rows: Ints,
    done: Bools | None = None,
    on_pull: Callable[[Ints, int], None] = lambda *_: None,
    may_give_up: bool = False,
) -> Iterator[tuple[Evidence, Ints, int]]:
    """Play the tree on the rows. Give each node, the rows that end there, and the pulls made by then."""
    reply = cache(subject.table.reply)
    waiting = [(root, rows, 0)]
    while waiting:
        node, rows, pulls = waiting.pop()
        if pulls > subject.count + subject.width:
            raise Rejected("the tree goes round in circles")
        if "subtree" in node:
            node = root["subtrees"][node["subtree"]]
        if "arm" not in node:
            require(done is None, "the tree stops before it has pulled a good arm")
            yield node, rows, pulls
            continue
        arm = subject.table.column(node["arm"])
        on_pull(rows, arm)
        if done is not None:
            yield node, rows[done[rows, arm]], pulls + 1
            rows = rows[~done[rows, arm]]
        parts = defaultdict(list)
        for row, rank in zip(rows.tolist(), subject.table.replies[rows, arm].tolist(), strict=True):
            parts[reply(rank)].append(row)
        for shown, part in parts.items():
            if shown not in node["replies"]:
                if may_give_up:
                    continue
                raise Rejected(
                    f"the tree has no branch for {subject.name(part[0])} after pulling {quoted(node['arm'])}"
                )
            waiting.append((node["replies"][shown], np.array(part), pulls + 1))


def no_tree(
    subject: Subject, good: Bools, last: Literal["pull", "name", "identify"], rows: Ints, depth: int
) -> Claim:
    return NoTree.of(Game(subject.table.replies, good, last), rows, depth - (last == "pull"))


def pulling_tree(subject: Subject, evidence: Evidence, hits: Hits, rows: Ints) -> Proved:
    good = dense(hits)
    lower = subject.lower_by(evidence, partial(no_tree, subject, good, "pull", rows))
    lower = max(lower, 1 if good[rows].all(axis=0).any() else 2)
    if "tree" not in evidence:
        return Proved(lower, cover_size(subject, subject.arms(evidence["arms"]), good, rows))
    return Proved(lower, max(pulls for _, _, pulls in ends(subject, evidence["tree"], rows, good)))


def naming_tree(subject: Subject, evidence: Evidence) -> Proved:
    good = dense(subject.good())
    lower = subject.lower_by(evidence, partial(no_tree, subject, good, "name", subject.rows))
    lower = max(lower, 0 if good.all(axis=0).any() else 1)
    if "tree" not in evidence:  # After pulling a cover, its best arm is good.
        return Proved(lower, cover_size(subject, subject.arms(evidence["arms"]), good, subject.rows))
    depth = 0
    for leaf, rows, pulls in ends(subject, evidence["tree"], subject.rows):
        cover_size(subject, [subject.table.column(leaf["answer"])], good, rows)
        depth = max(depth, pulls)
    return Proved(lower, depth)


def membership_queries(subject: Subject, evidence: Evidence) -> Proved:
    none = np.zeros(subject.ranks.shape, dtype=bool)
    lower = subject.lower_by(evidence, partial(no_tree, subject, none, "identify", subject.rows))
    return Proved(max(lower, min(1, subject.count - 1)), identifying_depth(subject, evidence))


def identifying_depth(subject: Subject, evidence: Evidence) -> int:
    depth = 0
    if "tree" not in evidence:
        arms = subject.arms(evidence["arms"])
        distinct = {row.tobytes() for row in subject.ranks[:, arms]}
        require(len(distinct) == subject.count, "two functions agree on all the arms of the witness")
        return len(arms)
    for leaf, rows, pulls in ends(subject, evidence["tree"], subject.rows):
        require(
            rows.tolist() == [subject.table.row(leaf["function"])], "a leaf does not identify its function"
        )
        depth = max(depth, pulls)
    return depth


def haystack(subject: Subject, evidence: Evidence) -> Proved:
    return _haystack(subject, evidence, dense(subject.good()), subject.table.replies, subject.table.replies)


def upper_haystack(subject: Subject, evidence: Evidence) -> Proved:
    """A reply fits the values within ε of it. Sliding that window down to a value loses none of them."""
    lowest = subject.lowest_within(2 * subject.parameters["epsilon"])
    return _haystack(
        subject, evidence, subject.ranks == subject.maxima[:, None], subject.ranks, lowest[subject.ranks]
    )


def haystack_ratio(subject: Subject, evidence: Evidence, good: Bools, values: Ints, lowest: Ints) -> Fraction:
    rows = subject.functions(evidence["functions"])
    if not rows:
        raise Rejected("the set of functions is empty")
    left = int(Haystack(good[rows], values[rows], lowest[rows], Fraction(1)).sizes.max(axis=0).min())
    return Fraction(len(rows), len(rows) - left)


def _haystack(subject: Subject, evidence: Evidence, good: Bools, values: Ints, lowest: Ints) -> Proved:
    def no_larger(ratio: Fraction) -> Claim:
        return NoSubset(
            Haystack(good, values, lowest, max(ratio, Fraction(1))),
            1,
            subject.count,
            (1 << subject.count) - 1,
        )

    return Proved(haystack_ratio(subject, evidence, good, values, lowest), subject.upper_by(no_larger))
