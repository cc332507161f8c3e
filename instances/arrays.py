"""Names for the array types that the packages pass around."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Bools: TypeAlias = NDArray[np.bool_]
Ints: TypeAlias = NDArray[np.signedinteger[Any]]
Floats: TypeAlias = NDArray[np.float64]
Whole: TypeAlias = NDArray[Any]
"""Exact whole numbers: booleans, machine integers, or Python integers in an object array."""
