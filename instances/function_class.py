"""The thing that is measured."""

import hashlib
import json
import math
import warnings
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from banditdim.instances import constructions
from banditdim.instances.arrays import Floats, Ints
from banditdim.instances.cells import Grid, Runs, as_among, grid_of_ones
from banditdim.instances.errors import CELL_LIMIT, InputError, check_size, check_sparse, counted, unknown
from banditdim.instances.graphs import of_networkx
from banditdim.instances.hits import Hits, dense, is_sparse, lists, of_pairs
from banditdim.instances.options import Options, names_of
from banditdim.instances.readers import memory
from banditdim.instances.scale import MISSING, Scale, rank_type
from banditdim.instances.shaping import shaped


class FunctionClass:
    """A finite class of reward functions: a table with a row for each function and a column for each arm.

    Equal rows count once, under the first of their names.

    >>> FunctionClass([[1, 0], [0, 1], [1, 0]], arms=["left", "right"])
    <FunctionClass: 3 functions (2 distinct) × 2 arms, higher is better>

    The public attributes are `functions`, `arms`, `minimize`, `notes` and `sha256`.
    """

    # For the other packages. Rewards are held as `ranks` in `scale`, with higher always better, and equal
    # rows merged; `row_of` gives the merged row of each of the `tasks`, the rows as they were read.
    # With a penalty, `is_priced` marks the tasks' cells in which no run finished.
    # A large table of a cover or a graph has `sparse`, its ones, and makes `ranks` only if they are asked
    # for. The checker takes none of those, but starts from `cells_as_read`: the tasks' ranks in
    # `values_as_read`, which are in the table's own sign.
    scale: Scale
    is_family = False
    sparse: Hits = None

    def __init__(
        self,
        rewards: Any,
        *,
        arms: Iterable[object] | None = None,
        functions: Iterable[object] | None = None,
        minimize: bool | None = None,
        round: int | None = None,
    ) -> None:
        options = Options.of({"minimize": minimize, "round": round})
        cells = memory.read(rewards, options)
        assert isinstance(cells, Grid)
        self._fill(memory.named(cells, functions, arms), options, None)
        self.warn()

    @classmethod
    def _from_cells(cls, cells: Grid | Runs, options: Options, source: str | None) -> "FunctionClass":
        table = cls.__new__(cls)
        table._fill(cells, options, source)
        return table

    def _fill(self, given: Grid | Runs, options: Options, source: str | None) -> None:
        grid = shaped(given, options)
        self.source, self.options, self.is_priced = source, options, grid.is_priced
        self.left_out = (*grid.dropped, *options.exclude_function)
        own = given.costs if isinstance(given, Grid) and not options.transpose else ()
        self.own_costs = {f"x{number}": cost for number, cost in enumerate(own, 1)}
        self.minimize = options.normalize == "rank" if options.normalize else bool(options.minimize)
        self.tasks, self.arms, self.notes = grid.rows or (), grid.columns or (), grid.notes
        cells: Hits = grid.ranks if is_sparse(grid.ranks) else np.array(grid.ranks, order="C")
        self.scale, self.sha256 = grid.scale, _digest(grid, cells)
        self.cells_as_read = cells
        self.values_as_read = grid.scale
        starts, members = lists(cells) if is_sparse(cells) else (np.zeros(0), cells)
        rows = (members[start:end] for start, end in pairwise(starts.tolist())) if is_sparse(cells) else cells
        first: dict[bytes, int] = {}
        self.row_of: Ints = np.array([first.setdefault(row.tobytes(), len(first)) for row in rows])
        kept = np.unique(self.row_of, return_index=True)[1]
        self.functions = tuple(self.tasks[row] for row in kept.tolist())
        cells = cells[kept] if len(kept) < len(self.tasks) else cells
        if self.minimize:
            cells = np.where(cells == MISSING, MISSING, len(grid.scale) - 1 - cells)
            self.scale = grid.scale.negated()
        self._cells, self.sparse = cells, cells if is_sparse(cells) else None
        self.tops: Ints = np.ones(len(kept), np.int8) if is_sparse(cells) else cells.max(axis=1)
        self.has_missing = not is_sparse(cells) and bool(cells.min() == MISSING)
        self.is_binary = len(self.scale) <= 2 and all(self.scale[r] in (0, 1) for r in range(len(self.scale)))

    @cached_property
    def ranks(self) -> Ints:
        ranks: Ints = self._cells if self.sparse is None else dense(self.sparse).view(np.int8)
        ranks.flags.writeable = False
        return ranks

    @property
    def can_be_dense(self) -> bool:
        return self.sparse is None or len(self.functions) * len(self.arms) <= CELL_LIMIT

    @classmethod
    def from_callables(
        cls,
        functions: Mapping[str, Callable[[Any], Any]] | Iterable[Callable[[Any], Any]],
        arms: Iterable[Any],
        *,
        round: int | None = None,
    ) -> "FunctionClass":
        """The class of these functions on these arms. A mapping also names the functions.

        `round` keeps so many significant digits, which rids a formula of its rounding errors.

        >>> FunctionClass.from_callables({"up": lambda x: x, "down": lambda x: -x}, [1, 2]).functions
        ('up', 'down')
        """
        points = list(arms)
        rules = list(functions.values() if isinstance(functions, Mapping) else functions)
        if not all(map(callable, rules)):
            raise InputError("each function must be callable, taking an arm and giving its reward.")
        check_size(len(rules), len(points))
        names = functions if isinstance(functions, Mapping) else None
        return cls(
            [[rule(point) for point in points] for rule in rules], arms=points, functions=names, round=round
        )

    @classmethod
    def from_sets(
        cls,
        sets: Mapping[Any, Collection[Hashable]] | Iterable[Collection[Hashable]],
        arms: Iterable[Hashable] | None = None,
    ) -> "FunctionClass":
        """The 0/1 class with a function for each set, which is 1 on the arms in that set.

        >>> FunctionClass.from_sets([{"a", "b"}, {"c"}]).arms
        ('a', 'b', 'c')
        """
        try:
            members = [set(each) for each in (sets.values() if isinstance(sets, Mapping) else sets)]
        except TypeError as error:
            raise InputError(f"each function must be a set of arms: {error}.") from None
        points = (
            sorted(set().union(*members), key=lambda p: (len(str(p)), str(p))) if arms is None else list(arms)
        )
        check_sparse(len(members), len(points), sum(map(len, members)))
        column_of = {point: column for column, point in enumerate(points)}
        for point in set().union(*members) - column_of.keys():
            raise unknown("arm", point, map(str, points))
        if not members or not points:
            raise InputError("there are no functions, or no arms.")
        rows = np.repeat(np.arange(len(members)), [len(each) for each in members])
        columns = np.array([column_of[point] for each in members for point in each], dtype=np.intp)
        grid = grid_of_ones(of_pairs(rows, columns, (len(members), len(points))))
        return cls._from_cells(
            memory.named(grid, sets if isinstance(sets, Mapping) else None, points), Options(), None
        )

    @classmethod
    def from_graph(cls, graph: Any) -> "FunctionClass":
        """The closed neighbourhoods of a networkx graph, whose zero-teaching is its domination number."""
        if not hasattr(graph, "adj"):
            raise InputError(f"from_graph takes a networkx graph, not {type(graph).__name__}.")
        return cls._from_cells(of_networkx(graph), Options(), None)

    def product(self, other: "FunctionClass") -> "FunctionClass":
        """The arms of both side by side, with a function for each pair of functions.

        >>> FunctionClass([[1, 0], [0, 1]]).product(FunctionClass([[0], [2], [3]]))
        <FunctionClass: 6 functions × 3 arms, higher is better>
        """
        return self._of(constructions.product(self._grid(), self._alike(other)._grid()))

    def union(self, other: "FunctionClass") -> "FunctionClass":
        """The functions of both, which must have the same arms."""
        return self._of(constructions.union(self._grid(), self._alike(other)._grid()))

    def dual(self) -> "FunctionClass":
        """The class whose functions are these arms, and whose arms are these functions."""
        grid = self._grid()
        return self._of(Grid(grid.ranks.T, grid.scale, self.arms, self.functions))

    def restrict(
        self, arms: Iterable[str] | None = None, functions: Iterable[str] | None = None
    ) -> "FunctionClass":
        """Only these arms and functions, in this order."""
        columns, rows = (
            own if given is None else tuple(dict.fromkeys(names_of(given)))
            for own, given in ((self.arms, arms), (self.tasks, functions))
        )
        if not columns or not rows:
            raise InputError("restrict leaves no functions, or no arms.")
        grid = self._grid()
        return self._of(
            Grid(
                grid.ranks[np.ix_([*map(self.row, rows)], [*map(self.column, columns)])],
                grid.scale,
                rows,
                columns,
            )
        )

    def _grid(self) -> Grid:
        if not self.minimize:
            return Grid(self.ranks, self.scale, self.functions, self.arms)
        ranks = np.where(self.ranks == MISSING, MISSING, len(self.scale) - 1 - self.ranks)
        return Grid(ranks, self.scale.negated(), self.functions, self.arms)

    def _alike(self, other: object) -> "FunctionClass":
        if not isinstance(other, FunctionClass):
            raise InputError(
                f"the other side must be a FunctionClass, not {type(other).__name__}. Pass it to load first."
            )
        if (self.minimize, self.options.resolution) != (other.minimize, other.options.resolution):
            raise InputError(
                "the two classes differ in their direction or their resolution. Read both alike."
            )
        return other

    def _of(self, grid: Grid) -> "FunctionClass":
        missing = "worst" if grid.ranks.min() == MISSING else None
        options = Options(minimize=self.minimize or None, missing=missing, resolution=self.options.resolution)
        return self._from_cells(grid, options, None)

    def warn(self) -> None:
        """A program shows no `notes`, and the warnings among them may change answers."""
        for note in self.notes:
            if note.startswith("warning:") and "looks like a summary" not in note:
                warnings.warn(note.removeprefix("warning: ").replace("--round ", "round="), stacklevel=3)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        """A row of doubles for each of `functions`, in the sign of `cell`, with NaN where a cell is
        missing.
        """
        if copy is False:
            raise ValueError("the rewards are held exactly, so an array of them is always a copy")
        doubles = 0.0 - self.scale.doubles if self.minimize else self.scale.doubles
        return np.asarray(np.append(doubles, np.nan)[self.ranks], dtype)

    def __repr__(self) -> str:
        return f"<FunctionClass: {self}>"

    def __str__(self) -> str:
        merged = f" ({len(self.functions)} distinct)" if len(self.functions) < len(self.tasks) else ""
        size = f"{counted(len(self.tasks), 'function')}{merged} × {counted(len(self.arms), 'arm')}"
        return f"{size}, {'lower' if self.minimize else 'higher'} is better"

    def cell(self, function: str, arm: str) -> Fraction | None:
        """The exact value of a cell, in the sign it was given; None if it is missing."""
        rank = int(self._cells[self.row(function), self.column(arm)])
        return None if rank == MISSING else self.shown(rank)

    @cached_property
    def _rows(self) -> dict[str, int]:
        return dict(zip(self.tasks, self.row_of.tolist(), strict=True))

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {name: column for column, name in enumerate(self.arms)}

    def row(self, function: str) -> int:
        if not isinstance(function, str) or (function := as_among(function, self._rows)) not in self._rows:
            raise unknown("function", function, self.tasks)
        return self._rows[function]

    def column(self, arm: str) -> int:
        if not isinstance(arm, str) or (arm := as_among(arm, self._columns)) not in self._columns:
            raise unknown("arm", arm, self.arms)
        return self._columns[arm]

    def shown(self, rank: int) -> Fraction:
        """The value of a rank, in the user's sign."""
        return -self.scale[rank] if self.minimize else self.scale[rank]

    def reply(self, rank: int) -> str:
        """What a pull shows for a cell of this rank."""
        return "missing" if rank == MISSING else self.reply_to(self.shown(rank))

    def reply_to(self, cell: Fraction) -> str:
        step = self.options.resolution
        return str(cell if step is None else math.floor(cell / step))

    @cached_property
    def replies(self) -> Ints:
        """For each cell, the lowest rank that shows the same reply."""
        step = self.options.resolution
        if step is None:
            return self.ranks
        lowest = np.full(len(self.scale) + 1, MISSING, dtype=rank_type(len(self.scale)))
        rank = 0
        while rank < len(self.scale):
            edge = math.floor(self.shown(rank) / step) * step
            end = self.scale.first_above(-edge) if self.minimize else self.scale.first_at_least(edge + step)
            lowest[rank:end], rank = rank, end
        return lowest[self.ranks]


def _digest(grid: Grid, cells: Ints | Hits) -> str:
    """A table that could be dense has the digest of its dense form, however it is held."""
    exceptions = [(rank, str(value)) for rank, value in sorted(grid.scale.exceptions.items())]
    digest = hashlib.sha256(json.dumps([grid.rows, grid.columns, exceptions]).encode())
    digest.update(grid.scale.doubles.astype("<f8", order="C", copy=False).data)
    count, width = cells.shape
    if not is_sparse(cells):
        digest.update(cells.astype(cells.dtype.newbyteorder("<"), copy=False).data)
    elif count * width <= CELL_LIMIT:
        for start in range(0, count, step := max(1, 2**21 // width)):
            digest.update(dense(cells[start : start + step]).data)
    else:
        digest.update(b"".join(each.astype("<i8").tobytes() for each in lists(cells)))
    return digest.hexdigest()
