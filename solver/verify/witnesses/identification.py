"""Keys and panels. At the end of either, no two rows that are still possible may conflict."""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from banditdim.instances.arrays import Bools, Ints
from banditdim.instances.wording import listed
from banditdim.solver.documents import witnesses
from banditdim.solver.documents.values import Names
from banditdim.solver.documents.witnesses import Root
from banditdim.solver.figures import figure
from banditdim.solver.verify import limits
from banditdim.solver.verify.conflicts import Conflicts
from banditdim.solver.verify.context import NOT_NEGATIVE, Bound, Context, Proved, highest
from banditdim.solver.verify.faults import Rejected, given, require
from banditdim.solver.verify.rules.following import Claim
from banditdim.solver.verify.rules.identification import KeyGame, NoKey, NoPanel
from banditdim.solver.verify.rules.losses import IdentifyingPlay
from banditdim.solver.verify.rules.trees import LastNode
from banditdim.solver.verify.table import Table
from banditdim.solver.verify.weights import prior_of
from banditdim.solver.verify.witnesses import random_trees, trees


def check_inseparable(table: Table, pairs: Sequence[tuple[str, str]]) -> None:
    conflicts = Conflicts(table)
    for one, other in pairs:
        is_separable = conflicts.separating(table.row(one), np.array([table.row(other)])).any()
        require(not is_separable, "an arm separates two functions that are listed as inseparable")


def _check_panel(conflicts: Conflicts, names: Names) -> None:
    table = conflicts.table
    missed = conflicts.first_conflict(table.rows, table.columns_named(names))
    require(missed is None, f"no arm of the witness separates {listed([*map(table.name, missed or ())])}")


def _check_leaf(conflicts: Conflicts, leaf: trees.Leaf) -> None:
    table = conflicts.table
    if leaf.node.functions is None:
        named = table.row(given(leaf.node.function, "function"))
        require(leaf.rows.tolist() == [named], "a leaf does not identify its function")
        return
    require(conflicts.first_conflict(leaf.rows) is None, "two functions at a leaf conflict")
    tasks = [table.task(name) for name in leaf.node.functions]
    classes = None if table.task_classes is None else {table.task_classes[task] for task in tasks}
    has_those_classes = classes == (None if leaf.node.classes is None else set(leaf.node.classes))
    require(
        set(table.row_of[tasks].tolist()) == set(leaf.rows.tolist()) and has_those_classes,
        "a leaf does not name just what is still possible",
    )


def identifying_depth(table: Table, tree: Root | None, arms: Names | None) -> Bound:
    """The most pulls until no two possible functions conflict."""
    conflicts = Conflicts(table)
    if tree is None:
        names = given(arms, "arms")
        _check_panel(conflicts, names)
        return Bound(len(names), f"one of [{listed(names)}] separates each pair that has to be told apart")
    depth = 0
    for leaf in trees.leaves(table, tree):
        _check_leaf(conflicts, leaf)
        depth = max(depth, leaf.pulls)
    return trees.played(
        tree, depth, "identifies the function" if table.task_classes is None else "finds the class"
    )


def to_tell_apart(table: Table) -> Bound:
    if Conflicts(table).first_conflict(table.rows) is None:
        return NOT_NEGATIVE
    return Bound(1, "there are two functions to tell apart")


def membership_queries(context: Context, witness: witnesses.TreeOrArms) -> Proved:
    table = context.table

    def no_tree(depth: int) -> Claim:
        if table.has_sets or table.task_classes is not None:
            return NoKey(KeyGame(Conflicts(table)), frozenset(range(table.count)), max(0, depth))
        none_is_good = np.zeros(table.replies.shape, bool)
        return trees.no_tree(table, none_is_good, LastNode.NAMES_THE_ROW, table.rows, depth)

    lower = highest(context.lower_by_steps(no_tree), to_tell_apart(table))
    return Proved(lower, identifying_depth(table, witness.tree, witness.arms))


def _costs(context: Context) -> list[Fraction]:
    """By default each arm costs 1."""
    table = context.table
    costs = context.result.parameters.costs
    if costs is None:
        return [Fraction(1)] * table.width
    if costs.keys() != set(table.arms) or min(costs.values()) < 0:
        raise Rejected('"costs" does not have a cost of 0 or more for each arm')
    return [costs[arm] for arm in table.arms]


