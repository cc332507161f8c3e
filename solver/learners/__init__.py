"""The algorithms that the measures describe, and their simulation."""

__all__: list[str] = []
