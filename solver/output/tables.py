"""Tables for a terminal."""

import io
import shutil
from collections.abc import Iterable, Mapping, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from banditdim.solver.figures import interval
from banditdim.solver.measures.registry import MEASURES, Group, Measure
from banditdim.solver.output.text import standing
from banditdim.solver.result import Result


def table_text(header: Sequence[str], rows: Iterable[Sequence[str]], wrapped: int | None = -1) -> str:
    """Aligned columns, of which at most one is ever wrapped. Cells are never read as markup."""
    table = Table(box=None, pad_edge=False, show_header=any(header))
    for place, title in enumerate(header):
        table.add_column(
            Text(title), no_wrap=wrapped is None or place != wrapped % len(header), overflow="fold"
        )
    for row in rows:
        table.add_row(*map(Text, row))
    page = io.StringIO()
    width = 10**6 if wrapped is None else max(shutil.get_terminal_size((160, 24)).columns, 110)
    Console(file=page, width=width, color_system=None).print(table)
    return "\n".join(line.rstrip() for line in page.getvalue().splitlines())


def _grouped(cells: Mapping[str, Sequence[str]]) -> Iterable[Sequence[str]]:
    for group in Group:
        if names := [name for name in cells if MEASURES[name].group is group]:
            yield [group.capitalize()]
            yield from ([f"  {name}", *cells[name]] for name in names)


def results_table(results: Sequence[Result]) -> str:
    cells = {
        r.measure: (interval(r.lower, r.upper), standing(r), MEASURES[r.measure].meaning) for r in results
    }
    return table_text(("", "value", "status", "meaning"), _grouped(cells))


def measures_table() -> str:
    def takes(measure: Measure) -> str:
        return " ".join([*(f"--{name}" for name in measure.takes), *["(0/1 tables)"] * bool(measure.instead)])

    return table_text(
        ("", "takes", "meaning"), _grouped({m.name: (takes(m), m.meaning) for m in MEASURES.values()})
    )
