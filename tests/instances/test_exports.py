"""One table of results, laid out as other programs export it, and saved in each format."""

import bz2
import csv
import gzip
import io
import lzma
import re
import shlex
from fractions import Fraction

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import banditdim as b
from banditdim.instances.function_class import ranked_table
from banditdim.instances.readers import compressed
from tests.running import refused
from tests.tables import cells

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
TASKS, ARMS = ("oak", "elm", "fir"), ("p/1", "p/2", "q/1")
SCORES = [[0.5, 0.75, 0.625], [0.875, 0.25, 0.375], [0.5, 0.5, 0.9375]]
WIDE = [["task", *ARMS], *([task, *row] for task, row in zip(TASKS, SCORES, strict=True))]
TALL = [[*arm.split("/"), *column] for arm, column in zip(ARMS, zip(*SCORES, strict=True), strict=True)]
RUNS = [[t, *a.split("/"), SCORES[i][j]] for i, t in enumerate(TASKS) for j, a in enumerate(ARMS)]


def beside(rows, place, column):
    return [[*row[:place], cell, *row[place:]] for row, cell in zip(rows, column, strict=True)]


def changed(rows, row, column, cell):
    return [
        [cell if (i, j) == (row, column) else old for j, old in enumerate(own)] for i, own in enumerate(rows)
    ]


def noted(form):
    return [WIDE[0], *([row[0], *map(form.format, row[1:])] for row in WIDE[1:])]


LAYOUTS = {
    "names last": ([[*row[1:], row[0]] for row in WIDE], {}),
    "names between": ([[row[1], row[0], *row[2:]] for row in WIDE], {}),
    "remarks": (beside(WIDE, 4, ["note", "3 seeds", None, "2024-05-01"]), {}),
    "dates": (beside(WIDE, 4, ["run on", "2024-05-01", "2024-05-02", "2024-05-02"]), {}),
    "two labels": (beside(WIDE, 0, ["kind", "x", None, "y"]), {"name_column": "task"}),
    "a label left out": (beside(WIDE, 0, ["kind", "x", 7, "y"]), {"exclude_arm": "kind"}),
    "a footer left out": ([*WIDE, ["wins", "two", "inf", "1 of 3"]], {"exclude_function": "wins"}),
    "picked": (beside(WIDE, 2, ["time", 3, "slow", "inf"]), {"columns": ["p/*", "q/1"]}),
    "plus or minus": (noted("{} ± 0.5"), {"first_number": True}),
    "ranks": (noted("{} (2)"), {"first_number": True}),
    "LaTeX": (noted("$\\mathbf{{{}}}_{{.01}}$"), {"first_number": True}),
    "labelled": (noted("acc={}"), {"first_number": True, "columns": "?/?"}),
    "leaderboard": (
        beside([["model", "size", *TASKS], *TALL], 2, ["MB", 900, "?!", 20]),
        {"transpose": True, "name_column": ["model", "size"], "exclude_function": "MB"},
    ),
    "tracker": (
        beside([["task", "k+", "n", "score"], *RUNS], 1, ["state", *["done"] * 9]),
        {"long": "task,k++n,score"},
    ),
    "two metrics": (
        beside([["task", "k", "n", "score"], *RUNS, ["oak", "p", "1", "failed"]], 0, ["m", *"a" * 9, "b"]),
        {"long": ("task", ["k", "n"], "score"), "where": {"m": "a"}},
    ),
}


