"""ASlib's files of runs, and the direction that a scenario's description gives them."""

from dataclasses import replace
from typing import Any

import numpy as np

from banditdim.instances.cells import Runs
from banditdim.instances.errors import InputError, listed, quoted
from banditdim.instances.options import Options
from banditdim.instances.readers.layout import Line, runs_of

DESCRIPTION = "description.txt"
_KEYS = ("instance_id", "algorithm", "runstatus")
_FLAGS = "Pass --minimize if lower is better, or --maximize."


def is_runs_file(labels: list[str]) -> bool:
    return set(_KEYS) <= set(labels)


def runs(labels: list[str], lines: list[Line], options: Options) -> Runs:
    if not options.long:
        scores = [label for label in labels if label not in (*_KEYS, "repetition")]
        if len(scores) != 1:
            raise InputError(
                f"the scenario has these scores: {listed(scores)}. "
                "Pick one with --long instance_id,algorithm,SCORE."
            )
        options = replace(options, long=("instance_id", "algorithm", scores[0]))
    status = labels.index("runstatus")
    cut_off = np.array([line.cells[status] != "ok" for line in lines])
    return replace(runs_of(labels, lines, options), cut_off=cut_off, score=options.long[2])


def directed(cells: Runs, options: Options, description: bytes | None) -> tuple[Runs, Options]:
    """A flag gives the direction, or else the description. The options record it, for `verify`."""
    if cells.score is None or options.minimize is not None:
        return cells, options
    maximize = None if description is None else _maximize(description, cells.score)
    if maximize is None and ("runtime" in cells.score.lower() or "par10" in cells.score.lower()):
        raise InputError(f"{quoted(cells.score)} looks like a cost. {_FLAGS}")
    note = (
        f"assumed that a higher {quoted(cells.score)} is better; --minimize says otherwise"
        if maximize is None
        else f"{DESCRIPTION} says that a {'higher' if maximize else 'lower'} {quoted(cells.score)} is better"
    )
    minimize = True if maximize is False else None
    return replace(cells, notes=(*cells.notes, note)), replace(options, minimize=minimize)


def _maximize(description: bytes, score: str) -> bool | None:
    """None if the description does not speak of this score."""
    import yaml

    def items(value: Any) -> list[str]:
        # The first scenarios have one line with commas where later ones have a list.
        words = value if isinstance(value, list) else [value]
        return [
            each.strip().lower()
            for word in words
            if isinstance(word, str | bool)
            for each in str(word).split(",")
        ]

    try:
        document = yaml.safe_load(description)
    except (yaml.YAMLError, ValueError, RecursionError):
        raise InputError(
            f"{DESCRIPTION} beside it is not valid YAML, so the direction is unknown. {_FLAGS}"
        ) from None
    if not isinstance(document, dict):
        return None
    names, flags = items(document.get("performance_measures")), items(document.get("maximize"))
    flag = dict(zip(names, flags, strict=False)).get(score.lower())
    if flags and flag not in ("true", "false", "yes", "no"):
        raise InputError(f"{DESCRIPTION} beside it gives no direction for {quoted(score)}. {_FLAGS}")
    return None if flag is None else flag in ("true", "yes")
