"""Tables whose cells are labels. The first row and column are names, unless the options say otherwise."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

import numpy as np

from banditdim.instances import messages
from banditdim.instances.arrays import Ints
from banditdim.instances.errors import InputError
from banditdim.instances.limits import BLANK_LIMIT, check_size, too_many_blanks
from banditdim.instances.messages import Option, Place
from banditdim.instances.names import as_hashable, check_distinct, check_patterns, composed, label_of, matches
from banditdim.instances.options import Options
from banditdim.instances.readers.columns import column_named, joined_names
from banditdim.instances.readers.lines import Line, filled
from banditdim.instances.readers.raw_cells import is_empty, is_sequence, name_in
from banditdim.instances.table.cells import Grid, SheetFacts
from banditdim.instances.table.labels import LabelTable, Numbering
from banditdim.instances.wording import counted, quoted

_MOST_TITLES = 20


def label_in(cell: object) -> str:
    """Of a cell in a file or a frame. As in a name, spaces around it do not count."""
    return composed(name_in(cell))


def table_of(lines: Iterable[Line], options: Options) -> Grid:
    """The table in the lines of a text file or a sheet."""
    rest = _rows_among(lines, options)
    first = next(rest, None)
    if first is None:
        raise InputError("there are no rows. The file is empty.")
    if options.header is False:
        return table_under(None, chain([first], rest), options)
    start = [first, *islice(rest, _MOST_TITLES)]
    header = next((place for place, line in enumerate(start) if not _may_be_a_title(line)), 0)
    if len(start[header].contents()) <= 2:
        header = 0
    grid = table_under(start[header].cells, chain(start[header + 1 :], rest), options)
    return grid.noting(
        *(messages.Message(f"skipped line {line.number} as a title") for line in start[:header])
    )


def _may_be_a_title(line: Line) -> bool:
    """As a header of several columns, it would leave them with no name."""
    return len(line.contents()) == 1 and not is_empty(line.cells[0])


def _rows_among(lines: Iterable[Line], options: Options) -> Iterator[Line]:
    """If rows have no names, a line of empty cells is a row like any other. A blank line never is."""
    if options.row_names is not False:
        yield from filled(lines)
        return
    blanks = 0
    for line in lines:
        if len(line.cells) > 1 or line.contents():
            yield line
        elif (blanks := blanks + 1) > BLANK_LIMIT:
            raise too_many_blanks()


def table_under(header: Sequence[Any] | None, lines: Iterable[Line], options: Options) -> Grid:
    line_numbers, written, texts = _as_written(lines, None if header is None else len(header))
    width = written.shape[1]
    headings = [""] * width if header is None else [name_in(cell) for cell in header]
    is_blank = np.array([not text.strip() for text in texts])
    is_margin = is_blank[written].all(axis=0) & np.array([not heading for heading in headings])

    names = _columns_of_names(headings, header is not None, int(is_margin.argmin()), options)
    classes = _column_of_classes(headings, header is not None, options)
    arms = [column for column in range(width) if column not in (*names, *classes)]
    if header is not None:
        arms = _arms_under(headings, [column for column in arms if not is_margin[column]], options)
    elif names:
        arms = [column for column in arms if column > names[0] or not is_margin[column]]
    if not arms:
        raise InputError(
            "there are no arms: the only column names the rows. Check the separator, or pass ",
            Option("row_names", False),
            ".",
        )

    rows = None
    if names:
        cells = ([texts[code] for code in written[:, column].tolist()] for column in names)
        own_names = joined_names(cells)
        rows = _row_names(_numbered_repeats(own_names) if names == classes else own_names, line_numbers)
    written = written[:, arms + classes]
    labels = LabelTable.of(written, [label_in(text) for text in texts])
    columns = None if header is None else tuple(headings[column] for column in arms + classes)
    has_arms_after_names = bool(names) and arms[-1] > names[0]
    before = [headings[column] for column in arms if has_arms_after_names and column < names[0]]
    sheet = SheetFacts(
        columns_before_names=tuple(filter(None, before)),
        spaced_labels=_spaced(written, texts),
        class_column=len(arms) if classes else None,
    )
    return Grid.of_labels(labels, rows=rows, columns=columns, sheet=sheet)


def _as_written(lines: Iterable[Line], width: int | None) -> tuple[list[int], Ints, list[str]]:
    """The lines' numbers, and each cell's place among the distinct texts."""
    numbering = Numbering()
    line_numbers: list[int] = []
    rows: list[Ints] = []
    for number, cells in lines:
        width = width or len(cells)
        if len(cells) != width:
            raise InputError(
                messages.line(number),
                f": the row has {counted(len(cells), 'cell')} where the first line has {width}. "
                "Give each line the same number.",
            )
        check_size(len(rows) + 1, width - 1)
        are_texts = set(map(type, cells)) == {str}
        rows.append(numbering.codes(cells if are_texts else map(name_in, cells)))
        line_numbers.append(number)
    if not rows:
        raise InputError("there are no rows below the header.")
    return line_numbers, np.array(rows), numbering.texts


def _columns_of_names(headings: list[str], has_header: bool, first_used: int, options: Options) -> list[int]:
    if options.name_column:
        called = _as_called(headings, has_header)
        return [column_named(name, called, Option("name_column")) for name in options.name_column]
    return [] if options.row_names is False else [first_used]


def _column_of_classes(headings: list[str], has_header: bool, options: Options) -> list[int]:
    """None or one. In a file that is transposed, the classes are a row."""
    if options.classes is None or options.transpose:
        return []
    return [column_named(options.classes, _as_called(headings, has_header), Option("classes"))]


def _as_called(headings: list[str], has_header: bool) -> list[str]:
    return headings if has_header else [str(column + 1) for column in range(len(headings))]


def _numbered_repeats(names: list[str]) -> list[str]:
    """Several rows of one class are "oak", "oak (2)" and so on."""
    seen: Counter[str] = Counter()
    numbered = []
    for name in names:
        seen[name] += 1
        numbered.append(f"{name} ({seen[name]})" if name and seen[name] > 1 else name)
    return numbered


def _arms_under(headings: list[str], columns: list[int], options: Options) -> list[int]:
    if options.columns:
        check_patterns(options.columns, headings)
        columns = [column for column in columns if matches(headings[column], options.columns)]
    for column in columns:
        if not headings[column]:
            raise InputError(
                f"column {column + 1} has no name. Give it one, or remove any title above the header. "
                "If the first line holds labels, pass ",
                Option("header", False),
                ".",
            )
    # Every other column gets a name that no arm can have, so that the message has the file's numbers.
    names = [f"\0{column}" for column in range(len(headings))]
    for column in columns:
        names[column] = composed(headings[column])
    check_distinct(names, "column")
    return columns


def _row_names(names: list[str], line_numbers: list[int]) -> tuple[str, ...]:
    if_labels = messages.Message(" If the first column holds labels, pass ", Option("row_names", False), ".")
    line_of: dict[str, int] = {}
    for name, line in zip(map(composed, names), line_numbers, strict=True):
        if not name:
            raise InputError(messages.line(line), ": the row has no name. Give it one.", if_labels)
        if name in line_of:
            raise InputError(
                f"the row name {quoted(name)} repeats, on lines {line_of[name]} and {line}.", if_labels
            )
        line_of[name] = line
    return tuple(names)


def _spaced(written: Ints, texts: list[str]) -> tuple[str, str] | None:
    """Spaces may only line up the columns. But they may matter if they alone tell an arm's cells apart."""
    if all(text == text.strip() for text in texts):
        return None
    for column in written.T:
        spelling_of: dict[str, str] = {}
        for code in np.unique(column).tolist():
            first = spelling_of.setdefault(texts[code].strip(), texts[code])
            if first != texts[code] and first.strip():
                return first, texts[code]
    return None