def save(folder, rows, suffix=".csv"):
    path, text = folder / f"t{suffix}", io.StringIO()
    csv.writer(text).writerows(rows)
    if suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path)
    elif suffix == ".md":
        lines = ["|".join(["", *(f" **{c}** " if c is not None else " " for c in row), ""]) for row in rows]
        path.write_text(
            "\n".join(["# Results", "", lines[0], "|---" * len(rows[0]) + "|", *lines[1:]]), "utf-8"
        )
    elif suffix == ".parquet":
        pd.read_csv(io.StringIO(text.getvalue())).to_parquet(path)
    else:
        pack = {".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress}.get(path.suffix, bytes)
        path.write_bytes(pack(text.getvalue().encode()))
    return path


@pytest.mark.parametrize(
    "form", [".csv", ".xlsx", ".md", ".parquet", ".csv.gz", ".tsv.bz2", ".csv.xz", pd, pl]
)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_reads_as_the_clean_table_and_its_result_verifies(layout, form, tmp_path):
    rows, options = LAYOUTS[layout]
    is_file = isinstance(form, str)
    source = save(tmp_path, rows, form) if is_file else form.read_csv(save(tmp_path, rows))
    table = b.load(source, **options)
    assert (table.functions, table.arms, cells(table)) == (TASKS, ARMS, SCORES)
    saved = b.portfolio(table).to_json()
    assert b.verify(saved, None if is_file else source, strict=False)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".md"])
def test_a_column_with_nothing_in_it_and_a_counter_are_skipped(suffix, tmp_path):
    rows = beside(beside([[*row[1:], row[0]] for row in WIDE], 1, [None] * 4), 0, [None, 0, 1, 2])
    table = b.load(save(tmp_path, rows, suffix))
    assert (table.functions, table.arms, cells(table)) == (TASKS, ARMS, SCORES)
    assert table.notes == (
        "skipped the first column as a row counter",
        "skipped the columns that hold no rewards: 3",
    )


def test_with_a_forced_header_and_gaps_an_empty_column_is_an_arm_that_never_ran(tmp_path):
    assert b.load(save(tmp_path, beside(WIDE, 2, [None] * 4)), header=True, missing="worst").arms == (
        "p/1",
        "x2",
        "p/2",
        "q/1",
    )


@pytest.mark.parametrize("word", ["n/a", "null", "None", "-"])
def test_a_word_for_missing_is_a_gap_among_rewards_and_a_name_among_names(word, tmp_path):
    rows = changed(changed(changed(WIDE, 0, 1, word), 1, 0, word), 2, 2, word)
    table = b.load(save(tmp_path, rows), missing="worst")
    assert (table.arms[0], table.functions[0], cells(table)[1]) == (word, word, [0.875, None, 0.375])


def test_columns_are_judged_whole_and_not_by_their_first_lines(tmp_path):
    rows = [
        ["task", "a", "late", "note"],
        *([f"t{i}", i % 7, None, None] for i in range(300)),
        ["last", 0, 1, "ok"],
    ]
    table = b.load(save(tmp_path, rows), missing="worst")
    assert table.arms == ("a", "late") and cells(table)[-1] == [0, 1]


@pytest.mark.parametrize(
    ("rows", "flag"),
    [
        (LAYOUTS["two labels"][0], "--name-column task"),
        ([row[::-1] for row in LAYOUTS["remarks"][0]], "--name-column task"),
        (LAYOUTS["a label left out"][0], '--exclude-arm "kind"'),
        (LAYOUTS["a footer left out"][0], '--exclude-function "wins"'),
        (LAYOUTS["picked"][0], '--exclude-arm "time"'),
        (LAYOUTS["plus or minus"][0], "--first-number"),
        (changed(WIDE, 2, 2, "0.25*"), "--first-number"),
        (changed(WIDE, 2, 2, "OOM"), "--first-number --missing worst"),
        (changed(LAYOUTS["names last"][0], 2, 3, 1984), '--name-column "task"'),
        (beside(WIDE, 4, ["notes", None, None, None]), '--exclude-arm "notes"'),
        (
            [[*row[1:], note] for row, note in zip(WIDE, ["note", "ok", "ok", "ok"], strict=True)],
            '--exclude-arm "note"',
        ),
        ([*WIDE[:2], WIDE[2][:2], WIDE[3]], "--missing worst"),
        (LAYOUTS["tracker"][0], "--long task,k++n,score"),
        ([["from", "to"], *zip("abc", "bcd", strict=True)], "--graph"),
        ([["a", "b"], [1, 0], [2, 1], [3, 1]], "--graph"),
    ],
)
@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_refusal_names_a_flag_that_works(rows, flag, suffix, tmp_path, run):
    with refused(re.escape(flag if '"' in flag else flag.split()[0])):
        b.load(path := save(tmp_path, rows, suffix))
    assert run("compute -m portfolio", path, *shlex.split(flag)).status == 0


