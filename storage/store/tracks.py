"""A long table as one pair of arrays a series, which makes merging a matter of slices."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

DATE_TYPE = "datetime64[us]"


class Track(NamedTuple):
    """Ascending dates and their values."""

    dates: NDArray[np.datetime64]
    values: NDArray[np.float64]

    def take(self, rows: slice | NDArray[np.bool_] | NDArray[np.intp]) -> "Track":
        return Track(self.dates[rows], self.values[rows])

    def scaled(self, factor: float) -> "Track":
        return self if factor == 1 else Track(self.dates, self.values * factor)


Tracks = dict[str, Track]
EMPTY = Track(np.empty(0, DATE_TYPE), np.empty(0))


def to_tracks(table: pd.DataFrame) -> Tracks:
    if table.empty:
        return {}
    series = pd.Categorical(table["series"])
    codes = series.codes
    rows = Track(table["date"].to_numpy(DATE_TYPE), table["value"].to_numpy(np.float64))
    starts = _starts(codes)
    if len(starts) > len(np.unique(codes[starts[: len(series.categories) + 1]])):
        order = np.argsort(codes, kind="stable")
        codes, rows = codes[order], rows.take(order)
        starts = _starts(codes)
    names = series.categories[codes[starts]]
    spans = map(slice, starts, [*starts[1:], len(codes)])
    return {str(name): _ascending(rows.take(span)) for name, span in zip(names, spans, strict=True)}


def to_table(tracks: Tracks) -> pd.DataFrame:
    lengths = [len(track.dates) for track in tracks.values()]
    series = pd.Categorical.from_codes(np.arange(len(tracks)), pd.Index(list(tracks), dtype=str))
    rows = _chain(EMPTY, *tracks.values())
    columns = {"series": series.repeat(lengths), "date": rows.dates, "value": rows.values}
    return pd.DataFrame(columns, copy=False)


def union(first: Track, second: Track) -> Track:
    """The rows of two tracks that share no date."""
    if not len(first.dates) or not len(second.dates):
        return first if len(first.dates) else second
    return _ascending(_chain(first, second))


def overlap(old: Track, new: Track) -> tuple[slice | NDArray[np.intp], slice | NDArray[np.intp]]:
    """The rows of each track on the dates that both have."""
    count = min(len(old.dates), len(new.dates))
    if np.array_equal(old.dates[:count].view(np.int64), new.dates[:count].view(np.int64)):
        return slice(count), slice(count)
    in_old = np.searchsorted(old.dates, new.dates).clip(max=len(old.dates) - 1)
    in_new = np.flatnonzero(old.dates[in_old] == new.dates)
    return in_old[in_new], in_new


def _starts(codes: NDArray[np.integer]) -> NDArray[np.intp]:
    return np.flatnonzero(np.concatenate([[True], codes[1:] != codes[:-1]]))


def _chain(*tracks: Track) -> Track:
    return Track(np.concatenate([t.dates for t in tracks]), np.concatenate([t.values for t in tracks]))


def _ascending(track: Track) -> Track:
    ticks = track.dates.view(np.int64)
    return track if (ticks[1:] > ticks[:-1]).all() else track.take(np.argsort(ticks, kind="stable"))
