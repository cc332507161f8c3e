"""All that is known about a measure."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TypeAlias

from banditdim.formulations.counts import CountsProgram
from banditdim.formulations.problems import Cover, Game, Problem
from banditdim.instances.errors import InputError
from banditdim.instances.limits import CELL_LIMIT
from banditdim.instances.messages import Message, Option
from banditdim.instances.options import LABELS
from banditdim.instances.table.ranked import PASS_A_GOAL, RankedTable
from banditdim.instances.wording import quoted
from banditdim.solver.measures.context import Context
from banditdim.solver.measures.papers import Citation
from banditdim.solver.parameters import Parameters

Statement: TypeAlias = Callable[[Context], Problem]

ModelStatement: TypeAlias = Callable[[Context], Cover | Game | CountsProgram]


class Category(StrEnum):
    CORE = "core"
    QUERIES = "randomized and adaptive"
    REGRET = "regret and noise"
    CLASSICAL = "classical"
    IDENTIFICATION = "identification"


class Refused(StrEnum):
    """What a measure may have no meaning for."""

    MISSING = "missing"
    RELATIVE = "relative"
    RESOLUTION = "resolution"
    LABELS = "labels"
    """Replies that are given apart from the rewards."""
    SETS = "sets"
    """Cells that may show several labels."""
    IMPROPER = "improper"
    """A reward outside 0 to 1."""
    ZERO_EPSILON = "exact"
    ZERO_DELTA = "sure"


OTHER_REPLIES = (Refused.RESOLUTION, Refused.LABELS)
"""A measure that needs distances or noise has a meaning only if a pull shows its reward."""


@dataclass(frozen=True)
class Measure:
    name: str
    category: Category
    meaning: str
    takes: tuple[str, ...]
    statement: Statement = field(repr=False)
    source: Citation | None = None
    instead: str | Option | None = None
    """It marks a measure of 0/1 tables, and says what to use on others."""
    refuses: tuple[Refused, ...] = ()
    is_maximum: bool = False
    """The witness of a maximum always proves the lower bound, and that of any other measure the upper."""
    is_sparse: bool = False
    """Whether it works on a table that is too large to be held in full."""
    is_of_replies: bool = False
    """Whether it is a measure of the table of replies alone. Any other needs rewards."""
    obstacle: Callable[[RankedTable, Parameters], Message | None] | None = field(default=None, repr=False)
    """Why it cannot be computed, on a table that it otherwise applies to."""
    ignores_labels: bool = False
    """Whether swapping 0 and 1 on an arm keeps its value."""
    identifies: bool = False
    """Whether it is about telling rows apart. Only such a measure takes classes and sets of labels."""
    falls: bool = False
    """Whether more rows lower it."""
    is_slow: bool = False
    """Even on small tables. Such a measure gets little time unless it is asked for by name."""
    model: ModelStatement | bool = False
    """It is true, or gives the problem, if the measure can be exported as one LP or ILP."""

    def refusal(self, table: RankedTable, parameters: Parameters) -> Message | None:
        """Why the measure does not apply, if it does not. It is the rest of a sentence, after the name."""
        if table.identifying_option and not self.identifies:
            return Message(
                "does not take ",
                table.identifying_option,
                ". Leave it out, or use membership-queries, teaching or test-cover",
            )
        if Refused.SETS in self.refuses and table.label_sets is not None and table.identifying_option:
            return Message(
                "does not take ",
                table.identifying_option,
                ", as a mean needs the chance of each label. Use membership-queries",
            )
        if Refused.LABELS in self.refuses and table.has_labels:
            return Message("needs a pull to show its reward. Leave out ", _option_of_labels(table))
        if not self.is_of_replies and not table.has_rewards:
            return Message("needs rewards, and the table has only labels. ", PASS_A_GOAL)
        if self.instead and self.is_of_replies and table.has_labels:
            if reason := _more_than_two_labels(table):
                return reason
        elif self.instead and not table.is_binary:
            direction = " in which 1 is better" if table.minimize else ""
            return Message(f"is for 0/1 tables{direction}. Use ", self.instead)
        if not self.is_sparse and not table.can_be_dense:
            return Message(
                f"needs the dense table, which is past the limit of {CELL_LIMIT:,} cells. Use a smaller one"
            )
        if Refused.MISSING in self.refuses and table.has_missing:
            return Message("needs a value in every cell. Fill in or exclude the missing and cut-off ones")
        if Refused.RELATIVE in self.refuses and parameters.relative:
            return Message("does not take ", Option("relative"), ". Use ", Option("epsilon"))
        if Refused.RESOLUTION in self.refuses and table.options.resolution is not None:
            return Message("needs exact replies. Leave out ", Option("resolution"))
        values = table.values_as_read
        if Refused.IMPROPER in self.refuses and (values[0] < 0 or values.highest > 1):
            rescaling = Option("normalize", "range")
            return Message(
                "needs rewards from 0 to 1, as each is a probability. Rescale them, as ", rescaling, " does"
            )
        if Refused.ZERO_EPSILON in self.refuses and parameters.epsilon == 0:
            return Message("needs an ", Option("epsilon"), " above 0, since noisy pulls never give certainty")
        if Refused.ZERO_DELTA in self.refuses and parameters.delta == 0:
            return Message("needs a ", Option("delta"), " above 0, since noisy pulls never give certainty")
        if "relative" in self.takes and parameters.relative > 1 and table.scale.highest > 0:
            return Message(
                "takes a ", Option("relative"), " above 1 only if no reward is positive. For 10%, pass 0.1"
            )
        return None if self.obstacle is None else self.obstacle(table, parameters)

    def table_in(self, table: RankedTable) -> RankedTable:
        """The one that it is a measure of."""
        return table.of_replies if self.is_of_replies else table

    def check(self, table: RankedTable, parameters: Parameters) -> None:
        table.check_is_known()
        if reason := self.refusal(table, parameters):
            raise InputError(f"{self.name} ", reason, ".")
        parameters.recorded(self.takes, table)  # It refuses weights that do not fit the table.


def _option_of_labels(table: RankedTable) -> Option:
    return LABELS if table.options.labels else Option("replies")


def _more_than_two_labels(table: RankedTable) -> Message | None:
    replies = table.replies
    is_third = (replies != replies.min(axis=0)) & (replies != replies.max(axis=0))
    if not is_third.any():
        return None
    arm = quoted(table.arms[int(is_third.any(axis=0).argmax())])
    return Message(f"needs at most two labels on each arm, and {arm} has more. Use teaching or star")
