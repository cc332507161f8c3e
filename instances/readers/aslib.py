"""ASlib's files of runs, and what a scenario's description says of them."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from banditdim.instances.errors import InputError
from banditdim.instances.messages import Message, Option
from banditdim.instances.numbers import exact, spelled
from banditdim.instances.options import MAXIMIZE, MINIMIZE, Options
from banditdim.instances.readers.lines import Line
from banditdim.instances.readers.long import runs_of
from banditdim.instances.table.cells import Runs
from banditdim.instances.wording import listed, quoted

RUNS = "algorithm_runs.arff"
DESCRIPTION = "description.txt"
FOLDS = "cv.arff"
_KEYS = ("instance_id", "algorithm", "runstatus")
_SAY_WHICH = Message("Pass ", MINIMIZE, " if lower is better, or ", MAXIMIZE, ".")


@dataclass(frozen=True)
class _Description:
    """The lists go by measure, and are in lower case."""

    measures: list[str]
    maximize: list[str]
    types: list[str]
    cutoff: object

    @classmethod
    def of(cls, content: bytes, advice: Message) -> "_Description":
        import yaml

        try:
            document = yaml.safe_load(content)
        except (yaml.YAMLError, ValueError, RecursionError):
            raise InputError(
                f"{DESCRIPTION} is not valid YAML, so the direction is unknown. ", advice
            ) from None
        if not isinstance(document, dict):
            document = {}
        return cls(
            measures=_items(document.get("performance_measures")),
            maximize=_items(document.get("maximize")),
            types=_items(document.get("performance_type")),
            cutoff=document.get("algorithm_cutoff_time"),
        )

    def is_maximized(self, measure: str) -> bool | None:
        """None if the description gives no directions."""
        flag = dict(zip(self.measures, self.maximize, strict=False)).get(measure.lower())
        if self.maximize and flag not in ("true", "false", "yes", "no"):
            raise InputError(f"{DESCRIPTION} gives no direction for {quoted(measure)}. ", _SAY_WHICH)
        return None if flag is None else flag in ("true", "yes")


def _items(value: Any) -> list[str]:
    """The first scenarios have one line with commas where later ones have a list."""
    entries = value if isinstance(value, list) else [value]
    words = [str(entry) for entry in entries if isinstance(entry, str | bool)]
    return [item.strip().lower() for word in words for item in word.split(",")]


def is_runs_file(labels: list[str]) -> bool:
    return set(_KEYS) <= set(labels)


def _scores(labels: list[str]) -> list[str]:
    return [label for label in labels if label not in (*_KEYS, "repetition")]


def runs(labels: list[str], lines: list[Line], options: Options, by_status: bool = True) -> Runs:
    if not options.long:
        scores = _scores(labels)
        if len(scores) != 1:
            raise InputError(
                f"the scenario has these scores: {listed(scores)}. Pick one with ",
                Option("long", "instance_id,algorithm,SCORE"),
                ", or name the scenario's folder.",
            )
        options = replace(options, long=("instance_id", "algorithm", scores[0]))
    ok = ["runstatus=ok"] if by_status else []
    return replace(runs_of(labels, lines, options, ok), is_aslib=True)


def directed(
    cells: Runs, options: Options, description: bytes | None, measure: str | None = None
) -> tuple[Runs, Options]:
    """An option gives the direction, or else the description. The options record it, for `verify`."""
    if not cells.is_aslib or description is None or options.minimize is not None or options.minimize_where:
        return cells, options
    maximize = _Description.of(description, _SAY_WHICH).is_maximized(measure or cells.heading)
    if maximize is None:
        return cells, options
    better = f"a {'higher' if maximize else 'lower'} {quoted(cells.heading)}"
    note = Message(f"{DESCRIPTION} says that {better} is better")
    return replace(cells, notes=(*cells.notes, note)), replace(options, minimize=not maximize)


def scenario(
    labels: list[str], lines: list[Line], description: bytes, options: Options
) -> tuple[Runs, Options]:
    """The first measure, with repetitions averaged, and run times as PAR10. An option overrules each."""
    if options.labels or options.lists_pairs:
        raise InputError(f"a scenario is read for its scores. For anything else, name its {RUNS}.")
    described = _Description.of(
        description, Message(f"Name its {RUNS}, with ", MINIMIZE, " or ", MAXIMIZE, ".")
    )
    scores = _scores(labels)
    if not is_runs_file(labels) or not scores:
        raise InputError(f"{RUNS} needs the attributes {listed(_KEYS)}, and a score.")
    if not described.measures:
        raise InputError(
            f"{DESCRIPTION} names no performance_measures. Name the {RUNS} in place of the folder."
        )
    # Some scenarios call their measure one thing in the description, and another among the runs.
    first_score = next((score for score in scores if score.lower() == described.measures[0]), scores[0])
    long = options.long or ("instance_id", "algorithm", first_score)
    measure = described.measures[0] if long[2] == first_score else long[2].lower()
    is_time = dict(zip(described.measures, described.types, strict=False)).get(measure) == "runtime"

    options = replace(options, aggregate=options.aggregate or "mean")
    notes = []
    if is_time and options.penalty is None:
        cutoff = _cutoff(described) if options.cutoff is None else options.cutoff
        options = replace(options, penalty=10 * cutoff)
        notes.append(Message(f"read as PAR10, with a cutoff of {spelled(cutoff)}"))
    cells = runs(labels, lines, replace(options, long=long), by_status=is_time)
    return directed(replace(cells, notes=(*cells.notes, *notes)), options, description, measure)


def _cutoff(described: _Description) -> Fraction:
    try:
        return exact(described.cutoff, "algorithm_cutoff_time")
    except InputError:
        raise InputError(
            f"{DESCRIPTION} gives no algorithm_cutoff_time. Pass ",
            Option("cutoff"),
            " or ",
            Option("penalty"),
            ".",
        ) from None
