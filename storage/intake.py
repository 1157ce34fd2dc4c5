"""What a source gave tonight, weighed against what is stored: a bad night must not erase good history."""

from dataclasses import dataclass, field
from datetime import date

import numpy as np

from nncore.errors import NightcastError
from storage.files import Reading
from storage.jobs import FileSource, Job, SqlSource
from storage.jobs.per_series import narrow, read_shared
from storage.store.deltas import ROUNDING, rescaling
from storage.store.tracks import Track, Tracks, overlap, to_tracks, union

KEPT = "The stored history is kept."
_FEW_DAYS = 5  # removing more than this at once may be a half-finished load rather than an edit


@dataclass
class Intake:
    tracks: Tracks = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    held_out: set[str] = field(default_factory=set)  # not to be forecast even from stored history
    failure: str = ""  # why the whole source could not be read
    tolerance: float = ROUNDING

    def refuse_shortened(self, old: Tracks, as_of: date | None) -> None:
        """Take nothing of a series that ends too early: the cut may run through its last number."""
        for name in [name for name in self.tracks if name in old]:
            end, stored_end = day(self.tracks[name].dates[-1]), day(old[name].dates[-1])
            if end >= stored_end:
                continue
            del self.tracks[name]
            if as_of is None or end < as_of:
                self.problems[name] = f"The source ends on {end}, but it once reached {stored_end}. {KEPT}"


def take_in(job: Job, key: str, source: FileSource | SqlSource, old: Tracks, today: date) -> Intake:
    try:
        reading = _read(job, key, source)
    except (NightcastError, OSError) as error:
        reason = f"{str(error).rstrip('.')}."
        return Intake(problems=dict.fromkeys(old, f"{reason} {KEPT}"), failure=reason)
    new = {name: track for name, track in to_tracks(reading.table).items() if name not in job.ignore}
    gone = f"No longer in the source. {KEPT} To retire the series, list it under `ignore` in the job."
    intake = Intake(new, {name: gone for name in old if name not in new} | reading.problems)
    for name in sorted(new.keys() - source.asked_among(new)):
        intake.problems[name] = "The key `series` does not name it. Choose a column with `value_column`."
    if not new and not intake.problems:
        intake.failure = "It has no rows."
    both = [name for name in new if name in old]
    if late := [name for name in both if new[name].dates[0] > old[name].dates[0]]:
        intake.notes.append(f"{len(late)} series of {key!r} start later than they did. {KEPT}")
    for name in both:
        new[name] = _without_cut_start(old[name], _with_removals(old[name], new[name], today))
        removed = np.count_nonzero(np.isnan(new[name].values))
        if removed > _FEW_DAYS and key != "known":
            intake.problems[name] = f"{removed} days have gone from the source. Earlier revisions keep them."
    return intake


def day(stamp: np.datetime64) -> date:
    return date.fromisoformat(str(stamp.astype("datetime64[D]")))


def _read(job: Job, key: str, source: FileSource | SqlSource) -> Reading:
    if not job.per_series:
        return source.read()
    reading = read_shared(source)
    if key != "source":
        return reading
    if job.series is None:
        raise NightcastError("No series was found to make a job of")
    return narrow(reading, job.series)


def _with_removals(old: Track, new: Track, today: date) -> Track:
    """Remove days deleted inside the source's span, or still ahead: a cancelled plan, a mistyped year."""
    missing = np.ones(len(old.dates), bool)
    missing[overlap(old, new)[0]] = False
    dates = old.dates[missing]
    if not len(dates):
        return new
    past = dates <= np.datetime64(today)
    if (past & (dates > new.dates[-1])).any():
        return new
    removed = dates[(dates > new.dates[0]) | ~past]
    return union(new, Track(removed, np.full(len(removed), np.nan)))


def _without_cut_start(old: Track, new: Track) -> Track:
    """The first day of a moving window, like the last line of a newest-first file, may be partial."""
    if len(new.dates) > 1 and new.dates[0] > old.dates[0] and new.dates[0] in old.dates[:-1]:
        return new.take(slice(1, None)) if rescaling(old, new, ROUNDING) == 1 else new
    return new
