"""Checking what `choose` prints. Each figure is worked out again from the arms that it names."""

__all__: list[str] = []
