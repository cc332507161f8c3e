"""One instance and measure, and each method's attempt at it."""

import json
import math
import os
import pickle
import signal
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from banditdim.formulations import core
from banditdim.formulations.conflicts import Conflicts
from banditdim.instances.function_class import load, ranked_table
from banditdim.instances.numbers import Tolerance, spelled
from banditdim.solver.measures.measure import Category
from banditdim.solver.measures.registry import MEASURES

OURS = "banditdim"
_KINDS = {
    "maximin-volume": "game",
    "level-set-volume": "game",
    "haystack": "haystack",
    "max-queries": "tree",
    "test-cover": "panel",
}
_GROUPS = {Category.REGRET: "regret", Category.CLASSICAL: "classical"}


@dataclass(frozen=True)
class Attempt:
    lower: float
    upper: float
    seconds: float

    @property
    def is_proved(self) -> bool:
        return self.lower == self.upper


@dataclass(frozen=True)
class Contest:
    source: str
    options: dict[str, Any]
    measure: str
    parameters: dict[str, Fraction]
    limit: float
    attempts: dict[str, Attempt] = field(default_factory=dict)

    @property
    def kind(self) -> str:
        if self.measure == "membership-queries" and "classes" in self.options:
            return "key"
        return _GROUPS.get(MEASURES[self.measure].category) or _KINDS.get(self.measure, "cover")

    @property
    def title(self) -> str:
        epsilon = self.parameters.get("epsilon")
        return f"{Path(self.source).name} {self.measure}" + (f", ε {spelled(epsilon)}" if epsilon else "")

    @property
    def is_consistent(self) -> bool:
        """Whether one value lies within everyone's bounds. A baseline's LP is good to six digits."""
        attempts = self.attempts.values()
        return max(each.lower for each in attempts) <= min(each.upper for each in attempts) + 1e-6

    def problem(self) -> dict[str, Any]:
        """What a baseline is handed: the table, already compared with its thresholds."""
        table = ranked_table(load(self.source, **self.options))
        if self.kind == "key":
            return {"cells": table.replies, "classes": Conflicts(table).classes}
        if self.kind == "panel":
            pairs = (row for _, hits in Conflicts(table).all_groups() for row in hits)
            distinct = {row.tobytes(): row for row in pairs}
            return {"levels": [[np.flatnonzero(row).tolist() for row in distinct.values()]]}
        tolerance = Tolerance(self.parameters.get("epsilon", Fraction(0)))
        hits = core.ones(table) if MEASURES[self.measure].instead else core.good_hits(table, tolerance)
        if self.measure == "level-set-teaching":
            levels = [core.level_hits(table, tolerance, level) for level in core.levels(table).tolist()]
            return {"levels": [level.by_row.as_python() for level in levels]}
        if self.kind == "cover":
            return {"levels": [hits.by_row.as_python()]}
        if self.kind == "game":
            return {"hits": hits.array}
        values = [
            int(v) if v.denominator == 1 else v for v in map(table.scale.__getitem__, range(len(table.scale)))
        ]
        given = {name: value or 0 for name, value in self.parameters.items()}
        given |= {"resolution": table.options.resolution} if table.options.resolution else {}
        rows = [tuple(row) for row in np.array(values, dtype=object)[table.ranks]]
        measure = self.measure.replace("-", "_")
        return {
            "hits": hits.array,
            "replies": table.replies,
            "rows": rows,
            "measure": measure,
            "given": given,
        }

    def attempt(self, method: str, problem: dict[str, Any], folder: Path) -> Attempt:
        """Run a baseline. One that is more than two seconds late is stopped, with nothing to show."""
        with subprocess.Popen(
            [sys.executable, "-m", "benchmarks.baselines"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"TMPDIR": str(folder)},
            start_new_session=True,
        ) as process:
            assert process.stdin and process.stdout
            try:
                pickle.dump((self.kind, method, self.limit, problem), process.stdin)
                process.stdin.close()
                process.stdout.readline()
                if process.wait(self.limit + 2):
                    raise RuntimeError(f"{method} failed on {self.title}")
                return Attempt(*json.loads(process.stdout.read().splitlines()[-1]))
            except subprocess.TimeoutExpired:
                return Attempt(0, math.inf, self.limit)
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
