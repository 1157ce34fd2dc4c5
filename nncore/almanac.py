"""Where a day stands in its month and year, and which earlier day was "the same day"."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np
from dateutil.easter import EASTER_ORTHODOX, EASTER_WESTERN, easter

from nncore.arrays import Ints, as_dates, to_day, weekday

# Carnival to Corpus Christi.
EASTER_SEASON = (-48, 61)
_THURSDAY = 3


@dataclass(frozen=True)
class Almanac:
    """Facts about consecutive days. Month and day of the month count from 1."""

    days: Ints
    year: Ints
    month: Ints
    day_of_month: Ints
    month_length: Ints
    from_easter: Ints
    from_orthodox_easter: Ints

    @property
    def date(self) -> Ints:
        """1225 is 25 December."""
        return self.month * 100 + self.day_of_month

    def same_date(self, months_back: int) -> Ints:
        """The same day of an earlier month, or that month's last day."""
        start, length = _month_span(self.days, months_back)
        return start + np.minimum(self.day_of_month, length) - 1

    def same_weekday(self, years_back: int) -> Ints:
        """The same nth weekday of the month; the last stays the last, as holidays do in May and August.

        November's days keep their distance from Thanksgiving, its fourth Thursday.
        """
        start, length = _month_span(self.days, 12 * years_back)
        first = start + (self.days - start) % 7
        last = first + (start + length - 1 - first) // 7 * 7
        is_last = self.day_of_month + 7 > self.month_length
        nth = np.where(is_last, last, first + (self.day_of_month - 1) // 7 * 7)
        own_start = self.days - self.day_of_month + 1
        from_thursday = self.days - own_start - (_THURSDAY - weekday(own_start)) % 7
        return np.where(self.month == 11, start + (_THURSDAY - weekday(start)) % 7 + from_thursday, nth)

    def same_easter_day(self, years_back: int, orthodox: bool = False) -> Ints:
        offset = self.from_orthodox_easter if orthodox else self.from_easter
        return _easter(self.year - years_back, orthodox) + offset

    def recurrence_keys(self) -> list[Ints]:
        """For each way a holiday recurs, a small number that its days share; 0 where it does not apply."""
        month_weekday = self.month * 7 + weekday(self.days)
        low, high = EASTER_SEASON
        return [
            self.month * 32 + self.day_of_month,
            month_weekday * 5 + (self.day_of_month - 1) // 7,
            np.where(self.day_of_month + 7 > self.month_length, month_weekday, 0),
            *(
                np.where((offset >= low) & (offset <= high), offset - low + 1, 0)
                for offset in (self.from_easter, self.from_orthodox_easter)
            ),
        ]


@lru_cache(maxsize=16)
def almanac(first: int, last: int) -> Almanac:
    days = np.arange(first, last + 1)
    months = as_dates(days).astype("datetime64[M]").astype(np.int64)
    year = months // 12 + 1970
    start, length = _month_span(days, 0)
    return Almanac(
        days, year, months % 12 + 1, days - start + 1, length,
        days - _easter(year, orthodox=False), days - _easter(year, orthodox=True),
    )  # fmt: skip


def _month_span(days: Ints, months_back: int) -> tuple[Ints, Ints]:
    month = as_dates(days).astype("datetime64[M]") - months_back
    start = month.astype("datetime64[D]").astype(np.int64)
    return start, (month + 1).astype("datetime64[D]").astype(np.int64) - start


def _easter(years: Ints, orthodox: bool) -> Ints:
    method: Literal[2, 3] = EASTER_ORTHODOX if orthodox else EASTER_WESTERN
    sundays = np.array([to_day(easter(year, method)) for year in range(years[0], years[-1] + 1)])
    return np.asarray(sundays[years - years[0]])
