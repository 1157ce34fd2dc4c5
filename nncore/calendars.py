"""The days on which a series has values."""

from dataclasses import dataclass

import numpy as np

from nncore.almanac import almanac
from nncore.arrays import Ints, Mask, as_dates, weekday

EVERY_DAY = "1111111"
_RECENT_DAYS = 182
MEMORY_DAYS = 12 * 366
_LONGEST_HOLIDAY = 6
_CANDIDATE_HOLIDAYS = 1000
# A holiday on a Sunday moves to Monday; on a Saturday, to Friday or to Monday.
_WEEKEND_MOVES = ((6, 1), (5, -1), (5, 2))


@dataclass(frozen=True)
class Calendar:
    """Open weekdays from Monday to Sunday, and the ISO dates closed all the same."""

    weekmask: str = EVERY_DAY
    closed: tuple[str, ...] = ()

    def shift(self, days: Ints, steps: Ints | int) -> Ints:
        """The open day `steps` open days after each of `days`."""
        moved = np.busday_offset(as_dates(days), steps, "backward", self.weekmask, list(self.closed))
        return moved.astype(np.int64)

    def count(self, after: int, through: int) -> int:
        """How many open days follow `after`, up to and including `through`."""
        first, end = as_dates(np.array([after + 1, through + 1]))
        return int(np.busday_count(first, end, self.weekmask, list(self.closed)))


def learn_weekmask(days: Ints) -> str:
    counts = np.bincount(weekday(days[days > days[-1] - _RECENT_DAYS]), minlength=7)
    return "".join("1" if count > 0.3 * counts.max() else "0" for count in counts)


def learn_calendar(days: Ints, holidays: Ints, ahead: int) -> Calendar:
    """The weekly pattern of `days`, and the closures due in the `ahead` calendar days after the last.

    A closure is due where the same date, nth weekday or day of Easter was absent too many years running
    to be chance. Public `holidays` are closures if the series skipped most of them.
    """
    weekmask = learn_weekmask(days)
    days = days[days > days[-1] - MEMORY_DAYS]
    # Whole years, so that series and nights share one almanac.
    facts = almanac(int(days[0]) // 366 * 366, (int(days[-1]) + ahead) // 366 * 366 + 366)
    span = facts.days
    previous = np.searchsorted(days, span, "right") - 1
    gap_ends = np.append(days[1:], days[-1])[previous]
    usual = np.array([flag == "1" for flag in weekmask])[weekday(span)]
    judged = usual & (span >= days[0]) & (span <= days[-1]) & (gap_ends - days[previous] <= _LONGEST_HOLIDAY)
    absent = judged & (days[previous] != span)
    if not absent.any():
        return Calendar(weekmask)

    chance = min(absent.sum() / judged.sum(), 0.9)
    needed = max(2, int(np.ceil(np.log(0.1 / _CANDIDATE_HOLIDAYS) / np.log(chance))))
    rules = facts.recurrence_keys()
    runs = np.array([_absences_running(keys, judged, absent) for keys in rules])
    # An absence counts only for the rule that explains it longest: Christmas closes no fourth Monday.
    explained = runs == runs.max(axis=0)
    by_rule = [
        _absences_running(keys, judged & (own | ~absent), absent & own) >= needed
        for keys, own in zip(rules, explained, strict=True)
    ]
    moved = [np.roll(by_rule[0] & (weekday(span) == day), move) for day, move in _WEEKEND_MOVES]
    for candidates in (*moved, np.isin(span, holidays)):
        if (candidates & absent).sum() > 0.5 * (candidates & judged).sum():
            by_rule.append(candidates)
    due = np.logical_or.reduce(by_rule) & usual & (span > days[-1]) & (span <= days[-1] + ahead)
    return Calendar(weekmask, tuple(as_dates(span[due]).astype(str).tolist()))


def _absences_running(keys: Ints, judged: Mask, absent: Mask) -> Ints:
    """For each day, on how many of its latest turns the day's key was absent."""
    position = np.arange(len(keys))
    present = judged & ~absent
    last_present = np.full(keys.max() + 1, -1)
    np.maximum.at(last_present, keys[present], position[present])
    streak = np.bincount(keys[absent & (position > last_present[keys])], minlength=len(last_present))
    return streak[keys] * (keys > 0)
