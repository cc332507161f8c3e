"""How large a table may be. Each check is made before the memory is taken."""

from banditdim.instances.errors import InputError

CELL_LIMIT = 200_000_000

NONZERO_LIMIT = 20_000_000
SIDE_LIMIT = 2_000_000
"""A 0/1 table past the limit of cells may still have so many ones, and so many functions or arms."""

BLANK_LIMIT = 2_000_000
"""The most lines or rows with nothing in them. A spreadsheet has about half as many rows in all."""


def check_size(functions: float, arms: float) -> None:
    if max(functions, arms) <= CELL_LIMIT and functions * arms <= CELL_LIMIT:
        return
    size = f" ({functions} × {arms})" if max(functions, arms) < 10**15 else ""
    raise InputError(f"the table{size} is past the limit of {CELL_LIMIT:,} cells. Use a smaller one.")


def check_sparse(functions: int, arms: int, nonzeros: int) -> None:
    """Refuse a 0/1 table that is too large both as cells and as lists."""
    fits_in_full = functions * arms <= CELL_LIMIT
    fits_as_lists = nonzeros <= NONZERO_LIMIT and max(functions, arms) <= SIDE_LIMIT
    if not fits_in_full and not fits_as_lists:
        raise InputError(
            f"the table is past the limit of {NONZERO_LIMIT:,} ones, or of {SIDE_LIMIT:,} functions or arms. "
            "Use a smaller one."
        )


def too_many_blanks() -> InputError:
    return InputError(f"the file is past the limit of {BLANK_LIMIT:,} empty lines or rows. Remove them.")


SET_LABEL_LIMIT = 5_000
"""The most labels in a table whose cells may show several. Each is compared with each."""
