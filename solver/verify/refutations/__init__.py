"""The checker of proofs. Each file has one kind of claim, with a method for each rule that can show it."""

__all__: list[str] = []
