"""Holidays of a flow, learned from the same days of earlier years."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from nncore.almanac import almanac
from nncore.arrays import Floats, Ints, Mask, weekday
from nncore.inputs.festive import is_year_end
from nncore.inputs.sheet import HOLIDAYS, Sheet, Use
from nncore.inputs.smoothing import within
from nncore.inputs.yearly import FADE, EarlierYears

# Dates that many countries keep, as month and day.
_COMMON_DATES = (101, 102, 106, 501, 704, 815, 1101, 1224, 1225, 1226, 1231)
_ALMOST_EVERYWHERE = (101, 1225)
# Carnival, Holy Week, Ascension, Whitsun and Corpus Christi, in days from Easter.
_EASTER_DAYS = (-48, -47, *range(-7, 8), 39, 40, 49, 50, 60)
_A_SUNDAY = 3
_LARGEST_SURPRISE = 60  # in units of the noise
# How often a holiday, and an ordinary day, look like a day off.
_HIT, _FALSE_ALARM = 0.93, 0.025


@dataclass(frozen=True)
class _Recurrence:
    """A way that holidays recur. `sources` has each earlier year's counterparts, and which count."""

    sources: list[tuple[Ints, Mask]]
    odds: Floats  # that the day is a holiday, before any evidence


@lru_cache(maxsize=4)
def _recurrences(first: int, last: int, years: range) -> dict[str, _Recurrence]:
    """Cached for a job's batches of series, and for the nights of one week."""
    facts = almanac(first, last)
    date = facts.date
    easter, fixed = np.isin(facts.from_easter, _EASTER_DAYS), np.isin(date, _COMMON_DATES)
    thanksgiving = (facts.month == 11) & (facts.day_of_month > 21)
    movable = ((weekday(facts.days) == 0) | thanksgiving) & ~fixed & ~easter
    orthodox = np.isin(facts.from_orthodox_easter, _EASTER_DAYS)

    def at(mask: Mask, days: Ints) -> Mask:
        return np.asarray(mask[(days - facts.days[0]).clip(0)])

    dates = [facts.same_date(12 * back) for back in years]
    weekdays = [facts.same_weekday(back) for back in years]
    return {
        "date": _Recurrence(
            [(days, ~at(easter, days)) for days in dates],
            np.where(np.isin(date, _ALMOST_EVERYWHERE), 5, np.where(fixed, 0.7, 0.01)),
        ),
        "weekday": _Recurrence([(days, movable & at(movable, days)) for days in weekdays], 0.05 * movable),
        "Easter": _Recurrence(
            [(facts.same_easter_day(back), easter) for back in years],
            np.where(np.isin(facts.from_easter, (-2, 1)), 0.5, 0.08 * easter),
        ),
        "Orthodox Easter": _Recurrence(
            [(facts.same_easter_day(back, True), orthodox) for back in years], 0.005 * orthodox
        ),
    }


def add_holiday_inputs(sheet: Sheet, past: EarlierYears) -> None:
    grid = past.grid
    recurrences = _recurrences(grid.first, int(grid.facts.days[-1]), past.years)
    reach = _LARGEST_SURPRISE * past.noise
    surprise = within(grid.raw - past.week - past.profile, 0, reach) / past.noise * grid.seen
    off = _add_days_off(sheet, past, _chance_of_day_off(past, surprise, recurrences).astype(np.float32))
    repeat = _add_repeats(sheet, past, surprise, recurrences)
    sheet.add(HOLIDAYS, "repeat on a day off", Use.LOCATION, off * repeat)
    sheet.add(HOLIDAYS, "strong", Use.LOCATION, repeat * repeat**2 / (repeat**2 + 16))
    sheet.add(HOLIDAYS, "size", Use.SHAPE, np.log1p(np.abs(repeat)))


