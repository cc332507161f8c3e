"""Held-out regret of the exact, greedy and adaptive portfolios on public tables, and the time to suggest."""

import math
import resource
import statistics
import time
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import click
import numpy as np

import banditdim
from benchmarks.result_tables import Named, fresh_tables, other_tables, tuning_tables

_FOLDS = 10
_FOLDER = click.Path(exists=True, path_type=Path)


@click.command(help=__doc__)
@click.option("--data", required=True, type=_FOLDER)
@click.option("--packages", type=_FOLDER, help="A folder with the archives of tsml-eval and auto-sklearn.")
@click.option("--seed", default=100)
@click.option("--repeats", default=3)
def main(data: Path, packages: Path | None, seed: int, repeats: int) -> None:
    warnings.simplefilter("ignore")
    tuning = tuning_tables(data)
    _, _, tsml, oboe = tuning
    _print_times(oboe)
    _print_changes("Tuning tables", tuning, seed, repeats)
    _print_changes("Other tables", other_tables(data), seed, repeats)
    if packages:
        _print_changes("Fresh tables", fresh_tables(packages), seed, repeats)
    _print_rounds(tuning, seed)
    _print_unknown_cells(tsml, seed)


def _held_out(table: banditdim.FunctionClass, pulls: int, seed: int, repeats: int, adaptive: bool) -> Any:
    asked: dict[str, Any] = {"size": pulls, "objective": "mean", "folds": _FOLDS, "repeats": repeats}
    held = banditdim.choose(table, **asked, seed=seed, adaptive=adaptive, time_limit=900).held_out
    assert held and not held.not_reached
    return held


def _print_changes(title: str, tables: Iterable[Named], seed: int, repeats: int) -> None:
    print(f"\n| {title} | pulls | greedy's mean regret | exact | adaptive |\n|---|--:|--:|--:|--:|")
    means = []
    for named in tables:
        label = f"{named.name}, {len(named.table.functions)} × {len(named.table.arms)}"
        changes = []
        for pulls in named.pulls:
            held = _held_out(named.table, pulls, seed, repeats, adaptive=True)
            base = float(held.mean_greedy.mean_regret)
            cells = [_change(method.difference, base) for method in (held.chosen, held.adaptive)]
            print(f"| {label} | {pulls} | {base:.3g} | {' | '.join(cells)} |", flush=True)
            label = ""
            if base > 0:
                changes.append(float(held.adaptive.difference.mean) / base)
        means.append(statistics.mean(changes))
    error = statistics.stdev(means) / math.sqrt(len(means))
    print(f"| **mean over the tables** | | | | **{statistics.mean(means):+.0%} ± {error:.0%}** |")


def _change(difference: Any, base: float) -> str:
    if base == 0:
        return f"{float(difference.mean):+.2g}"
    return f"{float(difference.mean) / base:+.0%} ± {(difference.standard_error or 0) / base:.0%}"


def _regrets(
    rewards: Any, known: Any, folds: Iterable[list[int]], rounds: int, count: int
) -> Iterator[float]:
    """Of `suggest` on each row of the rewards, given the `known` cells of the other folds."""
    for fold in folds:
        table = banditdim.load(np.delete(known, fold, axis=0), missing="unknown")
        for row in rewards[fold]:
            seen: dict[str, float] = {}
            for _ in range(rounds):
                for arm in banditdim.suggest(table, seen, count=count).arms:
                    seen[arm] = row[table.arms.index(arm)]
            yield row.max() - max(seen.values())


def _print_rounds(tables: Iterable[Named], seed: int) -> None:
    print("\n| Table | greedy's 16 | four rounds of four |\n|---|--:|--:|")
    for named in tables:
        table = named.table
        held = _held_out(table, 16, seed, repeats=1, adaptive=False)
        folds = [[table.functions.index(name) for name in fold.functions] for fold in held.folds]
        rewards = -np.asarray(table) if table.minimize else np.asarray(table)
        base = float(held.mean_greedy.mean_regret)
        regret = statistics.mean(_regrets(rewards, rewards, folds, rounds=4, count=4))
        print(f"| {named.name} | {base:.3g} | {regret / base - 1:+.0%} |", flush=True)


def _print_unknown_cells(named: Named, seed: int) -> None:
    rewards = np.asarray(named.table)
    generator = np.random.default_rng(seed)
    means = []
    for _ in range(10):
        known = np.where(generator.random(rewards.shape) < 1 / 5, rewards, np.nan)
        folds = [fold.tolist() for fold in np.array_split(generator.permutation(len(rewards)), _FOLDS)]
        means.append(statistics.mean(_regrets(rewards, known, folds, rounds=8, count=1)))
    print(
        f"\nWith a fifth of {named.name}, regret at 8 pulls: {statistics.mean(means):.4f}, "
        f"from {min(means):.4f} to {max(means):.4f} over ten draws."
    )


def _print_times(named: Named) -> None:
    generator = np.random.default_rng(0)
    low_rank = generator.random((1000, 8)) @ generator.random((8, 5000))
    large = Named("1,000 × 5,000", banditdim.load(low_rank + generator.random(low_rank.shape) / 10))
    print("| Table | first call, ms | slowest of the next 16, ms |\n|---|--:|--:|")
    for each in (named, large):
        seen: dict[str, Any] = {}
        times = []
        for _ in range(17):
            began = time.perf_counter()
            (arm,) = banditdim.suggest(each.table, seen).arms
            times.append(1000 * (time.perf_counter() - began))
            seen[arm] = each.table.cell(each.table.functions[0], arm)
        print(f"| {each.name} | {times[0]:.0f} | {max(times[1:]):.1f} |")
    print(f"\nThe process peaked at {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB.")


if __name__ == "__main__":
    main()
