"""Which series can be forecast, and why the others cannot."""

import numpy as np

from nncore.arrays import Floats, Ints, to_date
from nncore.calendars import Calendar, learn_weekmask
from nncore.dataset import Dataset
from nncore.errors import DataError
from nncore.inputs.known import uncovered_inputs
from nncore.settings import Settings

# A young series can borrow the net of its job; the job itself needs enough days to train and verify.
MIN_SERIES_VALUES = 14
MIN_JOB_VALUES = 60
MAX_FORECAST_ROWS = 5_000_000
MAX_MAGNITUDE = 1e30
STALE_AFTER = 5
_DRIVER_STALE_DAYS = 45
_REASONS_SHOWN = 3


def screen(data: Dataset, settings: Settings) -> tuple[Dataset, dict[str, str]]:
    """The usable series, and a reason for every series or input that needs attention."""
    panel, last_day = data.series, data.last_day
    if len(panel) * settings.horizon > MAX_FORECAST_ROWS:
        raise DataError(
            f"{len(panel):,} series with a horizon of {settings.horizon} pass the limit of "
            f"{MAX_FORECAST_ROWS:,} forecast rows; split the job or shorten the horizon"
        )
    spans = {name: panel.span(index) for index, name in enumerate(panel.names)}
    problems = {
        name: fault
        for name, span in spans.items()
        if (fault := _fault(panel.days[span], panel.values[span], settings))
    }
    sound = [name for name in spans if name not in problems]
    if not sound:
        shown = [f"{name}: {reason}" for name, reason in list(problems.items())[:_REASONS_SHOWN]]
        more = f"; and {len(problems) - len(shown)} more" if len(problems) > len(shown) else ""
        raise DataError(f"nothing can be forecast. {'; '.join(shown)}{more}")
    # Judged against sound series only, so that one stray row dated far ahead stops nobody.
    last_day = max(int(panel.days[spans[name]][-1]) for name in sound)
    for name in sound:
        if fault := _staleness(panel.days[spans[name]], last_day, data.calendars.get(name)):
            problems[name] = fault
    usable = data.select([name for name in sound if name not in problems])
    _require_history(usable, settings.horizon)
    return usable, _input_problems(usable, settings.horizon) | problems


def _fault(days: Ints, values: Floats, settings: Settings) -> str | None:
    if len(values) < MIN_SERIES_VALUES:
        return f"too little history: {len(values)} values, and {MIN_SERIES_VALUES} is the least for a series"
    low, high = values.min(), values.max()
    if low == high:
        return f"constant: every value is {low:g}"
    if max(-low, high) > MAX_MAGNITUDE:
        return f"a value is beyond the limit of {MAX_MAGNITUDE:g}"
    if settings.kind == "price" and high <= 0:
        return "no value is above zero, so it is not a price; use the kind balance"
    if (shortest_gap := np.diff(days[-60:]).min()) > 14:
        return f"not daily: its values are at least {shortest_gap} days apart"
    return None


def _staleness(days: Ints, last_day: int, calendar: Calendar | None) -> str | None:
    if last_day - days[-1] <= STALE_AFTER:
        return None
    missed = (calendar or Calendar(learn_weekmask(days))).count(int(days[-1]), last_day)
    if missed <= STALE_AFTER:
        return None
    return f"stale: its last value is from {to_date(days[-1])}, {missed} of its days before {to_date(last_day)}"


def _require_history(data: Dataset, horizon: int) -> None:
    longest, needed = int(data.series.counts.max()), max(MIN_JOB_VALUES, 2 * horizon)
    if longest < needed:
        raise DataError(
            f"too little history: the longest series has {longest} values, "
            f"and a horizon of {horizon} needs at least {needed}"
        )


def _input_problems(data: Dataset, horizon: int) -> dict[str, str]:
    problems = {
        name: f"stale driver: its last value is from {to_date(day)}, so it is not used"
        for name, day in zip(data.drivers.names, data.drivers.last_days, strict=True)
        if data.last_day - day > _DRIVER_STALE_DAYS
    }
    for name, day in uncovered_inputs(data.known, data.last_day + horizon).items():
        problems[name] = f"this input ends on {to_date(day)}; later days are forecast with its recent average"
    return problems
