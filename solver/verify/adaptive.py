"""Checks of decision trees, and of the sets of functions that hold out against them."""

import math
from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from functools import cache, partial
from typing import Literal

import numpy as np

from banditdim.instances.arrays import Bools, Ints, Whole
from banditdim.instances.errors import quoted
from banditdim.instances.hits import Hits, dense
from banditdim.solver.proofs import can_list_trees
from banditdim.solver.verify.covers import cover_size, no_random_set
from banditdim.solver.verify.definitions import Evidence, Proved, Subject, Weights
from banditdim.solver.verify.faults import Rejected, require
from banditdim.solver.verify.refutations.haystacks import Haystack, NoSubset
from banditdim.solver.verify.refutations.steps import Claim
from banditdim.solver.verify.refutations.trees import Game, NoTree, Regret


def _ends(
    subject: Subject, root: Evidence, rows: Ints, done: Bools | None = None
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
        if done is not None:
            yield node, rows[done[rows, arm]], pulls + 1
            rows = rows[~done[rows, arm]]
        parts = defaultdict(list)
        for row, rank in zip(rows.tolist(), subject.table.replies[rows, arm].tolist(), strict=True):
            parts[reply(rank)].append(row)
        for shown, part in parts.items():
            if shown not in node["replies"]:
                raise Rejected(
                    f"the tree has no branch for {subject.name(part[0])} after pulling {quoted(node['arm'])}"
                )
            waiting.append((node["replies"][shown], np.array(part), pulls + 1))


def _no_tree(
    subject: Subject, good: Bools, last: Literal["pull", "name", "identify"], rows: Ints, depth: int
) -> Claim:
    return NoTree.of(Game(subject.table.replies, good, last), rows, depth - (last == "pull"))


def pulling_tree(subject: Subject, evidence: Evidence, hits: Hits, rows: Ints) -> Proved:
    good = dense(hits)
    lower = subject.lower_by(evidence, partial(_no_tree, subject, good, "pull", rows))
    lower = max(lower, 1 if good[rows].all(axis=0).any() else 2)
    if "tree" not in evidence:
        return Proved(lower, cover_size(subject, subject.arms(evidence["arms"]), good, rows))
    return Proved(lower, max(pulls for _, _, pulls in _ends(subject, evidence["tree"], rows, good)))


def naming_tree(subject: Subject, evidence: Evidence) -> Proved:
    good = dense(subject.good())
    lower = subject.lower_by(evidence, partial(_no_tree, subject, good, "name", subject.rows))
    lower = max(lower, 0 if good.all(axis=0).any() else 1)
    if "tree" not in evidence:  # After pulling a cover, its best arm is good.
        return Proved(lower, cover_size(subject, subject.arms(evidence["arms"]), good, subject.rows))
    depth = 0
    for leaf, rows, pulls in _ends(subject, evidence["tree"], subject.rows):
        cover_size(subject, [subject.table.column(leaf["answer"])], good, rows)
        depth = max(depth, pulls)
    return Proved(lower, depth)


def membership_queries(subject: Subject, evidence: Evidence) -> Proved:
    none = np.zeros(subject.ranks.shape, dtype=bool)
    lower = subject.lower_by(evidence, partial(_no_tree, subject, none, "identify", subject.rows))
    return Proved(max(lower, min(1, subject.count - 1)), identifying_depth(subject, evidence))


def identifying_depth(subject: Subject, evidence: Evidence) -> int:
    depth = 0
    if "tree" not in evidence:
        arms = subject.arms(evidence["arms"])
        distinct = {row.tobytes() for row in subject.ranks[:, arms]}
        require(len(distinct) == subject.count, "two functions agree on all the arms of the witness")
        return len(arms)
    for leaf, rows, pulls in _ends(subject, evidence["tree"], subject.rows):
        require(
            rows.tolist() == [subject.table.row(leaf["function"])], "a leaf does not identify its function"
        )
        depth = max(depth, pulls)
    return depth


def random_trees(subject: Subject, evidence: Evidence) -> Proved:
    if "trees" not in evidence:
        return Proved(0, naming_tree(subject, evidence).upper)
    values, unit = subject.whole_values()
    regrets, allowed = values.max(axis=1, keepdims=True) - values, subject.parameters["epsilon"] * unit
    trees = [entry["tree"] for entry in evidence["trees"]]
    chances = Weights.of(
        list(range(len(trees))), [entry["weight"] for entry in evidence["trees"]]
    ).distribution()
    losses, depth = np.zeros((len(trees), subject.count), dtype=object), 0
    for loss, tree in zip(losses, trees, strict=True):
        for leaf, rows, pulls in _ends(subject, tree, subject.rows):
            loss[rows], depth = regrets[rows, subject.table.column(leaf["answer"])], max(depth, pulls)
    expected = chances.sums(losses)
    require(
        expected.max() <= allowed * chances.unit,
        f"the expected regret on {subject.name(int(expected.argmax()))} is above ε",
    )

    def no_random_tree(pulls: int) -> Claim:
        """Each draw of a learner that loses nothing is sure. On a 0/1 table, a tree is a set and one more
        arm.
        """
        epsilon = subject.parameters["epsilon"]
        if not epsilon:
            return _no_tree(subject, dense(subject.good()), "name", subject.rows, pulls)
        if subject.table.is_binary:
            return no_random_set(subject, evidence, *subject.ones(), pulls + 1, 1 - epsilon)
        prior = subject.prior(evidence, subject.rows)[0]
        return Regret(
            subject.ranks, np.array(prior, object)[:, None] * regrets, unit * sum(prior), pulls, epsilon
        )

    weights, pulls = subject.function_weights(evidence, subject.rows), math.ceil(subject.lower) - 1
    if (
        len(weights.places)
        and subject.wants_listing
        and pulls >= 0
        and can_list_trees(len(weights.places), subject.width, pulls)
    ):
        is_proved = _least_regret(subject, weights.distribution(), regrets, pulls) > allowed * weights.unit
        return Proved(pulls + 1 if is_proved else 0, depth)
    return Proved(subject.lower_by(evidence, no_random_tree), depth)


def _least_regret(subject: Subject, weights: Weights, regrets: Whole, pulls: int) -> int:
    """The least weighted regret of any tree, by trying all."""
    weighted = weights.amounts.astype(object)[:, None] * regrets[weights.places]
    columns = subject.ranks[weights.places].T.tolist()

    @cache
    def least(rows: tuple[int, ...], left: int) -> int:
        options = [int(weighted[list(rows)].sum(axis=0).min())]
        for column in columns if left else ():
            parts = {tuple(row for row in rows if column[row] == column[other]) for other in rows}
            options += [sum(least(part, left - 1) for part in parts)] if len(parts) > 1 else []
        return min(options)

    return least(tuple(range(len(weighted))), pulls)


def haystack(subject: Subject, evidence: Evidence) -> Proved:
    return _haystack(subject, evidence, dense(subject.good()), subject.table.replies, subject.table.replies)


def upper_haystack(subject: Subject, evidence: Evidence) -> Proved:
    """A reply fits the values within ε of it. Sliding that window down to a value loses none of them."""
    lowest = subject.lowest_within(2 * subject.parameters["epsilon"])
    return _haystack(
        subject, evidence, subject.ranks == subject.maxima[:, None], subject.ranks, lowest[subject.ranks]
    )


def _haystack(subject: Subject, evidence: Evidence, good: Bools, values: Ints, lowest: Ints) -> Proved:
    rows = subject.functions(evidence["functions"])
    if not rows:
        raise Rejected("the set of functions is empty")
    left = int(Haystack(good[rows], values[rows], lowest[rows], Fraction(1)).sizes.max(axis=0).min())

    def no_larger(ratio: Fraction) -> Claim:
        return NoSubset(
            Haystack(good, values, lowest, max(ratio, Fraction(1))),
            1,
            subject.count,
            (1 << subject.count) - 1,
        )

    return Proved(Fraction(len(rows), len(rows) - left), subject.upper_by(no_larger))
