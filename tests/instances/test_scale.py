import math

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from banditdim.instances.table.scale import MISSING, ranked

NEIGHBOURS = st.builds(
    lambda centre, steps: centre + steps * math.ulp(centre),
    st.sampled_from([-1.0, 0.0, 0.3]),
    st.integers(-9, 9),
)


@given(st.lists(NEIGHBOURS | st.floats(allow_infinity=False) | st.just(-math.nan), min_size=1, max_size=60))
def test_a_rank_counts_the_distinct_values_below_even_if_only_their_last_bits_differ(cells):
    values = sorted({cell for cell in cells if not math.isnan(cell)})
    ranks, scale = ranked(np.array(cells))
    assert scale.doubles.tolist() == values
    assert ranks.tolist() == [MISSING if math.isnan(cell) else values.index(cell) for cell in cells]
