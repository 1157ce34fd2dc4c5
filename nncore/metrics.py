"""Measures of forecasts. `quantiles` is (rows, 13), at the levels of the forecast table."""

import numpy as np

from nncore.arrays import Floats, Mask
from nncore.table import LEVELS

_ONES = np.ones(len(LEVELS))  # a product sums short rows far quicker than `sum`
_MEAN_WEIGHTS = np.diff([0, *(LEVELS[1:] + LEVELS[:-1]) / 2, 1])


def pinball(actual: Floats, quantiles: Floats) -> Floats:
    """Each row's loss, averaged over the levels."""
    miss = actual[:, None] - quantiles
    return np.asarray((miss @ LEVELS - np.minimum(miss, 0) @ _ONES) / len(LEVELS))


def covered(actual: Floats, quantiles: Floats, share: float) -> Mask:
    """Whether each outcome lies in the central interval that should hold `share` of them."""
    low = int(np.abs(LEVELS - (1 - share) / 2).argmin())
    return (actual >= quantiles[:, low]) & (actual <= quantiles[:, -1 - low])


def mean_of(quantiles: Floats) -> Floats:
    return np.asarray(quantiles @ _MEAN_WEIGHTS)


def chance_above(values: Floats, quantiles: Floats) -> Floats:
    """Interpolated between the quantiles; half a percent is left beyond the outer ones."""
    passed = ((quantiles <= values[:, None]) @ _ONES).astype(np.int64)
    upper, rows = passed.clip(1, len(LEVELS) - 1), np.arange(len(values))
    low, high = quantiles[rows, upper - 1], quantiles[rows, upper]
    part = ((values - low) / np.where(high > low, high - low, 1)).clip(0, 1)
    below = LEVELS[upper - 1] + part * (LEVELS[upper] - LEVELS[upper - 1])
    return np.select([passed == 0, passed == len(LEVELS)], [0.995, 0.005], 1 - below)
