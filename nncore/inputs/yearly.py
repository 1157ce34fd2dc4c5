"""The yearly season of a flow, from the same weeks of earlier years."""

import numpy as np

from nncore.arrays import Floats, Ints
from nncore.inputs.grid import LEVEL_DAYS, FlowGrid
from nncore.inputs.sheet import Sheet, Use
from nncore.inputs.smoothing import average, centred_sum, median_of_three, shifted, weekday_average
from nncore.rows import Rows

_YEARS = 6
FADE = np.float32(0.85)  # a year's weight against the next one's
# A day of last year, smoothed and moved with Easter, must still lie before the origin.
_LONGEST_LEAD = 290


class EarlierYears:
    """The grid seen with hindsight. Its arrays look up to eight weeks ahead: read them only a year back."""

    def __init__(self, grid: FlowGrid, rows: Rows) -> None:
        self.grid, self.rows = grid, rows
        self.years = range(1, min(_YEARS, grid.shape[1] // 330) + 1)
        self.origin = grid.cells(rows.series, rows.origin)
        self.reachable = (rows.day - rows.origin <= _LONGEST_LEAD).astype(np.float32)
        self.unit = self.reachable / grid.scale.take(self.origin)
        self.profile = shifted(grid.profile, -14)
        self.noise = shifted(grid.noise, -28)
        middle = median_of_three(shifted(grid.filled, 7), grid.filled, shifted(grid.filled, -7))
        self.typical = grid.filled.clip(middle - 1.5 * self.noise, middle + 1.5 * self.noise)
        count = centred_sum(grid.seen, 3)
        self.week = centred_sum((self.typical - self.profile) * grid.seen, 3) / count.clip(1)
        self.has_week = (count > 0).astype(np.float32)

    def on(self, values: Floats, days: Ints) -> Floats:
        """The columns of `days`; zero before the grid."""
        columns = days - self.grid.first
        return values.take(columns.clip(0), axis=-1) * (columns >= 0)

    def smoothed(self, values: Floats, reach: int) -> Floats:
        return np.asarray(
            centred_sum(values * self.has_week, reach) / centred_sum(self.has_week, reach).clip(1)
        )

    def faded_sum(self, values: Floats) -> Floats:
        total = np.zeros_like(values)
        for back in self.years:
            days = round(365.25 * back)
            total[:, days:] += FADE**back * values[:, :-days]
        return total


def add_season_inputs(sheet: Sheet, past: EarlierYears, swing: Floats) -> None:
    """Rises are averaged, not levels, so a series that has grown or has a year missing still counts."""
    grid, rows, origin, unit = past.grid, past.rows, past.origin, past.unit
    target, lead = grid.cells(rows.series, rows.day), (rows.day - rows.origin).astype(np.float32)
    month = past.smoothed(past.week, 14)
    curves = {
        "month": month,
        "week": past.week - month,
        "month in its quarter": month - past.smoothed(month, 24),
    }
    has_rise = past.has_week * shifted(past.has_week, 1)
    weight = past.faded_sum(has_rise)
    for name, curve in curves.items():
        rises = past.faded_sum((curve - shifted(curve, 1)) * has_rise) / (weight + 0.2)
        season = rises.cumsum(axis=1)
        averages = {days: average(season, days).take(origin) for days in LEVEL_DAYS}
        # The grid's level already holds this much of the season.
        start = sum(averages.values()) / np.float32(len(LEVEL_DAYS))
        ahead = (season.take(target) - start) * unit
        sheet.add("year", f"own {name}", Use.LOCATION, ahead)
        sheet.add("year", f"{name} seen once", Use.LOCATION, ahead * (grid.age.take(origin) < 700))
        sheet.add("year", f"{name} strong", Use.LOCATION, ahead * ahead**2 / (ahead**2 + 4))
        sheet.add("year", f"{name} now", Use.LOCATION, (averages[3] - start) * unit * np.exp(-lead / 28))
        sheet.add("year", f"{name} size", Use.SPREAD, np.log1p(np.abs(ahead)))
        if name == "month":
            level = np.abs(grid.base[rows.series] + grid.level.take(origin)) * unit
            share = (grid.profile.take(grid.latest_weekday(rows, rows.day)) * unit / (level + 3)).clip(-1, 1)
            sheet.add("year", "by weekday", Use.LOCATION, 3 * ahead * share)
            sheet.add("year", "by swing", Use.LOCATION, ahead * swing)
            sheet.add("year", "so far", Use.LOCATION, (start - averages[120]) * unit)
    known = np.minimum(weight.take(target), 1) * past.reachable
    sheet.add("year", "known", Use.SPREAD, known * (1 - np.exp(-lead / 14)))
    _add_last_year(sheet, past)


def _add_last_year(sheet: Sheet, past: EarlierYears) -> None:
    """The same weekday 52 weeks earlier, plus the growth since."""
    grid, rows, origin = past.grid, past.rows, past.origin
    target, same_weekday = grid.cells(rows.series, rows.day), grid.latest_weekday(rows, rows.day)
    clean, usual = grid.adjusted + grid.profile, grid.level.take(origin) + grid.profile.take(same_weekday)
    typical, itself = shifted(past.typical, 364), shifted(clean, 364)
    comparable = grid.seen * (grid.age > 371) * shifted(grid.seen, 364)
    unit = past.unit * (grid.age.take(origin) > 385)
    guesses = {
        "last year": typical.take(target) + average(clean - typical, 60, comparable).take(origin),
        "last year's day": itself.take(target)
        + weekday_average(clean - itself, 8, comparable).take(same_weekday),
    }
    was_seen = grid.seen.take(grid.cells(rows.series, np.maximum(rows.day - 364, grid.first)))
    for name, guess in guesses.items():
        sheet.add("year", name, Use.LOCATION, ((guess - usual) * unit * was_seen).clip(-12, 12))
