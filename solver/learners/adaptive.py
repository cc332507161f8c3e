"""Learners that are sure to pull a good arm, choosing each pull from the replies so far."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cache

from banditdim.formulations import core
from banditdim.instances.numbers import Tolerance
from banditdim.instances.table.ranked import RankedTable
from banditdim.instances.wording import counted
from banditdim.solver.engines.tree.partitions import greedy_arm, reply_codes
from banditdim.solver.learners.plans import Guarantee, Knowledge, LowerBound, Plan, Policy, Rng, Setting
from banditdim.solver.search.budget import Budget


def greedy_rule(table: RankedTable, tolerance: Tolerance) -> Callable[[Knowledge], int | None]:
    """The arm that is sure to settle most of the possible rows with no good arm pulled, if any."""
    good = core.good(table, tolerance)
    codes = reply_codes(table.replies, good, Budget())
    arm_for = cache(lambda rows: greedy_arm(codes[list(rows)], Budget()))

    def rule(known: Knowledge) -> int | None:
        is_served = good[known.possible[:, None], list(known.seen)].any(axis=1)
        rows = known.possible[~is_served]
        return arm_for(tuple(rows.tolist())) if len(rows) else None

    return rule


def _pulls_a_good_arm(table: RankedTable, pulls: int, is_weakened: bool) -> Guarantee:
    text = f"pulls a good arm within {counted(pulls, 'pull')}"
    if table.has_labels and not table.replies_tell_rewards:
        return Guarantee(f"{text}, though the replies may not tell which", pulls, is_weakened=is_weakened)
    return Guarantee(text, pulls, Fraction(1), is_weakened=is_weakened)


def greedy_max(setting: Setting) -> Plan:
    rule = greedy_rule(setting.table, setting.parameters.tolerance)

    def policy(_: Rng) -> Policy:
        known = Knowledge(setting.table)
        while (arm := rule(known)) is not None:
            yield from known.pull(arm)
        return known.best

    def guarantee() -> Guarantee:
        haystack = setting.measured_briefly("haystack")
        pulls = math.floor(1 + haystack.upper * math.log(len(setting.table.functions)))
        return _pulls_a_good_arm(setting.table, pulls, is_weakened=not haystack.is_optimal)

    return Plan(policy, guarantee, lambda: setting.least_pulls("max-queries"))


def optimal_tree(setting: Setting) -> Plan:
    table = setting.table
    found = setting.measured("max-queries")

    def policy(_: Rng) -> Policy:
        known = Knowledge(table)
        # With no time for a tree, the witness is a set of arms.
        for name in found.witness.get("arms", ()):
            yield from known.pull(table.column(name))
        node = found.witness.get("tree")
        while node is not None:
            arm = table.column(node.arm)
            yield from known.pull(arm)
            node = node.replies.get(table.reply(known.seen[arm].code))
        return known.best

    return Plan(
        policy,
        lambda: _pulls_a_good_arm(table, int(found.upper), is_weakened=not found.is_optimal),
        lambda: LowerBound(int(found.lower), "max-queries"),
    )
