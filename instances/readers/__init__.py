"""One reader to a format. Each gives the cells as the user wrote them, and applies no option."""

__all__: list[str] = []
