import os

import pytest
from hypothesis import HealthCheck, settings

from banditdim.solver.cli.main import main
from banditdim.solver.kernels import branching, machine_code
from tests.running import Done, wait_for

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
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
def machine_code_is_ready():
    """The first run on a machine compiles the kernels. Tests of the compiled form have to wait for that."""
    wait_for(lambda: machine_code.of(branching.branch), patience=240)
