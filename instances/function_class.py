"""The thing that is measured."""

import os
import warnings
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from banditdim.instances import constructions
from banditdim.instances.arrays import Bools, Floats, Ints
from banditdim.instances.cells import ZERO_AND_ONE, Cells, Grid, Runs, SparseGrid
from banditdim.instances.digest import sha256_of
from banditdim.instances.display import Displayed
from banditdim.instances.errors import InputError, unknown
from banditdim.instances.gaps import WAYS_TO_ACCEPT_GAPS
from banditdim.instances.graphs import of_networkx
from banditdim.instances.incidence import Incidence
from banditdim.instances.labels import MISSING_REPLY, LabelTable, at_resolution
from banditdim.instances.limits import CELL_LIMIT, check_size
from banditdim.instances.messages import Message, Severity
from banditdim.instances.names import as_among, names_of
from banditdim.instances.options import GOAL, MISSING_UNKNOWN, Options
from banditdim.instances.readers import arrays, objects
from banditdim.instances.replies import GivenReplies
from banditdim.instances.scale import MISSING, Scale
from banditdim.instances.shaping import shaped
from banditdim.instances.wording import counted

PASS_A_GOAL = Message("Pass ", GOAL, " with the label that stands for the reward 1")


class FunctionClass(Displayed):
    """A finite class of reward functions: a table with a row for each function and a column for each arm.

    One of the rows is the unknown truth. Equal rows count once, under the first of their names. `load` reads
    a table from a file, and has more options.

    Parameters
    ----------
    rewards : array-like, data frame or sparse matrix
        A row for each function. A float stands for its shortest decimal, and all arithmetic is exact.
    arms : list, optional
        The names of the columns. By default x1, x2, and so on.
    functions : list, optional
        The names of the rows. By default f1, f2, and so on.
    minimize : bool, optional
        Whether lower is better.
    round : int, optional
        Round each cell to this many significant digits.
    replies : array-like, data frame or path, optional
        What each pull shows instead of its reward. Rows are then equal only if their replies are too.

    Attributes
    ----------
    functions, arms : tuple of str
        The names of the distinct rows, and of the columns.
    minimize : bool
        Whether lower is better.
    notes : tuple of str
        How the table was read.
    sha256 : str
        The hash of its names and cells.

    Examples
    --------
    >>> FunctionClass([[1, 0], [0, 1], [1, 0]], arms=["left", "right"])
    <FunctionClass: 3 functions (2 distinct) × 2 arms, higher is better>
    """

    # The rest is for the other packages.

    tasks: tuple[str, ...]
    """The names of the rows as they were read. `row_of` gives each one's row once equal rows are merged."""

    scale: Scale
    """The rewards, in the sign in which higher is better. `ranks` are the cells' places in it."""

    sparse: Incidence | None
    """The ones of a large cover or graph. Such a table makes its `ranks` only if they are asked for."""

    is_priced: Bools | None
    """With a penalty, the tasks' cells in which no run finished."""

    cells_as_read: Ints | Incidence
    values_as_read: Scale
    labels_as_read: LabelTable | None
    """What the checker starts from: the tasks' ranks among the values in the table's own sign, and labels."""

    files: tuple[str, ...]
    """The absolute paths of the files that it was read from, which no output may replace."""

    has_rewards: bool
    """A table of labels with no goal has none, and a 0 stands in each cell."""

    is_family = False

    def __init__(
        self,
        rewards: Any,
        *,
        arms: Iterable[object] | None = None,
        functions: Iterable[object] | None = None,
        minimize: bool | None = None,
        round: int | None = None,
        replies: Any = None,
    ) -> None:
        options, replies = Options.with_replies({"minimize": minimize, "round": round, "replies": replies})
        cells = objects.read(rewards, options)
        assert not isinstance(cells, Runs), "only the option `long` gives runs"
        given = None if replies is None else GivenReplies.of(replies, options)
        self._fill(arrays.named(cells, functions, arms), options, None, given)
        self.warn()

    @classmethod
    def _from_cells(
        cls, cells: Cells, options: Options, source: str | None, replies: GivenReplies | None = None
    ) -> "FunctionClass":
        table = cls.__new__(cls)
        table._fill(cells, options, source, replies)
        return table

    def _fill(self, cells: Cells, options: Options, source: str | None, replies: GivenReplies | None) -> None:
        grid = shaped(cells, options)
        if replies is not None:
            grid = replies.added_to(grid, cells, options)
        self.source = source
        self.files = () if options.replies is None else (os.path.realpath(options.replies),)
        self.options = options
        self.tasks = grid.rows or ()
        self.arms = grid.columns or ()
        self.reading_notes = grid.notes
        self.notes = tuple(str(note) for note in grid.notes)
        self.minimize = options.normalize == "rank" if options.normalize else bool(options.minimize)
        costs = () if isinstance(cells, Runs) or options.transpose else cells.costs
        self.own_costs = {f"x{number}": cost for number, cost in enumerate(costs, 1)}
        if isinstance(grid, SparseGrid):
            self._fill_sparse(grid)
        else:
            grid = replace(grid, ranks=np.array(grid.ranks, order="C"))  # The caller may change its array.
            self._fill_in_full(grid)
        self.sha256 = sha256_of(grid)
        self.is_binary = len(self.scale) <= 2 and all(value in (0, 1) for value in self.scale.values())

    def _fill_in_full(self, grid: Grid) -> None:
        self.cells_as_read = grid.ranks
        self.values_as_read = grid.scale
        self.is_priced = grid.is_priced
        self._is_unknown = grid.is_unknown
        self._before_normalizing = grid.raw
        self.left_out = (*grid.dropped, *self.options.exclude_function)
        self.labels_as_read = grid.labels
        self.has_rewards = grid.has_rewards
        contents = grid.ranks if grid.labels is None else np.hstack([grid.ranks, grid.labels.codes])
        firsts = self._merge(row.tobytes() for row in contents)
        ranks = grid.ranks[firsts] if len(firsts) < len(self.tasks) else grid.ranks
        self.scale = grid.scale
        if self.minimize:
            ranks = _reversed(ranks, grid.scale)
            self.scale = grid.scale.negated()
        self._merged: Ints | Incidence = ranks
        self.sparse = None
        self.tops: Ints = ranks.max(axis=1)
        self.has_missing = bool(ranks.min() == MISSING)

    def _fill_sparse(self, grid: SparseGrid) -> None:
        self.cells_as_read = grid.ones
        self.values_as_read = self.scale = ZERO_AND_ONE
        self.is_priced = None
        self._is_unknown = None
        self._before_normalizing = None
        self.left_out = self.options.exclude_function
        self.labels_as_read = None
        self.has_rewards = True
        lists = grid.ones.by_row
        firsts = self._merge(
            lists.members[start:end].tobytes() for start, end in pairwise(lists.starts.tolist())
        )
        self.sparse = grid.ones.with_rows(firsts) if len(firsts) < len(self.tasks) else grid.ones
        self._merged = self.sparse
        self.tops = np.ones(len(firsts), np.int8)
        self.has_missing = False

    def _merge(self, contents: Iterable[bytes]) -> Ints:
        """Set `row_of` and `functions`, and give the first task of each row."""
        row_with: dict[bytes, int] = {}
        self.row_of: Ints = np.array([row_with.setdefault(content, len(row_with)) for content in contents])
        firsts = np.unique(self.row_of, return_index=True)[1]
        self.functions = tuple(self.tasks[task] for task in firsts.tolist())
        self._firsts = firsts
        return firsts

    @cached_property
    def ranks(self) -> Ints:
        merged = self._merged
        ranks = merged.array.view(np.int8) if isinstance(merged, Incidence) else merged
        ranks.flags.writeable = False
        return ranks

    @property
    def raw(self) -> Grid:
        """The tasks' cells in their own sign, before they were normalized."""
        if self._before_normalizing is not None:
            return self._before_normalizing
        cells = self.cells_as_read
        ranks = cells.array.view(np.int8) if isinstance(cells, Incidence) else cells
        return Grid(ranks, self.values_as_read, is_priced=self.is_priced, is_unknown=self._is_unknown)

    def first_task(self, row: int) -> int:
        return int(self._firsts[row])

    @property
    def can_be_dense(self) -> bool:
        return self.sparse is None or self.sparse.size <= CELL_LIMIT

    @property
    def span(self) -> Fraction:
        """From the lowest reward to the highest."""
        return self.scale.highest - self.scale[0]

    @classmethod
    def from_callables(
        cls,
        functions: Mapping[str, Callable[[Any], Any]] | Iterable[Callable[[Any], Any]],
        arms: Iterable[Any],
        *,
        round: int | None = None,
        reply: Callable[[Callable[[Any], Any], Any], Hashable] | None = None,
    ) -> "FunctionClass":
        """Tabulate Python functions on some arms.

        Parameters
        ----------
        functions : list of callables, or mapping
            Each takes an arm and gives its reward. A mapping also names them.
        arms : iterable
            The arms, which may be any objects.
        round : int, optional
            Keep this many significant digits, which rids a formula of its rounding errors.
        reply : callable, optional
            It takes a function and an arm, and gives what a pull shows, if that is not the reward.

        Returns
        -------
        FunctionClass
            A row for each function.

        Examples
        --------
        >>> FunctionClass.from_callables({"up": lambda x: x, "down": lambda x: -x}, [1, 2]).functions
        ('up', 'down')
        """
        points = list(arms)
        rules = list(functions.values() if isinstance(functions, Mapping) else functions)
        if not all(map(callable, rules)):
            raise InputError("each function must be callable, taking an arm and giving its reward.")
        check_size(len(rules), len(points))
        names = functions if isinstance(functions, Mapping) else None
        if reply is not None and not callable(reply):
            raise InputError("reply must be callable, taking a function and an arm and giving a label.")
        rewards = [[rule(point) for point in points] for rule in rules]
        replies = None if reply is None else [[reply(rule, point) for point in points] for rule in rules]
        return cls(rewards, arms=points, functions=names, round=round, replies=replies)

    @classmethod
    def from_sets(
        cls,
        sets: Mapping[Any, Collection[Hashable]] | Iterable[Collection[Hashable]],
        arms: Iterable[Hashable] | None = None,
    ) -> "FunctionClass":
        """Make the 0/1 class of some sets of arms.

        Parameters
        ----------
        sets : list of sets, or mapping
            A mapping also names them.
        arms : iterable, optional
            All the arms. By default, those that are in some set.

        Returns
        -------
        FunctionClass
            A function for each set, which is 1 on its members.

        Examples
        --------
        >>> FunctionClass.from_sets([{"a", "b"}, {"c"}]).arms
        ('a', 'b', 'c')
        """
        names = sets if isinstance(sets, Mapping) else None
        grid, points = constructions.of_sets(sets.values() if isinstance(sets, Mapping) else sets, arms)
        return cls._from_cells(arrays.named(grid, names, points), Options(), None)

    @classmethod
    def from_graph(cls, graph: Any) -> "FunctionClass":
        """Make the class of a graph's closed neighbourhoods, whose zero-teaching is its domination number.

        Parameters
        ----------
        graph : networkx.Graph
            If it is directed, a vertex dominates those that it points to.

        Returns
        -------
        FunctionClass
            A function and an arm for each vertex.
        """
        if not hasattr(graph, "adj"):
            raise InputError(f"from_graph takes a networkx graph, not {type(graph).__name__}.")
        return cls._from_cells(of_networkx(graph), Options(), None)

    def product(self, other: "FunctionClass") -> "FunctionClass":
        """Put the arms of two classes side by side.

        Parameters
        ----------
        other : FunctionClass
            A class with the same direction and resolution.

        Returns
        -------
        FunctionClass
            A function for each pair of functions.

        Examples
        --------
        >>> FunctionClass([[1, 0], [0, 1]]).product(FunctionClass([[0], [2], [3]]))
        <FunctionClass: 6 functions × 3 arms, higher is better>
        """
        return self._of(constructions.product(self._grid(), self._alike(other)._grid()), other)

    def sum(self, other: "FunctionClass") -> "FunctionClass":
        """Make the bandit product, in which a pull is one of each class and the two rewards are added.

        If either class has labels, a pull shows the pair of their replies.

        Parameters
        ----------
        other : FunctionClass
            A class with the same direction and resolution.

        Returns
        -------
        FunctionClass
            A function for each pair of functions, and an arm for each pair of arms.

        Examples
        --------
        >>> FunctionClass([[1, 0], [0, 1]]).sum(FunctionClass([[0, 2, 5]])).cell("(f1, f1)", "(x1, x3)")
        Fraction(6, 1)
        """
        return self._of(constructions.bandit_product(self._grid(), self._alike(other)._grid()), other)

    def union(self, other: "FunctionClass") -> "FunctionClass":
        """Join the functions of two classes that have the same arms.

        Parameters
        ----------
        other : FunctionClass
            A class with the same direction and resolution.

        Returns
        -------
        FunctionClass
            The functions of both.
        """
        return self._of(constructions.union(self._grid(), self._alike(other)._grid()), other)

    def dual(self) -> "FunctionClass":
        """Let the functions and the arms change places.

        Returns
        -------
        FunctionClass
            The transposed table.
        """
        grid = self._grid()
        labels = grid.labels and grid.labels.transposed
        return self._of(
            replace(grid, ranks=grid.ranks.T, labels=labels, rows=self.arms, columns=self.functions)
        )

    def restrict(
        self, arms: Iterable[str] | None = None, functions: Iterable[str] | None = None
    ) -> "FunctionClass":
        """Keep only some of the arms and functions.

        Parameters
        ----------
        arms, functions : list of str, optional
            The names to keep. By default, all.

        Returns
        -------
        FunctionClass
            Those rows and columns, in the order in which they were named.
        """
        columns = self.arms if arms is None else tuple(dict.fromkeys(names_of(arms)))
        rows = self.tasks if functions is None else tuple(dict.fromkeys(names_of(functions)))
        if not columns or not rows:
            raise InputError("restrict leaves no functions, or no arms.")
        grid = self._grid()
        block = [self.row(name) for name in rows], [self.column(name) for name in columns]
        ranks = grid.ranks[np.ix_(*block)]
        labels = grid.labels and grid.labels.block(*block)
        return self._of(replace(grid, ranks=ranks, labels=labels, rows=rows, columns=columns))

    def _grid(self) -> Grid:
        """The merged rows, in the table's own sign."""
        self.check_is_known()
        ranks = _reversed(self.ranks, self.scale) if self.minimize else self.ranks
        return Grid(
            ranks,
            self.values_as_read,
            rows=self.functions,
            columns=self.arms,
            labels=self._shown if self.has_labels else None,
            has_rewards=self.has_rewards,
        )

    def _alike(self, other: object) -> "FunctionClass":
        if not isinstance(other, FunctionClass):
            raise InputError(
                f"the other side must be a FunctionClass, not {type(other).__name__}. Pass it to load first."
            )
        if (self.minimize, self.options.resolution) != (other.minimize, other.options.resolution):
            raise InputError(
                "the two classes differ in their direction or their resolution. "
                "Load both with the same options."
            )
        if self.has_rewards != other.has_rewards:
            raise InputError("one class has rewards, and the other only labels. Read that with ", GOAL, ".")
        return other

    def _of(self, grid: Grid, *others: "FunctionClass") -> "FunctionClass":
        """A table that is made from this one, and perhaps from `others`."""
        missing = "worst" if grid.ranks.min() == MISSING else None
        options = Options(minimize=self.minimize or None, missing=missing, resolution=self.options.resolution)
        table = self._from_cells(grid, options, None)
        table.files = tuple(file for each in (self, *others) for file in each.files)
        return table

    def warn(self) -> None:
        """A program shows no `notes`, and the warnings among them may change answers."""
        for note in self.reading_notes:
            if note.severity is Severity.WARNING:
                warnings.warn(note.message.for_python(), stacklevel=3)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        """A row of doubles for each of `functions`, in the sign of `cell`, with NaN for a missing cell."""
        if copy is False:
            raise ValueError("the rewards are held exactly, so an array of them is always a copy")
        self.check_has_rewards()
        doubles = 0.0 - self.scale.doubles if self.minimize else self.scale.doubles
        return np.asarray(np.append(doubles, np.nan)[self.ranks], dtype)

    def __repr__(self) -> str:
        return f"<FunctionClass: {self}>"

    def __str__(self) -> str:
        return self.summary("function")

    def summary(self, rows: str) -> str:
        """Its size and direction, with this word for its rows."""
        merged = f" ({len(self.functions)} distinct)" if len(self.functions) < len(self.tasks) else ""
        size = f"{counted(len(self.tasks), rows)}{merged} × {counted(len(self.arms), 'arm')}"
        if self.labels_as_read is not None:
            size += f", {counted(len(self.labels_as_read.texts), 'label')}"
        if not self.has_rewards:
            return size
        return f"{size}, {'lower' if self.minimize else 'higher'} is better"

    def cell(self, function: str, arm: str) -> Fraction | None:
        """Look up a reward.

        Parameters
        ----------
        function, arm : str
            The names of the row and the column.

        Returns
        -------
        Fraction or None
            The exact value, in the sign in which it was given, or None if it is missing.
        """
        self.check_has_rewards()
        row = self.row(function)
        column = self.column(arm)
        if self.sparse is not None:
            return Fraction(self.sparse.block(np.array([row]), np.array([column])).nonzeros)
        rank = int(self.ranks[row, column])
        return None if rank == MISSING else self.shown(rank)

    def label(self, function: str, arm: str) -> str:
        """Look up what a pull shows.

        Parameters
        ----------
        function, arm : str
            The names of the row and the column.

        Returns
        -------
        str
            The reply, as the branches of a tree spell it.
        """
        return self.reply(int(self.replies[self.row(function), self.column(arm)]))

    def check_has_rewards(self) -> None:
        if not self.has_rewards:
            raise InputError("the table has labels, but no rewards. ", PASS_A_GOAL, ".")

    def check_is_known(self) -> None:
        if self.options.has_unknown_cells:
            raise InputError(
                "only suggest and the learner adaptive-portfolio take ",
                MISSING_UNKNOWN,
                ", since an exact answer needs every cell. If the empty cells are runs that failed, pass ",
                WAYS_TO_ACCEPT_GAPS,
                ".",
            )

    @cached_property
    def _rows(self) -> dict[str, int]:
        return dict(zip(self.tasks, self.row_of.tolist(), strict=True))

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {name: column for column, name in enumerate(self.arms)}

    def row(self, function: str) -> int:
        return _looked_up(function, self._rows, "function")

    def column(self, arm: str) -> int:
        return _looked_up(arm, self._columns, "arm")

    def shown(self, rank: int) -> Fraction:
        """The value of a rank, in the user's sign."""
        return -self.scale[rank] if self.minimize else self.scale[rank]

    @property
    def has_labels(self) -> bool:
        return self.labels_as_read is not None

    @property
    def shows_rewards(self) -> bool:
        """Whether a pull shows its reward, and nothing else."""
        return not self.has_labels and self.options.resolution is None

    @cached_property
    def _shown(self) -> LabelTable | None:
        if self.labels_as_read is not None:
            return LabelTable(self.labels_as_read.codes[self._firsts], self.labels_as_read.texts)
        if self.options.resolution is not None:
            return at_resolution(self.ranks, self.scale, self.options.resolution, self.minimize)
        return None

    @property
    def replies(self) -> Ints:
        """A code for what each cell shows. Where that is the reward, the code is its rank."""
        return self.ranks if self._shown is None else self._shown.codes

    def reply(self, code: int) -> str:
        if code == MISSING:
            return MISSING_REPLY
        return str(self.shown(code)) if self._shown is None else self._shown.texts[code]

    @cached_property
    def replies_tell_rewards(self) -> bool:
        """Whether a learner that knows the table can work out the reward of each pull."""
        return self._shown is None or self._shown.tell(self.ranks)

    @cached_property
    def of_replies(self) -> "FunctionClass":
        """The table of replies, whose rows are equal if their replies are."""
        if self.labels_as_read is None or not self.has_rewards:
            return self
        grid = Grid.of_labels(self.labels_as_read, rows=self.tasks, columns=self.arms)
        return self._from_cells(grid, Options(), None)


def _reversed(ranks: Ints, scale: Scale) -> Ints:
    """The ranks of the cells' negatives."""
    return np.where(ranks == MISSING, MISSING, len(scale) - 1 - ranks)


def _looked_up(name: object, place_of: Mapping[str, int], kind: str) -> int:
    if not isinstance(name, str) or as_among(name, place_of) not in place_of:
        raise unknown(kind, name, place_of)
    return place_of[as_among(name, place_of)]
