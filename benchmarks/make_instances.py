"""Write the suite's own instance files, from fixed seeds; and build Wordle from its two word lists."""

from pathlib import Path

import numpy as np

from banditdim.instances.arrays import Ints, Whole


def _sets(path: Path, sets: list[Ints], points: int) -> None:
    lines = (" ".join(str(point + 1) for point in sorted(each.tolist())) for each in sets)
    path.write_text("\n".join([f"p hs {points} {len(sets)}", *lines, ""]), encoding="ascii")


def _table(path: Path, cells: Whole) -> None:
    lines = (f"f{number}," + ",".join(map(str, row)) for number, row in enumerate(cells.tolist(), 1))
    header = "function," + ",".join(f"x{arm + 1}" for arm in range(cells.shape[1]))
    path.write_text("\n".join([header, *lines, ""]), encoding="ascii")


def hints(rows: int, arms: int, share: float) -> Ints:
    """Each row pays 2 on one arm, and 1 on a random share of the others."""
    random = np.random.RandomState(rows)
    cells = (random.rand(rows, arms) < share).astype(np.int64)
    cells[np.arange(rows), random.randint(arms, size=rows)] = 2
    return cells


def scores(rows: int, arms: int) -> Ints:
    """Like a table of results, in thousandths: a few hidden traits, and some noise."""
    random = np.random.RandomState(rows)
    fit = (
        random.randn(rows, 4) @ random.randn(4, arms) / 2
        + random.randn(arms) / 2
        + random.randn(rows, arms) / 4
    )
    cells: Ints = np.rint(1000 / (1 + np.exp(-fit / 3 - random.randn(rows, 1)))).astype(np.int64)
    return cells


def wordle(answers: list[str], guesses: list[str]) -> Ints:
    """The colours as a number in base 3: grey 0, yellow 1, green 2."""
    hidden, tried = (np.array([list(word.encode()) for word in words]).T for words in (answers, guesses))
    green = [hidden[place][:, None] == tried[place] for place in range(5)]
    patterns = np.zeros(green[0].shape, dtype=np.int16)
    for place in range(5):
        # A letter is yellow while the answer has more of it, outside the greens, than the guess has used.
        spare = np.zeros(patterns.shape, dtype=np.int8)
        for other in range(5):
            spare += (hidden[other][:, None] == tried[place]) & ~green[other]
            if other < place:
                spare -= (tried[other] == tried[place]) & ~green[other]
        patterns = 3 * patterns + np.where(green[place], 2, spare > 0).astype(np.int16)
    return patterns


def main(folder: Path) -> None:
    for rows, arms, size in ((60, 40, 4), (150, 100, 5), (300, 60, 3), (300, 400, 12), (3000, 50, 25)):
        random = np.random.RandomState(rows + arms)
        sets = [random.choice(arms, size, replace=False) for _ in range(rows)]
        _sets(folder / f"sets-{rows}x{arms}.hgr", sets, arms)
    spots = np.random.RandomState(0).rand(1500, 2)
    _sets(folder / "disks-1500.hgr", [np.flatnonzero(np.hypot(*(spots - s).T) < 0.04) for s in spots], 1500)
    for rows, arms in ((14, 8), (40, 20), (80, 25), (160, 40), (400, 60), (800, 80), (1600, 120)):
        _table(folder / f"hints-{rows}x{arms}.csv", hints(rows, arms, 0.1 if rows < 50 else 3 / arms))
    for rows, arms in ((30, 12), (110, 30)):
        _table(folder / f"many-hints-{rows}x{arms}.csv", hints(rows, arms, 0.25 if rows < 50 else 0.3))
    random = np.random.RandomState(2026)
    for rows, arms, size in ((220, 70, 4), (90, 160, 7)):
        _sets(
            folder / f"held-out-sets-{rows}x{arms}.hgr",
            [random.choice(arms, size, replace=False) for _ in range(rows)],
            arms,
        )
    for count, radius in ((900, 0.065), (4000, 0.028)):
        spots = random.rand(count, 2)
        disks = [np.flatnonzero(np.hypot(*(spots - spot).T) < radius) for spot in spots]
        _sets(folder / f"held-out-disks-{count}.hgr", disks, count)
    for rows, arms, size in ((250, 2000, 45), (700, 600, 14), (2500, 44, 20)):
        sets = [random.choice(arms, size, replace=False) for _ in range(rows)]
        _sets(folder / f"held-out-sets-{rows}x{arms}.hgr", sets, arms)
    _table(folder / "held-out-hints-250x45.csv", hints(250, 45, 0.08))
    _table(folder / "scores-300x150.csv", scores(300, 150))


if __name__ == "__main__":
    main(Path(__file__).with_name("instances"))
