"""The files that go with a table: replies, costs, weights, folds, and the results seen on a new task."""

__all__: list[str] = []
