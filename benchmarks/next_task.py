"""Held-out regret of the exact, greedy and adaptive portfolios on public tables of results."""

import time
import warnings
from pathlib import Path
from typing import Any

import click
import numpy as np

import banditdim

_FLAML = {"long": "task,params,result", "aggregate": "mean", "missing": "worst"}
TABLES: dict[str, tuple[dict[str, Any], tuple[int, ...]]] = {
    "tables/oboe-errors.csv": ({"minimize": True}, (2, 4, 8, 16)),
    "tables/openml-weka-2017.arff": ({}, (2, 4, 8)),
    "tables/dl4tsc-ucr-128.csv": (
        {"long": "dataset_name,classifier_name,accuracy", "aggregate": "mean"},
        (2, 4),
    ),
    "tables/kasba-ari.csv": ({}, (2, 4)),
    "tables/flaml-lgbm.csv": (_FLAML, (2, 4)),
    "tables/flaml-rf.csv": (_FLAML, (2, 4)),
    "tables/flaml-xgboost.csv": (_FLAML, (2, 4)),
    "aslib/SAT11-HAND": ({}, (2, 4, 8)),
    "aslib/CSP-Minizinc-Obj-2016": ({}, (2, 4, 8)),
}


@click.command(help=__doc__)
@click.option("--data", required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--seed", default=100)
@click.option("--repeats", default=3)
def main(data: Path, seed: int, repeats: int) -> None:
    warnings.simplefilter("ignore")
    print("| Table | pulls | greedy's mean regret | exact | adaptive | ms a proposal |")
    print("|---" + "|--:" * 5 + "|")
    for name, (options, sizes) in TABLES.items():
        read = banditdim.load(data / name, **options)
        # A copy of a held-out row among the others would give its answer away.
        table = banditdim.load(np.asarray(read), minimize=read.minimize, missing="worst")
        for size in sizes:
            asked: dict[str, Any] = {"size": size, "objective": "mean", "folds": 10, "repeats": repeats}
            held = banditdim.choose(table, **asked, seed=seed, adaptive=True, time_limit=900).held_out
            assert held and held.mean_greedy and held.adaptive and not held.not_reached
            base = float(held.mean_greedy.mean_regret or 0)
            cells = []
            for gap in (held.chosen.difference, held.adaptive.difference):
                assert gap
                error = (gap.standard_error or 0) / (base or 1)
                cells.append(
                    f"{float(gap.mean) / base:+.0%} ± {error:.0%}" if base else f"{float(gap.mean):+.2g}"
                )
            shape = (
                f"{Path(name).stem}, {len(table.functions)} × {len(table.arms)}" if size == sizes[0] else ""
            )
            print(
                f"| {shape} | {size} | {base:.3g} | {' | '.join(cells)} | {_slowest(table, size):.1f} |",
                flush=True,
            )


def _slowest(table: banditdim.FunctionClass, pulls: int) -> float:
    learner = banditdim.learner("adaptive-portfolio", table, pulls=pulls)
    times = []
    while (arm := learner.propose()) is not None:
        reward = table.cell(table.functions[0], arm)
        began = time.perf_counter()
        learner.observe(arm, reward)
        times.append(time.perf_counter() - began)
    return 1000 * max(times)


if __name__ == "__main__":
    main()
