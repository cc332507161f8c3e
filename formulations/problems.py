"""The problems that the engines solve. Rows and arms are numbered; names come back with the result."""

from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from fractions import Fraction
from typing import Any, Protocol

from banditdim.instances.arrays import Bools, Ints, Whole
from banditdim.instances.table.incidence import Incidence


class Problem:
    """What a measure states. Each type has one adapter, which hands it to an engine."""


@dataclass(frozen=True, eq=False)
class OnRows(Problem):
    """`rows` says which of the table's rows a problem has, if not all."""

    rows: Ints | None = field(default=None, kw_only=True)

    def table_rows(self, own: Ints) -> Ints:
        """The table's numbers for these rows of the problem."""
        return own if self.rows is None else self.rows[own]


@dataclass(frozen=True, eq=False)
class Cover(OnRows):
    """The fewest columns such that each row is hit by one. There is a row, and each row has a hit."""

    hits: Incidence
    of_functions: bool = False
    """Whether the columns are the table's functions, and not its arms."""


@dataclass(frozen=True, eq=False)
class PartialCover:
    """The cheapest columns, with those to `keep`, that leave at most `max_uncovered` rows.

    By default each column costs 1.
    """

    hits: Bools
    max_uncovered: int = 0
    keep: tuple[int, ...] = ()
    costs: tuple[int, ...] | None = None

    def cost(self, columns: Collection[int]) -> int:
        return len(columns) if self.costs is None else sum(self.costs[column] for column in columns)

    def is_met_by(self, columns: Collection[int]) -> bool:
        uncovered = ~self.hits[:, list(columns)].any(axis=1)
        return set(self.keep) <= set(columns) and int(uncovered.sum()) <= self.max_uncovered


@dataclass(frozen=True, eq=False)
class Game(OnRows):
    """The most that a distribution on columns can pay on every row. Payoffs are over `denominator`."""

    payoffs: Whole | Incidence
    denominator: int = 1
    is_loss: bool = False
    """Whether the measure is the negative of the game's value."""


@dataclass(frozen=True, eq=False)
class SetGame(OnRows):
    """The least t such that a distribution on t-sets of columns hits each row with probability `target`."""

    hits: Bools
    target: Fraction


@dataclass(frozen=True, eq=False)
class Regrets:
    """Each cell's distance from its row's maximum, over `denominator`."""

    numerators: Whole
    denominator: int


ENDLESS = -1
"""The depth of a tree that goes on until it has pulled a good arm."""


@dataclass(frozen=True, eq=False)
class TreeGame:
    """A distribution on decision trees against the worst row.

    The loss is the regret of the answer or, if it `counts_pulls`, of all the pulls. If it `ends_at_good`, a
    pull with no regret ends it, and the last pull is the answer. With `kinds`, the regrets are the arms'
    costs, and the game ends once all the rows that are possible are of one kind.
    """

    replies: Ints
    regrets: Regrets
    counts_pulls: bool = False
    ends_at_good: bool = False
    kinds: Ints | None = None


@dataclass(frozen=True, eq=False)
class NoisyGame:
    """The same when a pull shows 1 with probability `ones / denominator`, and otherwise 0."""

    ones: Whole
    denominator: int
    regrets: Regrets
    counts_pulls: bool = False


@dataclass(frozen=True, eq=False)
class Adversary(OnRows):
    """The largest |G| / k(G) over sets of rows G, where one pull is sure to settle at most k(G) of them.

    After the reply y a row stays unsettled if the arm is not good for it and its own reply is y; or,
    with `lowest`, anywhere from `lowest[y]` to y.
    """

    good: Bools
    replies: Ints
    lowest: Ints | None = None


class Goal(Enum):
    """When a decision tree may stop."""

    PULL = auto()  # A good arm has been pulled.
    NAME = auto()  # One arm is good for every row still possible.
    IDENTIFY = auto()  # One row is left.


@dataclass(frozen=True, eq=False)
class Decision(OnRows):
    """The shallowest tree of pulls that meets the goal on every row."""

    goal: Goal
    replies: Ints
    good: Bools
    shows_rewards: bool = field(default=True, kw_only=True)
    """Then a learner that has pulled a good arm can name one. Only the goal `NAME` depends on it."""

    def pulls_before_last_node(self, depth: int) -> int:
        """The last node of a tree counts in its depth only if it is a pull."""
        return depth - 1 if self.goal is Goal.PULL else depth


@dataclass(frozen=True)
class MixtureGame(Problem):
    """The loss against a mixture of rows. It lies between those of two games, with roots rounded each way."""

    games: Callable[[], tuple[Game, Game]]


@dataclass(frozen=True)
class Net(Problem):
    """A cover whose columns are functions. It takes time to state, so an answer comes before it."""

    cover: Callable[[], Cover]


@dataclass(frozen=True)
class BlurredAdversary(Problem):
    """An adversary whose replies overlap. It takes time to state, so an answer comes before it."""

    adversary: Callable[[], Adversary]


class Subset(Protocol):
    """The most arms with a property that their parts share. States sum up the arms taken so far."""

    is_sequence: bool
    """Whether the order of the arms matters. The future of such a search depends on the state alone."""

    def start(self) -> Hashable: ...

    def arms(self) -> Sequence[int]: ...

    def extend(self, state: Any, arm: int, needed: int) -> Hashable | None:
        """The state with one more arm; None if the property fails, or `needed` more cannot follow."""

    def room(self, state: Any, arms: Sequence[int]) -> int:
        """No more than this many of the arms can be added."""


@dataclass(frozen=True)
class LargestSubset(Problem):
    subset: Subset


@dataclass(frozen=True)
class MistakeTree(Problem):
    """The deepest complete tree in which some row follows each path. An arm has two `sides`, as bitsets."""

    sides: list[tuple[int, int]]


@dataclass(frozen=True)
class Specification(Problem):
    """Over all vectors of labels, the most arms that are needed to leave at most one row agreeing.

    A tree that meets `identification` does that for any vector, by the path that the vector takes.
    """

    identification: Decision
