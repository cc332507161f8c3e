"""The searches. Each is a generator of ever tighter answers, all of them true."""

__all__: list[str] = []
