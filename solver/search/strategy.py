"""Every threshold that picks a method. None of them can change a value, only how soon it is proved.

Effort is counted in steps. One step is one operation of a kernel on a word or a cell, about a nanosecond or
two of machine code. Work in Python and in solvers is charged in the same unit, so runs that finish repeat
exactly.
"""

from dataclasses import dataclass

CALL = 1000
"""What one call of NumPy on a small array costs, in steps."""


@dataclass(frozen=True)
class Strategy:
    interpreted_steps: float = 150_000
    """Kernels are interpreted for this long, which costs about as much as loading their machine code."""

    cache_bytes: int = 400_000_000
    """What a search may remember. It keeps a process well under a gigabyte."""

    first_effort: int = 30_000_000
    """The first allowance of a test of one size or depth. It doubles from there, so it only has to
    be small.
    """

    model_nonzeros: int = 300_000
    """A larger LP starts from some rows and takes others when violated. PuLP needs a second to write this."""

    exact_model_nonzeros: int = 3_000_000
    """A larger model of costs or regrets would fill the memory long before it was solved."""

    row_comparisons: int = 100_000_000
    """Past so many pairs of rows, their dominance takes seconds, and is left out."""

    listed_nonzeros: int = 30_000_000
    """Reductions and local search hold a cover as lists. Past this, those would take over a gigabyte."""

    large_columns: int = 1000
    """The LP of a wider, sparse cover takes seconds, so interior points solve it while local search runs."""

    short_branching: int = 100_000
    """Tried on every cover: even interpreted, it costs less than starting a solver."""

    short_walk: int = 1_000_000
    """Local search on every cover: interpreted, it costs about as much as a solver's start and root node."""

    walk_first_cells: int = 100_000
    """The LP of a larger cover may be slow, so a good cover is found before it."""

    branching_sets: int = 10**13
    """Branching is tried where there are at most so many sets of columns. Pruning leaves a millionth."""

    long_branching: int = 20_000_000_000
    """Then a solver takes over, in case the count of sets has misled."""

    raced_walk: int = 400_000_000
    """How much local search may end the race with a solver: about the time in which CBC proves an
    easy cover.
    """

    local_steps: int = 4
    """A cover is local if most columns are further apart than this, as on a map. In a random one,
    none are.
    """

    plain_work: int = 200_000_000
    """Nodes × non-zeros of CBC without cuts. From a good cover that wins, unless the cover is local."""

    maxsat_row: float = 3
    """Rows this short propagate well as clauses, and their LP is weak."""

    local_maxsat_row: float = 5
    """On a local cover, cores stay small even with longer rows."""

    short_conflicts: int = 2000
    """MaxSAT on a local cover before anything slow: about the time that its own process needs to start."""

    frontier_rows: int = 38
    """A local cover with a frontier no wider has at most a few million states on it. 0 leaves it to
    a solver.
    """

    frontier_steps: int = 20_000_000_000
    """Then a solver takes over, in case the width has misled."""

    tiny_game_cells: int = 144
    """Up to here, pivoting in whole numbers is quicker than starting a solver."""

    inner_game_nonzeros: int = 20_000
    """A larger game within a search, or a lopsided one, grows by best replies, since few of them matter."""

    dense_cells_a_second: int = 5_000_000
    """A large game's exact solution passes over the dense game, which cannot be broken off."""

    pricing_steps: int = 20_000_000
    """Branching with rows to spare gets about as long as an ILP solver needs, and then that takes over."""

    first_support: int = 12
    """The best tree against a prior on so many rows takes under a second, whatever the table."""

    haystack_answers: int = 3
    """A game over trees starts from the haystack search's first answers, which are greedy."""

    packing_nodes: int = 1500
    """How long branching on the largest packing goes on, in LPs, before an ILP solver takes over."""

    symmetry_edges: int = 2_000_000
    """The largest graph whose automorphisms are sought. Building it takes a second or two. 0 seeks none."""

    symmetry_patience: int = 2
    """After so many levels of branching with no symmetry, none is sought below. It seldom comes back."""

    symmetric_rows: int = 30
    """A maximum over fewer rows is done before their orbits could be found."""

    before_symmetry: int = 1
    """How many times the cost of finding a set's symmetries a tree's kernel gets first. Equal shares lose at
    most half.
    """

    counted_nodes: int = 300
    """For each thousand non-zeros, how long a proof by counting may be. It checks in a few LPs' time."""

    counted_size: int = 8
    """A proof against a cover this small counts at any length, if the LP is far below it."""

    proof_conflicts: int = 10_000
    """How long MaxSAT may seek the cores for a proof. The checker takes a millisecond or two for a
    conflict.
    """

    strong_branches: int = 6
    """How many columns a proof may try before it branches. A few LPs more save many steps."""

    first_width: int = 2
    """How many arms a node of a tree tries at first. A tree that exists is mostly among the first few."""

    adversary_cover_cells: int = 1_000_000
    """Up to here, a cover of what the commonest replies settle is worth trying as a bound on a tree."""
