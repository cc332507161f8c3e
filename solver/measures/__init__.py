"""The public functions: each states its problems, calls the engines, and returns a `Result`."""

# Importing a module registers its measures, and the lists show them in this order.
from banditdim.solver.measures import core, queries, regret  # noqa: F401  # isort: skip
from banditdim.solver.measures import classical, scales, information, identification  # noqa: F401  # isort: skip

__all__: list[str] = []
