"""The form of a result file, as typed and frozen values. A key that is not declared here is rejected."""

__all__: list[str] = []
