"""Forecasting as classification: the target's range is cut into classes, and the net weighs them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nncore.arrays import Floats, Ints

# Dense in the tails, out to one in a hundred thousand.
_GRID_LEVELS = 1 / (1 + np.exp(-np.linspace(-11.5, 11.5, 231)))
_TAIL_VALUES = 8
_LABEL_SPREAD = 0.15


@dataclass(frozen=True, eq=False)
class Classes:
    """`bounds` are cumulative shares from 0 to 1. Within a class, values lie as they did in the sample."""

    bounds: Floats
    curve: Floats  # the sample's quantiles at the grid levels

    @classmethod
    def of(cls, target: Floats, bounds: Floats) -> "Classes":
        return cls(bounds, quantile_curve(target))

    def blended(self, shape: Callable[[Floats], Floats], own_share: float) -> "Classes":
        """With values part of the way to those of the quantile function `shape`."""
        return Classes(self.bounds, own_share * self.curve + (1 - own_share) * shape(_GRID_LEVELS))

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @property
    def shares(self) -> Floats:
        return np.diff(self.bounds)

    @property
    def edges(self) -> Floats:
        return self.value_at(self.bounds)

    def value_at(self, levels: Floats) -> Floats:
        return np.interp(levels, _GRID_LEVELS, self.curve)

    def labels(self, target: Floats) -> Ints:
        return np.searchsorted(self.edges[1:-1], target)

    def soft_targets(self) -> Floats:
        """Row k is class k's training target. Neighbours swap equal weight, so no class's share changes."""
        swapped = _LABEL_SPREAD * np.minimum(self.shares[1:], self.shares[:-1])
        joint = np.diag(swapped, 1) + np.diag(swapped, -1)
        joint += np.diag(self.shares - joint.sum(axis=1))
        return joint / self.shares[:, None]

    def quantiles(self, probabilities: Floats, levels: Floats) -> Floats:
        """(rows, levels) of the target, from (rows, classes)."""
        count = len(probabilities)
        below = np.zeros((count, len(self) + 1))
        np.cumsum(probabilities, axis=1, out=below[:, 1:])
        # Laid end to end, all rows' cumulative curves make one rising curve: one interpolation serves all.
        starts = 2.0 * np.arange(count)[:, None]
        shares = np.interp(levels + starts, (below + starts).ravel(), np.tile(self.bounds, count))
        return self.value_at(shares)


def quantile_curve(target: Floats) -> Floats:
    """Sample quantiles, continued past the sample's last few values by exponential tails."""
    ordered = np.sort(target).astype(np.float64)
    count = len(ordered)
    curve = np.interp(_GRID_LEVELS, (np.arange(count) + 0.5) / count, ordered)
    tail = min(_TAIL_VALUES, count // 4)
    for side, values, distance in ((-1, ordered, _GRID_LEVELS), (1, ordered[::-1], 1 - _GRID_LEVELS)):
        start, excess = (tail + 0.5) / count, np.abs(values[: 2 * tail + 1] - values[2 * tail]).mean()
        beyond = distance < start
        curve[beyond] = values[tail] + side * excess * np.log(start / distance[beyond])
    return np.asarray(curve)
