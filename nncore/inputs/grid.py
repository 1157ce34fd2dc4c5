"""Flows on a grid of calendar days, split into level, weekday profile and miss."""

import numpy as np

from nncore.almanac import almanac
from nncore.arrays import Floats, Ints
from nncore.frame import compress
from nncore.inputs.smoothing import average, by_day, by_weekday, held, lagged, median_of_five, shifted, weekday_average
from nncore.panel import Panel
from nncore.knobs import K

# The square root stands between additive and multiplicative seasons, and allows zeros and negatives.
POWER = K.get("power", 0.5)
_OUTLIER = K.get("outlier", 4.0)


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
        seen, raw = self.seen, self.raw
        self.filled = by_day(held(by_weekday(raw), by_weekday(seen)))
        self.judged = judged = seen * np.where(lagged(seen.cumsum(axis=1), 7) > 0, np.float32(1), np.float32(0.02))

        weekly = by_weekday(self.filled)
        usual = by_day(median_of_five(*(shifted(weekly, back) for back in range(5))))
        away = held(raw - usual, seen)
        moved = median_of_five(*(shifted(away, back) for back in range(5)))
        usual = usual + moved * K.get("follow", 1)
        away = raw - usual
        step = np.abs(raw - shifted(self.filled, 7) - shifted(held(raw - shifted(self.filled, 7), seen), 1))
        self.noise = (average(np.sqrt(step), 120, judged) ** 2 + 0.05 * average(step, 120, judged)) * np.float32(0.6) + np.float32(1e-20)
        odd = np.minimum(np.abs(away) / (_OUTLIER * self.noise), 1e3)
        self.clean = (usual + away / np.maximum(odd, 1) ** K.get("redescend", 2)) * seen

        rough = average(self.clean, 14, seen)
        week = np.cumsum(self.clean, axis=1, dtype=np.float64); count = np.cumsum(seen, axis=1)
        if K.get("boxrough", 1):
            c = by_day(held(by_weekday(self.clean), by_weekday(seen)))
            rough = sum(shifted(c, b) for b in range(7)) / 7
        self.profiles = {weeks: weekday_average(self.clean - rough, weeks, judged) for weeks in (2, 8, 30)}
        self.profile = (self.profiles[8] + self.profiles[30]) / 2
        self.adjusted = self.clean - self.profile
        slow = average(self.adjusted, 120, judged)
        self.levels = {days: average(self.adjusted, days, judged, slow) for days in (3, 10, 35)} | {120: slow}
        errors = [average(np.abs(self.adjusted - shifted(v, K.get("lag", 10))), 180, judged) + 1e-20 for v in self.levels.values()]
        least = np.minimum.reduce(errors)
        weights = [(least / e).clip(0.1) ** K.get("sharp", 12) for e in errors]
        total = sum(weights)
        self.weights = {days: w / total for days, w in zip(self.levels, weights)}
        self.level = sum(self.weights[days] * v for days, v in self.levels.items())
        self.miss = (raw - shifted(self.level, 1) - shifted(self.profile, 7)) * seen
        self.error = np.abs(self.clean - shifted(self.level, 1) - shifted(self.profile, 7))
        self.scale = average(self.error, 90, judged) + 0.02 * average(np.abs(self.miss), 365, judged) + np.float32(1e-20)

    def cells(self, series: Ints, days: Ints) -> Ints:
        return series * np.int64(self.shape[1]) + (days - self.first)
