"""Classes that are built, and not read: named families, and classes made from classes."""

__all__: list[str] = []
