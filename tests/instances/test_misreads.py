"""Files that a library, or a simple reading, would take for something else."""

import gzip
import subprocess
import sys
from fractions import Fraction

import pandas as pd
import pytest

import banditdim as b
from tests.tables import cells

REAL = "%%MatrixMarket matrix {} real {}\n"
KEY = "plant,petals,leaf\nalba,4,round\nbrim,4,narrow\ncole,5,round\n"


@pytest.fixture
def saved(tmp_path):
    def save(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (REAL.format("array", "general") + "2 1\n0.5\n0,9\n", 'line 4: "0,9"'),
        (REAL.format("array", "general") + "2 1\n0.5 0.7\n0.9\n", 'line 3: "0.5 0.7"'),
        (
            REAL.format("coordinate", "general") + "% a note\n1 2 2\n1 1 1.5D-01\n1 2 1\n",
            'line 4: "1 1 1.5D-01"',
        ),
        ("%%MatrixMarket matrix coordinate integer general\n1 1 1\n1 1 2.5\n", "line 3.*whole number"),
        ("%%MatrixMarket matrix coordinate pattern general\n1 1 1\n1 1 0\n", "line 3.*a row and a column"),
        (REAL.format("array", "symmetric") + "3 3\n1\n2\n3\n4\n", "line 6.*after 4 values, but needs 6"),
        (REAL.format("array", "skew-symmetric") + "3 3\n1\n2\n", "after 2 values, but needs 3"),
        (REAL.format("coordinate", "general") + "1 2 3\n1 1 1\n1 2 1\n1 1 1\n", "line 5.*on line 3 already"),
        (REAL.format("coordinate", "symmetric") + "2 2 2\n2 1 .5\n1 2 .5\n", "line 4.*mirror"),
    ],
)
def test_what_scipy_would_misread_in_matrix_market_is_refused_with_its_line(saved, text, words):
    with pytest.raises(b.InputError, match=words):
        b.load(saved("m.mtx", text))


def test_a_whole_symmetric_array_is_read(saved):
    text = REAL.format("array", "symmetric") + "2 2\n1e-1\n .5 \n\n3\n"
    half = Fraction(1, 2)
    assert cells(b.load(saved("m.mtx", text.replace("\n", "\r\n")))) == [[Fraction(1, 10), half], [half, 3]]


def test_an_or_library_file_by_columns_is_refused_though_its_numbers_fit_the_rows(saved):
    by_columns = "3 4\n2 2 1 2\n1 1 3\n2 2 2 3\n1 1 1\n"
    with pytest.raises(b.InputError, match="layout by rows"):
        b.load(saved("c.txt", by_columns), format="orlib")
    by_rows = "3 4\n2 2 1 2\n1 1\n3 2 2 2\n3 1 1 1\n"
    assert by_rows.split() == by_columns.split()
    assert len(b.load(saved("r.txt", by_rows), format="orlib").arms) == 4


def test_a_column_of_words_is_refused_if_it_is_named_outright(saved):
    with pytest.raises(b.InputError, match='line 2, column "leaf": "round"'):
        b.load(saved("k.csv", KEY), columns=["petals", "leaf"])


@pytest.mark.parametrize("picking", [{"columns": ["x2", "x4"]}, {"exclude_arm": ["x1", "x3"]}])
def test_with_no_header_the_columns_that_are_not_picked_are_not_read(saved, picking):
    path = saved("n.csv", 'p,TIMEOUT,6,true,2\nq,true,1,"1,5",7.5\n')
    assert cells(b.load(path, header=False, name_column="1", **picking)) == [[6, 2], [1, Fraction(15, 2)]]


