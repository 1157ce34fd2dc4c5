"""What holidays do to a flow: each moves it toward its Sunday, and as it did on that day in earlier years."""

import numpy as np

from nncore.arrays import Floats, weekday
from nncore.inputs.days_off import A_SUNDAY, HINDSIGHT, DaysOff
from nncore.inputs.festive import is_year_end
from nncore.inputs.recurrences import COMMON_DATES
from nncore.inputs.sheet import HOLIDAYS, Sheet, Use
from nncore.inputs.yearly import FADE, EarlierYears


def add_holiday_inputs(sheet: Sheet, past: EarlierYears, formulas: int) -> None:
    days_off = DaysOff(past, knows_calendars=formulas > 2)
    # The median sides with the likelier case.
    off = days_off.chance**2 / (days_off.chance**2 + (1 - days_off.chance) ** 2)
    _add_days_off(sheet, days_off, off)
    row_off = off.take(days_off.cell) * past.reachable
    _add_own_depth(sheet, days_off, row_off)
    repeat = _add_repeats(sheet, days_off)
    sheet.add(HOLIDAYS, "repeat on a day off", Use.LOCATION, row_off * repeat)
    sheet.add(HOLIDAYS, "strong", Use.LOCATION, repeat * repeat**2 / (repeat**2 + 16))
    sheet.add(HOLIDAYS, "size", Use.SHAPE, np.log1p(np.abs(repeat)))


def _add_days_off(sheet: Sheet, days_off: DaysOff, off: Floats) -> None:
    """Each kind of day off moves a day some way toward its Sunday."""
    past, cell = days_off.past, days_off.cell
    grid, view = past.grid, past.view
    sunday = view.latest(A_SUNDAY - grid.first)
    rest = (grid.profile.take(view.cells(sunday)) - view.profile) * past.unit * view.on(grid.seen, sunday)
    after, before = (np.roll(off, step, axis=1) * (1 - off) for step in (1, -1))
    weekdays, from_easter = weekday(grid.facts.days), grid.facts.from_easter
    monday, friday = weekdays == 0, weekdays == 4
    shares = {
        "day off": off,
        "Monday for a Sunday": after * monday,
        "Friday for a Saturday": before * friday,
        "bridge to the weekend": after * friday + before * monday,
        "beside a day off": after + before,
        "year end": is_year_end(grid.facts) * (1 - off),
        "Holy Week": ((from_easter >= -6) & (from_easter <= 1)) * (1 - off),
    }
    for name, share in shares.items():
        move = share.take(cell) * rest
        sheet.add(HOLIDAYS, name, Use.LOCATION, move)
        sheet.add(HOLIDAYS, f"{name}, size", Use.SHAPE, np.log1p(np.abs(move)))
    doubt = (2 * days_off.chance * (1 - days_off.chance)).take(cell)
    sheet.add(HOLIDAYS, "day off, doubt", Use.SHAPE, np.log1p(doubt * np.abs(rest)))
    sheet.add(HOLIDAYS, "perhaps off", Use.LOCATION, doubt * rest)
    sheet.add(HOLIDAYS, "public", Use.LOCATION, days_off.public.take(cell) * rest)
    sheet.add(HOLIDAYS, "depth", Use.LOCATION, days_off.extra_depth.take(cell) * rest)
    nearby = sum(np.roll(off, step, axis=1) for step in (-2, -1, 1, 2))
    for name, use, table in (
        ("chance", Use.LOCATION | Use.SPREAD, 2 * days_off.chance),
        ("depth known", Use.SPREAD, 2 * days_off.depth_known),
        ("long weekend", Use.LOCATION, np.minimum(nearby, 1) * (weekdays > 4)),
    ):
        sheet.add(HOLIDAYS, name, use, table.take(cell) * past.reachable)
    sheet.add(HOLIDAYS, "has a calendar", Use.TRAIT, days_off.has_calendar.take(view.origin_day))


