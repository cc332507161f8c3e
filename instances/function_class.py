"""The table as users see it, and the function that reads one."""

import os
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any, Unpack

import numpy as np

from banditdim.instances.arrays import Floats
from banditdim.instances.display import Displayed
from banditdim.instances.errors import InputError
from banditdim.instances.families import constructions
from banditdim.instances.keywords import ReadingOptions
from banditdim.instances.limits import check_size
from banditdim.instances.loading import as_stated, load_named, table_of_object
from banditdim.instances.names import names_of
from banditdim.instances.options import GOAL, Options
from banditdim.instances.readers import arrays
from banditdim.instances.table.cells import Grid
from banditdim.instances.table.graphs import of_networkx
from banditdim.instances.table.ranked import RankedTable
from banditdim.instances.table.scale import MISSING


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
    as_is : bool, optional
        Keep the noise in the last digits of doubles, and take a data frame as it stands.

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

    def __init__(
        self,
        rewards: Any,
        *,
        arms: Iterable[object] | None = None,
        functions: Iterable[object] | None = None,
        minimize: bool | None = None,
        round: int | None = None,
        replies: Any = None,
        as_is: bool = False,
    ) -> None:
        keywords = {"minimize": minimize, "round": round, "replies": replies, "as_is": as_is}
        self._table = table_of_object(rewards, *Options.with_replies(keywords), functions, arms)

    @classmethod
    def _around(cls, table: RankedTable) -> "FunctionClass":
        public = cls.__new__(cls)
        public._table = table
        return public

    @property
    def functions(self) -> tuple[str, ...]:
        return self._table.functions

    @property
    def arms(self) -> tuple[str, ...]:
        return self._table.arms

    @property
    def minimize(self) -> bool:
        return self._table.minimize

    @property
    def notes(self) -> tuple[str, ...]:
        return self._table.notes

    @property
    def sha256(self) -> str:
        return self._table.sha256

    @classmethod
    def from_callables(
        cls,
        functions: Mapping[str, Callable[[Any], Any]] | Iterable[Callable[[Any], Any]],
        arms: Iterable[Any],
        *,
        round: int | None = None,
        reply: Callable[[Callable[[Any], Any], Any], Hashable] | None = None,
        as_is: bool = False,
    ) -> "FunctionClass":
        """Tabulate Python functions on some arms.

        Parameters
        ----------
        functions : list of callables, or mapping
            Each takes an arm and gives its reward. A mapping also names them.
        arms : iterable
            The arms, which may be any objects.
        round : int, optional
            Keep this many significant digits. By default 12 are kept if the rewards show rounding errors.
        reply : callable, optional
            It takes a function and an arm, and gives what a pull shows, if that is not the reward.
        as_is : bool, optional
            Keep the rounding errors.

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
        return cls(rewards, arms=points, functions=names, round=round, replies=replies, as_is=as_is)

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
        return cls._around(as_stated(arrays.named(grid, names, points), Options()))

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
        return cls._around(as_stated(of_networkx(graph), Options()))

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
        return self._of(
            constructions.product(self._table.merged_grid(), self._alike(other).merged_grid()), other
        )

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
        return self._of(
            constructions.bandit_product(self._table.merged_grid(), self._alike(other).merged_grid()), other
        )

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
        return self._of(
            constructions.union(self._table.merged_grid(), self._alike(other).merged_grid()), other
        )

    def dual(self) -> "FunctionClass":
        """Let the functions and the arms change places.

        Returns
        -------
        FunctionClass
            The transposed table.
        """
        grid = self._table.merged_grid()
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
        rows = self._table.tasks if functions is None else tuple(dict.fromkeys(names_of(functions)))
        if not columns or not rows:
            raise InputError("restrict leaves no functions, or no arms.")
        grid = self._table.merged_grid()
        block = [self._table.row(name) for name in rows], [self._table.column(name) for name in columns]
        ranks = grid.ranks[np.ix_(*block)]
        labels = grid.labels and grid.labels.block(*block)
        return self._of(replace(grid, ranks=ranks, labels=labels, rows=rows, columns=columns))

    def _alike(self, other: object) -> RankedTable:
        if not isinstance(other, FunctionClass):
            raise InputError(
                f"the other side must be a FunctionClass, not {type(other).__name__}. Pass it to load first."
            )
        ours, theirs = self._table, other._table
        if (ours.minimize, ours.options.resolution) != (theirs.minimize, theirs.options.resolution):
            raise InputError(
                "the two classes differ in their direction or their resolution. "
                "Load both with the same options."
            )
        if ours.has_rewards != theirs.has_rewards:
            raise InputError("one class has rewards, and the other only labels. Read that with ", GOAL, ".")
        return theirs

    def _of(self, grid: Grid, *others: "FunctionClass") -> "FunctionClass":
        """A table that is made from this one, and perhaps from `others`."""
        missing = "worst" if grid.ranks.min() == MISSING else None
        options = Options(
            minimize=self.minimize or None, missing=missing, resolution=self._table.options.resolution
        )
        files = tuple(file for each in (self, *others) for file in each._table.files)
        return self._around(replace(as_stated(grid, options), files=files))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        """A row of doubles for each of `functions`, in the sign of `cell`, with NaN for a missing cell."""
        if copy is False:
            raise ValueError("the rewards are held exactly, so an array of them is always a copy")
        table = self._table
        table.check_has_rewards()
        doubles = 0.0 - table.scale.doubles if table.minimize else table.scale.doubles
        return np.asarray(np.append(doubles, np.nan)[table.ranks], dtype)

    def __repr__(self) -> str:
        return f"<FunctionClass: {self}>"

    def __str__(self) -> str:
        return self._table.summary("function")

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
        return self._table.cell(function, arm)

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
        return self._table.label(function, arm)


def load(source: Any, **options: Unpack[ReadingOptions]) -> FunctionClass:
    """Read a table, with a row for each reward function or task, and a column for each arm.

    What is ambiguous is refused, with the options that settle it.

    Parameters
    ----------
    source : path, str, array-like, data frame, sparse matrix or graph
        A file, the folder of an ASlib scenario, "-" for standard input, or a family such as "needle:8". Or
        the table itself, as nested lists, an array, a data frame, a SciPy sparse matrix or a networkx graph.
    replies : path, data frame or array-like, optional
        Let a pull show the label in this second table instead of its reward. A file or a frame is matched by
        its names, and an array by position.

    Returns
    -------
    FunctionClass
        The table, held exactly. Its `notes` say how it was read.

    Raises
    ------
    InputError
        If the table cannot be read, or can be read in more than one way.

    Examples
    --------
    >>> load("needle:3")
    <FunctionClass: 3 functions × 3 arms, higher is better>
    >>> load([[12, 600], [None, 30]], minimize=True, missing="worst").cell("f2", "x2")
    Fraction(30, 1)
    """
    checked, replies = Options.with_replies(options)
    if isinstance(source, FunctionClass):
        if checked != Options() or replies is not None:
            raise InputError(
                "reading options apply when a table is read, and this one has been read already."
            )
        return source
    if isinstance(source, str | os.PathLike):
        return function_class(load_named(os.fspath(source), checked, replies=replies))
    return function_class(table_of_object(source, checked, replies))


def function_class(table: RankedTable) -> FunctionClass:
    return FunctionClass._around(table)


def ranked_table(source: Any) -> RankedTable:
    """What is inside a `FunctionClass`, or what `load` reads from anything else."""
    return source if isinstance(source, RankedTable) else load(source)._table
