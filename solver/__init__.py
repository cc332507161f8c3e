"""Everything that runs. This file imports nothing, so that the command starts quickly; see `api`."""

__all__: list[str] = []
