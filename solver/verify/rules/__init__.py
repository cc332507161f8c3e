"""The claims and rules of docs/proofs.md, in that page's order."""

__all__: list[str] = []
