"""Other series as inputs, joined as of the origin and never from later."""

from collections.abc import Mapping

import numpy as np

from nncore.arrays import Floats, Ints
from nncore.calendars import Calendar, learn_weekmask
from nncore.dataset import Dataset
from nncore.inputs.changes import Changes
from nncore.inputs.sheet import DRIVER, Sheet, Use
from nncore.panel import Panel
from nncore.rows import Rows

_LONGEST_LAG = 30
FRESH_DAYS = 45
_PATTERN_DAYS = 120


def driver_lags(data: Dataset) -> dict[str, int]:
    """How many of its own days each driver arrives late. Training then sees it just as late."""
    late = zip(
        data.drivers.names, data.calendars_of(data.drivers), data.drivers.last_days.tolist(), strict=True
    )
    return {
        name: min(max(calendar.count(last, data.last_day), 0), _LONGEST_LAG) for name, calendar, last in late
    }


def add_driver_inputs(sheet: Sheet, drivers: Panel, lags: Mapping[str, int], rows: Rows) -> None:
    near = (1 / np.sqrt(rows.step)).astype(np.float32)
    first = int(rows.origin.min())
    origins = np.arange(first, rows.origin.max() + 1)
    for name, lag in lags.items():
        index = drivers.names.index(name)
        for feature, (use, daily) in _features(drivers.part(index, index + 1), lag, origins).items():
            values = daily[rows.origin - first]
            sheet.add(DRIVER + name, feature, use, values if feature == "level" else values * near)


def visible_days(driver: Panel, lag: int, origins: Ints) -> Ints:
    """For each origin, the last day of `driver` that had arrived."""
    return Calendar(learn_weekmask(driver.days[:_PATTERN_DAYS])).shift(origins, -lag) if lag else origins


def _features(driver: Panel, lag: int, origins: Ints) -> dict[str, tuple[Use, Floats]]:
    visible = visible_days(driver, lag, origins)
    at = driver.as_of(np.zeros(len(origins), np.int64), visible)
    age = visible - driver.days[at]
    # Old news has already moved the series, so only a change on the very day counts.
    today, alive = age == 0, (age >= 0) & (age <= FRESH_DAYS)
    changes = Changes(driver, relative=False)
    scaled = changes.scaled.clip(-5, 5) / 2
    centred = driver.values - driver.values[0]
    away = centred - changes.average(centred, 20)
    level = away / (changes.average(np.abs(away), 120) + 1e-30)
    return {
        "change": (Use.ALL, scaled[at] * today),
        "change before": (Use.LOCATION, scaled[np.maximum(at - 1, 0)] * today),
        "size": (Use.LOCATION | Use.SPREAD, (np.abs(scaled[at]) - 0.5) * today),
        "unrest": (Use.SPREAD, np.log(changes.size(5)[at] / changes.size(120)[at] + 0.1) * alive),
        "level": (Use.ALL, level[at].clip(-5, 5) / 2 * alive),
    }
