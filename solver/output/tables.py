"""Tables for a terminal."""

import io
import shutil
from collections.abc import Iterable, Mapping, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from banditdim.solver.figures import interval
from banditdim.solver.measures.measure import Category
from banditdim.solver.measures.registry import MEASURES
from banditdim.solver.output.text import standing
from banditdim.solver.results.result import Result


def table_text(header: Sequence[str], rows: Iterable[Sequence[str]], wrapped: int | None = -1) -> str:
    """Aligned columns, of which only one is ever `wrapped`. Cells are never read as markup."""
    table = Table(box=None, pad_edge=False, show_header=any(header))
    for title in header:
        table.add_column(Text(title), no_wrap=True, overflow="fold")
    if wrapped is not None:
        table.columns[wrapped].no_wrap = False
    for row in rows:
        table.add_row(*map(Text, row))
    page = io.StringIO()
    width = 10**6 if wrapped is None else max(shutil.get_terminal_size((160, 24)).columns, 110)
    Console(file=page, width=width, color_system=None).print(table)
    return "\n".join(line.rstrip() for line in page.getvalue().splitlines())


def _by_category(cells: Mapping[str, Sequence[str]]) -> Iterable[Sequence[str]]:
    for category in Category:
        names = [name for name in cells if MEASURES[name].category is category]
        if names:
            yield [category.capitalize()]
        for name in names:
            yield [f"  {name}", *cells[name]]


def results_table(results: Sequence[Result]) -> str:
    cells = {}
    for result in results:
        cells[result.measure] = (
            interval(result.lower, result.upper),
            standing(result),
            MEASURES[result.measure].meaning,
        )
    return table_text(("", "value", "status", "meaning"), _by_category(cells))


def measures_table() -> str:
    cells = {}
    for measure in MEASURES.values():
        takes = [f"--{name}" for name in measure.takes]
        if measure.instead:
            takes.append("(0/1 tables)")
        cells[measure.name] = (" ".join(takes), measure.meaning)
    return table_text(("", "takes", "meaning"), _by_category(cells))
