import io
import json
from fractions import Fraction

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import banditdim as b
from tests.running import refused
from tests.tables import cells

CLEAN = "task,a,b,c\nu,0.5,0.25,1\nv,0.75,0,0.5\n"
LONG = "task,model,score\nu,a,1\nu,a,2\nu,a,6\nu,b,4\nv,a,5\nv,b,9\nv,b,1\n"


def npy(array):
    np.save(stream := io.BytesIO(), array)
    return stream.getvalue()


def xlsx(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def test_a_clean_file_gives_its_names_and_exact_values(read):
    table = read(CLEAN)
    assert (table.functions, table.arms) == (("u", "v"), ("a", "b", "c"))
    assert cells(table) == [[Fraction(1, 2), Fraction(1, 4), 1], [Fraction(3, 4), 0, Fraction(1, 2)]]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "   "),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", ";").replace(".", ","),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n").rstrip(),
        CLEAN.replace("\n", ",,\n") + ",,,,,\n",
        "Results of the study\n" + CLEAN,
        "Results,,,\n" + CLEAN,
        CLEAN.replace("task", ""),
        ",task,a,b,c\n0,u,0.5,0.25,1\n1,v,0.75,0,0.5\n",
        '"","task","a","b","c"\n"1","u",0.5,0.25,1\n"2","v",0.75,0,0.5\n',
        "task,a,b,c\nu,50%,1/4,TRUE\nv,7.5e-1,FALSE,.5\n",
    ],
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(read, text):
    assert read(text).sha256 == read(CLEAN).sha256


def test_every_format_gives_the_same_table(read):
    rewards, names = [[0.5, 0.25, 1], [0.75, 0, 0.5]], {"arms": ["a", "b", "c"], "functions": ["u", "v"]}
    sheet = [["task", "a", "b", "c"], ["u", *rewards[0]], ["v", *rewards[1]]]
    frame = pd.read_csv(io.StringIO(CLEAN))
    named = [
        read(json.dumps({"rewards": rewards} | names), "json"),
        read(xlsx(notes=[["nothing"]], data=sheet), "xlsx", sheet="data"),
        read(CLEAN.encode("utf-16"), encoding="utf-16"),
        read(CLEAN, "txt", format="csv"),
        read("model,u,v\na,0.5,0.75\nb,0.25,0\nc,1,0.5\n", transpose=True),
        b.load(frame),
        b.load(frame.set_index("task")),
        b.load(frame.melt("task"), long=("task", "variable", "value")),
        b.FunctionClass(rewards, **names),
    ]
    assert {table.sha256 for table in named} == {read(CLEAN).sha256}
    unnamed = [
        read(json.dumps(rewards), "json"),
        read(npy(np.array(rewards)), "npy"),
        read("0.5,0.25,1\n0.75,0,0.5"),
    ]
    assert {table.sha256 for table in unnamed} == {b.load(rewards).sha256}


def test_cover_formats_and_constructors_give_the_same_sets(read):
    import networkx

    path = [[1, 1, 0], [1, 1, 1], [0, 1, 1]]
    for table in (
        read("c a path\np ds 3 2\n1 2\n2 3\n", "gr"),
        read("p hs 3 3\n1 2\n1 2 3\n2 3\n", "hgr"),
        read("3 3\n5 6 7\n2 1 2\n3 1 2 3\n2 2 3\n", "txt", format="orlib"),
        b.FunctionClass.from_graph(networkx.path_graph(3)),
        b.FunctionClass.from_sets([{1, 2}, {1, 2, 3}, {2, 3}]),
        b.FunctionClass.from_callables([lambda x, c=c: abs(x - c) <= 1 for c in range(3)], range(3)),
    ):
        assert cells(table) == path


