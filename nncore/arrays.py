"""Array types, and dates as whole days since 1970."""

from datetime import date, timedelta
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

_EPOCH = date(1970, 1, 1)


def to_day(when: date) -> int:
    return when.toordinal() - _EPOCH.toordinal()


def to_date(day: int) -> date:
    return _EPOCH + timedelta(int(day))


def as_dates(days: Ints) -> NDArray[np.datetime64]:
    return days.astype("datetime64[D]")


def weekday(days: Ints) -> Ints:
    """Monday is 0."""
    return (days + 3) % 7


def sample_quantiles(values: Floats, levels: Floats) -> Floats:
    """As `np.quantile`, whose partitions take several times as long as one sort."""
    return np.interp(levels * (len(values) - 1), np.arange(len(values)), np.sort(values))


def spaced(count: int, most: int) -> Ints:
    """Up to `most` evenly spaced positions out of `count`."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)
