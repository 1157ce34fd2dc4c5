"""Generated panels of daily flows, as varied as real ones, to train the starting net."""

from collections.abc import Callable

import holidays
import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d
from scipy.signal import lfilter

from nncore.arrays import Floats

_COUNTRIES = ("AU", "BR", "CA", "DE", "ES", "FR", "GB", "GR", "IT", "JP", "MX", "NL", "PL", "PT", "SE", "US")
_OWN_DAYS = {1225: 0.8, 101: 0.7, 1224: 0.4, 1231: 0.4}  # dates unlike any Sunday, with the chance of that
_BURN_IN = 600

Draw = Callable[[int], Floats]  # so many series of unit size, (series, days)


def made_flows(rng: np.random.Generator) -> pd.DataFrame:
    """A wide frame, with NaN where a day has no value."""
    return _Maker(rng).panel()


class _Maker:
    """The parts are logarithms, (series, days), sized against the daily `noise`."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng
        self.count = int(rng.choice([1, 1, 2, 4, 6, 10]))
        first = pd.Timestamp("2000-01-01") + pd.Timedelta(days=int(rng.integers(6000)))
        self.days = pd.date_range(first, periods=int(self.between(450, 2400)))
        self.weekday = self.days.day_of_week.to_numpy()
        self.day_of_year = self.days.day_of_year.to_numpy() - 1
        self.shared = rng.random() ** 0.6
        self.noise = self.between(0.015, 0.3)

    def panel(self) -> pd.DataFrame:
        profile = self.weekday_profile()
        parts = self.level() + self.season() + self.week(profile) + self.scatter(profile) + self.shocks()
        values = self.in_units(parts - parts.mean(axis=1, keepdims=True))
        return self.with_gaps(pd.DataFrame(values.T, self.days).add_prefix("flow "))

    def level(self) -> Floats:
        rng, length = self.rng, len(self.days)
        level = self.mixed(self.wander(100, 1500, tails=4)) * self.size(0.15, 4)
        level += self.mixed(self.wander(4, 50, tails=6)) * self.size(0.08, 1.1)
        if self.happens(0.5):
            slope = self.mixed(lambda count: rng.normal(size=(count, 1))) * self.size(0.2, 3, most=0.3)
            level += slope * np.arange(length) / 365
        if self.happens(0.35):
            rate = 1 / self.between(150, 900)
            steps = self.mixed(
                lambda count: rng.normal(size=(count, length)) * (rng.random((count, length)) < rate), 0.5
            )
            level += steps.cumsum(axis=1) * self.size(1, 6, most=0.5)
        return level

    def season(self) -> Floats:
        """Yearly and monthly. The yearly one comes a little early or late, and stronger or weaker."""
        rng, length = self.rng, len(self.days)
        season = np.zeros((self.count, length))
        if self.happens(0.8):
            season += self.mixed(self.yearly(18, 60)) * self.size(0.2, 5, most=0.5)
        if self.happens(0.4):
            season += self.mixed(self.yearly(3, 10)) * self.size(0.1, 1.5, most=0.2)
        for _ in range(rng.integers(1, 3) * self.happens(0.35)):  # a peak season or a vacation
            away = np.abs((self.day_of_year - rng.integers(366) + 183) % 366 - 183) / self.between(6, 35)
            season += (
                np.exp(-(away ** rng.uniform(1.5, 4))) * rng.choice([-1, 1]) * self.size(1, 10, most=0.6)
            )
        delay = (self.wander(150, 150)(1)[0] * self.between(1, 14)).astype(int)
        season = season.take(np.arange(length) + delay, axis=1, mode="clip")
        season *= 1 + self.between(0.05, 0.45) * self.mixed(self.wander(200, 200))
        if self.happens(0.25):
            turns = self.days.day.to_numpy() / 30.5 * rng.choice([1, 1, 2]) - rng.random()
            season += np.cos(2 * np.pi * turns) * self.size(0.2, 1.5)
        return season

    def weekday_profile(self) -> Floats:
        """(series, 7)"""
        rng = self.rng
        weekend = np.array([0, 0, 0, 0, 0, -rng.uniform(0.5, 1), -1]) * (1 if self.happens(0.85) else -0.5)
        common = weekend if self.happens(0.55) else 0.4 * rng.normal(size=7)
        strength = self.between(0.1, 1.1) if self.happens(0.8) else self.between(0.01, 0.1)
        return (common + rng.normal(size=(self.count, 7)) * self.between(0.03, 0.25)) * strength * self.each()

    def week(self, profile: Floats) -> Floats:
        week = profile[:, self.weekday]
        if self.happens(0.75):
            off = self.days_off()
            week += off * (profile[:, [6]] - week - self.between(0.01, 0.3) * self.happens(0.5))
            date = (self.days.month * 100 + self.days.day).to_numpy()
            for own, chance in _OWN_DAYS.items():
                week += (date == own) * self.happens(chance) * self.rng.normal(-0.35, 0.35) * self.each()
        drift = self.between(0.02, 0.25) * self.mixed(self.wander(30, 400))
        by_season = self.rng.uniform(-0.25, 0.25) * self.happens(0.5) * self.yearly(30, 30)(1)
        return week * (1 + drift + by_season)

    def days_off(self) -> Floats:
        """How far each day is like a Sunday: a real country's holidays, their bridges, and the year's end."""
        uniform, years = self.rng.uniform, range(self.days[0].year, self.days[-1].year + 1)
        public = holidays.country_holidays(str(self.rng.choice(_COUNTRIES)), years=years)
        kept = {name: 1 if self.happens(0.75) else uniform(0, 0.6) for name in sorted(set(public.values()))}
        shares = pd.Series({pd.Timestamp(day): kept[name] for day, name in public.items()}, dtype=float)
        off = shares.reindex(self.days, fill_value=0).to_numpy() * uniform(0.7, 1.15)
        after = np.roll(off, 1) * np.where(self.weekday == 4, uniform(0, 0.6), uniform(0, 0.12))
        before = np.roll(off, -1) * np.where(self.weekday == 0, uniform(0, 0.5), uniform(0, 0.12))
        year_end = ((self.day_of_year >= 357) | (self.day_of_year <= 1)) * uniform(0, 0.6)
        return np.asarray(np.max([off, after, before, year_end], axis=0))

    def scatter(self, profile: Floats) -> Floats:
        rng = self.rng
        by_weekday = rng.normal(size=7) * rng.uniform(0, 0.2) - profile.mean(axis=0) * rng.random()
        size = np.exp(self.mixed(self.wander(10, 200)) * self.between(0.05, 0.45) + by_weekday[self.weekday])
        draws = self.mixed(self.wander(0.2, 2, tails=self.between(3, 30)), rng.uniform(0.3, 1)).clip(-8, 8)
        skewed = draws + rng.uniform(-0.15, 0.15) * (draws * draws.clip(-3, 3) - 1)
        return np.asarray(skewed * size * self.size(1, 1))

    def shocks(self) -> Floats:
        """Spikes and outages, some of which fade over days."""
        shocks = np.zeros((self.count, len(self.days)))
        for sign, chance in ((1, 0.3), (-1, 0.4)):
            if self.happens(chance):
                shape = 1 if self.happens(0.5) else self.count, len(self.days)
                hits = (self.rng.random(shape) < self.between(0.002, 0.03)) * self.rng.exponential(size=shape)
                fading = self.rng.uniform(0, 0.8) * self.happens(0.6)
                shocks += sign * lfilter([1], [1, -fading], hits) * self.size(2, 10, most=0.9)
        return shocks

    def in_units(self, logarithms: Floats) -> Floats:
        """Amounts, counts down to mostly zeros, or a net flow of either sign."""
        if self.happens(0.03):
            return logarithms
        amounts = np.exp(logarithms.clip(-5, 4))
        if self.happens(0.6):
            return amounts
        orders = self.rng.poisson(amounts * self.between(0.05, 100) * self.each() ** 3)
        if self.happens(0.5):  # an order may be for several
            return orders + self.rng.poisson(self.rng.gamma(orders, self.between(0.2, 3) * self.each()))
        return orders

    def with_gaps(self, wide: pd.DataFrame) -> pd.DataFrame:
        if self.happens(0.05):  # a late launch, and spells out of stock
            wide.iloc[: self.rng.integers(len(wide) // 2), 0] = 0
            wide = wide.mask(self.wander(10, 60)(self.count).T > 1.6, 0)
        if self.happens(0.1):
            wide = wide.mask(self.rng.random(wide.shape) < self.between(0.005, 0.2))
        if self.happens(0.03):
            return wide.resample("W").mean().iloc[1:-1]
        if self.happens(0.04):
            wide.loc[self.weekday == 6] = 0
        open_days = self.rng.choice([7, 6, 5], p=[0.86, 0.05, 0.09])
        return wide[self.weekday < open_days]

    def happens(self, chance: float) -> bool:
        return self.rng.random() < chance

    def between(self, low: float, high: float) -> float:
        """Evenly on a log scale."""
        return float(low * (high / low) ** self.rng.random())

    def each(self) -> Floats:
        """A factor for each series."""
        return np.exp(self.rng.uniform(-0.5, 0.5, (self.count, 1)))

    def size(self, low: float, high: float, most: float = np.inf) -> Floats:
        return min(self.noise * self.between(low, high), most) * self.each()

    def mixed(self, draw: Draw, share: float = 1) -> Floats:
        """Partly common to the series, partly each one's own."""
        share *= self.shared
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