def _cost_of_panel(context: Context, names: Names) -> Bound:
    size = identifying_depth(context.table, None, names)
    costs = _costs(context)
    return Bound(sum(costs[arm] for arm in context.table.columns_named(names)), size.reason)


def _by_counting_patterns(conflicts: Conflicts) -> Bound:
    """Rows of different kinds show different patterns on a panel. Each arm multiplies those by its labels."""
    table = conflicts.table
    if table.has_sets:
        return NOT_NEGATIVE
    kinds = len(set(conflicts.kinds(table.rows)))
    labels = sorted(len(np.unique(column)) for column in table.replies.T)
    arms = 0
    patterns = 1
    while patterns < kinds:
        patterns *= labels.pop()
        arms += 1
    return Bound(arms, f"fewer arms show fewer than the {kinds} patterns that are needed")


def test_cover(context: Context, witness: witnesses.ArmSet) -> Proved:
    table = context.table
    conflicts = Conflicts(table)
    upper = _cost_of_panel(context, witness.arms)
    one_arm = to_tell_apart(table)
    if context.result.parameters.costs is not None:
        cheapest = min(_costs(context))
        return Proved(
            Bound(one_arm.value * cheapest, f"{one_arm.reason}, and no arm costs under {figure(cheapest)}"),
            upper,
        )

    def separating(pair: tuple[int, ...]) -> Bools:
        arms: Bools = conflicts.separating(pair[0], np.array(pair[1:]))[0]
        return arms

    def is_conflict(pair: tuple[int, ...]) -> bool:
        if len(pair) != 2 or table.classes[pair[0]] == table.classes[pair[1]]:
            return False
        return bool(separating(pair).any())

    by_steps = context.lower_by_steps(lambda size: NoPanel(is_conflict, separating, table.count, size))
    return Proved(highest(by_steps, one_arm, _by_counting_patterns(conflicts)), upper)


def nonadaptive_query_complexity(context: Context, witness: witnesses.ArmSet) -> Proved:
    """Rows that no arm of a panel splits may all be possible at its end, and then need a common good arm."""
    table = context.table
    good = context.good().in_full()

    def has_no_good_arm(group: tuple[int, ...]) -> bool:
        return not good[list(group)].all(axis=0).any()

    def splitting(group: tuple[int, ...]) -> Bools:
        return np.asarray((table.replies[list(group)] != table.replies[group[0]]).any(axis=0))

    by_steps = context.lower_by_steps(lambda size: NoPanel(has_no_good_arm, splitting, table.count, size))
    evident = NOT_NEGATIVE if good.all(axis=0).any() else Bound(1, "no one arm is good for all the functions")
    return Proved(highest(by_steps, evident), trees.size_of_naming_panel(table, witness.arms, good))


def expected_membership_queries(context: Context, witness: witnesses.RandomTrees) -> Proved:
    """Under a given prior, a function with no weight is never possible."""
    table = context.table
    if witness.trees is None:
        return Proved(upper=_cost_of_panel(context, given(witness.arms, "arms")))
    conflicts = Conflicts(table)
    rows = random_trees.rows_to_serve(context)
    costs = _costs(context)
    denominator = math.lcm(*(cost.denominator for cost in costs))
    numerators: Ints = np.array([int(cost * denominator) for cost in costs], object)

    def played(tree: Root) -> random_trees.Played:
        paid = np.zeros(table.count, object)
        for event in trees.play(table, tree, rows):
            if isinstance(event, trees.Pull):
                paid[event.rows] += numerators[event.arm]
            else:
                _check_leaf(conflicts, event)
        return random_trees.Played(paid, denominator, 0)

    chances = [drawn.weight for drawn in witness.trees]
    outcome = "makes {} pulls" if context.result.parameters.costs is None else "costs {}"
    upper = random_trees.total_of_mixture(
        context,
        chances,
        [played(drawn.tree) for drawn in witness.trees],
        witness.symmetries,
        "tree",
        outcome,
        numerators,
    )
    play = IdentifyingPlay(
        replies=table.replies,
        losses=np.broadcast_to(numerators, table.replies.shape),
        denominator=denominator,
        prior=random_trees.given_prior(context) or prior_of(table, witness.function_weights, table.rows),
        counts_every_pull=True,
        rows=tuple(rows.tolist()),
        kinds=conflicts.kinds(rows),
    )
    can_list = limits.can_list_trees(len(rows), table.width, table.count)
    return Proved(random_trees.total_against_prior(context, play, None, 0, can_list), upper)
