"""A batch's results as one flat table for a spreadsheet."""

import csv
from collections.abc import Iterable
from pathlib import Path

from banditdim.instances.errors import InputError
from banditdim.instances.files import check_writable, replacing, writing
from banditdim.instances.messages import Option
from banditdim.instances.wording import printable
from banditdim.solver.batch.journal import Document
from banditdim.solver.measures.parameters import PARAMETER_NAMES
from banditdim.solver.verify.schema.values import exact_number

_FIGURES = ("status", "value", "lower", "upper", "seconds")
COLUMNS = (
    "source",
    "functions",
    "arms",
    "measure",
    *PARAMETER_NAMES[:4],
    *_FIGURES,
    "decimal",
    "witness_arms",
    "error",
    *PARAMETER_NAMES[4:],
)


def check_is_own(path: Path) -> None:
    with writing(path):
        if path.is_file():
            with path.open("rb") as stream:
                header = stream.readline(1000).strip()
            if path.stat().st_size and not header.startswith(
                ",".join(COLUMNS[: COLUMNS.index("error")]).encode()
            ):
                raise InputError(
                    f"{printable(str(path))} is not the table of a batch, so it is "
                    "left as it is. Name another with ",
                    Option("csv"),
                    ".",
                )
    check_writable(path, path.suffix.lower())


def as_text(cell: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    cell = printable(cell)
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def write(path: Path, documents: Iterable[Document]) -> None:
    with replacing(path) as target, target.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, COLUMNS)
        writer.writeheader()
        for document in documents:
            instance = document["instance"]
            about = {
                "source": as_text(instance["source"]),
                **{key: instance.get(key) for key in ("functions", "arms")},
            }
            if "error" in document:
                writer.writerow(about | {"status": "error", "error": as_text(document["error"])})
            for entry in document.get("results", ()):
                row = about | entry["parameters"] | {key: entry[key] for key in ("measure", *_FIGURES)}
                row |= {"reference": "as given"} if isinstance(row.get("reference"), dict) else {}
                decimal = entry["value"] and float(exact_number(entry["value"]))
                writer.writerow(
                    row | {"decimal": decimal, "witness_arms": " | ".join(map(as_text, entry["witness"]))}
                )
