"""The commands: each parses its arguments, calls one function, and prints."""

__all__: list[str] = []
