"""No command writes over a file that it reads, and an interrupted one leaves the old output."""

import subprocess
import sys
import threading

import pytest

import banditdim as b
from tests.running import COMMAND, refused

TABLE = "task,a,b\nu,1,0\nv,0,1\n"


@pytest.mark.parametrize(
    ("file", "words"),
    [
        ("own.csv", "table own.csv -m portfolio -o own.csv"),
        ("own.csv", "table ./own.csv -m portfolio -o in/../own.csv"),
        ("in/own.csv", "table in -m portfolio -o in/own.csv"),
        ("own.csv", "table needle:2 -m max-queries --replies own.csv -o own.csv"),
        ("own.csv", "batch own.csv -m portfolio -o own.csv"),
        ("own.csv", "batch own.csv -m portfolio -o out.jsonl --csv own.csv"),
        ("m.lp.json", "export m.lp.json --format csv -m portfolio -o m.lp"),
        ("own.html", "report own.html --format csv -o own.html"),
        ("own.svg", "sweep own.svg --format csv --plot own.svg"),
        ("own.svg", "simulate own.svg --format csv --learner ucb --horizon 2 --plot own.svg"),
    ],
)
def test_an_input_is_refused_as_an_output(run, tmp_path, file, words):
    (tmp_path / "in").mkdir()
    (tmp_path / file).write_text(TABLE)
    assert run(words).refuses("left as it is")
    assert (tmp_path / file).read_text() == TABLE


@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
def test_a_link_to_an_input_is_that_input(run, tmp_path, link):
    (tmp_path / "own.csv").write_text(TABLE)
    getattr(tmp_path / "link.csv", link)(tmp_path / "own.csv")
    assert run("table own.csv -m portfolio -o link.csv").refuses("is an input")


def test_a_drawing_does_not_replace_its_result(run, tmp_path):
    (tmp_path / "r.dot").write_text(run("compute needle:2 -m max-queries --json").out)
    assert run("draw r.dot -o r.dot").refuses("is an input")


def test_a_hunt_does_not_write_over_the_file_that_it_resumes(run, tmp_path):
    (tmp_path / "f.json").write_text(text := run("hunt vc<=1 --arms 2 --json").out)
    assert run("hunt vc<=1 --arms 2 --resume f.json -o f.json").refuses("is an input")
    assert (tmp_path / "f.json").read_text() == text


@pytest.mark.skipif(sys.platform == "win32", reason="needs the identity of an open file")
def test_a_file_on_standard_input_is_an_input(tmp_path):
    (own := tmp_path / "own.html").write_text(TABLE)
    with own.open() as stream:
        done = subprocess.run([*COMMAND, "report", "-", "-o", own], stdin=stream, capture_output=True)
    assert done.returncode == 2 and own.read_text() == TABLE


def test_python_has_the_same_guard_even_for_a_table_that_was_made_from_the_file(tmp_path):
    (own := tmp_path / "m.lp.json").write_text('{"rewards": [[1, 0], [0, 1]]}')
    with refused("is an input"):
        b.export(b.load(own).dual(), "portfolio", tmp_path / "m.lp")
    with refused("is an input"):
        (own := tmp_path / "own.csv").write_text(TABLE)
        b.table(own, "portfolio", output=own)


def test_an_earlier_output_may_be_written_again_even_among_the_sources(run, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/own.csv").write_text(TABLE)
    for measure in ("portfolio", "vc"):
        assert run(f"table in -m {measure} -o in/summary.csv").status == 0
    assert (tmp_path / "in/summary.csv").read_text().split() == ["class,vc", "in/own.csv,1"]


def test_an_interrupted_table_leaves_the_old_file(tmp_path):
    (old := tmp_path / "old.md").write_text("precious")
    stop = threading.Event()
    with pytest.warns(UserWarning, match="left as it is, since the run was interrupted"):
        b.table("needle:2..5", "portfolio", output=old, stop=stop, progress=lambda *_: stop.set())
    assert old.read_text() == "precious"


def test_a_source_that_fails_leaves_the_old_table(run, tmp_path):
    (old := tmp_path / "old.md").write_text("precious")
    done = run("table needle:2 moved.csv -m portfolio -o old.md")
    assert done.status == 1 and "left as it is" in done.err and old.read_text() == "precious"
