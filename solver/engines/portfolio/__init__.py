"""Covers with costs or spare rows, and the least worst and mean regrets."""

__all__: list[str] = []
