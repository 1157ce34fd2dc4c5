"""The public holidays of every country and region, and which of them a job's own days off point to."""

from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from nncore.arrays import Floats, Ints

TABLE = Path(__file__).with_suffix(".npz")
SHORTEST_YEAR = 330  # days between two turns of one holiday
_PERIOD = 14
_NO_CALENDAR = 0.25  # the odds that a job keeps none
_KEPT = 1.1  # the log odds that a job keeps a holiday of its calendar


@dataclass(frozen=True, eq=False)
class WorldCalendars:
    """One entry for each holiday of each calendar, in order of days. `prior` has each calendar's chance."""

    day: Ints
    calendar: Ints
    holiday: Ints
    prior: Floats

    def between(self, first: int, stop: int) -> slice:
        return slice(*np.searchsorted(self.day, np.array([first, stop], self.day.dtype)))

    def save(self, path: Path) -> None:
        np.savez_compressed(path, **vars(self))


@cache
def shipped_calendars() -> WorldCalendars:
    """`make world-calendars` tabulates them."""
    with np.load(TABLE) as file:
        return WorldCalendars(**file)


@lru_cache(maxsize=4)
def _entries(first: int, count: int) -> tuple[Ints, Ints, Ints]:
    """A grid's entries, each holiday's together: the column, the calendar and the holiday's first entry."""
    world = shipped_calendars()
    span = world.between(first, first + count)
    calendar = world.calendar[span].astype(np.int64)
    key = calendar << 16 | world.holiday[span]
    order = np.argsort(key, kind="stable")
    starts = np.where(np.diff(key[order], prepend=-1), np.arange(len(key)), 0)
    return world.day[span][order] - np.int64(first), calendar[order], np.maximum.accumulate(starts)


class CalendarMatch:
    """`evidence` is, for each day from `first`, the log of how much likelier it was a day off than not.

    Without `is_used`, no calendar has any chance.
    """

    def __init__(self, first: int, evidence: Floats, is_used: bool = True) -> None:
        self._count = len(evidence)
        self._column, self._calendar, self._start = _entries(first, self._count)
        self.kept = 1 / (1 + np.exp(-(_KEPT + self.earlier_sum(evidence)).clip(-4, 4)))
        support = np.log1p(self.kept * np.expm1(evidence, dtype=np.float32).take(self._column))
        prior, periods = shipped_calendars().prior * is_used, self._count // _PERIOD + 2
        cells = (self._column // _PERIOD + 1) * len(prior) + self._calendar
        scores = np.bincount(cells, support, periods * len(prior)).reshape(periods, -1).cumsum(axis=0)
        best = scores.max(axis=1, keepdims=True).clip(0)
        odds = prior.astype(np.float32) * np.exp((scores - best).astype(np.float32).clip(-30))
        # Row k is judged by the days before period k.
        self._chances = odds / (
            odds.sum(axis=1, keepdims=True) + _NO_CALENDAR * np.exp(-best.clip(0, 30), dtype=np.float32)
        )

    def earlier_sum(self, by_day: Floats) -> Floats:
        """For each entry, over the same holiday of earlier years."""
        values = by_day.take(self._column).astype(np.float64)
        before = values.cumsum() - values
        return np.asarray(before - before.take(self._start), np.float32)

    def chances(self, delays: Ints) -> Floats:
        """(delays, entries): that the entry's calendar is the job's, as known so many days after its day."""
        periods = self._period(self._column + delays[:, None])
        return np.asarray(self._chances.take(periods * self._chances.shape[1] + self._calendar))

    def any_calendar(self, delay: int) -> Floats:
        """For each day."""
        return np.asarray(self._chances.sum(axis=1).take(self._period(np.arange(self._count) + delay)))

    def by_day(self, values: Floats) -> Floats:
        """The sums of (any, entries) as (any, days)."""
        return np.array([np.bincount(self._column, row, self._count) for row in values], np.float32)

    def _period(self, columns: Ints) -> Ints:
        return (columns // _PERIOD).clip(0, len(self._chances) - 1)
