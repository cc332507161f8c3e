"""The searches of the classical dimensions."""

__all__: list[str] = []
