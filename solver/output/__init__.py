"""Results as text, plots and HTML."""

__all__: list[str] = []
