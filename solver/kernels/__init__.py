"""The inner loops, which run interpreted or compiled by numba. `running.py` says what a kernel is."""

from pathlib import Path

__all__: list[str] = []


def source_times() -> dict[str, float]:
    return {path.name: path.stat().st_mtime for path in Path(__file__).parent.glob("*.py")}


SOURCE_TIMES = source_times()
"""Of the code that this process has loaded."""
