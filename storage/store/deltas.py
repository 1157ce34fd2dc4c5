"""The difference between two revisions: a factor for each rescaled series, then single rows."""

from dataclasses import dataclass, field

import numpy as np

from storage.store.tracks import EMPTY, Track, Tracks, overlap, union

# Relative differences up to this are the rounding of a multiplication, not a change.
ROUNDING = 1e-14
# Prices that were rescaled and then rounded to cents still agree on the factor this closely.
_WIDEST_SCATTER = 1e-3


@dataclass(frozen=True)
class Delta:
    """A row whose value is NaN removes that day."""

    rows: Tracks = field(default_factory=dict)
    factors: dict[str, float] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.rows or self.factors)


def difference(old: Tracks, new: Tracks, tolerance: float) -> Delta:
    """What brings `old` within `tolerance` of `new`. Days and series that `new` lacks are kept."""
    delta = Delta()
    for name, track in new.items():
        factor, rows = _track_difference(old.get(name, EMPTY), track, tolerance)
        if factor != 1:
            delta.factors[name] = factor
        if len(rows.dates):
            delta.rows[name] = rows
    return delta


def apply(tracks: Tracks, delta: Delta) -> Tracks:
    result = {name: track.scaled(delta.factors.get(name, 1)) for name, track in tracks.items()}
    for name, rows in delta.rows.items():
        result[name] = _overwrite(result.get(name, EMPTY), rows)
    return {name: track for name, track in result.items() if len(track.dates)}


def rescaling(old: Track, new: Track, tolerance: float) -> float:
    """The factor by which a split or dividend has restated `old`, or 1."""
    in_old, in_new = overlap(old, new)
    before, after = old.values[in_old], new.values[in_new]
    if np.count_nonzero(before != after) * 2 <= len(before):
        return 1.0
    usable = (before != 0) & ~np.isnan(after)
    # A flat stretch that moves is a correction: it says nothing about the days outside it.
    if len(np.unique(before[usable][-50:])) < 3:
        return 1.0
    ratios = after[usable] / before[usable]
    factor = float(np.median(ratios))
    if not 0 < factor < np.inf:
        return 1.0
    scatter = float(np.median(np.abs(ratios / factor - 1)))
    return factor if scatter < _WIDEST_SCATTER and abs(factor - 1) > max(tolerance / 2, 5 * scatter) else 1.0


def _track_difference(old: Track, new: Track, tolerance: float) -> tuple[float, Track]:
    if not len(old.dates):
        return 1.0, new
    in_old, in_new = overlap(old, new)
    differs = np.ones(len(new.dates), bool)
    differs[in_new] = False
    before, after = old.values[in_old], new.values[in_new]
    if np.array_equal(before, after):
        return 1.0, new.take(differs)
    factor = rescaling(old, new, tolerance)
    differs[in_new] = ~(np.abs(before * factor - after) <= tolerance * np.abs(after))
    return factor, new.take(differs)


def _overwrite(track: Track, rows: Track) -> Track:
    if len(track.dates) and rows.dates[0] <= track.dates[-1]:
        kept = np.ones(len(track.dates), bool)
        kept[overlap(track, rows)[0]] = False
        track = track.take(kept)
    removed = np.isnan(rows.values)
    return union(track, rows.take(~removed) if removed.any() else rows)
