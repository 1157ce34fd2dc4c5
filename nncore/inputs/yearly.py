"""The yearly season of a flow, from the same weeks of earlier years."""

import numpy as np

from nncore.arrays import Floats, Ints
from nncore.inputs.grid import LEVEL_DAYS, mean_of_levels
from nncore.inputs.sheet import YEAR, Sheet, Use
from nncore.inputs.smoothing import average, centred_sum, median_of_three, shifted, weekday_average, within
from nncore.inputs.view import View

_YEARS = 6
FADE = np.float32(0.85)  # a year's weight against the next one's
# A day of last year, smoothed and moved with Easter, must still lie before the origin.
LONGEST_LEAD = 290


class EarlierYears:
    """The grid seen with hindsight. Its arrays look up to eight weeks ahead: read them only a year back."""

    def __init__(self, view: View) -> None:
        self.view, self.grid = view, view.grid
        grid = view.grid
        self.years = range(1, min(_YEARS, grid.shape[1] // 330) + 1)
        self.reachable = (view.lead <= LONGEST_LEAD).astype(np.float32)
        self.unit = self.reachable / view.scale
        self.year_before = np.maximum(view.day - 364, 0)
        self.profile = shifted(grid.profile, -14)
        self.noise = shifted(grid.noise, -28)
        middle = median_of_three(shifted(grid.filled, 7), grid.filled, shifted(grid.filled, -7))
        self.typical = within(grid.filled, middle, 1.5 * self.noise)
        count = centred_sum(grid.seen, 3)
        self.week = centred_sum((self.typical - self.profile) * grid.seen, 3) / count.clip(1)
        self.has_week = (count > 0).astype(np.float32)
        self._has_rise = self.has_week * shifted(self.has_week, 1)
        self.weight = self._faded_sum(self._has_rise)
        self.month = month = self._smoothed(self.week, 14)
        curves = {
            "month": month,
            "week": self.week - month,
            "month in its quarter": month - self._smoothed(month, 24),
        }
        self.seasons = {name: self.season(curve) for name, curve in curves.items()}

    def on(self, values: Floats, days: Ints) -> Floats:
        """The columns of `days`; zero before the grid."""
        columns = days - self.grid.first
        return values.take(columns.clip(0), axis=-1) * (columns >= 0)

    def _smoothed(self, values: Floats, reach: int) -> Floats:
        return np.asarray(
            centred_sum(values * self.has_week, reach) / centred_sum(self.has_week, reach).clip(1)
        )

    def season(self, curve: Floats) -> Floats:
        """Rises are averaged, not levels, so a series that has grown or has a year missing still counts."""
        rises = self._faded_sum((curve - shifted(curve, 1)) * self._has_rise) / (self.weight + 0.2)
        return np.asarray(rises.cumsum(axis=1))

    def _faded_sum(self, values: Floats) -> Floats:
        total = np.zeros_like(values)
        for back in self.years:
            days = round(365.25 * back)
            total[:, days:] += FADE**back * values[:, :-days]
        return total


def add_season_inputs(sheet: Sheet, past: EarlierYears, swing: Floats) -> None:
    view, unit = past.view, past.unit
    seen_once, now = view.age < 700, unit * np.exp(-view.lead / 28)
    for name, season in past.seasons.items():
        averages = {days: average(season, days) for days in LEVEL_DAYS}
        # The grid's level already holds this much of the season.
        start = mean_of_levels(averages).take(view.origin)
        ahead = (season.take(view.target) - start) * unit
        square = ahead * ahead
        sheet.add(YEAR, f"own {name}", Use.LOCATION, ahead)
        sheet.add(YEAR, f"{name} seen once", Use.LOCATION, ahead * seen_once)
        sheet.add(YEAR, f"{name} strong", Use.LOCATION, ahead * square / (square + 4))
        sheet.add(YEAR, f"{name} now", Use.LOCATION, (averages[3].take(view.origin) - start) * now)
        sheet.add(YEAR, f"{name} size", Use.SPREAD, np.log1p(np.abs(ahead)))
        if name == "month":
            share = (view.profile * unit / (view.height * unit + 3)).clip(-1, 1)
            sheet.add(YEAR, "by weekday", Use.LOCATION, 3 * ahead * share)
            sheet.add(YEAR, "by swing", Use.LOCATION, ahead * swing)
            sheet.add(YEAR, "so far", Use.LOCATION, (start - averages[120].take(view.origin)) * unit)
    known = np.minimum(view.on(past.weight, view.day), 1) * past.reachable
    sheet.add(YEAR, "known", Use.SPREAD, known * (1 - np.exp(-view.lead / 14)))
    _add_last_year(sheet, past)
    _add_job_season(sheet, past)


def _add_last_year(sheet: Sheet, past: EarlierYears) -> None:
    """The same weekday 52 weeks earlier, plus the growth since."""
    grid, view = past.grid, past.view
    typical, itself = shifted(past.typical, 364), shifted(grid.clean, 364)
    comparable = grid.seen * (grid.age > 371) * shifted(grid.seen, 364)
    unit = past.unit * (view.age > 385) * view.on(grid.seen, past.year_before)
    guesses = {
        "last year": typical.take(view.target)
        + average(grid.clean - typical, 60, comparable).take(view.origin),
        "last year's day": itself.take(view.target)
        + weekday_average(grid.clean - itself, 8, comparable).take(view.weekday),
    }
    for name, guess in guesses.items():
        sheet.add(YEAR, name, Use.LOCATION, ((guess - view.level - view.profile) * unit).clip(-12, 12))


def _add_job_season(sheet: Sheet, past: EarlierYears) -> None:
    """The series' mean season, which is less noisy than each one's own."""
    grid, view, month = past.grid, past.view, past.seasons["month"]
    # In the scale of its own time: that of the days ahead is not known yet.
    rises = ((month - shifted(month, 1)) / shifted(grid.scale, 336)).clip(-1, 1)
    season = rises.mean(axis=0).cumsum()
    start = mean_of_levels({days: average(season, days) for days in LEVEL_DAYS})
    ahead = season.take(view.day) - start.take(view.origin_day)
    sheet.add(YEAR, "job month", Use.LOCATION, ahead * past.reachable)
