"""A checked result in sentences. Nothing here takes part in the check."""

__all__: list[str] = []
