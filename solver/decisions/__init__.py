"""From a number to a decision: which arms to keep, and what each tolerance costs."""

__all__: list[str] = []
