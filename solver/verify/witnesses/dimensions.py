"""The classical dimensions."""

import math
from fractions import Fraction
from itertools import combinations

import numpy as np

from banditdim.instances.arrays import Bools, Ints
from banditdim.instances.wording import counted, listed, quoted
from banditdim.solver.documents import witnesses
from banditdim.solver.documents.values import Names
from banditdim.solver.figures import figure
from banditdim.solver.verify import limits
from banditdim.solver.verify.conflicts import Conflicts
from banditdim.solver.verify.context import NOT_NEGATIVE, Bound, Context, Proved, highest, lowest
from banditdim.solver.verify.faults import Rejected, given, require
from banditdim.solver.verify.incidence import Dense
from banditdim.solver.verify.rules import bitsets
from banditdim.solver.verify.rules import dimensions as rules
from banditdim.solver.verify.rules.covers import Matrix, NoCover
from banditdim.solver.verify.table import MISSING, Table
from banditdim.solver.verify.witnesses import covers, identification
from banditdim.solver.verify.witnesses.covers import Demand
from banditdim.solver.verify.witnesses.parts import hardest_part


def _zeros_and_ones(table: Table) -> tuple[Bools, Bools]:
    """A missing cell is neither. Of an arm's two labels, the first in order stands for 0."""
    if table.labels:
        zeros = table.replies == table.replies.min(axis=0)
        is_last = table.replies == table.replies.max(axis=0)
        require((zeros | is_last).all(), "an arm has more than two labels")
        return zeros, ~zeros
    ones = table.ones().in_full()
    return ~ones & (table.replies != MISSING), ones


def vc(context: Context, witness: witnesses.ArmSet) -> Proved:
    table = context.table
    arms = table.columns_named(witness.arms)
    zeros, ones = _zeros_and_ones(table)
    has_all_cells = (zeros | ones)[:, arms].all(axis=1)
    patterns = {row.tobytes() for row in ones[has_all_cells][:, arms]}
    require(len(patterns) == 2 ** len(arms), "a pattern does not occur on the arms")

    def no_larger_set(most: Fraction) -> rules.NoShatteredSet:
        return rules.NoShatteredSet.at_start(rules.sides_of(zeros, ones), table.count, math.floor(most) + 1)

    lower = Bound(len(arms), f"each of the {len(patterns)} patterns occurs on [{listed(witness.arms)}]")
    return Proved(lower, context.upper_by_steps(no_larger_set))


def littlestone(context: Context, witness: witnesses.MistakeTree) -> Proved:
    """A tree that is not complete holds a complete one, down to the depth of its highest leaf."""
    table = context.table
    zeros, ones = _zeros_and_ones(table)
    leaf_depths = set()
    waiting: list[tuple[witnesses.Node, Ints, int]] = [(witness.tree, table.rows, 0)]
    while waiting:
        node, rows, depth = waiting.pop()
        if node.arm is None or node.replies is None:
            row = table.row(given(node.function, "function"))
            require(row in rows, "a function does not follow the path to its leaf")
            leaf_depths.add(depth)
            continue
        arm = table.column(node.arm)
        zero, one = table.two_labels(arm)
        if len(node.replies) != 2 or node.replies.keys() != {zero, one}:
            raise Rejected("a node of a mistake tree has other replies than the two of its arm")
        waiting.append((node.replies[zero], rows[zeros[rows, arm]], depth + 1))
        waiting.append((node.replies[one], rows[ones[rows, arm]], depth + 1))

    def no_deeper_tree(most: Fraction) -> rules.NoMistakeTree:
        depth = min(math.floor(most) + 1, table.count)  # A deeper tree would hold one of this depth.
        return rules.NoMistakeTree(rules.sides_of(zeros, ones), bitsets.set_of_first(table.count), depth)

    depth = min(leaf_depths)
    lower = Bound(depth, f"a function follows each path of the tree, and each has {depth} or more arms")
    return Proved(lower, context.upper_by_steps(no_deeper_tree))


