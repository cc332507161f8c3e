"""From the cells that were read to a table, by the options."""

__all__: list[str] = []