@pytest.mark.parametrize(
    ("content", "suffix", "words"),
    [
        ("a,1,b\n1,2,3\n", "csv", "--no-header"),
        ("0,1,2\n5,3,4\n", "csv", "--header"),
        ("id,a,b\n3,0.1,0.2\n7,0.3,0.1\n12,0.5,0.5\n", "csv", "--row-names"),
        ("task,a\nu,1\n7,2\nw,3\n", "csv", '"7" on line 3.*--row-names'),
        ("task,a\nu,1\nu,2\n", "csv", "--long"),
        ("task,a,b\nu,1,\nv,1,2\n", "csv", 'line 2, column "b".*--missing worst'),
        ("task,a,b\nu,1,2\nv,1\nw,2,2\n", "csv", "line 3"),
        ("task,a,b\nu,1,inf\n", "csv", "not finite"),
        ("task,a,b\nu,1,2\nv,1,failed\n", "csv", '"failed" is not a number'),
        ("task,a,a\nu,1,2\n", "csv", "repeats"),
        ('task,a,b\nu,"1,234",2\n', "csv", "thousands"),
        ('task,a,b\nu,1,"2', "csv", "truncated"),
        ("task,a,b\n", "csv", "no rows"),
        ("", "csv", "empty"),
        ("task,é\nu,1\n".encode("cp1252"), "csv", "--encoding"),
        (CLEAN, "dat", "--format"),
        ('{"format": 2, "rewards": [[1]]}', "json", "format 2"),
        ("[[1, 2], [3", "json", "truncated"),
        (npy(np.ones((9, 9)))[:-8], "npy", "truncated"),
        (npy(np.array([[{}]], dtype=object)), "npy", "object"),
        (npy(np.ones((1, 1))).replace(b"(1, 1), }" + b" " * 10, b"(999999, 999999), }"), "npy", "limit"),
        (xlsx(data=[[1]])[:-30], "xlsx", "truncated"),
        ("p hs 3 3\n1 2\n", "hgr", "truncated"),
        ("p ds 900000000 1\n1 2\n", "gr", "limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_what_is_ambiguous_or_broken_is_refused_with_its_cause(read, content, suffix, words):
    with refused(words):
        read(content, suffix)


@pytest.mark.filterwarnings("ignore:the column")
def test_flags_settle_what_is_ambiguous_and_names_stay_text(read):
    text = "id,a,b\n00003,0.1,0.2\n7,0.3,0.1\n12,0.5,0.5\n"
    assert read(text, row_names=True).functions == ("00003", "7", "12")
    assert read(text, row_names=False).arms == ("id", "a", "b")
    assert cells(read("0,1,2\n5,3,4\n", header=False)) == [[0, 1, 2], [5, 3, 4]]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"aggregate": "mean"}, [[3, 4], [5, 5]]),
        ({"aggregate": "median"}, [[2, 4], [5, 5]]),
        ({"aggregate": "best"}, [[6, 4], [5, 9]]),
        ({"aggregate": "best", "minimize": True}, [[1, 4], [5, 1]]),
        ({"aggregate": "worst"}, [[1, 4], [5, 1]]),
        ({"aggregate": "mean", "minimize": True, "cutoff": 6}, [[None, 4], [5, None]]),
        ({"aggregate": "median", "minimize": True, "cutoff": 6}, [[2, 4], [5, None]]),
        ({"aggregate": "mean", "transpose": True, "exclude_arm": "u"}, [[5], [5]]),
    ],
)
def test_repeated_runs_are_joined_after_the_cutoff(read, options, expected):
    assert cells(read(LONG, long="task,model,score", **options)) == expected


def test_repeated_and_absent_runs_are_refused_without_their_flags(read):
    with refused("--aggregate"):
        read(LONG, long="task,model,score")
    with refused(r'"v" on "a".*--missing'):
        read("t,m,s\nu,a,1\nv,b,2\nu,b,1\n", long="t,m,s")


def test_empty_rows_are_dropped_with_a_note(read):
    table = read("task,a,b\nu,1,NA\nv,?,\nw,1,2\n", missing="worst")
    assert table.functions == ("u", "w")
    assert any("dropped 1 function" in note for note in table.notes)


def test_superlevel_gives_each_distinct_set_above_a_threshold():
    assert {tuple(row) for row in cells(b.load([[0, 0.5, 1]], superlevel=True))} == {
        (0, 1, 1),
        (0, 0, 1),
        (0, 0, 0),
    }


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False, width=32), min_size=1, max_size=5))
def test_a_float_stands_for_the_shortest_decimal_at_its_own_precision(values):
    for kind in (np.float32, np.float64):
        array = np.array([values], dtype=kind)
        assert cells(b.load(array)) == [[Fraction(str(cell)) for cell in array[0]]]


@given(st.lists(st.fractions() | st.integers(-(10**30), 10**30), min_size=1, max_size=6))
def test_integers_and_ratios_are_exact_and_ordered(values):
    table = b.load([[str(value) for value in values]])
    assert cells(table) == [values]
    assert values[table.arms.index(b.portfolio(table).witness.arms[0])] == max(values)


def test_an_accent_saved_apart_from_its_letter_makes_no_new_name(tmp_path):
    apart, joined = "fore\u0302t", "for\u00eat"
    path = tmp_path / "runs.csv"
    path.write_text(f"t,m,s\na,{apart},1\nb,{joined},2\na,svm,3\nb,svm,4\n", encoding="utf-8")
    table = b.load(path, long="t,m,s")
    assert table.arms == (apart, "svm") and table.cell("b", joined) == 2
    assert b.load(path, long="t,m,s", exclude_arm=joined).arms == ("svm",)