def of_objects(rows: Any) -> LabelTable:
    """An array or nested lists. Two cells have the same label just if they are equal."""
    if isinstance(rows, np.ndarray) and rows.ndim == 2 and rows.size > 0 and rows.dtype.kind in "biufU":
        check_size(*rows.shape)
        distinct, codes = np.unique(rows, return_inverse=True)
        return LabelTable.of(codes.reshape(rows.shape), [label_of(cell) for cell in distinct])
    if not is_sequence(rows):
        raise InputError(f"a table of labels is a list of rows, not {type(rows).__name__}.")
    code_of: dict[Hashable, int] = {}
    lines: list[list[int]] = []
    for number, row in enumerate(rows, 1):
        place = Place(f"row {number}")
        if not is_sequence(row):
            raise InputError(place, f" is {quoted(row)}, not a list of labels.")
        try:
            lines.append([code_of.setdefault(as_hashable(cell), len(code_of)) for cell in row])
        except TypeError as error:
            raise InputError(place, f" has a cell that cannot be a label: {error}.") from None
        if not lines[-1] or len(lines[-1]) != len(lines[0]):
            raise InputError(place, f" has {counted(len(lines[-1]), 'cell')}. Give one for each arm.")
        check_size(number, len(lines[0]))
    if not lines:
        raise InputError("there are no rows.")
    return LabelTable.of(np.array(lines), _distinct_texts(code_of))


def _distinct_texts(cells: Iterable[Hashable]) -> list[str]:
    cell_with: dict[str, Hashable] = {}
    for cell in cells:
        text = label_of(cell)
        if text in cell_with:
            raise InputError(
                f"the labels {quoted(repr(cell_with[text]))} and {quoted(repr(cell))} differ, "
                "but are written alike. Change one of them."
            )
        cell_with[text] = cell
    return list(cell_with)