def _telling_apart(table: Table, row: int, others: Ints) -> Demand:
    """An arm serves another row if it tells it from this one."""
    return Demand(Dense(table.differs_from(row)), others[others != row])


def teaching(context: Context, witness: witnesses.TeachingSets) -> Proved:
    table = context.table
    evident = Bound(
        min(table.width, table.count - 1), "all the arms teach it, as does one for each other one"
    )
    conflicts = Conflicts(table)
    upper_of_row = [evident] * table.count
    lower = NOT_NEGATIVE
    parts = [(part, context.without_steps()) for part in witness.teaching_sets]
    if hardest := hardest_part(witness, witnesses.TeachingSet, "function"):
        parts.append((hardest, context))
    for part, its_context in parts:
        row = table.row(part.function)
        demand = Demand(
            Dense(conflicts.separating(row, table.rows)), conflicts.in_conflict_with(row, table.rows)
        )
        proved = covers.cover(its_context, part, demand)
        to_teach = f"to tell the others from {table.name(row)}"
        lower = highest(proved.lower.about(to_teach), lower)
        upper_of_row[row] = lowest(proved.upper.about(to_teach), upper_of_row[row])
    return Proved(lower, highest(*upper_of_row).as_hardest("function"))


def _is_specified(agrees: Bools, size: int) -> bool:
    """Whether at most one row agrees on all of some `size` arms."""
    all_sets = combinations(range(agrees.shape[1]), size)
    return any(agrees[:, arms].all(axis=1).sum() <= 1 for arms in all_sets)


def recursive_teaching(context: Context, witness: witnesses.TeachingPlan) -> Proved:
    """Of any set of functions, the one that is removed first has to be told from all the others."""
    table = context.table
    upper = _size_of_plan(table, witness.teaching_sets)
    core = np.array(table.rows_named(witness.functions), np.intp)
    among_core = f"whichever of [{listed(witness.functions)}] goes first has to be told from the others"

    def none_is_easier(size: int) -> rules.EachRow:
        def not_taught(row: int) -> NoCover:
            demand = _telling_apart(table, row, core)
            return NoCover.at_start(Matrix(demand.hits), demand.rows, size)

        return rules.EachRow(table.replies, core, not_taught)

    lower = highest(
        context.lower_by_steps(none_is_easier).about(among_core), identification.to_tell_apart(table)
    )
    size = context.too_few
    if context.wants_listing and lower.value <= size and limits.can_list_sets(table.width, size, len(core)):
        cells = table.replies[core]
        if not any(_is_specified(cells == row, size) for row in cells):
            lower = Bound(
                size + 1, f"{among_core}, and all sets of {counted(size, 'arm')} were tried in vain"
            )
    return Proved(lower, upper)


def _size_of_plan(table: Table, plan: tuple[witnesses.ArmsAround, ...]) -> Bound:
    if not plan:
        return Bound(table.width, "all the arms together teach any function")
    order = np.array(table.rows_named([part.function for part in plan]))
    require(len(order) == table.count, "the order leaves out a function")
    for place, part in enumerate(plan):
        covers.size_of_cover(table, part.arms, _telling_apart(table, order[place], order[place + 1 :]))
    size = max(len(part.arms) for part in plan)
    names = listed([part.function for part in plan])
    return Bound(
        size, f"in the order [{names}], at most {counted(size, 'arm')} tell each from those after it"
    )


