"""Measures of many classes as one table for a paper."""

import csv
import io
import os
import re
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from banditdim.instances.display import Displayed
from banditdim.instances.files import PLOT_SUFFIXES, File, Output, files_among
from banditdim.instances.wording import counted
from banditdim.solver.batch.batch import Settings, answers_to, files_read, tasks_of
from banditdim.solver.batch.journal import Document
from banditdim.solver.batch.sheet import as_text
from banditdim.solver.documents.values import exact_number
from banditdim.solver.figures import figures
from banditdim.solver.measures.registry import MEASURES
from banditdim.solver.output.markup import latex, markdown
from banditdim.solver.output.text import short_names
from banditdim.solver.results.result import Bounds

_OPENINGS = (rb"\begin{tabular}", b"\x89PNG", b"%PDF", b"<?xml")
"""How a LaTeX table and each kind of plot begin."""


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
        names = self._short_names()
        lines = self.lines(lambda source: latex(names[source]), _mathematics, "--")
        head, *body = (" & ".join(line) + r" \\" for line in lines)
        start = r"\begin{tabular}{l" + "r" * len(self.measures) + "}"
        return "\n".join([start, r"\hline", head, r"\hline", *body, r"\hline", r"\end{tabular}", ""])

    def to_markdown(self) -> str:
        """The table in Markdown."""
        names = self._short_names()
        lines = self.lines(lambda source: markdown(names[source]), plain_cell, "–")
        head, *body = (f"| {' | '.join(line)} |" for line in lines)
        rule = "|---" + "|--:" * len(self.measures) + "|"
        return "\n".join([head, rule, *body, ""])

    def to_csv(self) -> str:
        """The table as CSV, with each number in full."""
        page = io.StringIO()
        csv.writer(page, lineterminator="\n").writerows(self.lines(as_text, _in_full, ""))
        return page.getvalue()

    def _short_names(self) -> dict[str, str]:
        return short_names(source for source, _ in self.rows)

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
        Write the table to this .tex, .md or .csv file. An earlier one stays if a source fails.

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
    earlier = [path for path in files_among(output, plot) if _is_an_earlier_output(path)]
    tasks = tasks_of(sources, manifest, {"measures": measures, **settings}, not_tables=earlier)
    reads = files_read(tasks, manifest)
    page = None if output is None else Output(output, _WRITERS, reads, stop)
    picture = None if plot is None else Output(plot, PLOT_SUFFIXES, reads, stop)

    documents, failures = answers_to(tasks, jobs, scheduler, stop, progress)
    rows = tuple((document["instance"]["source"], _bounds(document)) for document in documents)
    found = Comparison(tuple(dict.fromkeys(name for _, own in rows for name in own)), rows, failures)
    if not found.measures:  # No source gave a result, so there is nothing to write.
        return found
    shortfall = "a source failed" if any("error" in document for document in documents) else None
    if page is not None:
        page.write(_WRITERS[page.suffix](found), shortfall)
    if picture is not None:
        from banditdim.solver.output import plots

        names = found._short_names()
        columns = {name: [own.get(name) for _, own in rows] for name in found.measures}
        figure = plots.comparison_figure([names[source] for source, _ in rows], columns)
        plots.save(figure, picture, shortfall)
    return found


_WRITERS = {".tex": Comparison.to_latex, ".md": Comparison.to_markdown, ".csv": Comparison.to_csv}


def _is_an_earlier_output(path: File) -> bool:
    """Whether `table` wrote the file. If so it is no source, even if it lies in a folder of sources."""
    if not os.path.isfile(path):  # noqa: PTH113 (Path raises on long names)
        return False
    try:
        with Path(path).open("rb") as stream:
            first_line = stream.readline(10_000)
    except OSError:
        return False
    if not first_line or first_line.startswith(_OPENINGS):
        return True
    corner, *columns = re.split(r"\s*[,|]\s*", first_line.decode("latin-1").strip("| \r\n"))
    return corner == "class" and bool(columns) and all(name in MEASURES for name in columns)


def _bounds(document: Document) -> dict[str, Bounds]:
    return {
        entry["measure"]: Bounds(entry["measure"], exact_number(entry["lower"]), exact_number(entry["upper"]))
        for entry in document.get("results", ())
    }
