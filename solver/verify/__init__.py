"""Checks of witnesses against the definitions. Nothing here imports an engine or a formulation."""

__all__: list[str] = []
