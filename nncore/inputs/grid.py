"""Flows on a grid of calendar days, split into level, weekday profile and miss."""

import numpy as np

from nncore.almanac import almanac
from nncore.arrays import Floats
from nncore.frame import compress
from nncore.inputs.smoothing import Averager, average, held, median_of_five, shifted, weekday_average
from nncore.panel import Panel

# The square root stands between additive and multiplicative seasons, and allows zeros and negatives.
POWER = 0.5
LEVEL_DAYS = (3, 10, 35, 120)
_OUTLIER = 4  # in units of the noise
_RARE = 0.4  # a share of zeros beyond that of closed weekends and holidays
_TINY = np.float32(1e-20)


def mean_of_levels(averages: dict[int, Floats]) -> Floats:
    return np.asarray(sum(averages.values()) / np.float32(len(averages)))


class FlowGrid:
    """Arrays are (series, days). Each cell depends on that day and earlier ones only.

    Where all series have the same days, `seen`, `judged` and `age` have one row: see `View.on`.
    """

    def __init__(self, panel: Panel, last_day: int, formulas: int) -> None:
        self.first = int(panel.days.min())
        weeks = (max(last_day, int(panel.days.max())) - self.first) // 7 + 1
        self.facts = almanac(self.first, self.first + 7 * weeks - 1)
        self.shape = len(panel), 7 * weeks
        compressed = compress(panel.values, POWER)
        # Taking the first value off keeps float32 precise for large, steady series.
        self.base = compressed[panel.offsets[:-1]]
        self.cells = cells = panel.series * np.int64(self.shape[1]) + (panel.days - self.first)
        self.seen, self.raw = np.zeros(self.shape, np.float32), np.zeros(self.shape, np.float32)
        self.seen.ravel()[cells] = 1
        self.raw.ravel()[cells] = compressed - self.base[panel.series]
        self.series_seen = self.seen.sum(axis=0)
        if (self.seen == self.seen[0]).all():
            self.seen = self.seen[:1]
        starts = panel.days[panel.offsets[: len(self.seen)], None] - self.first
        self.age = np.arange(7 * weeks, dtype=np.float32) - starts.astype(np.float32)
        self.filled = held(self.raw, self.seen, 7)
        # A series' first week has no weekday to be compared with, so it hardly counts.
        self.judged = judged = self.seen * np.where(self.age >= 7, np.float32(1), np.float32(0.02))
        self.average = Averager(judged)
        self.is_zero = (self.raw == -self.base[:, None].astype(np.float32)) * self.seen
        least = self._rare_sale() if formulas > 1 else 0
        self.noise = self._noise() + least
        self.clean = clean = self._without_outliers()

        steady = held(clean, self.seen, 7)
        away = clean - sum(shifted(steady, back) for back in range(7)) / np.float32(7)
        self.profiles = {weeks: weekday_average(away, weeks, judged) for weeks in (2, 8, 30)}
        self.profile = (self.profiles[8] + self.profiles[30]) / 2
        self.adjusted = clean - self.profile
        slow = self.average(self.adjusted, LEVEL_DAYS[-1])
        self.levels = {days: self.average(self.adjusted, days, slow) for days in LEVEL_DAYS[:-1]}
        self.levels[LEVEL_DAYS[-1]] = slow
        self.level = mean_of_levels(self.levels)
        expected = shifted(self.level, 1) + shifted(self.profile, 7)
        self.miss = (self.raw - expected) * self.seen
        self.error = np.abs(clean - expected)
        self.scale = (
            self.average(self.error, 90) + 0.02 * self.average(np.abs(self.miss), 365) + _TINY + least
        )
        self.away = {days: self.scaled(level - self.level) for days, level in self.levels.items()}

    def scaled(self, values: Floats, reach: float = 6) -> Floats:
        return (values / self.scale).clip(-reach, reach)

    def zero_share(self, half_life: float) -> Floats:
        return average(self.is_zero, half_life, self.seen) if self.is_zero.any() else self.is_zero

    def _rare_sale(self) -> Floats | int:
        """Where most days are zero, the scale is that of a sale: a sale is then no outlier."""
        rarity = self.zero_share(60) - _RARE
        if rarity.max() <= 0:
            return 0
        size = np.abs(self.raw + self.base[:, None].astype(np.float32))
        return np.asarray(rarity.clip(0) * 0.5 * average(size, 180, self.seen * (1 - self.is_zero)))

    def _noise(self) -> Floats:
        """The usual miss of a day, judged so that neither a trend nor a few holidays inflate it."""
        weekly = self.raw - shifted(self.filled, 7)
        step = np.abs(weekly - shifted(held(weekly, self.seen), 1))
        usual = self.average(np.sqrt(step), 120) ** 2 + 0.05 * self.average(step, 120)
        return 0.6 * usual + _TINY

    def _without_outliers(self) -> Floats:
        """Medians follow a shift of level within three days, and ignore a shorter spike."""
        usual = median_of_five(*(shifted(self.filled, 7 * back) for back in range(5)))
        away = held(self.raw - usual, self.seen)
        usual += median_of_five(*(shifted(away, back) for back in range(5)))
        away = self.raw - usual
        oddness = np.minimum(np.abs(away), 1e3 * self.noise) / (_OUTLIER * self.noise)
        return np.asarray((usual + away / np.maximum(oddness, 1) ** 2) * self.seen)
