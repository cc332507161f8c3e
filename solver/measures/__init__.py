"""The public measures: each states its problem, calls an engine, and names the witness."""

__all__: list[str] = []