def extended_teaching(context: Context, witness: witnesses.Labels) -> Proved:
    table = context.table
    upper = context.upper_by_steps(lambda most: rules.Specified(table.replies, math.floor(most)))
    if witness.tree is not None or witness.arms is not None:
        # A tree that identifies the function specifies any vector, by the arms on that vector's path.
        upper = lowest(upper, identification.identifying_depth(table, witness.tree, witness.arms))
    if witness.labels is None:
        return Proved(upper=upper)

    if witness.labels.keys() != set(table.arms):
        raise Rejected("the labels are not those of the table's arms")
    agrees = np.empty(table.replies.shape, bool)
    for column, arm in enumerate(table.arms):
        codes = table.replies[:, column]
        matching = [code for code in np.unique(codes).tolist() if table.reply(code) == witness.labels[arm]]
        agrees[:, column] = np.isin(codes, matching)

    def not_specified(size: int) -> NoCover:
        """The arms would have to rule out all the rows but one."""
        return NoCover.at_start(Matrix(Dense(~agrees)), table.rows, size, spare=1)

    lower = context.lower_by_steps(not_specified)
    size = context.too_few
    if context.wants_listing and limits.can_list_sets(table.width, size) and not _is_specified(agrees, size):
        lower = Bound(size + 1, f"two functions agree with it on each set of {counted(size, 'arm')}")
    labels = listed([f"{arm} {label}" for arm, label in witness.labels.items()])
    return Proved(lower.about(f"for the vector [{labels}]"), upper)


def _sides_around(table: Table, centre: int) -> rules.Sides:
    differs = table.differs_from(centre)
    return rules.sides_of(~differs, differs)


def _around(function: str, arms: Names, what: str) -> Bound:
    return Bound(len(arms), f"for each of [{listed(arms)}], some function {what} from {quoted(function)}")


def star(context: Context, witness: witnesses.ArmsAround) -> Proved:
    table = context.table
    differs = table.differs_from(table.row(witness.function))[:, table.columns_named(witness.arms)]
    differ_on_one_arm = differs[differs.sum(axis=1) == 1]
    require(differ_on_one_arm.any(axis=0).all(), "no function differs on one of the arms alone")

    def no_larger_star(most: Fraction) -> rules.EachRow:
        def around(centre: int) -> rules.NoStar:
            return rules.NoStar.at_start(
                _sides_around(table, centre), table.count, centre, math.floor(most) + 1
            )

        return rules.EachRow(table.replies, table.rows, around)

    lower = _around(witness.function, witness.arms, "differs on that one alone")
    return Proved(lower, context.upper_by_steps(no_larger_star))


def eluder(context: Context, witness: witnesses.ArmsAround) -> Proved:
    table = context.table
    differs = table.differs_from(table.row(witness.function))
    agrees_so_far = np.ones(table.count, bool)
    for arm in table.columns_named(witness.arms):
        require((agrees_so_far & differs[:, arm]).any(), "the earlier arms already decide one of the arms")
        agrees_so_far &= ~differs[:, arm]

    def no_longer_sequence(most: Fraction) -> rules.EachRow:
        def around(centre: int) -> rules.NoEluderSequence:
            sides = _sides_around(table, centre)
            return rules.NoEluderSequence.at_start(sides, table.count, centre, math.floor(most) + 1)

        return rules.EachRow(table.replies, table.rows, around)

    lower = _around(witness.function, witness.arms, "first differs there")
    return Proved(lower, context.upper_by_steps(no_longer_sequence))


def disagreement(context: Context, witness: witnesses.Dispute) -> Proved:
    table = context.table
    radius = witness.radius
    require(radius >= 1 and radius.denominator == 1, "the radius is not a whole number of 1 or more")
    differs = table.differs_from(table.row(witness.function))
    is_near = differs.sum(axis=1) <= min(int(radius), table.width)
    is_disputed = differs[is_near].any(axis=0)
    arms = table.columns_named(witness.arms)
    require(is_disputed[arms].all(), "one of the arms is not in dispute within the radius")

    def no_wider_dispute(most: Fraction) -> rules.EachRow:
        def around(centre: int) -> rules.NoWiderDispute:
            return rules.NoWiderDispute(table.replies, centre, most)

        return rules.EachRow(table.replies, table.rows, around)

    reason = (
        f"the functions within the distance {figure(radius)} of {quoted(witness.function)} dispute the "
        f"{counted(len(arms), 'arm')} [{listed(witness.arms)}]"
    )
    return Proved(Bound(len(arms) / radius, reason), context.upper_by_steps(no_wider_dispute))
