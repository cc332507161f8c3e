"""The table that the solver works on. Users see it through `FunctionClass`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import pairwise

import numpy as np

from banditdim.instances.arrays import Bools, Ints
from banditdim.instances.errors import InputError, unknown
from banditdim.instances.limits import CELL_LIMIT
from banditdim.instances.messages import Message, Option
from banditdim.instances.names import as_among
from banditdim.instances.options import GOAL, MISSING_UNKNOWN, WAYS_TO_ACCEPT_GAPS, Options
from banditdim.instances.table.cells import ZERO_AND_ONE, AnyGrid, Grid, SparseGrid
from banditdim.instances.table.digest import sha256_of
from banditdim.instances.table.incidence import Incidence
from banditdim.instances.table.labels import MISSING_REPLY, LabelTable, at_resolution
from banditdim.instances.table.scale import MISSING, Scale
from banditdim.instances.wording import counted

PASS_A_GOAL = Message("Pass ", GOAL, " with the label that stands for the reward 1")


@dataclass(frozen=True, eq=False)
class RankedTable:
    """A `grid` of tasks by arms, as the `options` have shaped it, with its equal rows merged into functions.

    The grid is in the user's sign. Here `ranks` and `scale` are in the sign in which higher is better.
    """

    grid: AnyGrid = field(repr=False)
    options: Options
    source: str | None = None
    files: tuple[str, ...] = ()
    """The absolute paths of the files that it was read from, which no output may replace."""
    is_family: bool = False
    is_sheet: bool = False

    @property
    def tasks(self) -> tuple[str, ...]:
        """The names of the rows as they were read."""
        return self.grid.rows or ()

    @property
    def arms(self) -> tuple[str, ...]:
        return self.grid.columns or ()

    @cached_property
    def functions(self) -> tuple[str, ...]:
        """Each distinct row has the name of its first task."""
        return tuple(self.tasks[task] for task in self.first_tasks.tolist())

    @cached_property
    def row_of(self) -> Ints:
        """For each task, its function."""
        row_with: dict[bytes, int] = {}
        return np.array([row_with.setdefault(content, len(row_with)) for content in _contents(self.grid)])

    @cached_property
    def first_tasks(self) -> Ints:
        return np.unique(self.row_of, return_index=True)[1]

    @property
    def minimize(self) -> bool:
        """Of two ranks, the lower is better, whichever way the cells ran before they were normalized."""
        if self.options.normalize:
            return self.options.normalize == "rank"
        return bool(self.options.minimize)

    @cached_property
    def sha256(self) -> str:
        return sha256_of(self.grid)

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(note.for_command_line() for note in self.grid.notes)

    @property
    def cells_as_read(self) -> Ints | Incidence:
        """The tasks' ranks among the `values_as_read`. The checker starts from these."""
        return self.grid.ranks if isinstance(self.grid, Grid) else self.grid.ones

    @property
    def values_as_read(self) -> Scale:
        return self.grid.scale if isinstance(self.grid, Grid) else ZERO_AND_ONE

    @property
    def labels_as_read(self) -> LabelTable | None:
        return self.grid.labels if isinstance(self.grid, Grid) else None

    @property
    def label_sets(self) -> tuple[tuple[str, ...], ...] | None:
        """If a cell may show several labels: those of each code among the `replies`. None stand for any."""
        return self.grid.label_sets if isinstance(self.grid, Grid) else None

    @property
    def classes_as_read(self) -> tuple[str, ...] | None:
        """Of the tasks, if they were given."""
        return self.grid.classes if isinstance(self.grid, Grid) else None

    @property
    def identifying_option(self) -> Option | None:
        """One that has given the table sets of labels or classes, which only some measures take."""
        if self.label_sets is not None:
            return Option("unknown" if () in self.label_sets else "either")
        return None if self.classes_as_read is None else Option("classes")

    @property
    def is_priced(self) -> Bools | None:
        """With a penalty, the tasks' cells in which no run finished."""
        return self.grid.is_priced if isinstance(self.grid, Grid) else None

    @property
    def raw(self) -> Grid:
        """The tasks' cells in their own sign, before they were normalized."""
        return (self.grid.raw or self.grid) if isinstance(self.grid, Grid) else self.grid.in_full()

    @property
    def left_out(self) -> tuple[str, ...]:
        """The tasks of the source that the table lacks."""
        dropped = self.grid.dropped if isinstance(self.grid, Grid) else ()
        return (*dropped, *self.options.exclude_function)

    @cached_property
    def own_costs(self) -> dict[str, str]:
        return {f"x{number}": cost for number, cost in enumerate(self.grid.costs, 1)}

    @cached_property
    def scale(self) -> Scale:
        return self.values_as_read.negated() if self.minimize else self.values_as_read

    @cached_property
    def sparse(self) -> Incidence | None:
        """The ones of a large cover or graph. Such a table makes its `ranks` only if they are asked for."""
        if isinstance(self.grid, Grid):
            return None
        return self.grid.ones.with_rows(self.first_tasks) if self._has_equal_rows else self.grid.ones

    @cached_property
    def ranks(self) -> Ints:
        if isinstance(self.grid, Grid):
            ranks = self.grid.ranks[self.first_tasks] if self._has_equal_rows else self.grid.ranks
            if self.minimize:
                ranks = _reversed(ranks, self.scale)
        else:
            assert self.sparse is not None
            ranks = self.sparse.array.view(np.int8)
        ranks.flags.writeable = False
        return ranks

    @property
    def _has_equal_rows(self) -> bool:
        return len(self.first_tasks) < len(self.tasks)

    @cached_property
    def tops(self) -> Ints:
        """The rank of each function's best reward."""
        return self.ranks.max(axis=1) if self.sparse is None else np.ones(len(self.functions), np.int8)

    @cached_property
    def has_missing(self) -> bool:
        return self.sparse is None and bool(self.ranks.min() == MISSING)

    @cached_property
    def is_binary(self) -> bool:
        return len(self.scale) <= 2 and all(value in (0, 1) for value in self.scale.values())

    @property
    def has_rewards(self) -> bool:
        """A table of labels with no goal has none, and a 0 stands in each cell."""
        return isinstance(self.grid, SparseGrid) or self.grid.has_rewards

    @property
    def can_be_dense(self) -> bool:
        return self.sparse is None or self.sparse.size <= CELL_LIMIT

    @property
    def span(self) -> Fraction:
        """From the lowest reward to the highest."""
        return self.scale.highest - self.scale[0]

    def merged_grid(self) -> Grid:
        """The merged rows, in the table's own sign."""
        self.check_is_known()
        if option := self.identifying_option:
            raise InputError(
                "a table that was read with ", option, " cannot be combined or cut. Leave that out."
            )
        ranks = _reversed(self.ranks, self.scale) if self.minimize else self.ranks
        return Grid(
            ranks,
            self.values_as_read,
            rows=self.functions,
            columns=self.arms,
            labels=self._shown if self.has_labels else None,
            has_rewards=self.has_rewards,
        )

    def summary(self, rows: str) -> str:
        """Its size and direction, with this word for its rows."""
        merged = f" ({len(self.functions)} distinct)" if len(self.functions) < len(self.tasks) else ""
        size = f"{counted(len(self.tasks), rows)}{merged} × {counted(len(self.arms), 'arm')}"
        if self.labels_as_read is not None:
            labels = set().union(*self.label_sets) if self.label_sets else self.labels_as_read.texts
            size += f", {counted(len(labels), 'label')}"
        if self.classes_as_read is not None:
            classes = len(set(self.classes_as_read))
            size += f", {classes} {'class' if classes == 1 else 'classes'}"
        if not self.has_rewards:
            return size
        return f"{size}, {'lower' if self.minimize else 'higher'} is better"

    def cell(self, function: str, arm: str) -> Fraction | None:
        self.check_has_rewards()
        row = self.row(function)
        column = self.column(arm)
        if self.sparse is not None:
            return Fraction(self.sparse.block(np.array([row]), np.array([column])).nonzeros)
        rank = int(self.ranks[row, column])
        return None if rank == MISSING else self.shown(rank)

    def label(self, function: str, arm: str) -> str:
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
            return LabelTable(self.labels_as_read.codes[self.first_tasks], self.labels_as_read.texts)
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
    def of_replies(self) -> "RankedTable":
        """The table of replies, whose rows are equal if their replies are."""
        if self.labels_as_read is None or not self.has_rewards:
            return self
        grid = Grid.of_labels(self.labels_as_read, rows=self.tasks, columns=self.arms)
        return RankedTable(
            grid, Options(exclude_function=self.left_out, exclude_arm=self.options.exclude_arm)
        )


def _reversed(ranks: Ints, scale: Scale) -> Ints:
    """The ranks of the cells' negatives."""
    return np.where(ranks == MISSING, MISSING, len(scale) - 1 - ranks)


def _looked_up(name: object, place_of: Mapping[str, int], kind: str) -> int:
    if not isinstance(name, str) or as_among(name, place_of) not in place_of:
        raise unknown(kind, name, place_of)
    return place_of[as_among(name, place_of)]


def _contents(grid: AnyGrid) -> Iterable[bytes]:
    """For each row, what it shares with just the rows that are equal to it."""
    if isinstance(grid, SparseGrid):
        lists = grid.ones.by_row
        return (lists.members[start:end].tobytes() for start, end in pairwise(lists.starts.tolist()))
    cells = grid.ranks if grid.labels is None else np.hstack([grid.ranks, grid.labels.codes])
    if grid.classes is not None:
        return (
            row.tobytes() + own.encode("utf-8", "surrogatepass")
            for row, own in zip(cells, grid.classes, strict=True)
        )
    return (row.tobytes() for row in cells)
