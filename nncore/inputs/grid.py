"""Flows on a grid of calendar days, split into level, weekday profile and miss."""

import numpy as np

from nncore.almanac import almanac
from nncore.arrays import Floats, Ints
from nncore.frame import compress
from nncore.inputs.smoothing import average, by_day, by_weekday, lagged, weekday_average
from nncore.panel import Panel
from nncore.knobs import K

# The square root stands between additive and multiplicative seasons, and allows zeros and negatives.
POWER = K.get("power", 0.5)
_OUTLIER = K.get("outlier", 3.0)


class FlowGrid:
    """Arrays are (series, days). Each cell depends on that day and earlier ones only."""

    def __init__(self, panel: Panel, last_day: int) -> None:
        self.first = int(panel.days.min())
        weeks = (max(last_day, int(panel.days.max())) - self.first) // 7 + 1
        self.facts = almanac(self.first, self.first + 7 * weeks - 1)
        self.shape = len(panel), 7 * weeks
        compressed = compress(panel.values, POWER)
        # Taking the first value off keeps float32 precise for large, steady series.
        self.base = compressed[panel.offsets[:-1]]
        cells = self.cells(panel.series, panel.days)
        self.seen, self.raw = np.zeros(self.shape, np.float32), np.zeros(self.shape, np.float32)
        self.seen.ravel()[cells] = 1
        self.raw.ravel()[cells] = compressed - self.base[panel.series]

        self.clean = self._without_outliers()
        rough = average(self.clean, 14, self.seen)
        self.profiles = {weeks: weekday_average(self.clean - rough, weeks, self.seen) for weeks in K.get("profiles", (2, 8, 30))}
        self.profile = (self.profiles[8] + self.profiles[30]) / 2
        self.adjusted = self.clean - self.profile
        slow = average(self.adjusted, 120, self.seen)
        self.levels = {days: average(self.adjusted, days, self.seen, slow) for days in (3, 10, 35)} | {120: slow}
        self.level = (self.levels[10] + self.levels[35]) / 2
        self.miss = (self.raw - lagged(self.level, 1) - lagged(self.profile, 7)) * self.seen
        self.error = np.abs(self.clean - lagged(self.level, 1) - lagged(self.profile, 7))
        self.scale = average(self.error, 90, self.seen) + 0.02 * average(np.abs(self.miss), 365, self.seen) + np.float32(1e-20)

    def cells(self, series: Ints, days: Ints) -> Ints:
        return series * np.int64(self.shape[1]) + (days - self.first)

    def _without_outliers(self) -> Floats:
        """Pull each value toward the median of its weekday over the last five weeks."""
        weekly, seen = by_weekday(self.raw), by_weekday(self.seen)
        position = np.arange(weekly.shape[-1])
        filled = np.take_along_axis(weekly, np.maximum.accumulate(position * (seen > 0), axis=-1), -1)
        a, b, c, d, e = (filled[..., (position - back).clip(0)] for back in range(5))
        low, high = np.maximum(np.minimum(a, b), np.minimum(c, d)), np.minimum(np.maximum(a, b), np.maximum(c, d))
        usual = by_day(np.maximum(np.minimum(low, high), np.minimum(np.maximum(low, high), e)))
        away = self.raw - usual
        reach = _OUTLIER * 2 * average(np.sqrt(np.abs(away)), 60, self.seen) ** 2
        return (usual + away.clip(-reach, reach)) * self.seen
