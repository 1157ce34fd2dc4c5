"""A flow's recent level, weekday profile and errors, each seen with several memories."""

import numpy as np

from nncore.arrays import Floats, Ints
from nncore.inputs.sheet import OTHERS, RECENT, Sheet, Use
from nncore.inputs.smoothing import average, median_of_three, shifted, weekday_average
from nncore.inputs.view import View


def add_error_inputs(sheet: Sheet, view: View) -> None:
    grid, ratio = view.grid, view.ratio
    sheet.add(RECENT, "lead", Use.SHAPE, np.log(view.lead) / 2 - 1)
    sheet.add(RECENT, "lead now", Use.SPREAD, view.now)
    for days in (7, 28, 365):
        sheet.add(RECENT, f"error {days}", Use.SHAPE, ratio(grid.average(grid.error, days, grid.scale)))
    long = ratio(weekday_average(grid.error, 100, grid.judged), view.weekday)
    sheet.add(RECENT, "long error of the weekday", Use.SPREAD, long)
    sheet.add(RECENT, "outliers", Use.SHAPE, ratio(grid.average(np.abs(grid.miss), 120)))
    drift = grid.average(np.abs(grid.adjusted - shifted(grid.level, 21)), 180)
    sheet.add(RECENT, "drift", Use.SHAPE, ratio(drift) * (1 - view.soon))
    sheet.add(RECENT, "noise", Use.SHAPE, ratio(grid.noise))
    raw_error = grid.average(np.abs(grid.raw - grid.levels[35] - grid.profile), 250)
    sheet.add(RECENT, "raw error", Use.SPREAD, ratio(raw_error))
    sheet.add(RECENT, "zeros", Use.SHAPE, 2 * grid.zero_share(30).take(view.origin))
    sheet.add(RECENT, "zeros 250", Use.SPREAD, 2 * grid.zero_share(250).take(view.origin))
    _add_shape(sheet, view)


def _add_shape(sheet: Sheet, view: View) -> None:
    """How a series' misses have been spread, so that one net can give each series a shape of its own."""
    grid = view.grid
    miss = (grid.miss / shifted(grid.scale, 1)).clip(-4, 4)
    marks = {
        "skew": 3 * np.tanh(miss) - 1.5 * miss,
        "near misses": np.float32(4) * (np.abs(miss) < 0.5) - 1.3,
        "spikes": np.float32(10) * (miss > 2) - 0.7,
        "dips": np.float32(10) * (miss < -2) - 0.7,
    }
    for name, mark in marks.items():
        sheet.add(RECENT, name, Use.ALL, grid.average(mark, 300).take(view.origin))


def add_usual_inputs(sheet: Sheet, view: View, swing: Floats) -> None:
    _add_levels(sheet, view, swing)
    _add_steady_levels(sheet, view)
    _add_profiles(sheet, view)


def _job_mean(view: View, values: Floats, days: Ints) -> Floats:
    mean: Floats = (values * view.grid.seen).sum(axis=0) / view.grid.series_seen.clip(1)
    return mean.take(days)


def _add_levels(sheet: Sheet, view: View, swing: Floats) -> None:
    """Each way to see today's level, with the leads at which it may count."""
    grid = view.grid
    # With no season to lean on, the recent level has to carry the first year.
    fades: dict[str, Floats | int] = {
        "now": view.now,
        "soon": view.soon,
        "always": 1,
        "by weekday": swing,
        "in the first year": view.first_year,
    }
    raw_level = average(grid.raw - grid.profile, 2, grid.seen, grid.level)
    ways = {
        "last": (grid.scaled(grid.miss, 4) / 2, ("now",)),
        "raw level": (grid.scaled(raw_level - grid.level), ("soon",)),
        "level 3": (grid.away[3], ("soon", "always", "by weekday", "in the first year")),
        "level 10": (grid.away[10], ("soon", "always")),
        "level 120": (grid.away[120], ("always", "by weekday", "in the first year")),
    }
    for name, (values, leads) in ways.items():
        own = values.take(view.origin)
        others = _job_mean(view, values, view.origin_day) - own
        sheet.add(RECENT, name, Use.HIDDEN, own)
        for when in leads:
            sheet.add(RECENT, f"{name} {when}", Use.LOCATION, own * fades[when])
            if name != "raw level" and when in ("now", "soon", "always"):
                sheet.add(OTHERS, f"{name} {when}", Use.LOCATION, others * fades[when])
        if name == "level 3":
            sheet.add(RECENT, f"{name} size", Use.SPREAD, np.log1p(np.abs(own)))


def _add_steady_levels(sheet: Sheet, view: View) -> None:
    """For noisy series: long memories, and averages that a spike or a dip hardly moves."""
    grid, origin = view.grid, view.origin
    sheet.add(RECENT, "usual", Use.LOCATION | Use.SPREAD, np.ones(len(origin), np.float32))
    for name, values, days in (("level", grid.adjusted, 365), ("raw level", grid.raw, 150)):
        away = (grid.average(values, days).take(origin) - view.level) / view.scale
        sheet.add(RECENT, f"{name} {days}", Use.LOCATION, away.clip(-6, 6))
    side = 2 * np.tanh(2 * grid.scaled(grid.miss))
    for days in (5, 40):
        sheet.add(RECENT, f"side {days}", Use.LOCATION, grid.average(side, days).take(origin))
    # These keep the peaks and cut the dips, which are often an outage or an empty shelf.
    lowest = shifted(grid.level - 1.5 * grid.scale, 1) + shifted(grid.profile, 7)
    lift = np.maximum(grid.raw, lowest) - grid.clean
    for days in (10, 60):
        away = grid.average(lift, days).take(origin) / view.scale
        sheet.add(RECENT, f"peaks {days}", Use.LOCATION, 3 * away.clip(-4, 4))


def _add_profiles(sheet: Sheet, view: View) -> None:
    grid, profile, scale = view.grid, view.profile, view.scale
    for weeks in (2, 30):
        away = (grid.profiles[weeks].take(view.weekday) - profile) / scale
        sheet.add(RECENT, f"profile {weeks}", Use.LOCATION | Use.HIDDEN, away)
    long = weekday_average(grid.clean - grid.levels[3], 100, grid.judged).take(view.weekday)
    sheet.add(RECENT, "profile 100", Use.LOCATION, ((long - profile) / scale).clip(-6, 6))
    sheet.add(RECENT, "profile", Use.ALL, profile / scale / 3)
    middle = median_of_three(grid.filled, shifted(grid.filled, 7), shifted(grid.filled, 14)).take(
        view.weekday
    )
    sheet.add(
        RECENT, "middle of three weeks", Use.LOCATION, ((middle - profile - view.level) / scale).clip(-8, 8)
    )
    last_week = (grid.miss.take(view.weekday) / scale).clip(-4, 4)
    sheet.add(RECENT, "last week", Use.LOCATION, last_week * view.soon / 2)
    shared = _job_mean(view, grid.profile / grid.scale, view.latest(view.day))
    sheet.add(OTHERS, "profile", Use.LOCATION, (shared - profile / scale) / 3)
