"""How much the checker accepts. The makers of proofs keep within the same limits."""

import math

BYTE_LIMIT = 10**9
"""The largest result file."""

CONTAINER_LIMIT = 10_000_000
"""The most lists and objects in one document. Each costs far more memory than its two brackets."""

STEP_LIMIT = 5_000_000
"""The most steps and cases in one proof, and the most clauses in its counters."""

RELATION_LIMIT = 32
"""The most results that borrow a bound from one another in turn."""

CUT_BIT_LIMIT = 200_000_000
"""In `fat-shattering`, the most for rows × arms × thresholds on an arm.

Each threshold has a bit for each row.
"""

DIFFERENCE_LIMIT = 5_000_000
"""In `epsilon-eluder`, the most for pairs of rows × arms."""

WORK_LIMIT = 50_000
"""The most passes over the table with which a definition is evaluated, by listing all its cases."""


def can_list_sets(arms: int, size: int, times: int = 1) -> bool:
    """Whether all sets of `size` arms can be tried, so many `times` over."""
    if not 0 <= size <= arms:
        return False
    if min(size, arms - size) > 20:  # The binomial coefficient is then huge, and slow to work out.
        return False
    return math.comb(arms, size) * times <= WORK_LIMIT


def can_list_trees(rows: int, arms: int, pulls: int) -> bool:
    """Whether each arm can be tried on each set of rows that fewer pulls can leave."""
    if pulls == 0:
        return True
    subsets = 2 ** min(rows, 64)
    histories = (arms * rows) ** min(pulls - 1, 64)
    return bool(arms * min(subsets, histories) <= WORK_LIMIT)


def can_list_noisy_trees(rows: int, arms: int, pulls: int) -> bool:
    """Whether each arm can be tried after each count of 0s and 1s on the arms."""
    if pulls > 100:
        return False
    counts = math.comb(pulls + 2 * arms, pulls)
    return rows * arms * counts <= 4 * WORK_LIMIT
