"""The fewest columns that hit every row."""

__all__: list[str] = []
