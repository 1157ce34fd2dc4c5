"""One generated panel's shape, and the draws that all of its parts use."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d
from scipy.signal import lfilter

from nncore.arrays import Floats

_BURN_IN = 600

Draw = Callable[[int], Floats]  # so many series of unit size, (series, days)


class Dice:
    """A panel's parts are logarithms, (series, days), sized against the daily `noise`."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng
        self.count = int(rng.choice([1, 1, 2, 4, 6, 10]))
        first = pd.Timestamp("2000-01-01") + pd.Timedelta(days=int(rng.integers(6000)))
        self.days = pd.date_range(first, periods=int(self.between(450, 3000)))
        self.shape = self.count, len(self.days)
        self.weekday = self.days.day_of_week.to_numpy()
        self.day_of_year = self.days.day_of_year.to_numpy() - 1
        self.is_count = self.happens(0.4)
        self.noise = self.between(0.04, 0.45) if self.is_count else self.between(0.01, 0.3)
        self.variety = self.between(0.5, 2.5)
        self._shared = rng.random() ** 0.6

    def happens(self, chance: float) -> bool:
        return self.rng.random() < chance

    def sign(self, chance_of_plus: float = 0.5) -> int:
        return 1 if self.happens(chance_of_plus) else -1

    def between(self, low: float, high: float) -> float:
        """Evenly on a log scale."""
        return float(low * (high / low) ** self.rng.random())

    def each(self, power: float = 1) -> Floats:
        """A factor for each series."""
        return np.exp(power * self.rng.uniform(-0.5, 0.5, (self.count, 1)))

    def size(self, low: float, high: float, most: float = np.inf) -> Floats:
        return min(self.noise * self.between(low, high), most) * self.each(self.variety)

    def mixed(self, draw: Draw, share: float = 1) -> Floats:
        """Partly common to the series, partly each one's own."""
        share *= self._shared
        return np.asarray(share**0.5 * draw(1) + (1 - share) ** 0.5 * draw(self.count))

    def wander(self, shortest: float, longest: float, tails: float = 30) -> Draw:
        """An autoregression with a memory of so many days."""
        keep, length = np.exp(-1 / self.between(shortest, longest)), len(self.days) + _BURN_IN

        def draw(count: int) -> Floats:
            shocks = self.rng.standard_t(tails, (count, length))
            return np.asarray(lfilter([(1 - keep**2) ** 0.5], [1, -keep], shocks)[:, _BURN_IN:])

        return draw

    def yearly(self, narrowest: float, widest: float) -> Draw:
        width = self.between(narrowest, widest)

        def draw(count: int) -> Floats:
            curve = gaussian_filter1d(self.rng.normal(size=(count, 366)), width, mode="wrap")
            curve -= curve.mean(axis=1, keepdims=True)
            return np.asarray((curve / curve.std(axis=1, keepdims=True))[:, self.day_of_year])

        return draw
