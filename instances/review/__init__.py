"""The review of a sheet, which settles each doubt about what it means, or refuses it."""

__all__: list[str] = []
