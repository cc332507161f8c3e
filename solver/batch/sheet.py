"""A batch's results as one flat table for a spreadsheet."""

import csv
import io
import json
from collections.abc import Iterable, Iterator

from banditdim.instances.errors import InputError
from banditdim.instances.files import Output
from banditdim.instances.messages import Option
from banditdim.instances.wording import printable
from banditdim.solver.batch.journal import Document
from banditdim.solver.documents.values import exact_number
from banditdim.solver.parameters import PARAMETERS

_FIGURES = ("status", "value", "lower", "upper", "seconds")
_FIRST_COLUMNS = (
    *("source", "functions", "arms", "measure", "epsilon", "relative", "delta", "gamma"),
    *_FIGURES,
    *("decimal", "witness_arms"),
)
"""Every release has begun its table with these. Later parameters come at the end."""
_LATER_PARAMETERS = tuple(name for name in PARAMETERS if name not in _FIRST_COLUMNS)
COLUMNS = (*_FIRST_COLUMNS, "error", *_LATER_PARAMETERS, "options")


def check_is_own(output: Output) -> None:
    with output.failures_reported():
        if not output.path.is_file():
            return
        with output.path.open("rb") as stream:
            header = stream.readline(1000)
    if header and not header.startswith(",".join(_FIRST_COLUMNS).encode()):
        fault = f"{output.name} is not the table of a batch, so it is left as it is."
        raise InputError(fault, " Name another with ", Option("csv"), ".")


def as_text(cell: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    cell = printable(cell)
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def text_of(documents: Iterable[Document]) -> str:
    page = io.StringIO()
    writer = csv.DictWriter(page, COLUMNS)
    writer.writeheader()
    for document in documents:
        writer.writerows(_rows_of(document))
    return page.getvalue()


def _rows_of(document: Document) -> Iterator[dict[str, object]]:
    instance = document["instance"]
    about = {
        "source": as_text(instance["source"]),
        "functions": instance.get("functions"),
        "arms": instance.get("arms"),
        "options": json.dumps(instance["options"]) if instance.get("options") else None,
    }
    if "error" in document:
        yield about | {"status": "error", "error": as_text(document["error"])}
    for entry in document.get("results", ()):
        row = about | {key: entry[key] for key in ("measure", *_FIGURES)}
        for name, value in entry["parameters"].items():
            row[name] = "as given" if isinstance(value, dict) else value
        if entry["value"] is not None:
            row["decimal"] = float(exact_number(entry["value"]))
        row["witness_arms"] = " | ".join(as_text(arm) for arm in entry["witness"])
        yield row
