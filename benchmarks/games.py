"""The classic guessing games, each on a shuffled table and in a process of its own."""

import json
import os
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import click
import numpy as np

from banditdim.instances.arrays import Ints
from banditdim.instances.function_class import ranked_table
from banditdim.solver.figures import interval
from benchmarks.make_instances import wordle
from benchmarks.suites import COMMAND, data_option, wordle_in


@dataclass(frozen=True)
class Goal:
    game: str
    arguments: str
    published: Fraction | None
    time_limit: int


MEAN = "-m expected-max-queries --prior uniform"
GOALS = [
    Goal("wordle", "-m max-queries", Fraction(5), 30),  # Selby
    Goal("wordle", "-m max-queries --certify", Fraction(5), 90),
    Goal("bulls:4,10", "-m max-queries", Fraction(7), 120),  # Chen, Lin and Nguyen
    Goal("mastermind:4,6", MEAN, Fraction(5625, 1296), 60),  # Koyama and Lai
    Goal("mastermind:4,6", "-m expected-max-queries", Fraction(5600, 1290), 180),  # Wiener
    Goal("wordle", MEAN, Fraction(7920, 2315), 60),  # Selby
    Goal("wordle-all", "-m max-queries", Fraction(6), 120),  # Selby
    Goal("bulls:4,10", "-m haystack", None, 30),
    Goal("wordle", "-m haystack", None, 30),
    Goal("wordle", "-m haystack --certify", None, 120),
    Goal("wordle-all", "-m haystack", None, 120),
]


def _cells(game: str, data: Path | None) -> Ints | None:
    if not game.startswith("wordle"):
        return ranked_table(game).ranks
    if data is None:
        return None
    if game == "wordle":
        return wordle_in(data)
    words = (data / "wordle" / "guesses.txt").read_text("ascii").split()
    return wordle(words, words)


def _save_shuffled(game: str, data: Path | None, seed: int, path: Path) -> bool:
    """False if the game needs data that is not there."""
    cells = _cells(game, data)
    if cells is not None:
        random = np.random.default_rng(seed)
        np.save(path, random.permutation(random.permutation(cells, axis=0), axis=1))
    return cells is not None


def _timed(words: list[str], output: Path) -> tuple[float, float]:
    """The command's seconds from start to end, and its peak memory in MB."""
    began = time.monotonic()
    with output.open("wb") as stream, subprocess.Popen([*COMMAND, *words], stdout=stream) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise click.ClickException(f"banditdim {' '.join(words)} failed")
    return time.monotonic() - began, usage.ru_maxrss / 1000


def _row(goal: Goal, folder: Path) -> str:
    saved = folder / "result.json"
    limit = ["--time-limit", str(goal.time_limit)]
    words = ["compute", str(folder / "table.npy"), *goal.arguments.split(), *limit, "--json"]
    seconds, megabytes = _timed(words, saved)
    strictness = [] if "--certify" in words else ["--partial"]
    checking, _ = _timed(["verify", str(saved), *strictness], folder / "verdict.txt")
    (result,) = json.loads(saved.read_bytes())["results"]
    lower = Fraction(result["lower"])
    upper = Fraction(result["upper"])
    if goal.published is not None and not lower <= goal.published <= upper:
        raise click.ClickException(f"{goal.game}: the bounds exclude the published {goal.published}")
    found = str(lower) if lower == upper else f"*{interval(lower, upper)}*"
    figures = f"{seconds:.1f} | {megabytes:.0f} | {checking:.1f}"
    return f"| {goal.game} | `{goal.arguments}` | {found} | {figures} |"


@click.command()
@data_option
@click.option("--seed", default=0, help="Shuffle the rows and the arms with this seed.")
def main(data: Path | None, seed: int) -> None:
    print("| Game | Arguments | value | seconds | MB | verify |\n|---|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        for goal in GOALS:
            # A command's peak memory starts from its parent's, so another process makes the table.
            with ProcessPoolExecutor(1) as maker:
                is_saved = maker.submit(
                    _save_shuffled, goal.game, data, seed, Path(name, "table.npy")
                ).result()
            if is_saved:
                print(_row(goal, Path(name)), flush=True)


if __name__ == "__main__":
    main()
