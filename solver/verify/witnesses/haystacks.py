"""Sets of functions that hold out against every arm."""

from fractions import Fraction

from banditdim.instances.arrays import Bools, Ints
from banditdim.instances.wording import counted, listed
from banditdim.solver.documents import witnesses
from banditdim.solver.documents.values import Names
from banditdim.solver.verify.context import Bound, Context, Proved
from banditdim.solver.verify.rules.haystacks import Haystack, NoSubset
from banditdim.solver.verify.table import Table


def ratio_of(table: Table, functions: Names, good: Bools, values: Ints, lowest: Ints) -> Bound:
    """The size of the set, over the most of it that one arm is sure to settle."""
    rows = table.rows_named(functions)
    settled = Haystack(good[rows], values[rows], lowest[rows]).surely_settled()
    reason = (
        f"among the {counted(len(rows), 'function')} [{listed(functions)}], each arm has a reply that "
        f"settles at most {settled}"
    )
    return Bound(Fraction(len(rows), settled), reason)


def _haystack(context: Context, functions: Names, good: Bools, values: Ints, lowest: Ints) -> Proved:
    lower = ratio_of(context.table, functions, good, values, lowest)
    if (
        context.result.upper < 1
    ):  # The rules take a ratio of at least 1, and the lower bound refutes any less.
        return Proved(lower)
    upper = context.upper_by_steps(lambda ratio: NoSubset.at_start(Haystack(good, values, lowest), ratio))
    return Proved(lower, upper)


def haystack(context: Context, witness: witnesses.FunctionSet) -> Proved:
    replies = context.table.replies
    return _haystack(context, witness.functions, context.good().in_full(), replies, replies)


def upper_haystack(context: Context, witness: witnesses.FunctionSet) -> Proved:
    """A reply fits the values within ε of it. Sliding that window down to end at a value loses none."""
    table = context.table
    is_best = table.ranks == table.best_ranks[:, None]
    lowest = table.lowest_within(2 * context.epsilon)
    return _haystack(context, witness.functions, is_best, table.ranks, lowest)
