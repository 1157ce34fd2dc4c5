"""Inputs for sales, withdrawals and counts: the next value starts from its weekday's usual level."""

from dataclasses import replace

import numpy as np

from nncore.arrays import Floats, Ints, weekday
from nncore.inputs.festive import add_festive_inputs, add_public_holiday_inputs
from nncore.inputs.grid import POWER, FlowGrid
from nncore.inputs.holidays import add_holiday_inputs
from nncore.inputs.sheet import NO_CHANGE, OTHERS, RECENT, UNTRAINED, Sheet, Use
from nncore.inputs.smoothing import average, shifted, weekday_average
from nncore.inputs.yearly import EarlierYears, add_season_inputs
from nncore.panel import Panel
from nncore.rows import Rows


def add_flow_inputs(sheet: Sheet, panel: Panel, rows: Rows, holidays: Ints) -> None:
    grid = FlowGrid(panel, int(rows.day.max()))
    origin, same_weekday = grid.cells(rows.series, rows.origin), grid.latest_weekday(rows, rows.day)
    anchor = grid.base[rows.series] + grid.level.take(origin) + grid.profile.take(same_weekday)
    scale = grid.scale.take(origin).astype(np.float64)
    sheet.frames[UNTRAINED] = replace(sheet.frames[NO_CHANGE], power=POWER, anchor=anchor, scale=scale)
    sheet.add(RECENT, "room above zero", Use.SHAPE, np.log1p(np.abs(anchor) / scale).clip(0, 4) - 2)

    lead = (rows.day - rows.origin).astype(np.float32)
    fades = {"now": np.exp((1 - lead) / 2), "soon": np.exp((1 - lead) / 14), "always": np.ones_like(lead)}
    sheet.add(RECENT, "lead", Use.SHAPE, np.log(lead) / 2 - 1)
    sheet.add(RECENT, "lead now", Use.SPREAD, fades["now"])
    # A weekday that scatters more also swings more with the level and the season.
    swing = _add_errors(sheet, grid, origin, same_weekday, fades["soon"])
    # With no season to lean on, the recent level has to carry it.
    first_year = (grid.age.take(origin) < 365).astype(np.float32)
    _add_levels(sheet, grid, origin, fades | {"by weekday": swing, "in the first year": first_year})
    _add_peaks(sheet, grid, origin)
    _add_profiles(sheet, grid, origin, same_weekday, fades["soon"])
    _add_shape(sheet, grid, origin)
    _add_week_and_month(sheet, grid, origin, rows.day - grid.first)
    years = EarlierYears(grid, rows)
    add_season_inputs(sheet, years, swing)
    add_holiday_inputs(sheet, years)
    add_festive_inputs(sheet, grid, rows, first_year)
    if len(holidays):
        add_public_holiday_inputs(sheet, grid, rows, holidays)


def _job_mean(grid: FlowGrid, values: Floats, cells: Ints) -> Floats:
    mean: Floats = (values * grid.seen).sum(axis=0) / grid.seen.sum(axis=0).clip(1)
    return mean[cells % grid.shape[1]]


def _add_levels(sheet: Sheet, grid: FlowGrid, origin: Ints, fades: dict[str, Floats]) -> None:
    """Each way to see today's level, with the leads at which it may count."""
    raw_level = average(grid.raw - grid.profile, 2, grid.seen, grid.level)
    views = {
        "last": (grid.miss.clip(-4 * grid.scale, 4 * grid.scale) / 2, ("now",)),
        "raw level": (raw_level - grid.level, ("soon",)),
        "level 3": (grid.levels[3] - grid.level, ("soon", "always", "by weekday", "in the first year")),
        "level 10": (grid.levels[10] - grid.level, ("soon", "always")),
        "level 120": (grid.levels[120] - grid.level, ("always", "by weekday", "in the first year")),
    }
    for name, (away, leads) in views.items():
        values = away.clip(-6 * grid.scale, 6 * grid.scale) / grid.scale
        own = values.take(origin)
        others = _job_mean(grid, values, origin) - own
        sheet.add(RECENT, name, Use.HIDDEN, own)
        for when in leads:
            sheet.add(RECENT, f"{name} {when}", Use.LOCATION, own * fades[when])
            if name != "raw level" and when in ("now", "soon", "always"):
                sheet.add(OTHERS, f"{name} {when}", Use.LOCATION, others * fades[when])
        if name == "level 3":
            sheet.add(RECENT, f"{name} size", Use.SPREAD, np.log1p(np.abs(own)))