LOSSES = [
    ["task", "arm", "metric", "score"],
    *([t, k + n, "loss" if t == "elm" else "auc", s] for t, k, n, s in RUNS),
]


@pytest.mark.parametrize(
    ("rows", "options", "words"),
    [
        (beside(WIDE, 1, ["params", 25, 88, 25.5]), {}, '--exclude-arm "params"'),
        (beside(WIDE, 1, ["bias", -25, -88, -9]), {"transpose": True}, '--exclude-function "bias"'),
        (beside(beside(WIDE, 1, ["mb", 25, 88, 9]), 1, ["id", 0.1, 0.2, 0.3]), {}, '"mb"'),
        (beside(WIDE, 0, ["rank", 1, 2, 3]), {}, '--exclude-arm "rank"'),
        (LOSSES, {"long": "task,arm,score"}, "--minimize-where metric=loss"),
        (LOSSES, {"long": "task,task+arm,score", "missing": "worst"}, "No arm is shared"),
        ([[1, 2], [2, 3], [1, 3]], {}, "--graph"),
        ((1 - np.eye(4, dtype=int)).tolist(), {"header": False}, "--graph"),
        (changed(WIDE, 1, 1, None), {"penalty": 10}, "The penalty 10 is better"),
    ],
)
def test_what_may_be_misread_is_a_question(rows, options, words, tmp_path):
    with refused(words):
        b.load(save(tmp_path, rows), **options)
    assert b.load(save(tmp_path, rows), **options, as_is=True)


def test_a_clean_table_has_no_notes_and_a_row_of_zeros_has_one(tmp_path):
    assert not b.load(save(tmp_path, WIDE)).notes
    assert '"f2"' in b.load([[0, 1], [0, 0]]).notes[0]


def test_losses_are_negated_and_a_function_has_one_direction(tmp_path):
    path = save(tmp_path, changed(LOSSES, 4, 3, "1/3"))
    table = b.load(path, long="task,arm,score", minimize_where="metric=loss")
    assert cells(table) == [SCORES[0], [Fraction(-1, 3), -0.25, -0.375], SCORES[2]] and len(table.notes) == 1
    with refused('"oak" has lines of both'):
        b.load(path, long="task,arm,score", minimize_where="arm=p1")
    with refused('Did you mean "loss"'):
        b.load(path, long="task,arm,score", minimize_where="metric=los")


def test_conditions_on_one_column_add_lines_and_on_two_narrow_them(tmp_path):
    path = save(tmp_path, [["task", "k", "n", "score"], *RUNS])
    table = b.load(path, long="task,k,score", where=["task=oak", "task=fir", "n=1.0"])
    assert cells(table) == [[0.5, 0.625], [0.5, 0.9375]]


def test_names_that_join_alike_are_not_merged(tmp_path):
    with refused('the same name, "a/b/c"'):
        b.load(
            save(tmp_path, [[*"fxyr"], ["t", "a/b", "c", 1], ["t", "a", "b/c", 2]]),
            long="f,x+y,r",
            aggregate="mean",
        )


def test_a_penalty_prices_each_run_before_they_are_joined(tmp_path):
    rows = [[*"far"], ["u", "a", 4], ["u", "a", 60], ["u", "b", None], ["v", "a", 70]]
    table = b.load(
        save(tmp_path, rows), long="f,a,r", minimize=True, cutoff=60, penalty="301/3", aggregate="mean"
    )
    assert cells(table) == [[Fraction(313, 6), Fraction(301, 3)], [Fraction(301, 3)] * 2]
    assert ranked_table(table).is_priced.tolist() == [[False, True], [True, True]]


