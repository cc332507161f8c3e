"""How a table is held: ranks on a scale, labels, and 0/1 matrices."""

__all__: list[str] = []
