"""Run the suite: `python -m benchmarks`, from the root of a checkout."""

import json
import resource
import subprocess
import sys
import tempfile
from fractions import Fraction
from pathlib import Path

import click

from benchmarks import standings
from benchmarks.baselines import METHODS
from benchmarks.contest import OURS, Attempt, Contest
from benchmarks.suites import COMMAND, HERE, SUITES, data_option, manifests


def _contests(results: Path) -> list[Contest]:
    contests = []
    for document in map(json.loads, results.read_text("utf-8").splitlines()):
        for entry in document.get("results", ()):
            ours = Attempt(float(Fraction(entry["lower"])), float(Fraction(entry["upper"])), entry["seconds"])
            parameters = {name: Fraction(value) for name, value in entry["parameters"].items()}
            source = document["instance"]["source"]
            options = document["instance"]["options"]
            limit = document["batch"]["time_limit"]
            contests.append(Contest(source, options, entry["measure"], parameters, limit, {OURS: ours}))
    return contests


@click.command()
@click.option("--quick", is_flag=True, help="Only check the values of the small instances.")
@click.option("--suite", type=click.Choice(list(SUITES)), default="main")
@click.option("--baseline", "baselines", multiple=True, help="Run only these. Repeat for several.")
@data_option
@click.option("--time-limit", default=10.0, help="Seconds for each attempt, unless a manifest sets it.")
@click.option("-o", "--output", default=HERE / "results", type=click.Path(path_type=Path))
def main(
    quick: bool, suite: str, baselines: tuple[str, ...], data: Path | None, time_limit: float, output: Path
) -> None:
    """Check every value, run the baselines, and write a table and a plot. Exit 1 if a value is wrong."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        contests = list[Contest]()
        is_wrong = False
        for each in manifests("quick" if quick else suite, data, folder):
            results = folder / f"{each.stem}.jsonl"
            batch = ["batch", "--manifest", str(each), "-o", str(results), "--time-limit", str(time_limit)]
            is_wrong |= bool(subprocess.run([*COMMAND, *batch]).returncode)
            checked = subprocess.run(
                [*COMMAND, "verify", "--partial", str(results)], capture_output=True, text=True
            )
            if checked.returncode:
                click.echo(checked.stdout + checked.stderr, err=True)
            is_wrong |= bool(checked.returncode)
            contests += _contests(results)
        if quick:
            sys.exit(int(is_wrong))
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (
            1e6 if sys.platform == "darwin" else 1e3
        )
        for contest in contests:
            problem = contest.problem()
            contest.attempts.update(
                {
                    m: contest.attempt(m, problem, folder)
                    for m in METHODS[contest.kind]
                    if m in (baselines or [m])
                }
            )
            click.echo(standings.line(contest), err=True)
            if not contest.is_consistent:
                click.echo(f"error: the methods disagree: {contest.attempts}", err=True)
                is_wrong = True
    output.mkdir(exist_ok=True, parents=True)
    page = "\n".join([*standings.table(contests), f"- banditdim's largest process took {peak:.0f} MB.\n"])
    (output / f"{suite}.md").write_text(page, encoding="utf-8")
    standings.plot(contests, output / f"{suite}.png")
    click.echo(page)
    sys.exit(int(is_wrong))


main()
