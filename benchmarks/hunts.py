"""The time of three hunts whose answers are published."""

import banditdim

HUNTS: list[tuple[str, int, str | None]] = [
    ("vc <= littlestone", 5, None),
    ("recursive-teaching <= vc", 5, None),
    ("recursive-teaching <= max(4, 3 * vc - 6)", 12, "cyclic"),
]


def main() -> None:
    print("| Claim | arms | verdict | classes | seconds |\n|---|--:|---|--:|--:|")
    for claim, arms, symmetry in HUNTS:
        found = banditdim.hunt(claim, arms=arms, symmetry=symmetry, time_limit=300)
        values = ", ".join(f"{name} {result.value}" for name, result in found.results.items())
        verdict = f"refuted by {found.functions} functions: {values}" if found.functions else found.verdict
        print(f"| `{claim}` | {arms} | {verdict} | {found.classes:,} | {found.seconds:.0f} |", flush=True)


if __name__ == "__main__":
    main()
