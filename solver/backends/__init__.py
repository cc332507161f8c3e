"""The only code that starts a solver."""

__all__: list[str] = []
