"""The form of a result file, as typed and frozen values. The writer, the text and the checker all use them.

They say which keys go together, and nothing about what is true. A key that is not declared here is rejected.
"""

__all__: list[str] = []
