"""What is measured: function classes, the readers of files, and named families."""

__all__: list[str] = []
