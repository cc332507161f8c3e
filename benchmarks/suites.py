"""The suite's manifests, and the command that runs them."""

import sys
from pathlib import Path

import click
import numpy as np

from benchmarks.make_instances import wordle

HERE = Path(__file__).parent
COMMAND = [sys.executable, "-c", "from banditdim.solver.cli.main import main; main()"]
SUITES = {
    "main": ("quick", "suite", "public"),
    "pace": ("pace",),
    "held-out": ("held_out",),
    "haystacks": ("haystacks",),
    "identification": ("panels", "keys"),
    "quick": ("quick",),
}
_PUBLIC = ("public", "pace", "keys")
data_option = click.option(
    "--data", type=click.Path(exists=True, path_type=Path), help="A folder of public instances."
)


def wordle_in(data: Path) -> np.typing.NDArray[np.signedinteger]:
    return wordle(
        *((data / "wordle" / f"{name}.txt").read_text("ascii").split() for name in ("answers", "guesses"))
    )


def manifests(suite: str, data: Path | None, folder: Path) -> list[Path]:
    """A manifest's files lie beside it, so a copy of a public one is put beside links to the data."""
    found = [HERE / f"{name}.toml" for name in SUITES[suite] if name not in _PUBLIC]
    for name in set(SUITES[suite]) & set(_PUBLIC) if data else ():
        assert data is not None
        for part in data.resolve().iterdir():
            (folder / part.name).symlink_to(part)
        np.save(folder / "wordle.npy", wordle_in(data))
        found.append(folder / f"{name}.toml")
        found[-1].write_bytes((HERE / f"{name}.toml").read_bytes())
    return found
