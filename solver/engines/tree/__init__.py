"""The shallowest decision tree."""

__all__: list[str] = []
