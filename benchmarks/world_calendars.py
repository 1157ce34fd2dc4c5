"""Tabulates every calendar of the `holidays` package, which would take each forecast seconds to compute."""

import warnings
from collections import Counter
from collections.abc import Iterator
from datetime import date

import holidays
import numpy as np

from nncore.arrays import to_day
from nncore.inputs.world_calendars import SHORTEST_YEAR, TABLE, WorldCalendars

YEARS = range(1990, 2061)

Days = tuple[tuple[int, int], ...]  # each day, with the number of its holiday


def numbered(names: dict[date, str]) -> Days:
    """A holiday keeps its number from year to year. Each day of a longer one has a number of its own."""
    latest: dict[tuple[str, int], int] = {}
    numbers: dict[tuple[str, int], int] = {}
    days = []
    for day, name in sorted((to_day(day), name) for day, name in names.items()):
        place = 0
        while day - latest.get((name, place), -SHORTEST_YEAR) < SHORTEST_YEAR:
            place += 1
        latest[name, place] = day
        days.append((day, numbers.setdefault((name, place), len(numbers))))
    return tuple(days)


def calendars() -> Iterator[tuple[Days, float]]:
    """With weights. A country of many regions counts as a few; half of that goes to the national one."""
    for country, regions in holidays.list_supported_countries(include_aliases=False).items():
        weight = (1 + len(regions)) ** 0.5
        for region in (None, *regions):
            share = 1 if not regions else 0.5 / len(regions) if region else 0.5
            yield numbered(holidays.country_holidays(country, region, YEARS)), weight * share


def world_calendars() -> WorldCalendars:
    weights: dict[Days, float] = Counter()
    with warnings.catch_warnings(action="ignore"):  # Some lunar dates are not known for every year.
        for days, weight in calendars():
            weights[days] += weight
    entries = sorted((day, calendar, number) for calendar, days in enumerate(weights) for day, number in days)
    day, calendar, number = np.array(entries).T
    return WorldCalendars(
        day.astype(np.int32),
        calendar.astype(np.int16),
        number.astype(np.int16),
        np.array(list(weights.values())) / sum(weights.values()),
    )


if __name__ == "__main__":
    world_calendars().save(TABLE)
