"""Leaving out functions and arms by name."""

from collections.abc import Sequence

import numpy as np

from banditdim.instances.arrays import Bools
from banditdim.instances.errors import InputError, unknown
from banditdim.instances.messages import Message, Option
from banditdim.instances.names import as_among, composed


def names_where(names: Sequence[str], is_kept: Bools) -> tuple[str, ...]:
    if is_kept.all():
        return tuple(names)
    return tuple(names[place] for place in np.flatnonzero(is_kept).tolist())


def kept_names(names: Sequence[str], excluded: Sequence[str], kind: str) -> Bools:
    """Which of the names of functions or arms are not excluded. A name may stand many times."""
    if not excluded:
        return np.ones(len(names), dtype=bool)
    option = Option(f"exclude_{kind}")
    for name in excluded:
        if as_among(name, names) not in names:
            raise unknown(Message(option, " name"), name, dict.fromkeys(names))
    dropped = {composed(name) for name in excluded}
    is_kept = np.array([composed(name) not in dropped for name in names])
    if not is_kept.any():
        raise InputError(option, f" leaves no {kind}s.")
    return is_kept
