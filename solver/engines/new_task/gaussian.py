"""Expected improvement under a Gaussian prior whose mean and covariance are the known tasks'.

Wang, Kim and Kaelbling (2018) do so for the rewards. The same on normal scores ignores each task's scale.
"""

import math

import numpy as np
from scipy.linalg import solve_triangular
from scipy.special import ndtr, ndtri

from banditdim.instances.arrays import Floats, Ints

_NOISE = 0.1
"""The share of an arm's variance that is taken to be its own, and to say nothing about other arms."""
_SCALES = 15
_VAGUE = 100.0
"""The variance of a level that is unknown, in normal scores."""


class Prior:
    """`level` is a variance that all arms share, beyond that of the tasks."""

    def __init__(self, rows: Floats, shares: Floats, level: float = 0) -> None:
        self.means: Floats = shares @ rows
        self._deviations = (rows - self.means) * np.sqrt(shares)[:, None]
        self._level = level
        shared = np.einsum("ij,ij->j", self._deviations, self._deviations) + level
        about_row_means = self._deviations - self._deviations.mean(axis=1, keepdims=True)
        own = np.einsum("ij,ij->j", about_row_means, about_row_means)
        # An arm on which the tasks happen to agree may still surprise.
        self._noise = _NOISE * (own + 1e-3 * own.mean())
        self._noise += 1e-9 * shared + 1e-30  # The covariance stays positive definite when it is rounded.
        self.variances: Floats = shared + self._noise

    def covariances(self, arms: Ints) -> Floats:
        """A row for each of these arms, and a column for every arm."""
        covariances: Floats = self._deviations[:, arms].T @ self._deviations + self._level
        covariances[np.arange(len(arms)), arms] += self._noise[arms]
        return covariances


class Posterior:
    """What is known of the other arms once the `pulled` ones are, by a Cholesky factor of the covariance."""

    def __init__(self, prior: Prior, pulled: Ints) -> None:
        self._prior = prior
        self._pulled = pulled
        covariances = prior.covariances(pulled)
        self._factor = np.linalg.cholesky(covariances[:, pulled])
        self._loadings: Floats = solve_triangular(self._factor, covariances, lower=True)
        self.variances: Floats = prior.variances - (self._loadings**2).sum(axis=0)

    def surprises(self, seen: Floats) -> Floats:
        """Each row of values on the pulled arms, as independent standard normal deviates."""
        residuals = seen - self._prior.means[self._pulled]
        return np.asarray(solve_triangular(self._factor, residuals.T, lower=True).T)

    def means(self, surprises: Floats) -> Floats:
        return self._prior.means + surprises @ self._loadings[: len(self._pulled)]

    def expect(self, arm: int) -> None:
        """The arm is believed to show its mean. So no mean moves, but the arms that are like it get surer."""
        covariances = self._prior.covariances(np.array([arm]))[0] - self._loadings[:, arm] @ self._loadings
        loadings = covariances / math.sqrt(covariances[arm])
        self._loadings = np.vstack([self._loadings, loadings])
        self.variances = self.variances - loadings**2


class Forecast:
    """A mixture of Gaussians that share a covariance. Each has a row of `means`, and one of the `weights`."""

    def __init__(self, posterior: Posterior, means: Floats, weights: Floats) -> None:
        self.expect = posterior.expect
        self._posterior = posterior
        self._means = means
        self._weights = weights

    def gains(self, taken: Ints) -> Floats:
        """Each arm's expected improvement on the best that is taken, as a share of the largest."""
        spreads = np.sqrt(self._posterior.variances.clip(1e-30))
        best = self._means[:, taken].max(axis=1, keepdims=True)
        leads = ((self._means - best) / spreads).clip(-1e6, 1e6)
        densities = np.exp(-(leads**2) / 2) / math.sqrt(2 * math.pi)
        improvements = spreads * (leads * ndtr(leads) + densities)
        gains: Floats = self._weights @ improvements.clip(0)
        gains[taken] = 0
        return gains / (gains.max() or 1)


class OnRewards:
    def __init__(self, rewards: Floats, shares: Floats) -> None:
        self._prior = Prior(rewards, shares)

    def given(self, pulled: Ints, seen: Floats) -> Forecast:
        posterior = Posterior(self._prior, pulled)
        means = posterior.means(posterior.surprises(seen[None, :]))
        return Forecast(posterior, means, np.ones(1))


class OnNormalScores:
    """The new task is taken to be an unknown level, plus an unknown scale times its normal scores."""

    def __init__(self, rewards: Floats, shares: Floats) -> None:
        self._prior = Prior(_normal_scores(rewards), shares, _VAGUE)
        spreads = rewards.std(axis=1)
        is_flat = spreads < 1e-15
        spreads = np.ones(1) if is_flat.all() else spreads[~is_flat]
        self._scales = np.quantile(spreads, (np.arange(_SCALES) + 0.5) / _SCALES)

    def given(self, pulled: Ints, seen: Floats) -> Forecast:
        """It averages over the scales of the known tasks, by their likelihoods."""
        posterior = Posterior(self._prior, pulled)
        surprises = posterior.surprises((seen - seen.mean()) / self._scales[:, None])
        # The level takes up one of the pulls.
        log_likelihoods = -(surprises**2).sum(axis=1) / 2 - (len(pulled) - 1) * np.log(self._scales)
        likelihoods = np.exp(log_likelihoods - log_likelihoods.max())
        # The scale turns an improvement in scores back into rewards.
        return Forecast(posterior, posterior.means(surprises), likelihoods * self._scales)


def _normal_scores(rewards: Floats) -> Floats:
    """Φ⁻¹(rank / (arms + 1)) within each row. Equal rewards share the mean of their ranks."""
    ranks = np.empty(rewards.shape)
    for own, row in zip(ranks, rewards, strict=True):
        _, places, counts = np.unique(row, return_inverse=True, return_counts=True)
        own[:] = (counts.cumsum() - (counts - 1) / 2)[places]
    return np.asarray(ndtri(ranks / (rewards.shape[1] + 1)))
