"""`table`, `draw` and `sweep --over`. LaTeX and Graphviz are run where they are installed."""

import csv
import json
import shutil
import subprocess
from fractions import Fraction
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from markdown_it import MarkdownIt

import banditdim as b
from tests.running import refused

ODD = ["a_b & $x^2$ #1 50%", "\\input{no} ~ \\N", '<b>"q"</b> | *it* &amp;', "[c]--`d` é"]


def needs(*programs):
    return pytest.mark.skipif(not all(map(shutil.which, programs)), reason=f"{programs[0]} is not installed")


def typeset(folder, name):
    page = (
        r"\documentclass{article}\usepackage[T1]{fontenc}\usepackage{tikz}\pdfpagewidth=40in\begin{document}"
    )
    (folder / "page.tex").write_text(page + rf"\input{{{name}}}\end{{document}}")
    subprocess.run(
        ["pdflatex", "-halt-on-error", "-no-shell-escape", "page"],
        cwd=folder,
        check=True,
        capture_output=True,
        stdin=subprocess.DEVNULL,
    )
    return subprocess.run(
        ["pdftotext", "page.pdf", "-"], cwd=folder, check=True, capture_output=True, text=True
    ).stdout


@pytest.fixture
def odd_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = [name.replace("/", "") + ".csv" for name in (*ODD, "=1+1")]
    for name in names:
        Path(name).write_text("1,0\n0,1\n")
    return names


