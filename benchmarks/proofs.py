"""Whole proofs of the suite's values: the time to certify each, the time to check it, and its size."""

import json
import tempfile
import time
from pathlib import Path
from typing import Any

import click

import banditdim
from banditdim.solver.batch.manifests import manifest_tasks
from banditdim.solver.measures.registry import MEASURES
from banditdim.solver.results.proofs import length_of
from benchmarks.suites import data_option, manifests


@click.command()
@data_option
@click.option("--time-limit", default=10.0, help="Seconds for the value, unless a manifest sets it.")
def main(data: Path | None, time_limit: float) -> None:
    """Each value that is proved then gets 60 s for the search, the proof and its check together."""
    print("| Instance | search | with --certify | verify | steps and cases | kB |\n|---|--:|--:|--:|--:|--:|")
    outcomes = []
    with tempfile.TemporaryDirectory() as folder:
        for manifest in manifests("main", data, Path(folder)):
            for task in manifest_tasks(manifest, {"time_limit": time_limit}):
                table = banditdim.load(task.source, **task.options.to_dict())
                numbers = task.parameters.numbers
                for name in task.measures:
                    given: dict[str, Any] = {
                        key: numbers[key] for key in numbers.keys() & MEASURES[name].takes
                    }
                    plain = banditdim.compute(table, name, time_limit=task.time_limit, **given)[name]
                    if not plain.is_optimal:
                        continue
                    result = banditdim.compute(table, name, certify=True, **given)[name]
                    text = result.to_json()
                    began = time.monotonic()
                    outcomes.append(bool(banditdim.verify(text, table, strict=True)))
                    checked = f"{time.monotonic() - began:.2f}" if outcomes[-1] else "missed"
                    size = (
                        sum(map(length_of, result._steps.values())),
                        len(json.dumps(result.refutations)) // 1000,
                    )
                    times = f"{plain.seconds:.2f} | {result.seconds:.2f} | {checked}"
                    print(
                        f"| {Path(task.source).name} {name} | {times} | {size[0]:,} | {size[1]:,} |",
                        flush=True,
                    )
    print(f"\nWholly certified: {sum(outcomes)} of {len(outcomes)}.")


if __name__ == "__main__":
    main()
