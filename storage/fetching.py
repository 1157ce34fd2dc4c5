"""Bring a job's sources into its stores, and give the data that a night works on."""

from dataclasses import dataclass, field
from datetime import date, datetime
from pathlib import Path

import numpy as np
from filelock import BaseFileLock, FileLock

from nncore.calendars import Calendar
from nncore.dataset import Dataset
from nncore.errors import DataError
from storage.countries import country_holidays
from storage.exchanges import symbol_calendars
from storage.input_tables import own_names
from storage.intake import Intake, take_in
from storage.jobs import FileSource, Job, Source, YahooSource
from storage.jobs.per_series import remember
from storage.store import SeriesStore, StoreError
from storage.store.tracks import Tracks, to_table

STORE_PROBLEM = "stored data"


@dataclass(frozen=True)
class Fetched:
    """`problems` has a series under its name, other inputs as "NAME (drivers)" or "NAME (known)".

    `notes` tell of repairs and need no action.
    """

    data: Dataset
    problems: dict[str, str]
    revision: int
    notes: list[str] = field(default_factory=list)
    held_out: dict[str, list[str]] = field(default_factory=dict)  # stored but not used, by store


@dataclass(frozen=True)
class _Feed:
    key: str
    source: Source
    store: SeriesStore


def fetch(job: Job, folder: Path, as_of: date | None, now: datetime) -> Fetched:
    """The store takes all that the sources have; `as_of` only limits what is returned."""
    with _lock(folder):
        remember(job, folder)
        feeds = _feeds(job, folder)
        number = _revision(feeds) + 1
        intakes = [_update(job, feed, folder, as_of, now, number) for feed in feeds]
        revision = _revision(feeds)
    tracks = [
        _wanted(job, feed, feed.store.tracks(), intake.held_out)
        for feed, intake in zip(feeds, intakes, strict=True)
    ]
    problems = _problems(job, feeds, intakes)
    if not tracks[0]:
        raise DataError(_nothing_available(job, intakes[0]))
    data = _dataset(job, folder, feeds, tracks, as_of)
    notes = [note for intake in intakes for note in intake.notes]
    held_out = {
        feed.store.folder.name: sorted(intake.held_out)
        for feed, intake in zip(feeds, intakes, strict=True)
        if intake.held_out
    }
    return Fetched(data, problems, revision, notes, held_out)


def stored(
    job: Job,
    folder: Path,
    revision: int,
    as_of: date | None = None,
    held_out: dict[str, list[str]] | None = None,
) -> Fetched:
    """The data as it stood at `revision`, less `held_out`. No source is contacted."""
    feeds, held_out = _feeds(job, folder), held_out or {}
    with _lock(folder):
        if not 1 <= revision <= (latest := _revision(feeds)):
            raise StoreError(f"Job {job.name!r} has no data revision {revision}; the latest is {latest}.")
        tracks = [
            _wanted(job, feed, feed.store.tracks(revision), set(held_out.get(feed.store.folder.name, ())))
            for feed in feeds
        ]
    return Fetched(_dataset(job, folder, feeds, tracks, as_of), {}, revision)


def forget_revisions(folder: Path, before: int) -> None:
    """Free the space of revisions older than `before`."""
    for path in folder.glob("data/*/revisions"):
        SeriesStore(path.parent).forget_before(before)


def _lock(folder: Path) -> BaseFileLock:
    (folder / "data").mkdir(parents=True, exist_ok=True)
    return FileLock(folder / "data" / ".lock")


def _feeds(job: Job, folder: Path) -> list[_Feed]:
    feeds = []
    for key, sources in {"source": (job.source,), "drivers": job.drivers, "known": job.known}.items():
        for number, source in enumerate(sources, 1):
            name = key if number == 1 else f"{key}-{number}"
            feeds.append(_Feed(key, source, SeriesStore(folder / "data" / name, source.identity)))
    return feeds


def _revision(feeds: list[_Feed]) -> int:
    return max(feed.store.revision for feed in feeds)


