"""Measures of many classes as one table for a paper."""

import csv
import io
import re
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from banditdim.instances.display import Displayed
from banditdim.instances.files import check_writable, replacing, suffix_of
from banditdim.instances.sources import is_family
from banditdim.instances.wording import counted
from banditdim.solver.batch.batch import File, Settings, answers_to
from banditdim.solver.batch.journal import Document
from banditdim.solver.batch.sheet import as_text
from banditdim.solver.figures import figures
from banditdim.solver.output.markup import latex, markdown
from banditdim.solver.results.result import Bounds
from banditdim.solver.verify.schema.values import exact_number

_SUFFIXES = (".tex", ".md", ".csv")


@dataclass(frozen=True, repr=False)
class Comparison(Displayed):
    """What `table` returns.

    Attributes
    ----------
    measures : tuple of str
        The names of the columns.
    rows : tuple of (str, dict)
        Each source, with the `lower` and `upper` bounds of each measure that applies to it.
    failures : tuple of str
        The error of each source that failed.
    """

    measures: tuple[str, ...]
    rows: tuple[tuple[str, dict[str, Bounds]], ...]
    failures: tuple[str, ...]

    def lines(
        self, source: Callable[[str], str], cell: Callable[[Bounds], str], absent: str
    ) -> list[list[str]]:
        """The header and then the rows, with each source and each cell written by these functions."""
        lines = [["class", *self.measures]]
        for name, results in self.rows:
            cells = [cell(results[measure]) if measure in results else absent for measure in self.measures]
            lines.append([source(name), *cells])
        return lines

    def to_latex(self) -> str:
        """The table as a LaTeX tabular that needs no package."""
        head, *body = (" & ".join(line) + r" \\" for line in self.lines(latex, _mathematics, "--"))
        start = r"\begin{tabular}{l" + "r" * len(self.measures) + "}"
        return "\n".join([start, r"\hline", head, r"\hline", *body, r"\hline", r"\end{tabular}", ""])

    def to_markdown(self) -> str:
        """The table in Markdown."""
        head, *body = (f"| {' | '.join(line)} |" for line in self.lines(markdown, plain_cell, "–"))
        rule = "|---" + "|--:" * len(self.measures) + "|"
        return "\n".join([head, rule, *body, ""])

    def to_csv(self) -> str:
        """The table as CSV, with each number in full."""
        page = io.StringIO()
        csv.writer(page, lineterminator="\n").writerows(self.lines(as_text, _in_full, ""))
        return page.getvalue()

    def __repr__(self) -> str:
        return f"<Comparison: {counted(len(self.rows), 'line')}, {counted(len(self.measures), 'measure')}>"


def plain_cell(bounds: Bounds) -> str:
    lower, upper = figures(bounds.lower, bounds.upper)
    return lower if bounds.is_optimal else f"[{lower}, {upper}]"


def _in_full(bounds: Bounds) -> str:
    return str(bounds.lower) if bounds.is_optimal else f"[{bounds.lower}, {bounds.upper}]"


def _mathematics(bounds: Bounds) -> str:
    text = plain_cell(bounds).replace("≈", r"{\approx}")
    return "$" + re.sub(r"e\+?(-?\d+)", r"\\cdot10^{\1}", text) + "$"


def table(
    sources: File | Iterable[File],
    measures: str | Iterable[str] = (),
    *,
    output: File | None = None,
    plot: File | None = None,
    manifest: File | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    stop: threading.Event | None = None,
    progress: Callable[[int, int], object] | None = None,
    **settings: Unpack[Settings],
) -> Comparison:
    """Tabulate measures of many classes, with a line for each class and a column for each measure.

    The parameters and the reading options apply to each instance.

    Parameters
    ----------
    time_limit : number or None, default 60
        The seconds for each measure of each instance.
    replies : path, optional
        Let a pull show the label in this second table instead of its reward.
    progress : callable, optional
        It is called with the number of instances that are done, and their total.
    output : path, optional
        Write the table to this .tex, .md or .csv file.

    Returns
    -------
    Comparison
        The table, with methods that give it as LaTeX, Markdown and CSV.

    Examples
    --------
    >>> print(table("cofinite:N=4..5,N/2", ["zero-teaching", "maximin-volume"]).to_markdown(), end="")
    | class | zero-teaching | maximin-volume |
    |---|--:|--:|
    | cofinite:4,2 | 3 | 1/2 |
    | cofinite:5,2 | 3 | 3/5 |
    """
    for path, suffixes in ((output, _SUFFIXES), (plot, (".png", ".svg", ".pdf"))):
        if path is not None:
            check_writable(path, *suffixes)
    outputs = [each for each in (output, plot) if each is not None]
    documents, failures = answers_to(
        sources, manifest, {"measures": measures, **settings}, outputs, jobs, scheduler, stop, progress
    )
    rows = tuple((document["instance"]["source"], _bounds(document)) for document in documents)
    found = Comparison(tuple(dict.fromkeys(name for _, own in rows for name in own)), rows, failures)
    if output is not None:
        writers = {".tex": found.to_latex, ".md": found.to_markdown, ".csv": found.to_csv}
        with replacing(output) as target:
            target.write_text(writers[suffix_of(output, *_SUFFIXES)](), encoding="utf-8", newline="")
    if plot is not None:
        from banditdim.solver.output import plots

        names = [source if is_family(source) else Path(source).name for source, _ in rows]
        columns = {name: [own.get(name) for _, own in rows] for name in found.measures}
        plots.save(plots.comparison_figure(names, columns), plot)
    return found


def _bounds(document: Document) -> dict[str, Bounds]:
    return {
        entry["measure"]: Bounds(entry["measure"], exact_number(entry["lower"]), exact_number(entry["upper"]))
        for entry in document.get("results", ())
    }
