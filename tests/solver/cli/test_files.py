"""Output files and standard streams that fail."""

import os
import subprocess
import sys
import tempfile

import pytest

from tests.running import COMMAND

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs a shell, and limits on files")


def in_shell(folder, before, words, after=""):
    """Under a limit on file size, Python would cache a cut-off module, and fail on it ever after."""
    script = f'export PYTHONDONTWRITEBYTECODE=1; {before} exec "$@" {words} {after}'
    done = subprocess.run(["sh", "-c", script, "sh", *COMMAND], cwd=folder, capture_output=True, text=True)
    assert "Traceback" not in done.stderr and "Exception" not in done.stderr
    return done


@pytest.mark.parametrize(
    "words",
    [
        "generate needle:200 -o old.csv",
        "generate needle:200 -o old.npy",
        "export steiner:4 -m portfolio -o old.lp",
        "sweep needle:3 --plot old.svg",
    ],
)
def test_a_write_that_fails_leaves_the_old_file(tmp_path, words):
    (old := tmp_path / words.split()[-1]).write_text("precious")
    done = in_shell(tmp_path, "ulimit -f 8;", words)
    assert done.returncode == 2 and f"cannot write {old.name}" in done.stderr
    assert old.read_text() == "precious" and list(tmp_path.iterdir()) == [old]


def test_a_batch_that_fills_the_disk_keeps_whole_lines(run, tmp_path):
    done = in_shell(tmp_path, "ulimit -f 8;", "batch needle:2..40 -m portfolio -o out.jsonl")
    assert done.returncode == 2 and "cannot write out.jsonl" in done.stderr
    assert run("verify out.jsonl").status == 0


def test_export_writes_both_files_or_neither(run, tmp_path):
    (tmp_path / "model.lp.json").mkdir()
    assert run("export needle:3 -m portfolio -o model.lp").refuses("cannot write model.lp.json")
    assert not (tmp_path / "model.lp").exists()


def test_a_new_file_keeps_the_link_and_the_mode_of_the_old(run, tmp_path):
    (real := tmp_path / "real").touch(0o600)
    (tmp_path / "link.csv").symlink_to(real)
    assert run("generate needle:2 -o link.csv").status == 0
    assert real.read_text().startswith("function") and real.stat().st_mode & 0o777 == 0o600


def test_a_temporary_folder_that_fails_is_named(run, tmp_path, monkeypatch):
    words = "compute random:100,100,1,1 -m maximin-volume --solver cbc"
    done = in_shell(tmp_path, f"ulimit -f 8; TMPDIR={tmp_path}", words)
    assert done.returncode == 1 and f"temporary folder {tmp_path}" in done.stderr
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "gone"))
    assert f"temporary folder {tmp_path / 'gone'}" in run(words).err


@pytest.mark.parametrize("words", ["compute -", "verify -"])
def test_closed_standard_input_is_bad_input(tmp_path, words):
    done = in_shell(tmp_path, "", words, "<&-")
    assert done.returncode == 2 and "standard input is closed" in done.stderr


def test_other_streams_may_be_closed_or_full(tmp_path):
    assert "portfolio = 2" in in_shell(tmp_path, "", "compute needle:2", "2>&-").stdout
    if os.access("/dev/full", os.W_OK):
        assert "standard output" in in_shell(tmp_path, "", "compute needle:2", ">/dev/full").stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on the size of files")
def test_unbuffered_output_that_is_cut_short_is_an_error(tmp_path):
    import resource

    with (tmp_path / "out.json").open("wb") as out:
        done = subprocess.run(
            [*COMMAND, "compute", "needle:200", "-m", "portfolio", "--json"],
            stdout=out,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONUNBUFFERED": "1"},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
        )
    assert done.returncode == 2 and b"cannot write to standard output" in done.stderr
