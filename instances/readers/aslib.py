"""ASlib's files of runs, and what a scenario's description says of them."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from banditdim.instances.cells import Runs
from banditdim.instances.errors import InputError, listed, quoted
from banditdim.instances.numbers import exact, spelled
from banditdim.instances.options import Options
from banditdim.instances.readers.lines import Line
from banditdim.instances.readers.long import runs_of

RUNS, DESCRIPTION, FOLDS = "algorithm_runs.arff", "description.txt", "cv.arff"
_KEYS = ("instance_id", "algorithm", "runstatus")
_FLAGS = "Pass --minimize if lower is better, or --maximize."


@dataclass(frozen=True)
class _Description:
    """The lists go by measure, and are in lower case."""

    measures: list[str]
    maximize: list[str]
    types: list[str]
    cutoff: object

    @classmethod
    def of(cls, content: bytes, advice: str) -> "_Description":
        import yaml

        def items(value: Any) -> list[str]:
            # The first scenarios have one line with commas where later ones have a list.
            words = [
                word
                for word in (value if isinstance(value, list) else [value])
                if isinstance(word, str | bool)
            ]
            return [each.strip().lower() for word in words for each in str(word).split(",")]

        try:
            document = yaml.safe_load(content)
        except (yaml.YAMLError, ValueError, RecursionError):
            raise InputError(
                f"{DESCRIPTION} is not valid YAML, so the direction is unknown. {advice}"
            ) from None
        document = document if isinstance(document, dict) else {}
        measures, maximize, types = (
            items(document.get(key)) for key in ("performance_measures", "maximize", "performance_type")
        )
        return cls(measures, maximize, types, document.get("algorithm_cutoff_time"))

    def is_maximized(self, measure: str) -> bool | None:
        """None if the description gives no directions."""
        flag = dict(zip(self.measures, self.maximize, strict=False)).get(measure.lower())
        if self.maximize and flag not in ("true", "false", "yes", "no"):
            raise InputError(f"{DESCRIPTION} gives no direction for {quoted(measure)}. {_FLAGS}")
        return None if flag is None else flag in ("true", "yes")


def is_runs_file(labels: list[str]) -> bool:
    return set(_KEYS) <= set(labels)


def _scores(labels: list[str]) -> list[str]:
    return [label for label in labels if label not in (*_KEYS, "repetition")]


def runs(labels: list[str], lines: list[Line], options: Options, by_status: bool = True) -> Runs:
    if not options.long:
        if len(scores := _scores(labels)) != 1:
            raise InputError(
                f"the scenario has these scores: {listed(scores)}. "
                "Pick one with --long instance_id,algorithm,SCORE, or name the scenario's folder."
            )
        options = replace(options, long=("instance_id", "algorithm", scores[0]))
    status = labels.index("runstatus") if by_status else None
    return replace(runs_of(labels, lines, options, status), score=options.long[2])


def directed(
    cells: Runs, options: Options, description: bytes | None, measure: str | None = None
) -> tuple[Runs, Options]:
    """A flag gives the direction, or else the description. The options record it, for `verify`."""
    if cells.score is None or options.minimize is not None or options.minimize_where:
        return cells, options
    maximize = (
        None
        if description is None
        else _Description.of(description, _FLAGS).is_maximized(measure or cells.score)
    )
    if maximize is None and ("runtime" in cells.score.lower() or "par10" in cells.score.lower()):
        raise InputError(f"{quoted(cells.score)} looks like a cost. {_FLAGS}")
    note = (
        f"assumed that a higher {quoted(cells.score)} is better; --minimize says otherwise"
        if maximize is None
        else f"{DESCRIPTION} says that a {'higher' if maximize else 'lower'} {quoted(cells.score)} is better"
    )
    minimize = True if maximize is False else None
    return replace(cells, notes=(*cells.notes, note)), replace(options, minimize=minimize)


def scenario(
    labels: list[str], lines: list[Line], description: bytes, options: Options
) -> tuple[Runs, Options]:
    """The first measure, with repetitions averaged, and run times as PAR10. A flag overrules each
    of these.
    """
    described = _Description.of(description, f"Name its {RUNS}, with --minimize or --maximize.")
    if not is_runs_file(labels) or not (scores := _scores(labels)):
        raise InputError(f"{RUNS} needs the attributes {listed(_KEYS)}, and a score.")
    if not described.measures:
        raise InputError(
            f"{DESCRIPTION} names no performance_measures. Name the {RUNS} in place of the folder."
        )
    # Some scenarios call their measure one thing in the description, and another among the runs.
    first = next((score for score in scores if score.lower() == described.measures[0]), scores[0])
    long = options.long or ("instance_id", "algorithm", first)
    measure = described.measures[0] if long[2] == first else long[2].lower()
    is_time = dict(zip(described.measures, described.types, strict=False)).get(measure) == "runtime"
    options, notes = replace(options, aggregate=options.aggregate or "mean"), list[str]()
    if is_time and options.penalty is None:
        cutoff = _cutoff(described) if options.cutoff is None else options.cutoff
        options = replace(options, penalty=10 * cutoff)
        notes.append(f"read as PAR10, with a cutoff of {spelled(cutoff)}")
    cells = runs(labels, lines, replace(options, long=long), is_time)
    return directed(replace(cells, notes=(*cells.notes, *notes)), options, description, measure)


def _cutoff(described: _Description) -> Fraction:
    try:
        return exact(described.cutoff, "algorithm_cutoff_time")
    except InputError:
        raise InputError(
            f"{DESCRIPTION} gives no algorithm_cutoff_time. Pass --cutoff or --penalty."
        ) from None
