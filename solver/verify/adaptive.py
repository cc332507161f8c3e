"""Checks of decision trees, and of the sets of functions that hold out against them."""

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from fractions import Fraction
from functools import cache

import numpy as np

from banditdim.instances.arrays import Bools, Ints, Whole
from banditdim.instances.errors import quoted
from banditdim.solver.verify.covers import cover_size
from banditdim.solver.verify.definitions import Evidence, Proved, Rejected, Subject, Weights, require


def _ends(
    subject: Subject, root: Evidence, rows: Ints, done: Bools | None = None
) -> Iterator[tuple[Evidence, Ints, int]]:
    """Play the tree on the rows. Give each node, the rows that end there, and the pulls made by then."""
    reply = cache(subject.table.reply)
    waiting = [(root, rows, 0)]
    while waiting:
        node, rows, pulls = waiting.pop()
        require(pulls <= subject.count + subject.width, "the tree goes round in circles")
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


def pulling_tree(subject: Subject, evidence: Evidence, good: Bools, rows: Ints) -> Proved:
    lower = 1 if good[rows].all(axis=0).any() else 2
    if "tree" not in evidence:
        return Proved(lower, cover_size(subject, subject.arms(evidence["arms"]), good, rows))
    return Proved(lower, max(pulls for _, _, pulls in _ends(subject, evidence["tree"], rows, good)))


def naming_tree(subject: Subject, evidence: Evidence) -> Proved:
    good = subject.good()
    lower = 0 if good.all(axis=0).any() else 1
    if "tree" not in evidence:  # After pulling a cover, its best arm is good.
        return Proved(lower, cover_size(subject, subject.arms(evidence["arms"]), good, subject.rows))
    depth = 0
    for leaf, rows, pulls in _ends(subject, evidence["tree"], subject.rows):
        cover_size(subject, [subject.table.column(leaf["answer"])], good, rows)
        depth = max(depth, pulls)
    return Proved(lower, depth)


def identifying_tree(subject: Subject, evidence: Evidence) -> Proved:
    lower, depth = min(1, subject.count - 1), 0
    if "tree" not in evidence:
        arms = subject.arms(evidence["arms"])
        distinct = {row.tobytes() for row in subject.ranks[:, arms]}
        require(len(distinct) == subject.count, "two functions agree on all the arms of the witness")
        return Proved(lower, len(arms))
    for leaf, rows, pulls in _ends(subject, evidence["tree"], subject.rows):
        require(
            rows.tolist() == [subject.table.row(leaf["function"])], "a leaf does not identify its function"
        )
        depth = max(depth, pulls)
    return Proved(lower, depth)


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
    weights, pulls = subject.function_weights(evidence, subject.rows), math.ceil(subject.lower) - 1
    is_small = pulls == 0 or (len(weights.places) <= 12 and subject.width <= 100)
    if len(weights.places) and subject.wants_lower and pulls >= 0 and is_small:
        is_proved = _least_regret(subject, weights.distribution(), regrets, pulls) > allowed * weights.unit
        return Proved(pulls + 1 if is_proved else 0, depth)
    return Proved(0, depth)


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
    rows = subject.functions(evidence["functions"])
    require(rows, "the set of functions is empty")
    good, replies = subject.good()[rows], subject.table.replies[rows]
    left = min(
        max(Counter(replies[~good[:, arm], arm].tolist()).values(), default=0) for arm in range(subject.width)
    )
    return Proved(Fraction(len(rows), len(rows) - left))


def upper_haystack(subject: Subject, evidence: Evidence) -> Proved:
    rows = subject.functions(evidence["functions"])
    require(rows, "the set of functions is empty")
    value, span, left = cache(subject.table.scale.__getitem__), 2 * subject.parameters["epsilon"], len(rows)
    for column in subject.ranks[rows].T:
        others = [value(rank) for rank in sorted(column[column < subject.maxima[rows]].tolist())]
        left = min(
            left, max((bisect_right(others, low + span) - i for i, low in enumerate(others)), default=0)
        )
    return Proved(Fraction(len(rows), len(rows) - left))
