"""Which columns of a wide table hold the names, which the rewards, and which nothing that is wanted.

The rules in `_RULES` are applied in order. docs/input.md has the same rules, for users.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from banditdim.instances.errors import InputError
from banditdim.instances.messages import Message, Option, Place
from banditdim.instances.names import composed
from banditdim.instances.options import FIRST_NUMBER, GRAPH, IF_LABELS, Options
from banditdim.instances.readers.columns import IF_LONG, Column, Header, counts_up
from banditdim.instances.readers.raw_cells import (
    Content,
    content_of,
    is_annotated,
    is_empty,
    is_text,
    name_in,
    number_in,
    thousands_mark_in,
)
from banditdim.instances.wording import listed, quoted

_NAMES_OR_REWARDS = Message(
    "Pass ",
    Option("row_names", True),
    " if it holds names, or ",
    Option("row_names", False),
    " if it holds rewards.",
)
_IF_EDGES = Message(" If the lines are edges, pass ", GRAPH, ".")


@dataclass(frozen=True)
class Sheet:
    """What the rules go by: the `cells` of the open columns, and whether a plain one `has_fractions`."""

    header: Header
    cells: Mapping[int, Column]
    line_numbers: Sequence[int]
    has_fractions: bool
    options: Options

    @property
    def has_index(self) -> bool:
        """Whether the first column lies under an empty header cell, as a data frame's index does."""
        is_unlabelled = self.header.exists and not self.header.labels[0]
        return is_unlabelled and 0 in self.cells and self.options.row_names is not False

    @property
    def may_have_counter(self) -> bool:
        """Whether the first column is such an index, perhaps read and saved again, and counts up."""
        is_index = self.has_index or self.header.labels[0] == "Unnamed: 0"
        return is_index and 0 in self.cells and counts_up(self.cells[0])


@dataclass
class Roles:
    """`arms` are the table's columns. The excluded ones are among them, but their cells are never read.

    `names` is None until a rule has settled it.
    """

    texts: list[int] = field(default_factory=list)
    has_counter: bool = False
    names: list[int] | None = None
    skipped: list[int] = field(default_factory=list)
    arms: list[int] = field(default_factory=list)
    notes: list[Message] = field(default_factory=list)


def roles_of(sheet: Sheet) -> Roles:
    roles = Roles()
    for rule in _RULES:
        rule(sheet, roles)
    return roles


def _find_columns_of_text(sheet: Sheet, roles: Roles) -> None:
    last_leading = 1 if sheet.may_have_counter else 0
    for column in sheet.header.open:
        if column not in sheet.header.named and _holds_text(sheet, column, is_leading=column <= last_leading):
            roles.texts.append(column)


def _holds_text(sheet: Sheet, column: int, is_leading: bool) -> bool:
    options = sheet.options
    cells = sheet.cells[column]
    if is_leading and options.row_names is not False and all(map(is_text, cells)):
        are_rewards = options.first_number and all(
            "." in text and is_annotated(text) for text in map(str, cells)
        )
        if not are_rewards:
            return True
    if options.first_number and options.columns and column in sheet.header.wanted:
        return False
    if options.thousands is not None and any(thousands_mark_in(cell) == options.thousands for cell in cells):
        return False
    contents = [content_of(cell) for cell in cells]
    if Content.NUMBER in contents or Content.TEXT not in contents:
        return False
    # One remark may start with a number, but most rewards do.
    return 2 * contents.count(Content.ANNOTATED) < sum(not is_empty(cell) for cell in cells)


def _refuse_text_that_is_asked_for(sheet: Sheet, roles: Roles) -> None:
    """A pattern may catch a column of text by chance. A column that is named outright is meant."""
    asked = {composed(pattern) for pattern in sheet.options.columns}
    for column in roles.texts:
        if composed(sheet.header.labels[column]) in asked and column in sheet.header.wanted:
            raise text_among_rewards(sheet, column)


def text_among_rewards(sheet: Sheet, column: int) -> InputError:
    cells = sheet.cells[column]
    row = next((row for row, cell in enumerate(cells) if content_of(cell) is Content.TEXT), 0)
    return InputError(
        Place(f"line {sheet.line_numbers[row]}, column {sheet.header.shown(column)}"),
        f": {quoted(name_in(cells[row]))} is not a number, but ",
        Option("columns"),
        " asks for this column as rewards. Write a number for each word, or leave the column out.",
        IF_LABELS,
    )


def _skip_a_row_counter(sheet: Sheet, roles: Roles) -> None:
    """pandas and R write one. It names the rows only if nothing else does."""
    if not sheet.may_have_counter or 0 in sheet.header.named or sheet.options.row_names is False:
        return
    second_has_names = 1 in roles.texts and all(map(is_text, sheet.cells[1]))
    other_has_names = not sheet.options.row_names and _any_can_name(sheet, roles.texts)
    if sheet.header.named or second_has_names or other_has_names:
        roles.has_counter = True
        roles.notes.append(Message("skipped the first column as a row counter"))


def _take_names_as_asked(sheet: Sheet, roles: Roles) -> None:
    if not sheet.header.named and sheet.options.row_names is not False:
        return
    roles.names = sheet.header.named
    if sheet.has_index and not roles.has_counter and 0 not in roles.texts + roles.names:
        roles.texts.insert(0, 0)  # An index that is not asked for holds no rewards either.


def _take_names_from_an_index(sheet: Sheet, roles: Roles) -> None:
    if roles.names is None and not roles.has_counter and (sheet.options.row_names or sheet.has_index):
        roles.names = [0]