def test_parquet_with_nanoseconds_reads_alike_without_pandas(tmp_path):
    times = pd.to_datetime(["2020-01-01 10:00:00.000000001", "1960-01-01 10:00:05.000000000"]).as_unit("ns")
    frame = pd.DataFrame({"when": times, "a": [0.5, 1], "b": [1, 0.5], "took": (times - times[1]) / 3})
    frame.to_parquet(tmp_path / "t.parquet")
    (tmp_path / "pandas.py").write_text("raise ImportError('pandas is not installed')")
    program = "import banditdim; print(banditdim.load('t.parquet').functions)"
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.strip() == str(tuple(map(str, times))), done.stderr


@pytest.mark.parametrize(
    "index", [pd.RangeIndex(10, 30, 10), pd.RangeIndex(2, name="trial"), pd.RangeIndex(2)]
)
def test_a_stored_range_index_names_the_rows_as_in_the_frame(tmp_path, index):
    frame = pd.DataFrame({"a": [0.5, 1], "b": [1, 0.5]}, index)
    frame.to_parquet(tmp_path / "t.parquet")
    table = b.load(tmp_path / "t.parquet")
    assert table.functions == tuple(map(str, index)) and table.sha256 == b.load(frame).sha256


@pytest.mark.parametrize("struck", ["~~0.9~~", "<del>0.9</del>", "<s>**0.9**</s>", "~~0.9 ± 0.1~~"])
def test_a_number_that_is_struck_out_is_no_reward(saved, struck):
    page = "| task | a | b |\n|---|---|---|\n| ~~old~~ | {} | 0.5 |\n| new | 0.1 | 0.2 |\n"
    with pytest.raises(b.InputError, match=r"line 3.*struck out"):
        b.load(saved("t.md", page.format(struck)))
    corrected = b.load(saved("t.md", page.format(f"{struck} 0.25")), first_number=True)
    assert corrected.cell("old", "a") == Fraction(1, 4)


@pytest.mark.parametrize(("rest", "rows"), [(" 5,2", [[5, 2], [3, 1]]), (" % a note", [[3, 1]])])
def test_values_on_the_data_line_are_a_row(saved, rest, rows):
    text = f"@relation r\n@attribute a numeric\n@attribute b numeric\n@data{rest}\n3,1\n"
    assert cells(b.load(saved("t.arff", text))) == rows


@pytest.mark.parametrize(
    ("name", "start", "piece"),
    [("t.json", "[", "[],"), ("t.csv", "", "\n"), ("t.csv", "a,b\n1,2\n", ",\r\n"), ("t.hgr", "", " \n")],
)
def test_a_compressed_file_of_empty_rows_is_refused_before_it_is_read(tmp_path, name, start, piece):
    (tmp_path / f"{name}.gz").write_bytes(gzip.compress((start + piece * 3_000_000).encode(), 1))
    with pytest.raises(b.InputError, match="2,000,000 empty lines or rows"):
        b.load(tmp_path / f"{name}.gz")


@pytest.mark.parametrize(("name", "text"), [("t.json", "[" + "[ ]," * 200), ("t.csv", "1,2\n" + "\n" * 300)])
def test_so_is_a_plain_one(saved, monkeypatch, name, text):
    monkeypatch.setattr("banditdim.instances.readers.json_table.BLANK_LIMIT", 100)
    monkeypatch.setattr("banditdim.instances.readers.lines.BLANK_LIMIT", 199)
    with pytest.raises(b.InputError, match="empty lines or rows"):
        b.load(saved(name, text))


def test_an_error_names_options_as_its_interface_does(run, saved):
    path = saved("t.csv", "task,a,b\nu,1,\n")
    with pytest.raises(b.InputError, match='pass missing="worst" or penalty') as refusal:
        b.load(path)
    assert refusal.value.options == ("missing", "penalty", "exclude_arm") and "--" not in str(refusal.value)
    assert run("compute t.csv").refuses("pass --missing worst or --penalty", '--exclude-arm "b"')
    with pytest.raises(b.InputError, match="pass epsilon=E, size=K or evaluate=ARM"):
        b.choose("needle:3")
