"""What each stage of the cover engine is worth, on the covers that nothing was tuned on."""

from dataclasses import replace
from pathlib import Path

import click

from banditdim.instances.function_class import ranked_table
from banditdim.instances.table.ranked import RankedTable
from banditdim.solver.batch.manifests import manifest_tasks
from banditdim.solver.engines.cover.stages import QUICK_STAGES, SLOW_STAGES
from banditdim.solver.measures.context import Context
from banditdim.solver.measures.evaluation import evaluate
from banditdim.solver.measures.registry import MEASURES
from banditdim.solver.parameters import Parameters
from banditdim.solver.results.result import Result
from banditdim.solver.search.budget import Budget
from banditdim.solver.search.strategy import Strategy
from benchmarks.suites import HERE

_SMALL = [f"random:{30 + seed % 40},{14 + seed % 12},1,{seed}" for seed in range(300)]
"""Searches within searches solve very many covers of this size."""


def _solved(table: RankedTable, strategy: Strategy, seconds: float) -> Result:
    budget = replace(Budget.start(seconds), strategy=strategy)
    return evaluate(MEASURES["zero-teaching"], Context(table, Parameters(), budget))


def _cell(results: list[Result]) -> str:
    if all(result.is_optimal for result in results):
        return f"{sum(result.seconds for result in results):.2f}"
    return f"*{results[0].lower}…{results[0].upper}*"


@click.command()
@click.option("--time-limit", default=6.0)
@click.argument("only", nargs=-1)
def main(time_limit: float, only: tuple[str, ...]) -> None:
    """Turn off each stage, or ONLY these. A figure is the seconds to a proof, or the bounds at the limit."""
    strategies = {"all": Strategy()}
    for stage in (*QUICK_STAGES, *SLOW_STAGES):
        strategies[stage.name] = Strategy(skipped_stages=frozenset({stage.name}))
    strategies = {name: each for name, each in strategies.items() if name in ("all", *(only or [name]))}

    tasks = manifest_tasks(HERE / "held_out.toml", {})
    groups = {Path(task.source).name: [task.source] for task in tasks if task.measures == ("zero-teaching",)}
    groups[f"{len(_SMALL)} small covers"] = _SMALL
    _solved(ranked_table("steiner:3"), Strategy(interpreted_steps=0), time_limit)  # This loads the kernels.
    print(f"| Without | {' | '.join(strategies)} |")
    print("|---" + "|--:" * len(strategies) + "|")
    for title, sources in groups.items():
        tables = [ranked_table(source) for source in sources]
        cells = [
            _cell([_solved(table, each, time_limit) for table in tables]) for each in strategies.values()
        ]
        print(f"| {title} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
