"""ARFF, and ASlib's `algorithm_runs.arff` in particular."""

from dataclasses import replace
from typing import BinaryIO

import arff
import numpy as np

from instances.cells import Grid, Runs
from instances.errors import InputError, listed, quoted
from instances.options import Options
from instances.readers.layout import Line, grid_of, runs_of
from instances.readers.text import decoded

_ASLIB = ("instance_id", "algorithm", "runstatus")


def read(stream: BinaryIO, options: Options) -> Grid | Runs:
    with decoded(stream, options.encoding) as text:
        content = list(text)
    try:
        document = arff.load(content)
    except (arff.ArffException, ValueError, IndexError) as error:
        # The library's messages quote the line through a format string, which a % in it breaks.
        where = f" at line {error.line}" if isinstance(error, arff.ArffException) else ""
        raise InputError(
            f"the file is not valid ARFF{where}, or is truncated ({type(error).__name__})."
        ) from None
    labels = [label for label, _ in document["attributes"]]
    numbers = [n for n, line in enumerate(content, 1) if line.strip() and not line.lstrip().startswith("%")]
    rows = document["data"]
    lines = [Line(*line) for line in zip(numbers[len(numbers) - len(rows) :], rows, strict=True)]
    if not set(_ASLIB) <= set(labels):
        return runs_of(labels, lines, options) if options.long else grid_of(labels, lines, options)
    if not options.long:
        scores = [label for label in labels if label not in (*_ASLIB, "repetition")]
        if len(scores) != 1:
            raise InputError(
                f"the scenario has these scores: {listed(scores)}. "
                "Pick one with --long instance_id,algorithm,SCORE."
            )
        options = replace(options, long=("instance_id", "algorithm", scores[0]))
    score = options.long[2]
    if options.minimize is None and ("runtime" in score.lower() or "par10" in score.lower()):
        raise InputError(
            f"{quoted(score)} looks like a cost. Pass --minimize if lower is better, or --maximize."
        )
    status = labels.index("runstatus")
    return replace(runs_of(labels, lines, options), cut_off=np.array([row[status] != "ok" for row in rows]))
