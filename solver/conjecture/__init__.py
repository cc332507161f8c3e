"""Claims about measures: reading them, and deciding them exactly."""

__all__: list[str] = []
