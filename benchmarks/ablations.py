"""What each optional technique is worth: one instance, with it and without."""

import time
from contextlib import nullcontext
from pathlib import Path
from unittest.mock import patch

import banditdim
from banditdim.solver.result import interval

FILES = Path(__file__).with_name("instances")
_COVER, _ROUTES = "banditdim.solver.engines.cover", "solver.engines.cover_routes"
# Each technique's instance and measure, and the replacement that turns it off.
TECHNIQUES: dict[str, tuple[str | Path, str, str, object]] = {
    "branching on bitsets": (
        "cofinite:40,4",
        "zero-teaching",
        f"{_ROUTES}.suits_branching",
        lambda *_: False,
    ),
    "CBC with no cuts": (FILES / "sets-150x100.hgr", "zero-teaching", f"{_ROUTES}.plain_nodes", lambda _: 0),
    "MaxSAT": ("grid:13", "zero-teaching", f"{_ROUTES}.suits_maxsat", lambda *_: False),
    "compiled local search": (
        FILES / "sets-300x400.hgr",
        "zero-teaching",
        f"{_COVER}._Walker.start",
        lambda _: None,
    ),
    "branching on packings": (
        FILES / "sets-300x60.hgr",
        "haystack",
        "banditdim.solver.engines.packing._NODES",
        0,
    ),
    "trees on bitsets": (
        FILES / "many-hints-110x30.csv",
        "max-queries",
        "banditdim.solver.engines.tree.DEEPEST",
        0,
    ),
}


def main() -> None:
    print("| Technique | Instance | With | Without |\n|---|---|--:|--:|")
    for name, (source, measure, target, stub) in TECHNIQUES.items():
        table, cells = banditdim.load(source), []
        for setting in (nullcontext(), patch(target, stub)):
            with setting:
                began = time.monotonic()
                result = banditdim.compute(table, measure, time_limit=20)[measure]
            seconds = f"{time.monotonic() - began:.1f} s"
            cells.append(seconds if result.is_optimal else interval(result.lower, result.upper))
        print(f"| {name} | {Path(source).name} {measure} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
