"""The time of hunts whose answers are published, and the rate of one that cannot finish."""

from typing import Any

import banditdim

HUNTS: list[dict[str, Any]] = [
    {"claim": "vc <= littlestone", "arms": 5, "time_limit": 300},
    {"claim": "recursive-teaching <= vc", "arms": 5, "time_limit": 300},
    {"claim": "2 * recursive-teaching <= 3 * vc", "arms": 12, "time_limit": 300},
    {
        "maximize": "max-queries / haystack",
        "arms": 6,
        "functions": 6,
        "values": "0,1,2",
        "jobs": 1,
        "time_limit": 20,
    },
]


def main() -> None:
    print("| Question | range | verdict | classes | seconds |\n|---|---|---|--:|--:|")
    for settings in HUNTS:
        found = banditdim.hunt(**settings)
        verdict: str = found.verdict
        if found.functions:
            values = ", ".join(f"{name} {result.value}" for name, result in found.results.items())
            verdict = f"refuted by {found.functions} functions: {values}"
        flags = " ".join(
            f"--{key} {settings[key]}" for key in ("arms", "functions", "values", "jobs") if key in settings
        )
        question = found.claim or f"--maximize {found.maximize}"
        print(
            f"| `{question}` | `{flags}` | {verdict} | {found.classes:,} | {found.seconds:.0f} |", flush=True
        )


if __name__ == "__main__":
    main()