@given(
    st.lists(st.none() | st.integers(-3, 4), max_size=4),
    st.booleans(),
)
def test_normalizing_follows_its_definition(others, minimize):
    row, sign = [*others, 1], -1 if minimize else 1
    present = [sign * cell for cell in row if cell is not None]
    low, high = min(present), max(present)

    def share(value):
        return Fraction(value - low, high - low) if high > low else 1

    def rank(value):
        return sum(other > value for other in present) + Fraction(present.count(value) + 1, 2)

    for how, rule in (("range", share), ("rank", rank)):
        table = b.load([row], minimize=minimize, missing="worst", normalize=how)
        assert cells(table) == [[None if cell is None else rule(sign * cell) for cell in row]]
        assert table.minimize == (how == "rank") and b.verify(
            b.portfolio(table).to_json(), [row], strict=False
        )


def test_an_array_of_a_table_has_its_rewards():
    table = b.load([[1, None], [0.5, 2], [0.5, 2]], minimize=True, missing="worst")
    np.testing.assert_array_equal(np.asarray(table), [[1, np.nan], [0.5, 2]])


def test_a_search_of_scikit_learn_is_read_from_its_mapping():
    results = {
        "params": [{"c": 1}, {"c": 2}],
        "param_c": np.ma.masked_all(2),
        "split0": np.array([0.5, 0.25]),
    }
    table = b.load(results, transpose=True, name_column="params", columns="split*")
    assert (table.arms, cells(table)) == (("{'c': 1}", "{'c': 2}"), [[0.5, 0.25]])


def test_the_index_of_a_frame_names_the_rows_in_parquet_too(tmp_path):
    frame = pd.DataFrame(SCORES, pd.Index([7, 3, 5], name="id"), ARMS).assign(note="ok")
    frame.to_parquet(tmp_path / "t.parquet")
    for table in (b.load(frame), b.load(tmp_path / "t.parquet"), b.load(frame, name_column="id")):
        assert (table.functions, table.arms, cells(table)) == (("7", "3", "5"), ARMS, SCORES)


def test_a_page_with_two_tables_needs_a_choice_and_a_long_row_is_not_cut(tmp_path):
    (path := tmp_path / "t.md").write_text("a | b\n-|-\n1|0\n\ntext\n\n|t|a|\n|-|-|\n|[x\\|y](u)|<b>2</b>|\n")
    with refused("--sheet 2"):
        b.load(path)
    assert (b.load(path, sheet=2).functions, cells(b.load(path, sheet=2))) == (("x|y",), [[2]])
    path.write_text("|a|b|\n|-|-|\n|1|0|\n|1|0|3|\n")
    with refused("line 4"):
        b.load(path)


@pytest.mark.parametrize(
    ("limit", "value", "piece"),
    [("CELL_LIMIT", 1000, b"0,"), ("BYTE_LIMIT", 1000, b"#"), ("_ROW_MEGABYTES", 1, b"0")],
)
def test_what_expands_past_a_limit_is_refused(limit, value, piece, tmp_path, monkeypatch):
    monkeypatch.setattr(compressed, limit, value)
    (path := tmp_path / "t.csv.gz").write_bytes(gzip.compress(piece * 3_000_000))
    with refused("expands past the limit"):
        b.load(path)


@pytest.mark.parametrize("suffix", [".csv.gz", ".csv.bz2", ".csv.xz", ".parquet"])
def test_a_file_that_is_cut_short_is_refused(suffix, tmp_path):
    (path := save(tmp_path, WIDE, suffix)).write_bytes(path.read_bytes()[:-9])
    with refused("truncated"):
        b.load(path)
