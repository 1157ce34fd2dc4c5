"""Which series can be forecast, and why the others cannot."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from nncore.arrays import Ints, to_date
from nncore.calendars import Calendar, learn_weekmask
from nncore.dataset import Dataset
from nncore.errors import DataError
from nncore.inputs.drivers import FRESH_DAYS
from nncore.inputs.known import input_names, uncovered_inputs
from nncore.settings import Settings

# A young series can borrow the net of its job; the job itself needs enough days to train and verify.
MIN_SERIES_VALUES = 14
MIN_JOB_VALUES = 60
MAX_FORECAST_ROWS = 5_000_000
MAX_INPUTS = 100
# The nets work in single precision, and square what they read.
MAX_MAGNITUDE, MIN_RANGE = 1e18, 1e-12
_TOO_LARGE = f"a value is beyond the limit of {MAX_MAGNITUDE:g}; use a larger unit"
STALE_AFTER = 5
_REASONS_SHOWN = 3
_STRAY_VALUES, _STRAY_DAYS, _MISTYPED_YEAR_DAYS = 3, 31, 300


def screen(data: Dataset, settings: Settings, training: bool = True) -> tuple[Dataset, dict[str, str]]:
    """The usable series, and a reason for every series or input that needs attention.

    Without `training`, a fitted model is to forecast, which takes less history.
    """
    panel = data.series
    if len(panel) * settings.horizon > MAX_FORECAST_ROWS:
        raise DataError(
            f"{len(panel):,} series with a horizon of {settings.horizon} pass the limit of "
            f"{MAX_FORECAST_ROWS:,} forecast rows; split the job or shorten the horizon"
        )
    _require_sound_inputs(data)
    spans = {name: panel.span(index) for index, name in enumerate(panel.names)}
    ranges = (
        extreme.reduceat(panel.values, panel.offsets[:-1]).tolist() for extreme in (np.minimum, np.maximum)
    )
    problems = {
        name: fault
        for (name, span), low, high in zip(spans.items(), *ranges, strict=True)
        if (fault := _fault(panel.days[span], low, high, settings))
    }
    problems |= _stray_ends({name: panel.days[span] for name, span in spans.items() if name not in problems})
    sound = [name for name in spans if name not in problems]
    if not sound:
        shown = [f"{name}: {reason}" for name, reason in list(problems.items())[:_REASONS_SHOWN]]
        more = f"; and {len(problems) - len(shown)} more" if len(problems) > len(shown) else ""
        raise DataError(f"nothing can be forecast. {'; '.join(shown)}{more}")
    last_day = max(int(panel.days[spans[name]][-1]) for name in sound)
    for name in sound:
        if fault := _staleness(panel.days[spans[name]], last_day, data.calendars.get(name)):
            problems[name] = fault
    usable = data.select([name for name in sound if name not in problems])
    if training:
        _require_history(usable, settings.horizon)
    known = data.known
    huge = {known.names[index] for index in known.series[np.abs(known.values) > MAX_MAGNITUDE].tolist()}
    usable = replace(usable, known=known.select(sorted(set(known.names) - huge))) if huge else usable
    return usable, _input_problems(usable, settings.horizon) | dict.fromkeys(
        sorted(huge), _TOO_LARGE
    ) | problems


def _fault(days: Ints, low: float, high: float, settings: Settings) -> str | None:
    if len(days) < MIN_SERIES_VALUES:
        return f"too little history: {len(days)} values, and {MIN_SERIES_VALUES} is the least for a series"
    if low == high:
        return f"constant: every value is {low:g}"
    if max(-low, high) > MAX_MAGNITUDE:
        return _TOO_LARGE
    if high - low < MIN_RANGE:
        return f"its values differ by less than the limit of {MIN_RANGE:g}; use a smaller unit"
    if settings.kind == "price" and high <= 0:
        return "no value is above zero, so it is not a price; use the kind balance"
    recent = days[-60:]
    gap = 1 if days[-1] - days[-2] == 1 else (recent[1:] - recent[:-1]).min()
    # Weekly data fits a calendar with one open weekday; fortnightly or monthly data fits none.
    if gap > 1 and not (Calendar(learn_weekmask(days)).shift(recent[:-1], 1) == recent[1:]).any():
        return f"neither daily nor weekly: its values are at least {gap} days apart"
    return None


def _stray_ends(series: dict[str, Ints]) -> dict[str, str]:
    """Series whose last dates lie far after all else. One mistyped date would make the rest look stale."""
    leaps = {}
    for name, days in series.items():
        end = days[-_STRAY_VALUES - 1 :].tolist()
        if end[-1] - end[0] > _STRAY_DAYS:
            before, after = max(pairwise(end), key=lambda pair: pair[1] - pair[0])
            if after - before > _STRAY_DAYS:
                leaps[name] = before, after
    reached = max((leaps[name][0] if name in leaps else days[-1] for name, days in series.items()), default=0)
    # Most series coming back together have reopened.
    limit = _MISTYPED_YEAR_DAYS if 2 * len(leaps) > len(series) else _STRAY_DAYS
    return {
        name: f"its dates leap from {to_date(before)} to {to_date(after)}; correct the date if it is mistyped"
        for name, (before, after) in leaps.items()
        if after - reached > limit
    }


def _staleness(days: Ints, last_day: int, calendar: Calendar | None) -> str | None:
    if last_day - days[-1] <= STALE_AFTER:
        return None
    missed = (calendar or Calendar(learn_weekmask(days))).count(int(days[-1]), last_day)
    if missed <= STALE_AFTER:
        return None
    return (
        f"stale: its last value is from {to_date(days[-1])}, {missed} of its days before {to_date(last_day)}"
    )


def _require_history(data: Dataset, horizon: int) -> None:
    longest, needed = int(data.series.counts.max()), max(MIN_JOB_VALUES, 2 * horizon)
    if longest < needed:
        raise DataError(
            f"too little history: the longest series has {longest} values, "
            f"and a horizon of {horizon} needs at least {needed}"
        )


def _require_sound_inputs(data: Dataset) -> None:
    if (count := len(data.drivers) + len(input_names(data.known))) > MAX_INPUTS:
        raise DataError(f"{count:,} drivers and known inputs pass the limit of {MAX_INPUTS}; give fewer")
    series, known = data.series, data.known
    position = {name: index for index, name in enumerate(series.names)}
    for index, name in enumerate(known.names):
        if (owner := position.get(name.partition(":")[2] or name)) is not None:
            given, own = known.span(index), series.span(owner)
            _, at_given, at_own = np.intersect1d(known.days[given], series.days[own], True, True)
            values = known.values[given][at_given]
            same = len(values) >= MIN_SERIES_VALUES and np.array_equal(values, series.values[own][at_own])
            if same and values.min() < values.max():
                raise DataError(
                    f"the known input {name!r} is the series {series.names[owner]!r} itself, "
                    "so the net would be told the answer; leave it out"
                )


def _input_problems(data: Dataset, horizon: int) -> dict[str, str]:
    problems = {
        name: f"stale driver: its last value is from {to_date(day)}, so it is not used"
        for name, day in zip(data.drivers.names, data.drivers.last_days, strict=True)
        if data.last_day - day > FRESH_DAYS
    }
    latest = data.series.days[data.series.span(int(data.series.last_days.argmax()))]
    last_forecast_day = int(Calendar(learn_weekmask(latest)).shift(latest[-1:], horizon)[0])
    for name, day in uncovered_inputs(data.known, last_forecast_day).items():
        problems[name] = f"this input ends on {to_date(day)}; later days are forecast with its recent average"
    return problems
