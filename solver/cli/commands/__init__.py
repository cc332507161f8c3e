"""A file for each command. Its imports wait until it runs, so that help is quick."""

__all__: list[str] = []
