"""Many series in three flat arrays, so that no stage loops over a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from nncore.arrays import Floats, Ints, Mask, as_dates
from nncore.errors import DataError
from nncore.table import SERIES_COLUMNS

_KEY_STRIDE = 2**22


@dataclass(frozen=True, eq=False)
class Panel:
    """Series `i` is `days[offsets[i]:offsets[i + 1]]`, oldest first. Names are sorted; none is empty."""

    names: tuple[str, ...]
    offsets: Ints
    days: Ints
    values: Floats

    @classmethod
    def from_table(cls, table: pd.DataFrame | None) -> "Panel":
        if table is None or table.empty:
            return cls((), np.zeros(1, np.int64), np.zeros(0, np.int32), np.zeros(0))
        if missing := [column for column in SERIES_COLUMNS if column not in table]:
            raise DataError(f"the table lacks {', '.join(missing)}; it needs the columns series, date, value")
        codes, labels = pd.factorize(table["series"])
        names, rank = np.unique(
            np.array([str(label) for label in labels.tolist()], object), return_inverse=True
        )
        days, values = _days(table["date"]), table["value"].to_numpy(np.float64, na_value=np.nan)
        usable = np.isfinite(values) & (codes >= 0)
        series = rank.astype(np.int32)[codes]
        if not usable.all():
            series, days, values = series[usable], days[usable], values[usable]
        keys = series * np.int64(_KEY_STRIDE) + days
        if (keys[1:] <= keys[:-1]).any():
            order = np.argsort(keys, kind="stable")
            keys, days, values = keys[order], days[order], values[order]
            if len(twins := np.flatnonzero(keys[1:] == keys[:-1])):
                name, day = names[series[order[twins[0]]]], as_dates(days[twins[0]])
                raise DataError(f"series {name!r} has more than one value on {day}")
        return _of_counts(names.tolist(), np.bincount(series, minlength=len(names)), days, values)

    def __len__(self) -> int:
        return len(self.names)

    @property
    def counts(self) -> Ints:
        return np.diff(self.offsets)

    @property
    def last_days(self) -> Ints:
        return self.days[self.offsets[1:] - 1]

    @cached_property
    def series(self) -> Ints:
        """The series number of each value."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.counts)

    @cached_property
    def _keys(self) -> Ints:
        return self.series * np.int64(_KEY_STRIDE) + self.days

    @cached_property
    def _is_daily(self) -> bool:
        """No day is missing, so a position needs no search."""
        return bool((self.last_days - self.days[self.offsets[:-1]] == self.counts - 1).all())

    def span(self, index: int) -> slice:
        return slice(self.offsets[index], self.offsets[index + 1])

    def as_of(self, series: Ints, days: Ints) -> Ints:
        """Flat position of each series' latest value on or before the day, or of its first value."""
        if self._is_daily:
            first = self.offsets[series]
            return np.clip(first + (days - self.days[first]), first, self.offsets[series + 1] - 1)
        found = np.searchsorted(self._keys, series * np.int64(_KEY_STRIDE) + days, "right") - 1
        return np.maximum(found, self.offsets[series])

    def where(self, keep: Mask) -> "Panel":
        if keep.all():
            return self
        counts = np.add.reduceat(keep, self.offsets[:-1], dtype=np.int64)
        return _of_counts(self.names, counts, self.days[keep], self.values[keep])

    def select(self, names: Sequence[str]) -> "Panel":
        wanted = set(names)
        return self.where(np.repeat(np.array([name in wanted for name in self.names], bool), self.counts))

    def merged(self, newer: "Panel") -> "Panel":
        """Where both have a value, the newer one stands."""
        if not newer:
            return self
        names = sorted({*self.names, *newer.names})
        rank = {name: index for index, name in enumerate(names)}
        own, given = (np.array([rank[name] for name in p.names], np.int64) for p in (self, newer))
        keys = np.repeat(own * _KEY_STRIDE, self.counts) + self.days
        newer_keys = np.repeat(given * _KEY_STRIDE, newer.counts) + newer.days
        places = np.searchsorted(keys, newer_keys)
        is_new = np.searchsorted(keys, newer_keys, "right") == places
        values = self.values.copy()
        values[places[~is_new]] = newer.values[~is_new]
        counts = np.bincount(given[newer.series[is_new]], minlength=len(names))
        counts[own] += self.counts
        days = np.insert(self.days, places[is_new], newer.days[is_new])
        return _of_counts(names, counts, days, np.insert(values, places[is_new], newer.values[is_new]))

    def tail(self, most: int) -> "Panel":
        """Each series' latest values."""
        counts = self.counts.clip(0, most)
        kept = np.arange(counts.sum()) + np.repeat(self.offsets[1:] - np.cumsum(counts), counts)
        return _of_counts(self.names, counts, self.days[kept], self.values[kept])

    def part(self, first: int, stop: int) -> "Panel":
        """Series `first` to `stop`, without a copy."""
        offsets = self.offsets[first : stop + 1]
        rows = slice(offsets[0], offsets[-1])
        return Panel(self.names[first:stop], offsets - offsets[0], self.days[rows], self.values[rows])

    def table(self) -> pd.DataFrame:
        series = pd.Categorical.from_codes(self.series, pd.Index(self.names, dtype=str))
        dates = as_dates(self.days).astype("datetime64[ns]")
        return pd.DataFrame({"series": series, "date": dates, "value": self.values})


def _of_counts(names: Sequence[str], counts: Ints, days: Ints, values: Floats) -> Panel:
    kept = tuple(name for name, count in zip(names, counts, strict=True) if count)
    return Panel(kept, np.append(0, np.cumsum(counts[counts > 0])), days, values)


def _days(column: "pd.Series[pd.Timestamp]") -> Ints:
    try:
        dates = column if column.dtype.kind == "M" else pd.to_datetime(column, format="ISO8601")
    except (ValueError, TypeError) as error:
        raise DataError("the date column must hold dates, or text such as 2024-01-31") from error
    stamps = pd.DatetimeIndex(dates).tz_localize(None).to_numpy()
    if np.isnat(stamps).any():
        raise DataError("the date column has empty cells")
    return stamps.astype("datetime64[D]").astype(np.int32)
