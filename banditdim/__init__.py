"""Exact, checkable measures of how hard it is to find a good arm in a finite class of reward functions."""

from solver.api import *  # noqa: F403
from solver.api import __all__ as __all__