def _refuse_a_doubtful_first_column(sheet: Sheet, roles: Roles) -> None:
    """With no other column to name the rows, one of numbers or mixed cells could be names or rewards."""
    if (
        roles.names is not None
        or not _may_start_with_rewards(sheet, roles)
        or _any_can_name(sheet, roles.texts)
    ):
        return
    cells = sheet.cells[0]
    are_text = [content_of(cell) is Content.TEXT for cell in cells]
    if any(are_text):
        text_is_rarer = 2 * sum(are_text) <= len(cells)
        odd = are_text.index(text_is_rarer)
        example = f"{quoted(name_in(cells[odd]))} on line {sheet.line_numbers[odd]}"
        raise InputError(
            f"the first column mixes text and other cells: see {example}. ", _NAMES_OR_REWARDS, IF_LABELS
        )
    has_fractions = sheet.has_fractions and not roles.has_counter
    if _may_be_ids(cells) and (sheet.header.exists or has_fractions or counts_up(cells)):
        may_be_edges = len(sheet.header.labels) == 2 or not has_fractions
        raise InputError(
            "the first column is distinct whole numbers, which may be ids. ",
            _NAMES_OR_REWARDS,
            _IF_EDGES if may_be_edges else "",
        )


def _take_names_from_a_column_of_text(sheet: Sheet, roles: Roles) -> None:
    """It is the one before the rewards or, if that cannot name the rows, the only one."""
    if roles.names is not None:
        return
    header = sheet.header
    first_reward = _first_column_of_rewards(sheet, roles)
    candidates = [column for column in roles.texts if column < first_reward]
    if len(candidates) <= 1 and not _any_can_name(sheet, candidates):
        candidates = roles.texts
    has_rewards = bool(header.plain) or len(roles.texts) < len(header.wanted)
    if len(candidates) > 1 and has_rewards:
        labels = [header.labels[column] or str(column + 1) for column in candidates]
        raise InputError(
            f"several columns hold text: {listed(labels)}. Pass ",
            Option("name_column"),
            " with the one that names the rows, or repeat it. ",
            IF_LONG,
            IF_LABELS,
        )
    roles.names = candidates[:1]


def _may_start_with_rewards(sheet: Sheet, roles: Roles) -> bool:
    return 0 in sheet.cells and 0 not in roles.texts and 0 in sheet.header.wanted


def _first_column_of_rewards(sheet: Sheet, roles: Roles) -> int:
    header = sheet.header
    if _may_start_with_rewards(sheet, roles) and not counts_up(sheet.cells[0]):
        return 0
    others = header.wanted.intersection(header.open) - {0, *roles.texts}
    return min([*header.plain, *others], default=len(header.labels))


def _skip_other_text_and_empty_columns(sheet: Sheet, roles: Roles) -> None:
    header = sheet.header
    roles.skipped = [column for column in roles.texts if column not in (roles.names or ())]
    if roles.skipped or header.named or not _empty_columns_may_be_arms(sheet):
        unlabelled = (column for column in header.open if not header.labels[column])
        roles.skipped += [column for column in unlabelled if all(map(is_empty, sheet.cells[column]))]
    if roles.skipped:
        shown = ", ".join(header.shown(column) for column in sorted(roles.skipped))
        roles.notes.append(Message(f"skipped the columns that hold no rewards: {shown}"))


def _empty_columns_may_be_arms(sheet: Sheet) -> bool:
    """Under a header that need not be whole, an empty column may be an arm that never ran."""
    options = sheet.options
    header_may_have_gaps = bool(options.header) or not sheet.header.labels[0]
    excludes_an_unlabelled_arm = not set(options.excluded_columns) <= set(sheet.header.labels)
    return header_may_have_gaps and (options.missing is not None or excludes_an_unlabelled_arm)


def _take_the_rest_as_arms(sheet: Sheet, roles: Roles) -> None:
    header = sheet.header
    taken = {*(roles.names or ()), *roles.skipped}
    if roles.has_counter:
        taken.add(0)
    roles.arms = sorted((header.wanted | header.excluded) - taken)
    if set(roles.arms) - header.excluded:
        return
    advice = Message("Check ", Option("separator"), " and ", Option("format"), ".")
    if len(header.labels) > 1:
        advice = Message(
            "If text stands before each number, pass ",
            FIRST_NUMBER,
            ", and ",
            Option("columns"),
            " to pick them.",
            IF_LABELS,
            _IF_EDGES if len(header.labels) < 4 else "",
        )
    raise InputError("there are no arms: no column holds rewards. ", advice)


_RULES: tuple[Callable[[Sheet, Roles], None], ...] = (
    _find_columns_of_text,
    _refuse_text_that_is_asked_for,
    _skip_a_row_counter,
    _take_names_as_asked,
    _take_names_from_an_index,
    _refuse_a_doubtful_first_column,
    _take_names_from_a_column_of_text,
    _skip_other_text_and_empty_columns,
    _take_the_rest_as_arms,
)


def _any_can_name(sheet: Sheet, columns: Sequence[int]) -> bool:
    """Whether one of the columns has a different name in each line."""
    distinct_names = ({name_in(cell) for cell in sheet.cells[column]} - {""} for column in columns)
    return any(len(names) == len(sheet.line_numbers) for names in distinct_names)


def _are_whole(cells: Column) -> bool:
    numbers = map(number_in, cells)
    return all(number is not None and number % 1 == 0 for number in numbers)


def _may_be_ids(cells: Column) -> bool:
    return len(cells) >= 3 and _are_whole(cells) and len(set(map(number_in, cells))) == len(cells)
