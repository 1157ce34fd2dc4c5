"""The yearly season and holidays of a flow, from the same days of earlier years."""

import numpy as np

from nncore.almanac import Almanac
from nncore.arrays import Floats, Ints, Mask, weekday
from nncore.inputs.grid import FlowGrid
from nncore.inputs.sheet import Sheet, Use
from nncore.inputs.smoothing import average, centred_sum
from nncore.rows import Rows
from nncore.knobs import K

_YEARS = 5
_FADE = 0.85
# A day of last year, smoothed and moved with Easter, must still lie before the origin.
_LONGEST_LEAD = 300
_WARM_UP = 7


def add_yearly_inputs(sheet: Sheet, grid: FlowGrid, rows: Rows, holidays: Ints) -> None:
    origin, target = grid.cells(rows.series, rows.origin), grid.cells(rows.series, rows.day)
    day = rows.day - grid.first
    reachable = (rows.day - rows.origin <= _LONGEST_LEAD).astype(np.float32)
    unit = reachable / grid.scale.take(origin)
    years = range(1, min(_YEARS, grid.shape[1] // 330) + 1)
    facts, seen = grid.facts, grid.seen
    smooth = {}
    for reach in (3, 14):
        count = centred_sum(seen, reach)
        smooth[reach] = centred_sum(grid.adjusted * seen, reach) / count.clip(1), count > reach * 0.7

    def earlier(values: Floats, days: Ints) -> Floats:
        return values[:, (days - grid.first).clip(0)] * (days >= grid.first + _WARM_UP)

    def job_mean(values: Floats) -> Floats:
        return values.mean(axis=0)

    # Scales of a year ago are known at any origin.
    old_scale = grid.scale[:, (np.arange(grid.shape[1]) - 330).clip(0)]
    for reach, (curve, valid) in smooth.items():
        both = (valid & np.roll(valid, 1, axis=1)).astype(np.float32)
        rise = np.diff(curve, axis=1, prepend=curve[:, :1]) * both
        total, weight = np.zeros(grid.shape, np.float32), np.zeros(grid.shape, np.float32)
        for back in years:
            days = facts.days - round(365.25 * back)
            total += _FADE**back * earlier(rise, days)
            weight += _FADE**back * earlier(both, days)
        rises = total / (weight + K.get("yshrink", 0.3))
        for who, season in (("own", rises.cumsum(axis=1)), ("job", job_mean((rises / old_scale).clip(-3, 3)).cumsum()[None])):
            start = (average(season, 10) + average(season, 35)) / 2
            if who == "own":
                ahead = (season.take(target) - start.take(origin)) * unit
                slow = (start - average(season, 120)).take(origin) * unit
                fast = (average(season, 3) - start).take(origin) * unit
            else:
                o = rows.origin - grid.first
                ahead = (season[0, day] - start[0, o]) * reachable
                slow = (start - average(season, 120))[0, o] * reachable
                fast = (average(season, 3) - start)[0, o] * reachable
            sheet.add("year", f"{who} season {reach}", Use.LOCATION, ahead)
            if reach == 14:
                sheet.add("year", f"{who} season so far", Use.LOCATION, slow)
                sheet.add("year", f"{who} season size", Use.SPREAD, np.log1p(np.abs(ahead)))
            else:
                sheet.add("year", f"{who} season now", Use.LOCATION, fast * np.exp((rows.origin - rows.day) / 14))

    curve = smooth[14][0]
    later_scale = grid.scale[:, (np.arange(grid.shape[1]) + 14).clip(0, grid.shape[1] - 1)]
    surprise = ((grid.raw - curve - grid.profile) / later_scale).clip(-15, 15) * seen
    profile = grid.profile / later_scale
    same_weekday = np.maximum(origin - (rows.origin - rows.day) % 7, rows.series * grid.shape[1])
    profile_now = grid.profile.take(same_weekday) * unit
    size = np.zeros(len(rows), np.float32)
    for name, sources in _alignments(facts, years).items():
        total, squares, weight, usual = (np.zeros(grid.shape, np.float32) for _ in range(4))
        for back, (days, applies) in zip(years, sources, strict=True):
            w = earlier(seen, days) * (np.float32(_FADE**back) * applies)
            past = earlier(surprise, days)
            total += w * past
            squares += w * past * past
            weight += w
            if name == "date":
                usual += w * earlier(profile, days)
        weight += 1e-6
        mean = total / weight
        doubt = ((squares - total * mean).clip(0) + K.get("doubt", 4)) / weight**2
        trust = mean**2 / (mean**2 + doubt)
        own = (mean * trust).take(target) * reachable
        shared = job_mean(mean)
        shared = (shared * shared**2 / (shared**2 + 0.25))[day] * reachable
        sheet.add("holidays", f"own by {name}", Use.LOCATION, own)
        sheet.add("holidays", f"job by {name}", Use.LOCATION, shared)
        size += np.abs(own)
        if name == "date":
            moved = (usual / weight).take(target) * reachable - profile_now
            sheet.add("holidays", "weekday moved", Use.LOCATION, moved * trust.take(target) * (np.abs(own) > 1))
            sheet.add("holidays", "unrest", Use.SHAPE, np.log1p(job_mean(np.sqrt(squares / weight).clip(1) - 1))[day] * reachable)
    sheet.add("holidays", "size", Use.SHAPE, np.log1p(size))

    public = np.isin(facts.days, holidays).astype(np.float32)
    for name, marks in (("public", public), ("before public", np.roll(public, -1)), ("after public", np.roll(public, 1))):
        usual_miss = average((grid.raw - grid.level) / grid.scale, 730, seen * marks)
        known = np.minimum(average(seen * marks, 730).take(origin) * 1e4, 1)
        sheet.add("public holidays", name, Use.ALL, marks[day])
        sheet.add("public holidays", f"own {name}", Use.LOCATION, marks[day] * known * (usual_miss.take(origin) - profile_now))


def _alignments(facts: Almanac, years: range) -> dict[str, list[tuple[Ints, Mask]]]:
    """For each way a holiday recurs: each day's counterpart in earlier years, and whether it counts."""
    first = int(facts.days[0])

    def near_easter(offset: Ints) -> Mask:
        return ((offset >= -7) & (offset <= 7)) | np.isin(offset, (-48, -47, 39, 40, 49, 50, 60))

    easter = near_easter(facts.from_easter)
    fixed = np.isin(facts.month * 100 + facts.day_of_month, (101, 102, 106, 501, 704, 815, 1101, 1224, 1225, 1226, 1231))
    movable = ((weekday(facts.days) == 0) | ((facts.month == 11) & (facts.day_of_month > 21))) & ~fixed & ~easter

    def at(mask: Mask, days: Ints) -> Mask:
        return mask[(days - first).clip(0)]

    dates = [facts.same_date(12 * back) for back in years]
    weekdays = [facts.same_weekday(back) for back in years]
    return {
        "date": [(days, ~at(easter, days)) for days in dates],
        "weekday": [(days, movable & at(movable, days)) for days in weekdays],
        "Easter": [(facts.same_easter_day(back), easter) for back in years],
        "Orthodox Easter": [(facts.same_easter_day(back, True), near_easter(facts.from_orthodox_easter) & ~easter) for back in years],
    }
