"""Estimates for the cells that were never run: a task's level, an arm's effect, and a low-rank remainder."""

import numpy as np

from banditdim.instances.arrays import Bools, Floats

_SWEEPS = 20
_RANK = 10
_SHRINKAGE = 1 / 4
"""As a share of the largest singular value that the known cells have alone."""


def completed(rewards: Floats, is_unknown: Bools) -> Floats:
    """Each task needs at least one known cell."""
    if not is_unknown.any():
        return rewards
    estimates = _row_and_column_effects(rewards, is_unknown)
    estimates += _soft_impute(np.where(is_unknown, 0, rewards - estimates), is_unknown)
    return np.where(is_unknown, estimates, rewards)


def _row_and_column_effects(rewards: Floats, is_unknown: Bools) -> Floats:
    """By backfitting.

    An arm counts as having one more run with no effect. So a single lucky run does not make it the favourite,
    and an arm that was never run is an average one.
    """
    weights = (~is_unknown).astype(np.float64)
    known = rewards * weights
    task_sums = known.sum(axis=1)
    arm_sums = known.sum(axis=0)
    task_runs = weights.sum(axis=1)
    arm_runs = weights.sum(axis=0)
    effects = np.zeros(len(arm_runs))
    for _ in range(_SWEEPS):
        levels = (task_sums - weights @ effects) / task_runs
        effects = (arm_sums - levels @ weights) / (arm_runs + 1)
    return np.asarray(levels[:, None] + effects)


def _soft_impute(residuals: Floats, is_unknown: Bools) -> Floats:
    """Fill in the unknown cells from a decomposition whose singular values are shrunk, and repeat.

    It overwrites the `residuals`.
    """
    right = np.random.RandomState(0).standard_normal((_RANK, residuals.shape[1]))
    for _ in range(_SWEEPS):
        _, values, right = _leading_part(residuals, right)
    shrinkage = _SHRINKAGE * values[0]
    for _ in range(_SWEEPS):
        # A task's level is not shrunk. It is fitted again, as it depends on which of its cells are known.
        levels = residuals.mean(axis=1, keepdims=True)
        left, values, right = _leading_part(residuals - levels, right)
        estimates: Floats = levels + (left * (values - shrinkage).clip(0)) @ right
        np.copyto(residuals, estimates, where=is_unknown)
    return estimates


def _leading_part(matrix: Floats, right: Floats) -> tuple[Floats, Floats, Floats]:
    """One step of subspace iteration towards the leading singular vectors, from a guess at the right ones."""
    basis = np.linalg.qr(matrix @ right.T).Q
    rotation, values, right = np.linalg.svd(basis.T @ matrix, full_matrices=False)
    return basis @ rotation, values, right
