"""Each measure as a problem, and each problem as a model. Nothing here solves anything."""

__all__: list[str] = []
