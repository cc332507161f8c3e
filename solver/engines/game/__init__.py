"""Zero-sum games: over a matrix, over sets, and over trees."""

__all__: list[str] = []
