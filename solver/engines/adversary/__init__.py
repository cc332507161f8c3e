"""The set of rows that no pull settles quickly."""

__all__: list[str] = []