def test_a_range_may_tie_two_arguments():
    found = b.table("cofinite:N=4..7,N/2", ["zero-teaching", "maximin-volume"], jobs=2)
    assert [(name, own["zero-teaching"].value, own["maximin-volume"].value) for name, own in found.rows] == [
        (f"cofinite:{n},{n // 2}", n // 2 + 1, 1 - Fraction(n // 2, n)) for n in range(4, 8)
    ]
    assert [name for name, _ in b.table("holder:2*K-1,K=2..3,1/2", "portfolio").rows] == [
        "holder:3,2,1/2",
        "holder:5,3,1/2",
    ]


@pytest.mark.parametrize(
    "source", ["needle:N=5..2", "tent:N=2..3,M", "tent:N=2..3,N=2..3", "tent:N=2..3,N/0", "tent:N=2..3,N**9"]
)
def test_a_bad_range_is_refused(source):
    with refused("N="):
        b.table(source, "portfolio")


def test_the_command_shows_intervals_and_goes_on_past_a_failure(run, tmp_path):
    done = run("table needle:4 staircase:3 steiner:4 -m vc portfolio --time-limit 0 -o t.csv --plot t.svg")
    rows = list(csv.reader((tmp_path / "t.csv").open()))
    assert (
        done.status == 1 and "staircase:3: vc is for 0/1" in done.err and (tmp_path / "t.svg").stat().st_size
    )
    assert rows[0] == ["class", "vc", "portfolio"] and rows[2] == ["staircase:3", "", ""]
    lower, upper = json.loads(rows[3][2])
    assert lower <= 61 <= upper and rows[3][2] in done.out


def test_names_stay_text_in_markdown_and_csv(odd_files):
    found = b.table(odd_files, "portfolio")
    cells = [
        each.children
        for each in MarkdownIt().enable("table").parse(found.to_markdown())
        if each.type == "inline"
    ]
    assert [[(part.type, part.content) for part in cell] for cell in cells[2::2]] == [
        [("text", name)] for name in odd_files
    ]
    assert found.to_csv().splitlines()[-1] == "'=1+1.csv,2"


@needs("pdflatex", "pdftotext")
def test_latex_compiles_and_shows_the_names(odd_files, tmp_path):
    b.table([*odd_files, "needle:4"], ["portfolio", "mixture-dec"], output="t.tex")
    b.draw(b.query_complexity(b.FunctionClass(np.eye(4), arms=ODD)), "d.tex")
    for name in ("t", "d"):
        assert all(part in typeset(tmp_path, name) for part in ("$x^2$ #1 50%", "\\input{no}", "*it* &amp;"))


@needs("dot")
def test_graphviz_shows_the_names(tmp_path):
    b.draw(b.max_queries(b.FunctionClass(np.eye(4), arms=ODD)), tmp_path / "d.dot")
    picture = subprocess.run(["dot", "-Tsvg", tmp_path / "d.dot"], check=True, capture_output=True).stdout
    texts = {each.text for each in ElementTree.fromstring(picture).iter("{http://www.w3.org/2000/svg}text")}
    assert texts == {"0", *(f"pull {name}" for name in ODD)}


@pytest.mark.parametrize(
    ("line", "nodes"),
    [
        ("signpost:6 -m max-queries", 7),
        ("needle:150 -m max-queries", 150),
        ("needle:2 -m minimax-regret --horizon 2", 7),
    ],
)
def test_each_node_is_drawn_once(line, nodes, run, tmp_path):
    (tmp_path / "r.json").write_text(run(f"compute {line} -m portfolio --json").out)
    assert run("draw r.json -o r.dot").status == run("draw r.json -o r.tex").status == 0
    assert (
        (tmp_path / "r.dot").read_text().count("->") + 1
        == (tmp_path / "r.tex").read_text().count("\\node")
        == nodes
    )


def test_a_noisy_learner_is_drawn_and_what_cannot_be_is_refused(run, tmp_path):
    assert (
        "answer x1"
        in b.draw(b.noisy_query_complexity("staircase:3", epsilon=0.05), tmp_path / "n.dot").read_text()
    )
    for line, words in (("-m vc", "no tree"), ("-m max-queries -m littlestone", "Pick one with -m")):
        (tmp_path / "r.json").write_text(run(f"compute needle:3 {line} --json").out)
        assert words in run("draw r.json -o r.dot").err
    assert run("draw r.json -o r.dot -m littlestone").status == 0
    with refused("400 nodes"):
        b.draw(b.max_queries("needle:401"), tmp_path / "big.tex")
    (document := json.loads(b.max_queries("needle:3").to_json()))["results"][0]["witness"]["tree"] = {
        "replies": 3
    }
    with refused("documented form"):
        b.draw(document, tmp_path / "bad.dot")


@pytest.mark.parametrize(
    ("words", "values"),
    [
        ("-m randomized-zero-teaching --over delta --delta 0 0.25 0.5", ["4", "3", "2"]),
        ("-m minimax-regret --over horizon --horizon 1,2,9", ["3/4", "5/4", "3/2"]),
        ("-m square-dec --over gamma --gamma 0 0.5", ["3/4", "1/2"]),
    ],
)
def test_a_sweep_may_be_over_another_parameter(words, values, run, tmp_path):
    done = run(f"sweep needle:4 {words} --json --certify --plot s.png")
    assert [step["value"] for step in json.loads(done.out)["steps"]] == values
    assert b.verify(done.out, strict=True) and run(f"sweep needle:4 {words}").status == 0


def test_a_narrow_interval_is_not_drawn_as_proved_and_its_note_stands_once(run, tmp_path):
    done = run("sweep needle:3 -m mixture-dec --over gamma --gamma 0 1 2 --plot s.svg")
    assert done.err.count("irrational") == 1 and "γ = 1, 2:" in done.err
    assert "proved" not in (page := (tmp_path / "s.svg").read_text()) and "to 9 places" in page


def test_a_sweep_has_a_grid_and_says_what_it_can_be_over():
    assert len(b.sweep("needle:3", "mixture-dec", over="gamma").steps) == 9
    assert b.sweep("needle:3", "noisy-query-complexity").steps[0].epsilon > 0
    with refused("pass --over horizon"):
        b.sweep("needle:3", "minimax-regret")
    with refused("--delta has several values"):
        b.sweep("needle:3", "randomized-max-queries", delta=[0, 0.5])


@pytest.mark.parametrize("suffix", ["tex", "md"])
def test_a_page_shows_only_enough_of_a_path_to_tell_the_tables_apart(run, tmp_path, suffix):
    paths = [tmp_path / "private" / name for name in ("old/t.csv", "new/t.csv", "new/u.csv")]
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("task,a,b\nu,1,0\nv,0,1\n")
    assert run(f"table -m portfolio -o page.{suffix} --", *paths).status == 0
    page = (tmp_path / f"page.{suffix}").read_text().replace("\\", "")
    assert "old/t.csv" in page and "new/t.csv" in page and "u.csv" in page
    assert "private" not in page and "new/u.csv" not in page
