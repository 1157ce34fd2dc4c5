"""Is a mean gain more than luck? Series move together and forecasts overlap, so days are the evidence."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit

from nncore.arrays import Floats, Ints


@dataclass(frozen=True)
class Gain:
    mean: float
    margin: float  # half the width of the 90% confidence interval
    p_value: float  # one-sided, for "no gain"


def mean_gain(gains: Floats, days: Ints, horizon: int) -> Gain:
    """A Diebold-Mariano test, with the equal-weighted cosine variance of Lazarus and others (2018)."""
    if not len(gains):
        return Gain(0.0, 0.0, 1.0)
    _, day = np.unique(days, return_inverse=True)
    mean = float(gains.mean())
    daily = np.bincount(day, gains - mean) / (len(gains) / (day.max() + 1))
    count = len(daily)
    terms = min(max(int(min(0.4 * count ** (2 / 3), 2 * count / horizon)), 3), count - 1)
    if terms < 1:
        return Gain(mean, abs(mean), 1.0)
    cosines = np.cos(np.pi * np.arange(1, terms + 1)[:, None] * (np.arange(count) + 0.5) / count)
    error = float(np.sqrt(2 * np.mean((cosines @ daily) ** 2)) / count) + 1e-12
    return Gain(mean, float(stdtrit(terms, 0.95)) * error, float(stdtr(terms, -mean / error)))
