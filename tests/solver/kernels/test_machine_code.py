"""The first runs after an install, and installs that cannot compile."""

import os
import shutil
import signal
import subprocess
import sys

import pytest

from tests.running import COMMAND, processes_in, wait_for

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc, and sets XDG_CACHE_HOME")


def start(words, cache, **environment):
    environment = os.environ | environment | {"XDG_CACHE_HOME": str(cache)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([*COMMAND, *words.split()], env=environment, text=True, **pipes)


@pytest.fixture
def slow_numba(tmp_path):
    """A compiler that only ends, and fails, when the file `go` appears."""
    (folder := tmp_path / "path").mkdir()
    go = tmp_path / "go"
    (folder / "numba.py").write_text(
        f"import os, time\nwhile not os.path.exists({str(go)!r}): time.sleep(0.05)\nraise ImportError"
    )
    yield {"PYTHONPATH": str(folder)}
    go.touch()


def test_a_small_query_starts_no_compiler(tmp_path):
    assert "haystack = 4" in start("compute address:3", tmp_path).communicate()[0]
    assert not list(tmp_path.iterdir())


def test_a_short_run_neither_waits_for_the_compiler_nor_ends_it(tmp_path, slow_numba):
    out, err = start(
        "compute steiner:4 -m zero-teaching --time-limit 3", tmp_path, **slow_numba
    ).communicate()
    assert "zero-teaching is between" in out and "warning" not in err
    assert processes_in(tmp_path / "banditdim")


def test_a_signal_ends_the_compiler(tmp_path, slow_numba):
    process = start("compute steiner:4 -m zero-teaching --time-limit 600", tmp_path, **slow_numba)
    wait_for(lambda: processes_in(tmp_path / "banditdim"))
    process.send_signal(signal.SIGTERM)
    assert "zero-teaching is between" in process.communicate()[0]
    assert not processes_in(tmp_path / "banditdim")


def test_a_cache_that_cannot_be_written_and_a_compiler_that_fails_are_named(tmp_path, slow_numba):
    (tmp_path / "go").touch()
    (tmp_path / "file").touch()
    out, err = start(
        "compute mastermind:3,7 -m max-queries --time-limit 3", tmp_path / "file", **slow_numba
    ).communicate()
    assert "max-queries" in out and "Traceback" not in err
    assert f"warning: cannot write in the cache folder {tmp_path / 'file'}" in err
    assert "warning: the searches run a hundred times slower" in err


def test_a_damaged_cache_is_never_loaded(tmp_path, slow_numba):
    from platformdirs import user_cache_path

    shutil.copytree(user_cache_path("banditdim"), tmp_path / "banditdim")
    for path in tmp_path.glob("banditdim/*.gz"):
        path.write_bytes(path.read_bytes()[:-500] + bytes(500))
    process = start("compute steiner:4 -m zero-teaching --time-limit 600", tmp_path, **slow_numba)
    wait_for(lambda: processes_in(tmp_path / "banditdim"))
    process.terminate()
    assert "zero-teaching is between" in process.communicate()[0]
