"""What every search shares: its budget, its strategy, and the ways of joining searches."""

__all__: list[str] = []
