"""The search for a class that breaks a claim."""

__all__: list[str] = []
