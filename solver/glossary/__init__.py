"""What each option means, said once for both `--help` and the docstrings. It imports nothing that is slow."""

from banditdim.instances.options import READING
from banditdim.solver.glossary.working import WORKING

__all__: list[str] = []

TERMS = READING | WORKING
