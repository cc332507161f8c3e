"""Time and memory of whole processes: starting, loading large tables, and many small ones in a batch."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks import suites

COMMAND = suites.COMMAND[-1]
_WRITE = """
import numpy as np
cells = np.random.RandomState(0).rand({rows}, 1000)
np.save("{rows}.npy", cells)
np.savetxt("{rows}.csv", cells, "%.17g", ",")
"""


def measured(title: str, folder: str, program: str, *arguments: str, repeats: int = 3) -> None:
    seconds = []
    peak = 0
    for _ in range(repeats):
        Path(folder, "out.jsonl").unlink(missing_ok=True)
        began = time.monotonic()
        process = subprocess.Popen(
            [sys.executable, "-c", program, *arguments],
            cwd=folder,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{title} failed")
        seconds.append(time.monotonic() - began)
        peak = max(peak, usage.ru_maxrss)
    print(f"| {title} | {median(seconds):.2f} | {peak / 1000:.0f} |", flush=True)


def main() -> None:
    print("| Whole process | seconds | MB |\n|---|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for words in ("--help", "compute address:3"):
            measured(f"`{words}`", folder, COMMAND, *words.split(), repeats=9)
        for rows in (1000, 10_000):
            subprocess.run([sys.executable, "-c", _WRITE.format(rows=rows)], cwd=folder, check=True)
            for suffix in ("npy", "csv"):
                program = f"import banditdim; banditdim.load('{rows}.{suffix}')"
                measured(f"load {rows:,} × 1,000 doubles from {suffix}", folder, program)
        for words in ("random:8,6,3,1..1000", "random:200,50,1,1..16 -m vc"):
            for jobs in ("1", "2"):
                arguments = ["batch", *words.split(), "--jobs", jobs]
                measured(f"`{' '.join(arguments)}`", folder, COMMAND, *arguments, "-o", "out.jsonl")
        for family in ("grid:100", "grid:300"):
            for limit in ("0", "10"):
                words = f"compute {family} -m zero-teaching --time-limit {limit}"
                measured(f"`{words}`", folder, COMMAND, *words.split(), repeats=1)
        words = "simulate random:100,100,4,1 --learner greedy-mab ucb"
        words += " --horizon 10000 --runs 1000 --noise bernoulli"
        measured(f"`{words}`", folder, COMMAND, *words.split())


if __name__ == "__main__":
    main()
