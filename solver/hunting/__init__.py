"""The search for a class that breaks a claim, or that makes an expression largest."""

__all__: list[str] = []
