"""Choosing pulls on a task that is not in the table. It uses doubles, and proves nothing."""

__all__: list[str] = []
