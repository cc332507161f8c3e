"""What each optional technique is worth: one instance, with it and without."""

import math
from dataclasses import replace
from pathlib import Path

import click

from banditdim.instances.function_class import ranked_table
from banditdim.solver.figures import interval
from banditdim.solver.measures.context import Context
from banditdim.solver.measures.evaluation import evaluate
from banditdim.solver.measures.registry import MEASURES
from banditdim.solver.parameters import Parameters
from banditdim.solver.search.budget import Budget
from banditdim.solver.search.strategy import Strategy
from benchmarks.suites import data_option

FILES = Path(__file__).with_name("instances")
# Each technique's instance and measure, and the strategy that leaves it out. A relative path is under --data.
TECHNIQUES: dict[str, tuple[str | Path, str, Strategy]] = {
    "branching on bitsets": ("cofinite:40,4", "zero-teaching", Strategy(branching_sets=0)),
    "CBC with no cuts": (FILES / "sets-150x100.hgr", "zero-teaching", Strategy(plain_work=0)),
    "MaxSAT": (Path("covers/pace-hs-009.hgr"), "zero-teaching", Strategy(maxsat_row=0, local_maxsat_row=0)),
    "the frontier": ("grid:14", "zero-teaching", Strategy(skipped_stages=frozenset({"frontier"}))),
    "the search on pairs": (
        Path("covers/pace-hs-003.hgr"),
        "zero-teaching",
        Strategy(skipped_stages=frozenset({"pairs"})),
    ),
    "local search beside the solver": (
        FILES / "sets-300x400.hgr",
        "zero-teaching",
        Strategy(raced_local_search=0),
    ),
    "branching on packings": (FILES / "sets-300x60.hgr", "haystack", Strategy(packing_nodes=0)),
    "orbits in a cover": ("steiner:4", "zero-teaching", Strategy(symmetry_edges=0)),
    "orbits in a tree": ("mastermind:3,9", "max-queries", Strategy(symmetry_edges=0)),
    "orbits in a haystack": ("mastermind:4,6", "haystack", Strategy(symmetry_edges=0)),
    "the search on decided arms": ("mastermind:3,8", "haystack", Strategy(small_haystack=0)),
    "machine code": (FILES / "many-hints-110x30.csv", "max-queries", Strategy(interpreted_steps=math.inf)),
}


@click.command()
@data_option
def main(data: Path | None) -> None:
    print("| Technique | Instance | With | Without |\n|---|---|--:|--:|")
    for name, (source, measure, without) in TECHNIQUES.items():
        if isinstance(source, Path) and not source.is_absolute():
            if data is None:
                continue
            source = data / source
        table = ranked_table(source)
        cells = []
        for strategy in (Strategy(), without):
            result = evaluate(
                MEASURES[measure], Context(table, Parameters(), replace(Budget.start(10), strategy=strategy))
            )
            cells.append(
                f"{result.seconds:.1f} s" if result.is_optimal else interval(result.lower, result.upper)
            )
        print(f"| {name} | {Path(source).name} {measure} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
