"""Day-to-day changes of a panel, each series counted in its own days."""

from functools import cached_property

import numpy as np

from nncore.arrays import Floats, Ints, Mask
from nncore.inputs.smoothing import average
from nncore.panel import Panel

_LARGEST_SIGN_CHANGE = 0.5


class Changes:
    """Every array is flat, aligned with `panel.values`, and looks only backward."""

    def __init__(self, panel: Panel, relative: bool) -> None:
        self.panel = panel
        values, counts = panel.values, panel.counts
        before = np.roll(values, 1)
        before[panel.offsets[:-1]] = values[panel.offsets[:-1]]
        self.change: Floats = (_log_change(before, values) if relative else values - before).astype(
            np.float32
        )
        self._shape = len(panel), int(counts.max())
        self._cells: Mask | None = (
            None if counts.min() == counts.max() else np.arange(counts.max()) < counts[:, None]
        )
        self._sizes: dict[float, Floats] = {}

    def average(self, values: Floats, half_life: float) -> Floats:
        if self._cells is None:
            return average(values.reshape(self._shape), half_life).ravel()
        grid = np.zeros(self._shape, np.float32)
        grid[self._cells] = values
        return average(grid, half_life)[self._cells]

    def size(self, half_life: float) -> Floats:
        """Average absolute change."""
        if half_life not in self._sizes:
            self._sizes[half_life] = self.average(self._magnitude, half_life) + np.float32(1e-30)
        return self._sizes[half_life]

    @cached_property
    def _magnitude(self) -> Floats:
        return np.abs(self.change)

    @cached_property
    def scale(self) -> Floats:
        # The long average keeps the scale above zero through a spell without trades.
        return 0.48 * (self.size(8) + self.size(60)) + 0.04 * self.size(250)

    @property
    def scale_before(self) -> Floats:
        """The scale without the day's own change. It is never far under the scale with it."""
        before = np.roll(self.scale, 1)
        before[self.panel.offsets[:-1]] = 0
        return np.maximum(before, self.scale / 100)

    @cached_property
    def scaled(self) -> Floats:
        return self.change / self.scale

    def running_minimum(self, values: Floats) -> Floats:
        spans = map(self.panel.span, range(len(self.panel)))
        return np.concatenate([np.minimum.accumulate(values[span]) for span in spans])

    @cached_property
    def day(self) -> Ints:
        """Calendar days since the panel's first."""
        return np.asarray((self.panel.days - self.panel.days.min()).astype(np.intp))

    @cached_property
    def _series_by_day(self) -> Ints:
        return np.bincount(self.day).clip(1)

    def job_mean(self, values: Floats) -> Floats:
        """Over the series that have a value, for each `day`."""
        return (np.bincount(self.day, values) / self._series_by_day).astype(np.float32)

    def earlier(self, positions: Ints, series: Ints, steps: int) -> Ints:
        return np.maximum(positions - steps, self.panel.offsets[series])


def _log_change(before: Floats, after: Floats) -> Floats:
    positive = (before > 0) & (after > 0)
    if positive.all():
        return np.log(after / before)
    # A price at or under zero has no logarithm: such a move counts as merely very large.
    plain = (after - before) / (np.maximum(np.abs(before), np.abs(after)) + 1e-30)
    logged = np.log(np.where(positive, after, 1) / np.where(positive, before, 1))
    return np.where(positive, logged, plain.clip(-_LARGEST_SIGN_CHANGE, _LARGEST_SIGN_CHANGE))