def _update(job: Job, feed: _Feed, folder: Path, as_of: date | None, now: datetime, number: int) -> Intake:
    old = _wanted(job, feed, feed.store.tracks(), set())
    if isinstance(feed.source, YahooSource):
        from storage.yahoo.source import take_in_symbols

        symbols = [symbol for symbol in feed.source.symbols if symbol not in job.ignore]
        intake = take_in_symbols(symbols, feed.source.start, old, folder, now)
    else:
        intake = take_in(job, feed.key, feed.source, old, now.date())
    intake.refuse_shortened(old, as_of)
    feed.store.merge(intake.tracks, intake.tolerance, number)
    intake.tracks = {}
    return intake


def _wanted(job: Job, feed: _Feed, tracks: Tracks, held_out: set[str]) -> Tracks:
    """In an order that depends on the names alone, not on when each series first came."""
    asked = feed.source.asked_among(tracks) - held_out - set(job.ignore)
    return {name: tracks[name] for name in sorted(tracks) if name in asked}


def _problems(job: Job, feeds: list[_Feed], intakes: list[Intake]) -> dict[str, str]:
    problems = {}
    for feed, intake in zip(feeds, intakes, strict=True):
        if intake.failure and not intake.problems:
            problems[feed.store.folder.name] = intake.failure
        for name, reason in intake.problems.items():
            if name not in job.ignore:
                problems[name if feed.key == "source" else f"{name} ({feed.key})"] = reason
    if repairs := [f"{feed.store.folder.name}/{repair}" for feed in feeds for repair in feed.store.repairs]:
        problems[STORE_PROBLEM] = ". ".join(repairs) + "."
    return problems


def _nothing_available(job: Job, intake: Intake) -> str:
    reasons = [f"{name}: {reason}" for name, reason in intake.problems.items()]
    more = f" {len(reasons) - 3} more series failed." if len(reasons) > 3 else ""
    cause = intake.failure or " ".join(reasons[:3]) + more or "It has no series to forecast."
    return f"Job {job.name!r}, key 'source': {cause}"


def _dataset(job: Job, folder: Path, feeds: list[_Feed], tracks: list[Tracks], as_of: date | None) -> Dataset:
    by_key: dict[str, Tracks] = {"source": {}, "drivers": {}, "known": {}}
    for feed, found in zip(feeds, tracks, strict=True):
        if feed.key == "known":
            names = own_names(found, by_key["source"], _title(feed))
            found = {names[name]: track for name, track in found.items()}
        if twice := sorted(by_key[feed.key].keys() & found.keys()):
            raise DataError(
                f"Job {job.name!r}, key {feed.key!r}: two sources have a series {twice[0]!r}. Rename one."
            )
        by_key[feed.key] |= found if feed.key == "known" else _until(found, as_of)
    series, drivers, known = by_key.values()
    if not series:
        raise DataError(f"Job {job.name!r} has no data{f' on or before {as_of}' if as_of else ''}.")
    years = range(
        min(track.dates[0] for track in series.values()).item().year,
        max(track.dates[-1] for track in series.values()).item().year + 3 + job.settings.horizon // 250,
    )
    calendars: dict[str, Calendar] = {}
    if isinstance(job.source, YahooSource):
        calendars = symbol_calendars(series, years, folder)
    return Dataset.from_tables(
        to_table(series),
        drivers=to_table(drivers) if drivers else None,
        known=to_table(known) if known else None,
        calendars=calendars,
        holidays=country_holidays(job.country, years[0], years[-1]) if job.country else (),
    )


def _title(feed: _Feed) -> str:
    column = None if isinstance(feed.source, YahooSource) else feed.source.options.value_column
    return column or (
        feed.source.path.stem if isinstance(feed.source, FileSource) else feed.store.folder.name
    )


def _until(tracks: Tracks, last: date | None) -> Tracks:
    if last is None:
        return tracks
    day = np.datetime64(last, "us")
    cut = {name: t.take(slice(np.searchsorted(t.dates, day, "right"))) for name, t in tracks.items()}
    return {name: track for name, track in cut.items() if len(track.dates)}
