"""Flows on a grid of calendar days, split into level, weekday profile and miss."""

import numpy as np

from nncore.almanac import almanac
from nncore.arrays import Floats, Ints
from nncore.frame import compress
from nncore.inputs.smoothing import (
    average,
    by_day,
    by_weekday,
    held,
    median_of_five,
    shifted,
    weekday_average,
)
from nncore.panel import Panel
from nncore.rows import Rows

# The square root stands between additive and multiplicative seasons, and allows zeros and negatives.
POWER = 0.5
LEVEL_DAYS = (3, 10, 35, 120)
_OUTLIER = 4  # in units of the noise
_TINY = np.float32(1e-20)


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
        self.filled = by_day(held(by_weekday(self.raw), by_weekday(self.seen)))
        # A series' first week has no weekday to be compared with, so it hardly counts.
        self.age = np.arange(7 * weeks) - (panel.days[panel.offsets[:-1], None] - self.first)
        self.judged = judged = self.seen * np.where(self.age >= 7, np.float32(1), np.float32(0.02))
        self.noise = self._noise()
        clean = self._without_outliers()

        steady = by_day(held(by_weekday(clean), by_weekday(self.seen)))
        away = clean - sum(shifted(steady, back) for back in range(7)) / np.float32(7)
        self.profiles = {weeks: weekday_average(away, weeks, judged) for weeks in (2, 8, 30)}
        self.profile = (self.profiles[8] + self.profiles[30]) / 2
        self.adjusted = clean - self.profile
        slow = average(self.adjusted, LEVEL_DAYS[-1], judged)
        self.levels = {days: average(self.adjusted, days, judged, slow) for days in LEVEL_DAYS[:-1]}
        self.levels[LEVEL_DAYS[-1]] = slow
        self.level: Floats = np.mean(list(self.levels.values()), axis=0)
        expected = shifted(self.level, 1) + shifted(self.profile, 7)
        self.miss = (self.raw - expected) * self.seen
        self.error = np.abs(clean - expected)
        self.scale = average(self.error, 90, judged) + 0.02 * average(np.abs(self.miss), 365, judged) + _TINY

    def cells(self, series: Ints, days: Ints) -> Ints:
        return series * np.int64(self.shape[1]) + (days - self.first)

    def latest_weekday(self, rows: Rows, weekday_of: Ints | int) -> Ints:
        """Each row's latest cell, up to its origin, on the same weekday as `weekday_of`."""
        return self.cells(rows.series, np.maximum(rows.origin - (rows.origin - weekday_of) % 7, self.first))

    def _noise(self) -> Floats:
        """The usual miss of a day, judged so that neither a trend nor a few holidays inflate it."""
        weekly = self.raw - shifted(self.filled, 7)
        step = np.abs(weekly - shifted(held(weekly, self.seen), 1))
        usual = average(np.sqrt(step), 120, self.judged) ** 2 + 0.05 * average(step, 120, self.judged)
        return 0.6 * usual + _TINY

    def _without_outliers(self) -> Floats:
        """Medians follow a shift of level within three days, and ignore a shorter spike."""
        usual = median_of_five(*(shifted(self.filled, 7 * back) for back in range(5)))
        away = held(self.raw - usual, self.seen)
        usual += median_of_five(*(shifted(away, back) for back in range(5)))
        away = self.raw - usual
        oddness = np.minimum(np.abs(away), 1e3 * self.noise) / (_OUTLIER * self.noise)
        return np.asarray((usual + away / np.maximum(oddness, 1) ** 2) * self.seen)
