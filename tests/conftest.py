import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from banditdim.solver.cli.main import main
from tests.running import Done

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Many tests start the command, which would otherwise parse all its source each time.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# Numba's cache does not record this setting, so the checked kernels get a cache of their own.
os.environ["NUMBA_BOUNDSCHECK"] = "1"
os.environ["NUMBA_CACHE_DIR"] = str(Path(__file__).parents[1] / ".pytest_cache" / "numba")
settings.register_profile(
    "quick",
    max_examples=25,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("long", settings.get_profile("quick"), max_examples=1000, derandomize=False)
settings.load_profile("quick")


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """The command, in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def command(line, *more):
        with pytest.raises(SystemExit) as ending:
            main([*line.split(), *map(str, more)])
        return Done(ending.value.code or 0, *capsys.readouterr())

    return command


@pytest.fixture(autouse=True, scope="session")
def each_kernel_is_compiled_for_one_signature():
    """Arrays of another type would be compiled again, within the time limit."""
    yield
    compiling = sys.modules.get("banditdim.solver.kernels.compiling")
    for kernel, dispatcher in compiling.dispatchers.items() if compiling else ():
        assert len(dispatcher.signatures) == 1, (kernel, dispatcher.signatures)
