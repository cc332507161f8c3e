"""The options on how to read a table."""

from banditdim.solver.glossary.term import Term

_FILE = "Reading the file"
_LAYOUT = "Finding the rows, arms and rewards"
_VALUES = "Treating the rewards"
_REPLIES = "What a pull shows"
_NAMES = "str or list of str"

READING = {
    "format": Term(
        _FILE, "str", "NAME", "Read the file in this format, such as csv, whatever its extension."
    ),
    "encoding": Term(_FILE, "str", "NAME", "Decode the file in this encoding, such as cp1252.", "UTF-8"),
    "sheet": Term(
        _FILE, "str or int", "NAME", "Read this sheet of a workbook, or the table or graph of this number."
    ),
    "decimal_comma": Term(_FILE, "bool", None, "Take the comma in 1,234 for a decimal mark."),
    "first_number": Term(
        _FILE, "bool", None, "Take the first number in each cell, so that 0.91 ± 0.02 is 0.91."
    ),
    "header": Term(_LAYOUT, "bool", None, "Say whether the first row names the arms."),
    "row_names": Term(_LAYOUT, "bool", None, "Say whether the first column names the rows."),
    "name_column": Term(
        _LAYOUT,
        _NAMES,
        "NAME",
        "Name the rows by this column. Several are joined by a slash.",
        is_repeatable=True,
    ),
    "columns": Term(
        _LAYOUT, _NAMES, "PATTERN", "Read only the columns that match this shell pattern.", is_repeatable=True
    ),
    "transpose": Term(_LAYOUT, "bool", None, "Take the file's rows for the arms."),
    "long": Term(
        _LAYOUT,
        "str or tuple of str",
        "FUNCTION,ARM[,REWARD]",
        "Read one run from each line, with its row, arm and reward in these columns. "
        "With no column of rewards, each line is a 1. A+B joins two columns.",
    ),
    "where": Term(
        _LAYOUT,
        "str, list of str or mapping",
        "COLUMN=VALUE",
        "With {long}, read only the lines that match {}.",
        is_repeatable=True,
    ),
    "graph": Term(_LAYOUT, "bool", None, "Read the file as a list of edges or an adjacency matrix."),
    "exclude_function": Term(_LAYOUT, _NAMES, "NAME", "Leave out this row.", is_repeatable=True),
    "exclude_arm": Term(_LAYOUT, _NAMES, "NAME", "Leave out this arm.", is_repeatable=True),
    "minimize": Term(
        _VALUES, "bool", None, "Say that lower is better, as for errors or times. Otherwise higher is better."
    ),
    "minimize_where": Term(
        _VALUES,
        "str, list of str or mapping",
        "COLUMN=VALUE",
        "With {long}, take lower as better on the lines that match {}.",
        is_repeatable=True,
    ),
    "aggregate": Term(_VALUES, "str", "HOW", "Combine repeated runs by their mean, median, best or worst."),
    "missing": Term(
        _VALUES,
        "str",
        "HOW",
        'Accept empty cells. With "worst", each is a run that failed. '
        'With "unknown", it was never run; only suggest and adaptive-portfolio take that.',
    ),
    "cutoff": Term(_VALUES, "number", "X", "Count a run as failed if its reward is {} or worse."),
    "penalty": Term(_VALUES, "number", "X", "Give the reward {} to each run that is missing or cut off."),
    "round": Term(_VALUES, "int", "N", "Round each cell to {} significant digits."),
    "normalize": Term(
        _VALUES,
        "str",
        "HOW",
        'With "range", scale each row to run from 0 to 1. '
        'With "rank", replace each cell by its rank in its row.',
    ),
    "superlevel": Term(_VALUES, "bool", None, "Replace each row f by the 0/1 rows 1(f > c), for all c ≥ 0."),
    "resolution": Term(_REPLIES, "number", "R", "Let a pull show its reward only in steps of {}."),
    "replies": Term(
        _REPLIES,
        "path, data frame or array",
        "FILE",
        "Let a pull show the label in this second table instead of its reward.",
    ),
    "labels": Term(
        _REPLIES, "bool", None, "Take the cells for the labels that pulls show. They may be any text."
    ),
    "goal": Term(
        _REPLIES, "str", "LABEL", "With {labels}, make the reward 1 on this label and 0 on the others."
    ),
}