def _add_peaks(sheet: Sheet, grid: FlowGrid, origin: Ints) -> None:
    """Levels that keep the peaks and cut the dips, which are often an outage or an empty shelf."""
    lowest = shifted(grid.level - 1.5 * grid.scale, 1) + shifted(grid.profile, 7)
    lift = np.maximum(grid.raw, lowest) - grid.profile - grid.adjusted
    for days in (10, 60):
        away = average(lift, days, grid.judged).take(origin) / grid.scale.take(origin)
        sheet.add(RECENT, f"peaks {days}", Use.LOCATION, 3 * away.clip(-4, 4))


def _add_profiles(sheet: Sheet, grid: FlowGrid, origin: Ints, same_weekday: Ints, soon: Floats) -> None:
    profile, scale = grid.profile.take(same_weekday), grid.scale.take(origin)
    for weeks in (2, 30):
        away = (grid.profiles[weeks].take(same_weekday) - profile) / scale
        sheet.add(RECENT, f"profile {weeks}", Use.LOCATION | Use.HIDDEN, away)
    sheet.add(RECENT, "profile", Use.ALL, profile / scale / 3)
    sheet.add(
        RECENT, "last week", Use.LOCATION, (grid.miss.take(same_weekday) / scale).clip(-4, 4) * soon / 2
    )
    shared = _job_mean(grid, grid.profile / grid.scale, same_weekday)
    sheet.add(OTHERS, "profile", Use.LOCATION, (shared - profile / scale) / 3)


def _add_errors(sheet: Sheet, grid: FlowGrid, origin: Ints, same_weekday: Ints, soon: Floats) -> Floats:
    """Returns the log of each row's weekday error over the usual one."""
    scale = grid.scale.take(origin)

    def ratio(sizes: Floats, cells: Ints = origin) -> Floats:
        return np.log(sizes.take(cells) / scale + 0.05)

    for days in (7, 28, 365):
        sheet.add(
            RECENT, f"error {days}", Use.SHAPE, ratio(average(grid.error, days, grid.judged, grid.scale))
        )
    by_weekday = ratio(weekday_average(grid.error, 20, grid.judged), same_weekday)
    sheet.add(RECENT, "error of the weekday", Use.SHAPE, by_weekday)
    sheet.add(RECENT, "outliers", Use.SHAPE, ratio(average(np.abs(grid.miss), 120, grid.judged)))
    drift = average(np.abs(grid.adjusted - shifted(grid.level, 21)), 180, grid.judged)
    sheet.add(RECENT, "drift", Use.SHAPE, ratio(drift) * (1 - soon))
    sheet.add(RECENT, "noise", Use.SHAPE, ratio(grid.noise))
    is_zero = grid.raw == -grid.base[:, None].astype(np.float32)
    sheet.add(RECENT, "zeros", Use.SHAPE, 2 * average(is_zero.astype(np.float32), 30, grid.seen).take(origin))
    return by_weekday.clip(-2, 2)


def _add_shape(sheet: Sheet, grid: FlowGrid, origin: Ints) -> None:
    """How a series' misses have been spread, so that one net can give each series a shape of its own."""
    before = shifted(grid.scale, 1)
    miss = grid.miss.clip(-4 * before, 4 * before) / before
    marks = {
        "skew": 3 * np.tanh(miss) - 1.5 * miss,
        "near misses": 4 * (np.abs(miss) < 0.5) - 1.3,
        "spikes": 10 * (miss > 2) - 0.7,
        "dips": 10 * (miss < -2) - 0.7,
    }
    for name, mark in marks.items():
        sheet.add(RECENT, name, Use.ALL, average(mark.astype(np.float32), 300, grid.judged).take(origin))


def _add_week_and_month(sheet: Sheet, grid: FlowGrid, origin: Ints, day: Ints) -> None:
    facts = grid.facts
    for number in range(7):
        sheet.add("weekday", f"day {number}", Use.SHAPE, (weekday(facts.days) == number)[day])
    turn = (2 * np.pi * (facts.day_of_month - 1) / facts.month_length).astype(np.float32)
    miss = grid.miss.clip(-3 * grid.scale, 3 * grid.scale) / grid.scale
    own = np.zeros(len(day), np.float32)
    for harmonic in (1, 2, 3, 4):
        for name, wave in (("sine", np.sin(harmonic * turn)), ("cosine", np.cos(harmonic * turn))):
            sheet.add("month", f"{name} {harmonic}", Use.ALL if harmonic < 3 else Use.LOCATION, wave[day] / 2)
            if harmonic < 3:
                own += average(miss * wave, 365).take(origin) * wave[day]
    sheet.add("month", "own", Use.LOCATION, 2 * own * np.minimum(1, grid.age.take(origin) / 365))
