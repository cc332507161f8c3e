"""For identification: cells that may show several labels, and the rows' classes."""

from dataclasses import replace

import numpy as np

from banditdim.instances.errors import InputError
from banditdim.instances.limits import SET_LABEL_LIMIT
from banditdim.instances.messages import Message, Option
from banditdim.instances.options import Options
from banditdim.instances.shaping.selecting import Kept
from banditdim.instances.table.cells import Grid
from banditdim.instances.table.labels import LabelTable
from banditdim.instances.wording import counted, listed, quoted


def unknown_marks(options: Options) -> tuple[str, ...]:
    return tuple(map(str.casefold, options.unknown)) if options.ignore_case else options.unknown


def parts_of(text: str, options: Options) -> tuple[str, ...]:
    """The labels that a cell may show, in order; or none, if it may show any of its arm."""
    marks = unknown_marks(options)
    if text in marks:
        return ()
    if options.either is None:
        return (text,)
    parts = {part.strip() for part in text.split(options.either)} - {""} or {text}
    return () if parts.intersection(marks) else tuple(sorted(parts))


def class_cells(labels: LabelTable, kept: Kept, options: Options) -> LabelTable | None:
    """One column, with a row for each function that is kept. `labels` are as they stand in the source."""
    if kept.class_place is None:
        return None
    if options.transpose:
        return labels.block([kept.class_place], kept.columns).transposed
    return labels.block(kept.rows, [kept.class_place])


def with_classes(grid: Grid, cells: LabelTable | None, options: Options) -> Grid:
    if cells is None:
        return grid
    classes = tuple(cells.texts[code] for code in cells.codes[:, 0].tolist())
    no_class = ("", *unknown_marks(options))
    lacking = [quoted(row) for row, own in zip(grid.rows or (), classes, strict=True) if own in no_class]
    if lacking:
        raise InputError(
            f"there is no class for {listed(lacking, 5)}. Give each row one, or pass ",
            Option("exclude_function"),
            ".",
        )
    return replace(grid, classes=classes)


def with_label_sets(grid: Grid, options: Options) -> Grid:
    """Cells that may show the same labels get the same text."""
    labels = grid.labels
    if labels is None or not (options.unknown or options.either):
        return grid
    parts = [parts_of(text, options) for text in labels.texts]
    mark = next((text for text, own in zip(labels.texts, parts, strict=True) if not own), "")
    texts = [(options.either or "").join(own) if own else mark for own in parts]
    parts_of_text = dict(zip(texts, parts, strict=True))
    merged = LabelTable.of(labels.codes, texts)
    label_sets = tuple(parts_of_text[text] for text in merged.texts)
    sizes = np.array([len(own) for own in label_sets])
    if (sizes == 1).all():
        return replace(grid, labels=merged).noting(Message("no cell is unknown, or has several labels"))
    if max(len(label_sets), len(set().union(*label_sets))) > SET_LABEL_LIMIT:
        raise InputError(
            f"a table with unknown or variable cells is past the limit of {SET_LABEL_LIMIT:,} labels. "
            "Group measurements into ranges."
        )

    cells = np.bincount(merged.codes.ravel(), minlength=len(sizes))
    grid = replace(grid, labels=merged, label_sets=label_sets)
    if unknown := int(cells[sizes == 0].sum()):
        grid = grid.noting(Message(f"{counted(unknown, 'unknown cell')} may show any label of the same arm"))
    if variable := int(cells[sizes > 1].sum()):
        grid = grid.noting(Message(f"{counted(variable, 'cell')} may show one of several labels"))
    return grid
