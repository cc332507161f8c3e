"""The automorphisms of a coloured graph, by igraph's BLISS.

BLISS cannot be interrupted, and even a small graph can take it minutes. So it runs in a worker process, which
is killed if the budget ends. A search makes many calls, so each thread keeps its worker for the next one.
"""

import os
import sys
import threading
import weakref

import numpy as np

from banditdim.instances.arrays import Ints
from banditdim.instances.errors import SolverError
from banditdim.solver.backends.worker import Call, Worker
from banditdim.solver.search.budget import Budget

_this_thread = threading.local()


def automorphisms(edges: Ints, colours: Ints, first: int, budget: Budget) -> Ints:
    """Generators of the group. Each is a row, with the images of the `first` vertices."""
    helper = getattr(_this_thread, "helper", None)
    if helper is None or helper.owner != os.getpid():  # A forked process cannot share its parent's.
        helper = _this_thread.helper = _Helper()
    while not helper.loading.has_ended():
        budget.check()  # A worker that is still starting is left to it, so that short limits get one too.
    call = Call[None](helper.worker, _search, edges, colours, first)
    try:
        while not call.has_ended():
            budget.check()
        generators: Ints = call.result()
    except BaseException as error:
        helper.close()
        del _this_thread.helper
        if isinstance(error, SolverError):
            budget.solver_failed("The search for symmetries failed. ", error.message)
        raise
    return generators


class _Helper:
    """A worker with igraph loaded. It is closed when its thread ends, or the program does."""

    def __init__(self) -> None:
        self.owner = os.getpid()
        self.worker = Worker()
        self.close = weakref.finalize(self, _close, self.worker, self.owner)
        self.loading = Call[None](self.worker, _load)


def _close(worker: Worker, owner: int) -> None:
    if os.getpid() == owner:
        worker.close()


def _load() -> None:
    # igraph imports matplotlib if it can, and that takes ten times as long. The worker draws nothing.
    sys.modules.setdefault("matplotlib", None)  # type: ignore[arg-type]
    import igraph  # noqa: F401


def _search(edges: Ints, colours: Ints, first: int) -> Ints:
    import igraph

    graph = igraph.Graph(n=len(colours), edges=edges)
    generators = graph.automorphism_group(sh="fsm", color=colours.tolist())
    return np.array([images[:first] for images in generators], np.intp).reshape(-1, first)
