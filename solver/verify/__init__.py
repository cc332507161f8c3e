"""The checker. docs/referee.md says in which order to read it, and what it has to trust."""

__all__: list[str] = []
