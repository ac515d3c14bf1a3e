"""The effective sample size of a series, as PhyloNet defines it."""

from collections.abc import Iterable

import numpy as np

_LAGS = 2000


class EffectiveSize:
    """Follows a growing series, at a cost per value that does not grow.

    Autocovariances are summed in pairs of lags, up to the first negative pair.
    """

    def __init__(self, values: Iterable[float] = ()) -> None:
        self._count = 0
        self._origin = 0.0  # the first value, taken off all of them to keep their digits
        self._total = 0.0
        self._latest = np.zeros(_LAGS)  # newest first
        self._first_sums = np.zeros(_LAGS)  # at k, of the first k values
        self._products = np.zeros(_LAGS)  # at k, of the pairs that lie k apart
        for value in values:
            self.add(value)

    def add(self, value: float) -> None:
        if self._count == 0:
            self._origin = value
        if self._count < _LAGS:
            self._first_sums[self._count] = self._total
        value -= self._origin
        self._count += 1
        self._total += value
        self._latest[1:] = self._latest[:-1]
        self._latest[0] = value
        self._products += value * self._latest

    def size(self) -> float:
        """0 without values, and 1 if they are all the same."""
        count, lags = self._count, min(self._count, _LAGS)
        if self._products[0] == 0:
            return float(min(count, 1))
        mean, latest = self._total / count, self._latest[:lags]
        paired = 2 * self._total - self._first_sums[:lags] - (latest.cumsum() - latest)
        covariances = (self._products[:lags] - mean * paired) / (count - np.arange(lags)) + mean**2
        pairs = covariances[1:-1:2] + covariances[2::2]
        kept = pairs[np.minimum.accumulate(pairs) > 0].sum()
        return float(count * covariances[0] / (covariances[0] + 2 * kept))
