"""The public names. `banditdim` re-exports them."""

from banditdim.instances.errors import InputError, SolverError
from banditdim.instances.function_class import FunctionClass
from banditdim.instances.sources import load
from banditdim.instances.writers import generate
from banditdim.solver.batch.running import batch
from banditdim.solver.decisions.choosing import choose
from banditdim.solver.decisions.sweeping import sweep
from banditdim.solver.hunting.hunting import hunt
from banditdim.solver.learners.driving import learner
from banditdim.solver.learners.simulation import simulate
from banditdim.solver.measures.compute import compute
from banditdim.solver.measures.registry import FUNCTIONS
from banditdim.solver.output.comparison import table
from banditdim.solver.output.drawing import draw
from banditdim.solver.output.export import export
from banditdim.solver.output.report import report
from banditdim.solver.result import Result
from banditdim.solver.verify.documents import verify

__all__ = ["FunctionClass", "InputError", "Result", "SolverError"]
__all__ += [
    "batch",
    "choose",
    "compute",
    "export",
    "generate",
    "learner",
    "load",
    "report",
    "simulate",
    "sweep",
]
__all__ += ["draw", "hunt", "table", "verify"]

# Registering a measure makes it public.
__all__.extend(FUNCTIONS)
globals().update(FUNCTIONS)
