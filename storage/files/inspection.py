"""What a person should check before trusting a series: its ends, gaps and suspect jumps."""

from dataclasses import dataclass

import numpy as np

from storage.files.assembly import by_series
from storage.files.grid import Array
from storage.files.options import Reading

_MOST_LISTED = 5
# A jump is this many times the change that only one day in ten exceeds.
_JUMP_FACTOR = 6
_FEWEST_CHANGES = 8
# In log terms: a price-like series does not halve or double in a day, however often its file says so.
_CALM, _ALWAYS_SUSPECT = 0.05, 0.6


@dataclass(frozen=True)
class Gap:
    after: str
    before: str
    missing_days: int


@dataclass(frozen=True)
class Jump:
    date: str
    previous: float
    value: float


@dataclass(frozen=True)
class Summary:
    """`gaps` and `jumps` list the largest few; `missing_days` and `jump_count` count all."""

    name: str
    count: int
    first_date: str
    first_value: float
    last_date: str
    last_value: float
    missing_days: int
    gaps: list[Gap]
    jump_count: int
    jumps: list[Jump]


def summarise(reading: Reading) -> list[Summary]:
    return [
        _summary(name, rows["date"].to_numpy().astype("datetime64[D]"), rows["value"].to_numpy())
        for name, rows in by_series(reading.table)
    ]


def _summary(name: str, days: Array, values: Array) -> Summary:
    missing, surprise = _missing_between(days), _surprise(values)
    return Summary(
        name=name,
        count=len(days),
        first_date=str(days[0]),
        first_value=float(values[0]),
        last_date=str(days[-1]),
        last_value=float(values[-1]),
        missing_days=int(missing.sum()),
        gaps=[Gap(str(days[i]), str(days[i + 1]), int(missing[i])) for i in _largest(missing)],
        jump_count=int(np.count_nonzero(surprise)),
        jumps=[Jump(str(days[i + 1]), float(values[i]), float(values[i + 1])) for i in _largest(surprise)],
    )


def _largest(sizes: Array) -> Array:
    found = np.flatnonzero(sizes)
    return found[np.argsort(-sizes[found], kind="stable")[:_MOST_LISTED]]


def _missing_between(days: Array) -> Array:
    """Days without a value, on the weekdays that usually have one."""
    monday = np.datetime64("1970-01-05")
    counts = np.bincount((days - monday).astype(np.int64) % 7, minlength=7)
    usual = (counts >= counts.max() / 2).tolist()
    return np.asarray(np.busday_count(days[:-1] + np.timedelta64(1, "D"), days[1:], weekmask=usual))


def _surprise(values: Array) -> Array:
    """The size of each change that is out of the ordinary, and 0 for the others."""
    positive = values.min() > 0
    changes = np.abs(np.diff(np.log(values) if positive else values))
    moves, bound = changes[changes > 0], np.inf
    if len(moves) >= _FEWEST_CHANGES:
        # One wrong value makes two jumps, which must not set the scale of a short series.
        rank = min(int(len(moves) * 0.9), len(moves) - 3)
        bound = _JUMP_FACTOR * np.partition(moves, rank)[rank]
    if positive and len(moves) and np.median(changes) < _CALM:
        bound = min(bound, _ALWAYS_SUSPECT)
    return np.where(changes > bound, changes, 0.0)
