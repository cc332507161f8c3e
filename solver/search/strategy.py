"""Every threshold that picks a method. None of them can change a value, only how soon it is proved.

Effort is counted in steps. One step is one operation of a kernel on a word or a cell, about a nanosecond or
two of machine code. Work in Python and in solvers is charged in the same unit, so runs that finish repeat
exactly.
"""

from dataclasses import dataclass
from fractions import Fraction

CALL = 1000
"""What one call of NumPy on a small array costs, in steps."""


@dataclass(frozen=True)
class Strategy:
    # All engines

    interpreted_steps: float = 1_200_000
    """Kernels are interpreted for about as long as numba takes to load. So neither choice loses over half."""

    cache_bytes: int = 400_000_000
    """What a search may remember. It keeps a process well under a gigabyte."""

    first_effort: int = 30_000_000
    """The first allowance of a test of one size or depth. It doubles, so it only has to be small."""

    model_nonzeros: int = 300_000
    """A larger LP starts from some rows and takes others when violated. PuLP needs a second to write this."""

    exact_model_nonzeros: int = 3_000_000
    """A larger model of costs or regrets would fill the memory long before it was solved."""

    quick_nonzeros: int = 20_000
    """An LP up to this size ends at once, so it needs neither a process of its own nor a way to stop it."""

    # Covers: the kinds of cover

    row_comparisons: int = 100_000_000
    """Past so many pairs of rows, their dominance takes seconds, and is left out."""

    listed_nonzeros: int = 30_000_000
    """Reductions and local search hold a cover as lists. Past this, those would take over a gigabyte."""

    large_columns: int = 1000
    """The LP of a wider, sparse cover takes seconds, so interior points solve it while local search runs."""

    sparse_degree: int = 20
    """A cover is sparse if it has fewer non-zeros than this for each row and column."""

    local_steps: int = 4
    """A cover is local if most columns are further apart than this, as on a map. A random one never is."""

    wide_gap: int = 2
    """From this far above the LP's bound, a solver that prunes by the LP has a long search."""

    # Covers: the stages

    skipped_stages: frozenset[str] = frozenset()
    """By their names in `engines/cover/stages.py`."""

    brief_conflicts: int = 5000
    """For MaxSAT in this process. That takes about a tenth of a second, well below loading numba."""
    brief_branching: int = 100_000
    """Tried on every cover: even interpreted, it costs less than starting a solver."""

    brief_local_search: int = 1_000_000
    """On every cover: interpreted, it costs about as much as a solver's start and root node."""

    local_steps_per_nonzero: int = 120
    """The brief local search gives up after so many steps for each non-zero, unless it has been gaining."""

    long_local_search: int = 40_000_000
    """Before a stage that can prove a cover least, but cannot find one."""

    branching_sets: int = 10**13
    """Branching is tried where there are at most so many sets of columns. Pruning leaves a millionth."""

    long_proof: int = 20_000_000_000
    """For each of branching, the frontier and orbits. If their test has misled, a solver takes over."""

    trial_share: float = 1 / 100
    """Of that, what each of those gets for a first try."""

    frontier_rows: int = 38
    """A local cover with a frontier no wider has at most a few million states on it."""

    orbit_size: int = 10
    """The mean orbit that repays branching on orbits. The few mirror images of a grid do not."""

    raced_local_search: int = 400_000_000
    """How much local search may end the race with a solver: about CBC's time on an easy cover."""

    plain_work: int = 200_000_000
    """Nodes × non-zeros of CBC without cuts. From a good cover that wins, unless the cover is local."""

    maxsat_row: float = 3
    """Rows this short propagate well as clauses, and their LP is weak."""

    local_maxsat_row: float = 5
    """On a local cover, cores stay small even with longer rows."""

    # Covers: panels

    sampled_cells: int = 4_000_000
    """A greedy panel picks each arm on a sample of the groups that are left, with so many cells."""

    compared_cells: int = 3_000_000_000
    """Rows × rows × arms. Up to here, comparing all pairs to find the hardest takes about a second."""

    first_groups: int = 2000
    """So many of the hardest mostly decide the cover, and it is solved far sooner than on all."""

    groups_in_a_turn: int = 300
    """With fewer there are many turns, and with more the cover grows for nothing."""

    listed_group_cells: int = 30_000_000
    """Past this, the easier half of the list is dropped."""

    # Covers: the proofs

    counted_nodes: int = 300
    """For each thousand non-zeros, how long a proof by counting may be. It checks in a few LPs' time."""

    counted_size: int = 8
    """A proof against a cover this small counts at any length, if the LP is weak."""

    weak_relaxation: float = 2 / 3
    """An LP whose value is a smaller share of what is to be proved will not close its branches."""

    dropped_share: float = 1 / 20
    """Ruling out columns by their weights is worth a step if it removes this share of them."""

    reduced_share: float = 1 / 10
    """Reductions have helped if they remove this share of the rows and columns."""

    proof_conflicts: int = 10_000
    """How long MaxSAT may seek the cores for a proof. The checker takes a millisecond or two a conflict."""

    strong_branches: int = 6
    """How many columns a proof may try before it branches. A few LPs more save many steps."""

    # Games

    tiny_game_cells: int = 144
    """Up to here, pivoting in whole numbers is quicker than starting a solver."""

    inner_game_nonzeros: int = 20_000
    """A larger game within a search, or a lopsided one, grows by best replies, since few of them matter."""

    first_strategies: int = 100
    """Such a game starts from so many rows and columns."""

    dense_cells_a_second: int = 5_000_000
    """A large game's exact solution passes over the dense game, which cannot be broken off."""

    pricing_steps: int = 20_000_000
    """Branching that may leave rows gets about as long as an ILP solver needs, and then that takes over."""

    guess_beam_width: int = 8
    """How many arms each node tries once greedy trees no longer help a game, before the best tree is sought.

    Working up to it through smaller widths takes longer, since their trees gain little.
    """

    haystack_answers: int = 3
    """A game over trees starts from the haystack search's first answers, which are greedy."""

    # Noise
    exact_noisy_steps: int = 30_000_000
    """What whole numbers get before doubles take over. That settles the games of a few pulls."""
    twin_cells: int = 10_000
    """Seeking twins compares the rows in pairs. On a larger table the bounds would not meet anyway."""
    rough_cells: int = 200_000
    """On a larger table, doubles are not tried. No learner that could be checked would serve all its rows."""
    rough_shares: tuple[float, ...] = (1 / 64, 1 / 16, 1 / 4, 1)
    """Of the memory and of a learner's nodes, for each round. The earlier rounds add a third to the last."""
    rough_turns: int = 100
    """Column generation in doubles stops after so many learners. A few for each row are usual."""
    informative_turns: int = 6
    """The same where learners only follow the information. Those are no best replies, so more gain little."""
    grid_rows: int = 5
    """A grid has a dimension for each row but one. With more, only a useless one would fit."""
    learner_nodes: int = 150_000
    learner_width: int = 1024
    """Joining two layers of a learner takes the square of this."""
    mixture_nodes: int = 500_000
    """A witness of this size has about 25 MB, and takes the checker some twenty seconds."""

    # The worst reference of mixture-dec

    ascent_rows: int = 150
    """With more rows than this, only the starts are tried. A step of the ascent takes their number cubed."""

    mixture_gap: Fraction = Fraction(1, 10_000)
    """The share of 2γ, or of the first upper bound if that is less, within which the bounds are left."""

    mixture_splits: int = 20_000
    """The witness then has some megabytes, and the gap falls only as a root of their number."""

    # Haystacks and trees

    small_haystack: int = 16
    """Below this value, the search on decided arms is used.

    Above, too many arms are tight. 0 turns it off.
    """

    arms_in_a_small_lp: int = 63
    """Its LP holds a set of arms in one word."""

    full_lps_at_first: int = 100_000_000
    """Before it, the search on all arms gets so many steps.

    That settles small tables without loading numba.
    """

    full_lp_share: float = 1 / 10
    """From then on, that search gets this share of the other's steps, in case it is the better one."""

    greedy_haystack_cells: int = 4_000_000
    """On a larger table, greedy sets take seconds, and have time for only a few rows."""

    packing_nodes: int = 1500
    """How long branching on the largest packing goes on, in LPs, before an ILP solver takes over."""

    nodes_before_a_tree: int = 4
    """Many searches for a haystack end sooner than a greedy tree could be built."""

    cells_before_a_tree: int = 2_000_000
    """Nodes × cells of a haystack's search: about a second. Then a good tree is sought, for its depth."""

    brief_tree_search: int = 200_000_000
    """How long that takes at most. A tree that exists is mostly found at once."""

    first_beam_width: int = 2
    """How many arms a node of a tree tries at first. A tree that exists is mostly among the first few."""

    last_beam_width: int = 32
    """Past this, all arms are tried. That costs little more, and only then does a failure prove anything."""

    adversary_cover_cells: int = 1_000_000
    """Up to here, a cover of what the commonest replies settle is worth trying as a bound on a tree."""

    recent_hard_sets: int = 1024
    """For each depth, how many a node of a key looks through. That takes about as long as its own work."""

    key_nodes: int = 200_000
    """Where parts overlap, a greedy key can grow exponentially. A larger one is given up."""

    # Hunts
    steps_on_few_arms: int = 50_000_000
    steps_on_few_rows: int = 4_000_000
    """Past these, an ordinary measure with its pruning is mostly quicker than those two kernels."""

    few_haystack_rows: int = 19
    """The kernel for few rows tries every subset of a haystack."""

    # Symmetry

    symmetry_edges: int = 2_000_000
    """The largest graph whose automorphisms are sought. Building it takes a second or two. 0 seeks none."""

    max_levels_without_symmetry: int = 2
    """After so many levels of branching with no symmetry, none is sought below. It seldom comes back."""

    symmetric_rows: int = 30
    """A maximum over fewer rows is done before their orbits could be found."""

    stabilised_arms: int = 50
    """With more orbits of arms than this, a group is small, and little of it outlasts the first pull."""

    before_symmetry: int = 1
    """A tree's kernel first gets so many times the symmetries' cost. Equal shares lose at most half."""
