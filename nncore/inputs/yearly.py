"""The yearly season and holidays of a flow, from the same days of earlier years."""

import numpy as np

from nncore.almanac import Almanac
from nncore.arrays import Floats, Ints, Mask, weekday
from nncore.inputs.grid import FlowGrid
from nncore.inputs.sheet import Sheet, Use
from nncore.inputs.smoothing import average, centred_sum, median_of_three, shifted
from nncore.rows import Rows
from nncore.knobs import K

_YEARS = 5
_FADE = 0.85
# A day of last year, smoothed and moved with Easter, must still lie before the origin.
_LONGEST_LEAD = 300
_COMMON = (101, 102, 106, 501, 704, 815, 1101, 1224, 1225, 1226, 1231)


def add_yearly_inputs(sheet: Sheet, grid: FlowGrid, rows: Rows, holidays: Ints) -> None:
    origin, target = grid.cells(rows.series, rows.origin), grid.cells(rows.series, rows.day)
    day = rows.day - grid.first
    reachable = (rows.day - rows.origin <= _LONGEST_LEAD).astype(np.float32)
    unit = reachable / grid.scale.take(origin)
    years = range(1, min(_YEARS, grid.shape[1] // 330) + 1)
    facts, seen = grid.facts, grid.seen
    same_weekday = np.maximum(origin - (rows.origin - rows.day) % 7, rows.series * grid.shape[1])
    profile_now = grid.profile.take(same_weekday) * unit
    o = rows.origin - grid.first

    def earlier(values: Floats, days: Ints) -> Floats:
        return values[:, (days - grid.first).clip(0)] * (days >= grid.first)

    typical = median_of_three(shifted(grid.filled, 7), grid.filled, shifted(grid.filled, -7))
    profile = shifted(grid.profile, -14)
    noise = shifted(grid.noise, -28) if not K.get("oldnoise") else shifted(grid.noise, -28)
    count = centred_sum(seen, 3)
    week = centred_sum((typical - profile) * seen, 3) / count.clip(1)
    valid = (count > 0).astype(np.float32)
    month = centred_sum(week * valid, 14) / centred_sum(valid, 14).clip(1)
    both = valid * shifted(valid, 1)
    old_scale = shifted(grid.scale, 300)
    lead = (rows.day - rows.origin).astype(np.float32)
    weight = sum((_FADE**back * earlier(both, facts.days - round(365.25 * back)) for back in years), np.zeros(grid.shape, np.float32))
    relative = (profile_now / (np.abs(grid.base[rows.series] + grid.level.take(origin)) * unit + 3)).clip(-1, 1)
    for name, curve in (("month", month), ("week", week - month)):
        rise = (curve - shifted(curve, 1)) * both
        total = sum((_FADE**back * earlier(rise, facts.days - round(365.25 * back)) for back in years), np.zeros(grid.shape, np.float32))
        rises = total / (weight + K.get("yshrink", 0.2))
        season = rises.cumsum(axis=1)
        start = sum(w * average(season, days) for days, w in grid.weights.items())
        ahead = (season.take(target) - start.take(origin)) * unit
        job = (((rises / old_scale).clip(-3, 3)).mean(axis=0)).cumsum()[None]
        jobs = (job[0, day] - sum(w.take(origin) * average(job, days)[0, o] for days, w in grid.weights.items())) * reachable
        sheet.add("year", f"own {name}", Use.LOCATION, ahead)
        sheet.add("year", f"job {name}", Use.LOCATION, jobs - ahead)
        sheet.add("year", f"{name} strong", Use.LOCATION, ahead * ahead**2 / (ahead**2 + K.get("strong", 4)))
        sheet.add("year", f"{name} now", Use.LOCATION, (average(season, 3) - start).take(origin) * unit * np.exp(-lead / 28))
        if name == "month":
            sheet.add("year", "so far", Use.LOCATION, (start - average(season, 120)).take(origin) * unit)
            sheet.add("year", "by weekday", Use.LOCATION, ahead * relative * 3)
        sheet.add("year", f"{name} size", Use.SPREAD, np.log1p(np.abs(ahead)))
    sheet.add("year", "known", Use.SPREAD, np.minimum(weight.take(target), 1) * reachable * (1 - np.exp(-lead / 14)))

    surprise = ((grid.raw - week - profile) / noise).clip(-60, 60) * seen
    usual = profile / noise
    usual_now = shifted(usual, 364)
    to_units = shifted(noise, 364).take(target) * unit
    likely = np.isin(facts.month * 100 + facts.day_of_month, _COMMON)
    size, effects = np.zeros(len(rows), np.float32), []
    for name, sources in _alignments(facts, years).items():
        total, squares, weight = (np.zeros(grid.shape, np.float32) for _ in range(3))
        for back, (days, applies) in zip(years, sources, strict=True):
            w = earlier(seen, days) * (np.float32(_FADE**back) * applies)
            past = earlier(surprise, days)
            if name == "date":
                other = earlier(usual, days) - usual_now
                w = w / (1 + (np.minimum(other, 0) / 4) ** 2)
                past = np.where(past < -3, np.minimum(past + np.maximum(other, 0), 0), past)
            total += w * past
            squares += w * past * past
            weight += w
        weight += 1e-6
        mean = total / weight
        shared = mean.mean(axis=0)
        scatter = (squares - total * mean).clip(0)
        prior = np.where(likely, K.get("d0", 2), K.get("d1", 16)) if name == "date" else K.get("d2", 4)
        doubt = (scatter + prior) / weight**2
        trust = mean**2 / (mean**2 + doubt)
        own = (mean * trust).take(target) * to_units
        job = ((shared * shared**2 / (shared**2 + (doubt.clip(0, 100).mean(axis=0)) / len(mean) ** 0.5))[day]) * to_units
        sheet.add("holidays", f"own by {name}", Use.LOCATION, own)
        sheet.add("holidays", f"job by {name}", Use.LOCATION, job - own)
        if name == "date":
            sheet.add("holidays", "common dates", Use.LOCATION, own * likely[day])
            sheet.add("holidays", "common", Use.SHAPE, likely[day] * 2.0)
            sheet.add("holidays", "unrest", Use.SHAPE, np.log1p((np.sqrt(squares / (weight + 0.2)).clip(2) - 2).mean(axis=0)[day] * to_units))
        size += own
    sheet.add("holidays", "strong", Use.LOCATION, size * size**2 / (size**2 + 16))
    sheet.add("holidays", "size", Use.SHAPE, np.log1p(np.abs(size)))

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
    fixed = np.isin(facts.month * 100 + facts.day_of_month, _COMMON)
    movable = ((weekday(facts.days) == 0) | ((facts.month == 11) & (facts.day_of_month > 21))) & ~fixed & ~easter

    def at(mask: Mask, days: Ints) -> Mask:
        return mask[(days - first).clip(0)]

    dates = [facts.same_date(12 * back) for back in years]
    weekdays = [facts.same_weekday(back) for back in years]
    return {
        "date": [(days, ~at(easter, days) & (~at(movable, days) | K.get('mon', True))) for days in dates],
        "weekday": [(days, movable & at(movable, days)) for days in weekdays],
        "Easter": [(facts.same_easter_day(back), easter) for back in years],
        "Orthodox Easter": [(facts.same_easter_day(back, True), near_easter(facts.from_orthodox_easter) & ~easter) for back in years],
    }
