"""The kinds of document: what `compute`, `batch`, `sweep`, `choose` and `hunt` print."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Annotated, Any, Literal, TypeAlias

import msgspec
from msgspec import UNSET, UnsetType

from banditdim.solver.documents import choices
from banditdim.solver.documents.results import SWEPT, AnyResult, Numbers, Status
from banditdim.solver.documents.values import NOT_EMPTY, Names, Natural, Record

FORMAT = 1
"""The newest version that these types describe."""


def _no_options() -> dict[str, Any]:
    """To msgspec this is no known default, so `options` is written even if there are none."""
    return {}


class Source(Record, frozen=True, kw_only=True):
    """Where a table was read from, and how."""

    source: str | None
    options: Mapping[str, bool | int | str | Names | None] = msgspec.field(default_factory=_no_options)


class Instance(Source, frozen=True, kw_only=True):
    functions: Natural
    distinct_functions: Natural
    arms: Natural
    labels: Natural = 0
    sha256: str


class BatchTask(Record, frozen=True, kw_only=True):
    """What a batch asked for. It claims nothing, and is there so that the batch can resume."""

    task: str
    file: str | None
    time_limit: float | None
    certify: bool = False


class Results(Record, frozen=True, kw_only=True):
    """What `compute` prints, or a line of a batch. `notes` are what the table's reader had to say.

    With an `error`, a solver failed, and the results have the bounds that were proved by then.
    """

    format: int
    batch: BatchTask | None = None
    instance: Instance
    results: tuple[AnyResult, ...]
    notes: Names = ()
    error: str | None = None

    def __post_init__(self) -> None:
        for result in self.results:
            result.check_is_no_step()


class Failure(Record, frozen=True, kw_only=True):
    """A line of a batch that has no result."""

    format: int
    batch: BatchTask | None = None
    instance: Source
    error: str


class Sweep(Record, frozen=True, kw_only=True, omit_defaults=False):
    format: int
    instance: Instance
    measure: str
    over: str = "epsilon"
    is_curve: bool
    steps: Annotated[tuple[AnyResult, ...], NOT_EMPTY]
    seconds: float | None = None

    def __post_init__(self) -> None:
        if self.over not in SWEPT:
            raise ValueError(f"`over` is none of {', '.join(SWEPT)}")
        if self.is_curve and self.over != "epsilon":
            raise ValueError("A curve is over epsilon")
        others = tuple(name for name in SWEPT if name != self.over)
        for step in self.steps:
            step.check_absent(others, f"stands in a step of a sweep over {self.over}")
            if not self.is_curve and step.until is not UNSET:
                raise ValueError("`until` stands in a step of a sweep that is no curve")


class Choice(choices.Score, frozen=True, kw_only=True):
    """With no `objective`, the arms were given, and are only scored."""

    format: int
    instance: Instance
    conditions: choices.Conditions
    objective: choices.Objective | None
    status: Status | None
    lower: Fraction | None
    upper: Fraction | None
    tie_break: choices.Least | None
    tasks: tuple[choices.Served, ...]
    let_go: Names
    in_every_optimum: Names
    undecided: Names = ()
    order: tuple[choices.Tried, ...] | None = None
    virtual_best: Fraction | UnsetType = UNSET
    greedy: choices.Score | None
    single_best: choices.Score
    mean_greedy: choices.Score | None = None
    mean_single_best: choices.Score | None = None
    held_out: choices.HeldOut | None
    scope: str | None = None
    seconds: float | None = None


class HuntParameters(Numbers, frozen=True, kw_only=True):
    prior: Literal["uniform"] | None = None


class HuntRange(Record, frozen=True, kw_only=True):
    arms: Natural
    functions: Natural
    values: Names
    parameters: HuntParameters
    symmetry: Literal["cyclic"] | None
    seed: int


class HuntTable(Record, frozen=True, kw_only=True):
    format: Literal[1]
    arms: Names
    functions: Names
    rewards: Annotated[tuple[Annotated[tuple[int | float | str, ...], NOT_EMPTY], ...], NOT_EMPTY]


class HuntRecord(Record, frozen=True, kw_only=True):
    functions: Natural
    value: Fraction
    is_exact: bool
    table: HuntTable


class SavedTally(Record, frozen=True, kw_only=True):
    counts: Mapping[str, Natural]
    broken: str


class SavedClass(Record, frozen=True, kw_only=True):
    rows: str
    inputs: tuple[tuple[Fraction, Fraction], ...]


class HuntState(Record, frozen=True, kw_only=True):
    """Where the hunt stopped. It claims nothing, and is there so that the hunt can resume."""

    listed: SavedTally
    random: SavedTally
    finished: Natural
    jobs: Natural
    records: tuple[SavedClass, ...]
    doubts: tuple[SavedClass, ...]


class Hunt(Record, frozen=True, kw_only=True):
    """`instance` and `results` speak of the counterexample or, without one, of the closest class."""

    format: int
    claim: str | None
    maximize: str | None = None
    conditions: Names = ()
    verdict: Literal["refuted", "holds", "optimal", "open"]
    best: Fraction | None = None
    is_best_exact: bool | None = None
    records: tuple[HuntRecord, ...] | None = None
    notes: Names = ()
    resume: HuntState | None = None
    checksum: str | None = None
    range: HuntRange
    classes: Natural
    settled: Natural
    undefined: Natural
    undecided: Natural
    functions: Natural | None
    smallest: bool | None
    counterexample: HuntTable | None = None
    closest: HuntTable | None = None
    instance: Instance | None = None
    results: tuple[AnyResult, ...] = ()
    seconds: float | None = None

    def __post_init__(self) -> None:
        self.check_one_of("claim", "maximize")
        if self.maximize is None:
            self.check_absent(("best", "is_best_exact", "records"), "stands in a hunt that has a claim")
        if self.verdict not in (
            ("refuted", "holds", "open") if self.maximize is None else ("optimal", "open")
        ):
            raise ValueError("The verdict is of the other kind of hunt")
        if self.maximize is not None and (self.best is None) != (self.closest is None):
            raise ValueError("Expected both `best` and `closest`, or neither")
        if self.verdict == "refuted":
            self.check_absent(("closest",), "stands in a hunt that found a counterexample")
            self.check_one_of("counterexample")
        else:
            self.check_absent(("counterexample", "functions", "smallest"), "stands in a hunt that found none")
        if (self.table is None) != (self.instance is None):
            raise ValueError("Expected both a table and an `instance`, or neither")
        if self.instance is None and self.results:
            raise ValueError("There are `results`, but there is no table")
        if self.instance is not None and (self.instance.source is not None or self.instance.options):
            raise ValueError("A hunt holds its own table, so its `instance` has no source and no options")
        for result in self.results:
            result.check_is_no_step()

    @property
    def text(self) -> str:
        """The claim or the expression, with its conditions."""
        aim = self.maximize if self.claim is None else self.claim
        return f"{aim} if {' and '.join(self.conditions)}" if self.conditions else str(aim)

    @property
    def table(self) -> HuntTable | None:
        return self.counterexample or self.closest


Document: TypeAlias = Results | Failure | Sweep | Choice | Hunt
