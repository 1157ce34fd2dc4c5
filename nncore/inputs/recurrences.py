"""The ways in which a holiday comes back: by date, by nth weekday of the month, or with either Easter."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from nncore.almanac import almanac
from nncore.arrays import Floats, Ints, Mask, weekday

# Dates that many countries keep, as month and day.
COMMON_DATES = (101, 102, 106, 501, 704, 815, 1101, 1224, 1225, 1226, 1231)
_ALMOST_EVERYWHERE = (101, 1225)
# Carnival, Holy Week, Ascension, Whitsun and Corpus Christi, in days from Easter.
_EASTER_DAYS = (-48, -47, *range(-7, 8), 39, 40, 49, 50, 60)


@dataclass(frozen=True)
class Recurrence:
    """A way that holidays recur. `sources` has each earlier year's counterparts, and which count."""

    sources: list[tuple[Ints, Mask]]
    odds: Floats  # that the day is a holiday, before any evidence


@lru_cache(maxsize=4)
def recurrences_of(first: int, last: int, years: range) -> dict[str, Recurrence]:
    """Cached for a job's batches of series, and for the nights of one week."""
    facts = almanac(first, last)
    date = facts.date
    easter, fixed = np.isin(facts.from_easter, _EASTER_DAYS), np.isin(date, COMMON_DATES)
    thanksgiving = (facts.month == 11) & (facts.day_of_month > 21)
    movable = ((weekday(facts.days) == 0) | thanksgiving) & ~fixed & ~easter
    orthodox = np.isin(facts.from_orthodox_easter, _EASTER_DAYS)

    def at(mask: Mask, days: Ints) -> Mask:
        return np.asarray(mask[(days - facts.days[0]).clip(0)])

    dates = [facts.same_date(12 * back) for back in years]
    weekdays = [facts.same_weekday(back) for back in years]
    return {
        "date": Recurrence(
            [(days, ~at(easter, days)) for days in dates],
            np.where(np.isin(date, _ALMOST_EVERYWHERE), 5, np.where(fixed, 0.7, 0.01)),
        ),
        "weekday": Recurrence([(days, movable & at(movable, days)) for days in weekdays], 0.05 * movable),
        "Easter": Recurrence(
            [(facts.same_easter_day(back), easter) for back in years],
            np.where(np.isin(facts.from_easter, (-2, 1)), 0.5, 0.08 * easter),
        ),
        "Orthodox Easter": Recurrence(
            [(facts.same_easter_day(back, True), orthodox) for back in years], 0.005 * orthodox
        ),
    }
