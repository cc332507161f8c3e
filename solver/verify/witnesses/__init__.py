"""The bounds that each kind of witness proves. docs/measures.md defines the measures and witnesses."""

__all__: list[str] = []
