"""The reading options. Each is one field of `Options`, from which its check, its flag and its help follow."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from fractions import Fraction
from typing import Any

from banditdim.instances import option_kinds as kinds
from banditdim.instances.declaring import declared, parsed, terms_of
from banditdim.instances.errors import InputError
from banditdim.instances.messages import Message, Option

SEPARATORS = {"tab": "\t", ";": ";", ",": ",", "space": " ", "|": "|"}
THOUSANDS_MARKS = {",": ",", ".": ".", "'": "'’", "space": " \u00a0\u202f\u2009"}
FORMATS = (
    *("csv", "tsv", "json", "npy", "xlsx", "md", "parquet", "arff", "mtx"),
    *("hgr", "gr", "orlib", "edgelist", "edges", "col", "clq", "g6", "s6"),
)

# Options as messages name them.
LONG = Option("long", "FUNCTION,ARM,REWARD")
MINIMIZE = Option("minimize", True)
MAXIMIZE = Option("minimize", False, flag="--maximize")
MISSING_WORST = Option("missing", "worst")
MISSING_UNKNOWN = Option("missing", "unknown")
GRAPH = Option("graph", True)
FIRST_NUMBER = Option("first_number", True)
LABELS = Option("labels", True)
GOAL = Option("goal", "LABEL")
IF_LABELS = Message(" If the cells are words that a pull shows, pass ", LABELS, ".")

AS_IS = Option("as_is", True)
WAYS_TO_ACCEPT_GAPS = Message(MISSING_WORST, " or ", Option("penalty"))

_FILE = "Reading the file"
_LAYOUT = "Finding the rows, arms and rewards"
_VALUES = "Treating the rewards"
_REPLIES = "What a pull shows"

_CONFLICTS = (
    ("long", "name_column"),
    ("long", "columns"),
    ("long", "graph"),
    ("minimize", "minimize_where"),
    ("superlevel", "normalize"),
    ("replies", "resolution"),
    ("replies", "superlevel"),
    ("replies", "labels"),
    ("labels", "resolution"),
    ("labels", "graph"),
    ("goal", "unknown"),
    ("goal", "either"),
    ("goal", "classes"),
)


@dataclass(frozen=True)
class Options:
    """How to read a table. None leaves a choice to the rules, which refuse what is ambiguous.

    The options for treating the rewards do not go with `labels`.
    """

    format: str | None = declared(
        None,
        _FILE,
        kinds.one_of(*FORMATS, metavar="NAME"),
        "Read the file in this format, such as csv, whatever its extension.",
    )
    encoding: str | None = declared(
        None, _FILE, kinds.NAME, "Decode the file in this encoding, such as cp1252.", usual="UTF-8"
    )
    separator: str | None = declared(
        None,
        _FILE,
        kinds.one_of(*SEPARATORS, metavar="MARK"),
        'Split the lines at ",", ";", "|", "tab" or "space".',
    )
    sheet: str | None = declared(
        None,
        _FILE,
        kinds.NAME_OR_NUMBER,
        "Read this sheet of a workbook, or the table or graph of this number.",
    )
    as_is: bool = declared(
        False,
        _FILE,
        kinds.SWITCH,
        "Take the sheet as it stands: ask nothing, leave out nothing, round nothing.",
    )

    header: bool | None = declared(
        None, _LAYOUT, kinds.SWITCH, "Say whether the first row names the arms.", opposite="--no-header"
    )
    row_names: bool | None = declared(
        None, _LAYOUT, kinds.SWITCH, "Say whether the first column names the rows.", opposite="--no-row-names"
    )
    name_column: tuple[str, ...] = declared(
        (), _LAYOUT, kinds.NAMES, "Name the rows by this column. Several are joined by a slash."
    )
    columns: tuple[str, ...] = declared(
        (), _LAYOUT, kinds.PATTERNS, "Read only the columns that match this shell pattern."
    )
    transpose: bool = declared(False, _LAYOUT, kinds.SWITCH, "Take the file's rows for the arms.")
    long: tuple[str, ...] = declared(
        (),
        _LAYOUT,
        kinds.LONG_COLUMNS,
        "Read one run from each line, with its row, arm and reward in these columns. "
        "With no column of rewards, each line is a 1. A+B joins two columns.",
    )
    where: tuple[str, ...] = declared(
        (), _LAYOUT, kinds.CONDITIONS, "With {long}, read only the lines that match {}."
    )
    graph: bool = declared(
        False, _LAYOUT, kinds.SWITCH, "Read the file as a list of edges or an adjacency matrix."
    )
    exclude_function: tuple[str, ...] = declared((), _LAYOUT, kinds.NAMES, "Leave out this row.")
    exclude_arm: tuple[str, ...] = declared((), _LAYOUT, kinds.NAMES, "Leave out this arm.")

    minimize: bool | None = declared(
        None,
        _VALUES,
        kinds.SWITCH,
        "Say whether lower is better, as for errors or times. Otherwise higher is better.",
        opposite="--maximize",
    )
    minimize_where: tuple[str, ...] = declared(
        (), _VALUES, kinds.CONDITIONS, "With {long}, take lower as better on the lines that match {}."
    )
    decimal_comma: bool = declared(
        False, _VALUES, kinds.SWITCH, "Take a comma for the decimal mark, and a point for grouping thousands."
    )
    thousands: str | None = declared(
        None,
        _VALUES,
        kinds.one_of(*THOUSANDS_MARKS, metavar="MARK"),
        'Say that ",", ".", an apostrophe or a "space" groups thousands.',
    )
    first_number: bool = declared(
        False, _VALUES, kinds.SWITCH, "Take the first number in each cell, so that 0.91 ± 0.02 is 0.91."
    )
    aggregate: str | None = declared(
        None,
        _VALUES,
        kinds.one_of("mean", "median", "best", "worst"),
        "Combine repeated runs by their mean, median, best or worst.",
    )
    missing: str | None = declared(
        None,
        _VALUES,
        kinds.one_of("worst", "unknown"),
        'Accept empty cells. With "worst", each is a run that failed. '
        'With "unknown", it was never run; only suggest and adaptive-portfolio take that.',
    )
    ok: tuple[str, ...] = declared(
        (), _VALUES, kinds.CONDITIONS, "With {long}, count a run as failed unless its line matches {}."
    )
    failed: Fraction | None = declared(
        None, _VALUES, kinds.NUMBER, "Count a run as failed if its reward is {}, such as -1."
    )
    cutoff: Fraction | None = declared(
        None, _VALUES, kinds.NUMBER, "Count a run as failed if its reward is {} or worse."
    )
    penalty: Fraction | None = declared(
        None, _VALUES, kinds.NUMBER, "Give the reward {} to each run that is missing or has failed."
    )
    round: int | None = declared(None, _VALUES, kinds.DIGITS, "Round each cell to {} significant digits.")
    normalize: str | None = declared(
        None,
        _VALUES,
        kinds.one_of("range", "rank"),
        'With "range", scale each row to run from 0 to 1. '
        'With "rank", replace each cell by its rank in its row.',
    )
    superlevel: bool = declared(
        False, _VALUES, kinds.SWITCH, "Replace each row f by the 0/1 rows 1(f > c), for all c ≥ 0."
    )

    resolution: Fraction | None = declared(
        None, _REPLIES, kinds.STEP, "Let a pull show its reward only in steps of {}."
    )
    replies: str | None = declared(
        None, _REPLIES, kinds.TABLE, "Let a pull show the label in this second table instead of its reward."
    )
    labels: bool = declared(
        False, _REPLIES, kinds.SWITCH, "Take the cells for the labels that pulls show. They may be any text."
    )
    goal: str | None = declared(
        None, _REPLIES, kinds.LABEL, "With {labels}, make the reward 1 on this label and 0 on the others."
    )
    ignore_case: bool = declared(False, _REPLIES, kinds.SWITCH, "Compare labels without their case.")
    unknown: tuple[str, ...] = declared(
        (), _REPLIES, kinds.MARKS, "With {labels}, let a cell with the text {} show any label of its arm."
    )
    either: str | None = declared(
        None,
        _REPLIES,
        kinds.SEPARATOR,
        "With {labels}, split each cell at {}, as in white/yellow. It may show any of its parts.",
    )
    classes: str | None = declared(
        None,
        _REPLIES,
        kinds.COLUMN,
        "With {labels}, take each row's class from this column. Only the class has to be found.",
    )

    @classmethod
    def of(cls, keywords: Mapping[str, object]) -> "Options":
        """Options from Python keywords, a manifest or a result file."""
        options = cls(**parsed(cls, keywords, "reading option"))
        options._check(options.replies is not None)
        return options

    @classmethod
    def with_replies(cls, keywords: Mapping[str, object]) -> tuple["Options", object]:
        """The options, and the `replies` as they were given. The options hold only a file's name."""
        replies = keywords.get("replies")
        is_file = isinstance(replies, str | os.PathLike)
        own = keywords if is_file else {**keywords, "replies": None}
        options = cls(**parsed(cls, own, "reading option"))
        options._check(replies is not None)
        return options, replies

    def _check(self, has_replies: bool) -> None:
        given = {name for name, value in vars(self).items() if value is not False and value not in (None, ())}
        if has_replies:
            given.add("replies")
        for_numbers = [("labels", name) for name, term in READING.items() if term.group == _VALUES]
        for one, other in (*_CONFLICTS, *for_numbers):
            if one in given and other in given:
                raise InputError(Option(one), " and ", Option(other), " do not go together. Drop one.")
        if self.has_unknown_cells and self.superlevel:
            raise InputError(MISSING_UNKNOWN, " and ", Option("superlevel"), " do not go together. Drop one.")
        if self.goal is not None and not self.labels:
            raise InputError(Option("goal"), " picks one of the table's labels. Pass ", LABELS, " too.")
        for name in ("unknown", "either", "classes"):
            if name in given and not self.labels:
                raise InputError(Option(name), " is for a table of labels. Pass ", LABELS, " too.")
        if self.ignore_case and not self.labels and not has_replies:
            raise InputError(Option("ignore_case"), " is for labels. Pass ", LABELS, " too.")
        if self.decimal_comma and self.thousands == ",":
            raise InputError(
                "a comma cannot be both the decimal mark and ", Option("thousands"), ". Drop one."
            )
        if self.lists_pairs and (self.labels or self.minimize_where):
            option = Option("labels" if self.labels else "minimize_where")
            raise InputError(option, " needs a column of cells. Name three, as in ", LONG, ".")

    @property
    def lists_pairs(self) -> bool:
        """Whether each line only names a function and an arm on which it is 1."""
        return len(self.long) == 2

    @property
    def allows_gaps(self) -> bool:
        return self.missing is not None or self.penalty is not None

    @property
    def has_unknown_cells(self) -> bool:
        """Whether an empty cell is a run that was never made, and not one that failed."""
        return self.missing == "unknown"

    @property
    def excluded_rows(self) -> tuple[str, ...]:
        """The rows to leave out, as they stand in the file."""
        return self.exclude_arm if self.transpose else self.exclude_function

    @property
    def excluded_columns(self) -> tuple[str, ...]:
        return self.exclude_function if self.transpose else self.exclude_arm

    def excluding_rows(self, names: Sequence[str]) -> Option:
        """The option that leaves out these rows of the file."""
        return Option("exclude_arm" if self.transpose else "exclude_function", tuple(names))

    def excluding_columns(self, names: Sequence[str]) -> Option:
        return Option("exclude_function" if self.transpose else "exclude_arm", tuple(names))

    @property
    def changes_cells(self) -> bool:
        numbers = (self.cutoff, self.failed, self.resolution, self.round)
        switches = (self.minimize, self.superlevel, self.normalize, self.labels)
        return any(number is not None for number in numbers) or any(switches)

    def to_dict(self) -> dict[str, Any]:
        """The options that differ from their defaults, as JSON values."""
        given: dict[str, Any] = {}
        for option in fields(self):
            value = getattr(self, option.name)
            if value == option.default:
                continue
            if isinstance(value, Fraction):
                value = str(value)
            given[option.name] = list(value) if isinstance(value, tuple) else value
        return given


READING = terms_of(Options)
