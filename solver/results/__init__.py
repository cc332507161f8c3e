"""What a result holds: its bounds, its witness and its proofs."""

__all__: list[str] = []