def _add_own_depth(sheet: Sheet, days_off: DaysOff, off: Floats) -> None:
    """How far each series has been from its Sunday on a day off: a shop may close, and a park fill."""
    past, view = days_off.past, days_off.past.view
    was = days_off.was * (weekday(past.grid.facts.days) < 5)
    days = np.flatnonzero(was > 0.02)
    # Column k holds the sums over the first k of those days.
    days = np.append(0, days)
    weight = was[days] * past.grid.seen[:, days] * (np.arange(len(days)) > 0)
    beyond = (days_off.surprise[:, days] - days_off.gap[:, days]) * past.noise[:, days]
    known = np.searchsorted(days[1:], np.arange(len(was)) - HINDSIGHT).take(view.origin_day)
    cell, count = view.rows.series * len(days) + known, weight.cumsum(axis=1) + 1
    mean, size = (
        ((values * weight).cumsum(axis=1) / count).take(cell) for values in (beyond, np.abs(beyond))
    )
    sheet.add(HOLIDAYS, "own depth", Use.LOCATION, mean * past.unit * off)
    sheet.add(HOLIDAYS, "own depth, size", Use.SPREAD, np.log1p(size * past.unit) * off)
    sheet.add(HOLIDAYS, "days off seen", Use.TRAIT, (np.log(count.max(axis=0)) - 1.5).take(known))


def _add_repeats(sheet: Sheet, days_off: DaysOff) -> Floats:
    """What each series did on the day's counterparts, trusted as far as the years agree. Returns the sum."""
    past, surprise = days_off.past, days_off.surprise
    grid, view = past.grid, past.view
    is_forecast = np.bincount(view.day) > 0
    column, day = np.flatnonzero(is_forecast), (is_forecast.cumsum() - 1).take(view.day)
    cell = view.rows.series * len(column) + day
    usual = past.profile / past.noise
    usual_now = usual.take((column - 364).clip(0), axis=1)
    to_units = past.noise.take(view.cells(past.year_before)) * past.unit
    common = np.isin(grid.facts.date, COMMON_DATES)[column]
    size = np.zeros(len(day), np.float32)
    for name in ("date", "weekday", "Easter"):
        total, squares, weight = np.zeros((3, grid.shape[0], len(column)), np.float32)
        for back, (source, counts) in enumerate(days_off.recurrences[name].sources, 1):
            then = past.on(surprise, source[column])
            share = past.on(grid.seen, source[column]) * (FADE**back * counts[column])
            if name == "date":
                # A date that fell on a quieter weekday had less to lose, and one on a busier weekday more.
                busier = past.on(usual, source[column]) - usual_now
                share = share / (1 + (np.minimum(busier, 0) / 4) ** 2)
                then = np.where(then < -3, np.minimum(then + np.maximum(busier, 0), 0), then)
            total += share * then
            squares += share * then * then
            weight += share
        weight += 1e-6
        mean = total / weight
        prior = np.where(common, np.float32(2), np.float32(16)) if name == "date" else 4
        doubt = ((squares - total * mean).clip(0) + prior) / weight**2
        unit = to_units * days_off.still_counts(name).take(days_off.cell)
        own = (mean * mean**2 / (mean**2 + doubt)).take(cell) * unit
        shared, shared_doubt = mean.mean(axis=0), doubt.clip(0, 100).mean(axis=0) / len(mean) ** 0.5
        job = (shared * shared**2 / (shared**2 + shared_doubt))[day] * unit
        sheet.add(HOLIDAYS, f"own by {name}", Use.LOCATION, own)
        sheet.add(HOLIDAYS, f"job by {name}", Use.LOCATION, job - own)
        if name == "date":
            sheet.add(HOLIDAYS, "common dates", Use.LOCATION, own * common[day])
            sheet.add(HOLIDAYS, "common", Use.SHAPE, 2.0 * common[day])
        size += own
    return size
