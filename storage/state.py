"""A job's state: one JSON file whose replacement commits a night.

A night writes its files under `staging/`, replaces `state.json`, then moves the files into place.
Killed before the replacement, it never happened; killed after, the next run finishes the move.
"""

import hashlib
import json
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from datetime import date, datetime
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout
from pydantic import BaseModel, Field

from nncore.errors import NightcastError
from nncore.monitoring import LiveScores
from storage.atomic import replacing
from storage.jobs import Job

FORMAT = 1
LOCK_SECONDS = 3600

Action = Literal["synthesised", "promoted", "kept", "actualised", "held", "reissued"]
RunState = Literal["completed", "nothing new", "partial", "failed"]


class StateError(NightcastError):
    """A job's folder cannot be used as it is."""


class Version(BaseModel):
    """One set of weights that has been the champion."""

    number: int
    uid: str = Field(default_factory=lambda: uuid.uuid4().hex)  # finds it in a registry shared with others
    night: int
    net: int  # the version at which its structure was synthesised
    parent: int | None  # the version its weights started from; None after a cold start
    replaced: int | None  # the champion before it
    trained_through: date
    settings: str
    served: str
    baseline: str
    verified_skill: float
    restored: bool = False


class PastNight(BaseModel):
    """A run that issued forecasts, with what it takes to repeat it."""

    number: int
    uid: str  # of its record in MLflow
    mlflow: str = ""  # which store that record was meant for
    as_of: date | None
    through: date
    revision: int
    held_out: dict[str, list[str]] = {}  # series in that revision that the night did not use, by store
    digest: str
    action: Action
    reason: str
    version: int


class LastRun(BaseModel):
    state: RunState
    message: str
    finished: datetime
    flow_run_id: str | None = None
    problems: dict[str, str] = {}
    stale: dict[str, str] = {}


class Tracking(BaseModel):
    """Where the last record went in MLflow, or why it could not."""

    experiment_id: str | None = None
    run_id: str | None = None
    error: str | None = None


class JobState(BaseModel):
    format: int = FORMAT
    commit: int = 0
    champion: Version | None = None
    versions: list[Version] = []
    nights: list[PastNight] = []
    synthesised_through: date | None = None  # the last attempt, promoted or not
    held_until: date | None = None  # after a rollback the weights stay as they are through this day
    last_run: LastRun | None = None
    last_success: datetime | None = None
    live: LiveScores | None = None
    live_by_series: dict[str, LiveScores] = {}
    tracking: Tracking = Tracking()

    @property
    def through(self) -> date | None:
        return self.nights[-1].through if self.nights else None

    @property
    def former_net(self) -> int | None:
        """The last version of the net that came before the champion's."""
        net = self.champion.net if self.champion else 0
        return max((version.number for version in self.versions if version.net < net), default=None)

    def version(self, number: int | None) -> Version | None:
        return next((version for version in self.versions if version.number == number), None)


def state_path(folder: Path) -> Path:
    return folder / "state.json"


def model_path(folder: Path, version: int) -> Path:
    return folder / "models" / f"{version}.npz"


def report_path(folder: Path) -> Path:
    return folder / "report.html"


def fingerprint(job: Job) -> str:
    """Changes with anything in the job file that a trained net cannot follow."""
    inputs = [[(source.identity, source.names) for source in group] for group in (job.drivers, job.known)]
    described = json.dumps([asdict(job.settings), job.source.identity, inputs, job.country], default=str)
    return hashlib.sha256(described.encode()).hexdigest()[:16]


def read_state(folder: Path) -> JobState:
    path = state_path(folder)
    if not path.exists():
        return JobState()
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > FORMAT:
            raise StateError(f"{path} was written by a later Nightcast (format {stored['format']}). Upgrade.")
        return JobState.model_validate(stored)
    except (ValueError, KeyError, TypeError) as error:
        raise StateError(
            f"{path} is damaged. Restore it from a backup, or delete it to start from a new net; "
            "the ledger is kept either way."
        ) from error


def write_state(folder: Path, state: JobState) -> None:
    with replacing(state_path(folder)) as temporary:
        temporary.write_text(state.model_dump_json(), encoding="utf-8")


@contextmanager
def committing(folder: Path, state: JobState) -> Iterator[Path]:
    """Yield a stand-in for the job's folder. Its files and `state` take effect together, or not at all."""
    _settle(folder)
    staging = folder / "staging" / str(state.commit + 1)
    staging.mkdir(parents=True)
    try:
        yield staging
        state.commit += 1
        write_state(folder, state)
    finally:
        _settle(folder)


@contextmanager
def locked(folder: Path, on_wait: Callable[[], None] = lambda: None) -> Iterator[JobState]:
    """Be the job's only writer, with whatever a killed run left put right. Yields the state."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / "night.lock")
    try:
        try:
            lock.acquire(timeout=0)
        except Timeout:
            on_wait()
            lock.acquire(timeout=LOCK_SECONDS)
    except Timeout:
        raise StateError(f"Another run has held {lock.lock_file} for an hour. Stop it first.") from None
    try:
        _settle(folder)
        yield read_state(folder)
    finally:
        lock.release()


def settle_if_idle(folder: Path) -> None:
    """For readers: finish the commit of a killed run, unless a run is at work and will."""
    if (folder / "staging").exists():
        with suppress(Timeout), FileLock(folder / "night.lock", timeout=0):
            _settle(folder)


def _settle(folder: Path) -> None:
    """Move the files of the committed night into place, and drop those of any other."""
    staging = folder / "staging"
    if not staging.exists():
        return
    committed = staging / str(read_state(folder).commit)
    for file in sorted(committed.rglob("[!.]*")):
        if file.is_file():
            target = folder / file.relative_to(committed)
            target.parent.mkdir(parents=True, exist_ok=True)
            file.replace(target)
    shutil.rmtree(staging)