def _add_days_off(sheet: Sheet, past: EarlierYears, chances: Floats) -> Floats:
    """Each kind of day off moves a day some way toward its Sunday. Returns how far each row is a holiday."""
    grid, view, day = past.grid, past.view, past.view.day
    sunday = view.latest(_A_SUNDAY - grid.first)
    rest = (grid.profile.take(view.cells(sunday)) - view.profile) * past.unit * view.on(grid.seen, sunday)
    # The median sides with the likelier case.
    off = chances**2 / (chances**2 + (1 - chances) ** 2)
    after, before = np.roll(off, 1) * (1 - off), np.roll(off, -1) * (1 - off)
    monday, friday = weekday(grid.facts.days) == 0, weekday(grid.facts.days) == 4
    shares = {
        "day off": off,
        "Monday for a Sunday": after * monday,
        "Friday for a Saturday": before * friday,
        "bridge to the weekend": after * friday + before * monday,
        "beside a day off": after + before,
        "year end": is_year_end(grid.facts) * (1 - off),
    }
    for name, share in shares.items():
        move = share.take(day) * rest
        sheet.add(HOLIDAYS, name, Use.LOCATION, move)
        sheet.add(HOLIDAYS, f"{name}, size", Use.SHAPE, np.log1p(np.abs(move)))
    doubt = 2 * chances * (1 - chances)
    sheet.add(HOLIDAYS, "day off, doubt", Use.SHAPE, np.log1p(doubt[day] * np.abs(rest)))
    return np.asarray(off[day])


def _chance_of_day_off(past: EarlierYears, surprise: Floats, recurrences: dict[str, _Recurrence]) -> Floats:
    """For each day of the grid and the whole job. On a holiday, a working day looks like a Sunday."""
    seen, days, reach = past.grid.seen, past.grid.facts.days, _LARGEST_SURPRISE * past.noise
    sunday = np.arange(len(days)) + (_A_SUNDAY - days) % 7
    gap = within(past.profile.take(sunday, axis=1, mode="clip") - past.profile, 0, reach) / past.noise
    gap *= seen * seen.take(sunday, axis=1, mode="clip")
    power = (gap * gap).sum(axis=0) + 1e-6
    likeness = (surprise * gap).sum(axis=0) / power
    # Series move together, so their number adds little evidence.
    variance = 0.1 + 3 * past.grid.series_seen.clip(1) ** 0.7 / power
    ratio = np.exp(((likeness - 0.5) / variance).clip(-10, 10))
    evidence = np.log((_HIT * ratio + 1 - _HIT) / (_FALSE_ALARM * ratio + 1 - _FALSE_ALARM))
    ordinary = np.ones(len(days))
    for way in recurrences.values():
        years = enumerate(way.sources)
        total = sum(FADE**back * past.on(evidence, source) * counts for back, (source, counts) in years)
        ordinary /= 1 + way.odds * np.exp(total)
    return 1 - ordinary


def _add_repeats(
    sheet: Sheet, past: EarlierYears, surprise: Floats, recurrences: dict[str, _Recurrence]
) -> Floats:
    """What each series did on the day's counterparts, trusted as far as the years agree. Returns the sum."""
    grid, view = past.grid, past.view
    is_forecast = np.bincount(view.day) > 0
    column, day = np.flatnonzero(is_forecast), (is_forecast.cumsum() - 1).take(view.day)
    cell = view.rows.series * len(column) + day
    usual = past.profile / past.noise
    usual_now = usual.take((column - 364).clip(0), axis=1)
    to_units = past.noise.take(view.cells(past.year_before)) * past.unit
    common = np.isin(grid.facts.date, _COMMON_DATES)[column]
    size = np.zeros(len(day), np.float32)
    for name in ("date", "weekday", "Easter"):
        total, squares, weight = np.zeros((3, grid.shape[0], len(column)), np.float32)
        for back, (source, counts) in enumerate(recurrences[name].sources, 1):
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
        own = (mean * mean**2 / (mean**2 + doubt)).take(cell) * to_units
        shared, shared_doubt = mean.mean(axis=0), doubt.clip(0, 100).mean(axis=0) / len(mean) ** 0.5
        job = (shared * shared**2 / (shared**2 + shared_doubt))[day] * to_units
        sheet.add(HOLIDAYS, f"own by {name}", Use.LOCATION, own)
        sheet.add(HOLIDAYS, f"job by {name}", Use.LOCATION, job - own)
        if name == "date":
            sheet.add(HOLIDAYS, "common dates", Use.LOCATION, own * common[day])
            sheet.add(HOLIDAYS, "common", Use.SHAPE, 2.0 * common[day])
        size += own
    return size
