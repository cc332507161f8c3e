"""The inner loops. Each is a resumable step, which runs interpreted or as machine code."""

__all__: list[str] = []
