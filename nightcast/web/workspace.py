"""The jobs and their files, reread only when a night, a rollback or an edit replaces one."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Generic, TypeVar

import pandas as pd
from fastapi import HTTPException, Request

from nightcast.web.tables import forecast_json
from nncore.model import Model
from nncore.model_files import load_model
from storage.home import job_folder, state_home
from storage.jobs import Job, load_jobs
from storage.ledger import Ledger
from storage.state import model_path, read_state, settle_if_idle, state_path
from storage.status import JobStatus, job_status

T = TypeVar("T")


class Watched(Generic[T]):
    """A value made from files, kept until one of them changes."""

    def __init__(self, make: Callable[[], T], *paths: Path) -> None:
        self._make, self._paths = make, paths
        self._kept: tuple[object, T] | None = None

    def fresh(self) -> T | None:
        """The kept value if it still holds. Quick enough for the event loop."""
        kept = self._kept
        return kept[1] if kept and kept[0] == self._stamps() else None

    def get(self) -> T:
        stamps, kept = self._stamps(), self._kept
        if kept is None or kept[0] != stamps:
            kept = self._kept = (stamps, self._make())
        return kept[1]

    def _stamps(self) -> object:
        return [_stamp(path) for path in self._paths]


def _stamp(path: Path) -> tuple[int, int, int] | None:
    try:
        found = path.stat()
    except FileNotFoundError:
        return None
    return found.st_ino, found.st_mtime_ns, found.st_size


@dataclass(frozen=True)
class Latest:
    """The last forecasts issued, and what made them."""

    table: pd.DataFrame
    labels: dict[str, Any]
    encoded: dict[str | None, bytes] = field(default_factory=dict)

    def json(self, series: str | None) -> bytes:
        if series not in self.encoded:
            self.encoded[series] = forecast_json(self.of(series), self.labels)
        return self.encoded[series]

    def of(self, series: str | None) -> pd.DataFrame:
        if series is None:
            return self.table
        rows = self.table[self.table["series"] == series]
        if rows.empty:
            raise HTTPException(404, f"There is no forecast of a series named {series!r}.")
        return rows


class JobFiles:
    def __init__(self, job: Job, home: Path) -> None:
        self.job, self._home = job, home
        self.folder = job_folder(home, job.name)
        self.ledger = Ledger(self.folder)
        self.latest = Watched(self._read_latest, state_path(self.folder), self.ledger.latest_path)
        self._recent = Watched(self.ledger.recent, self.ledger.scores_path)
        self.champion = Watched(self._load_champion, state_path(self.folder))

    def status(self) -> JobStatus:
        return job_status(self.job, self._home, datetime.now(UTC))

    def history(self, series: str) -> pd.DataFrame:
        """The series' latest values, as the last night saw them."""
        recent = self._recent.get()
        return recent[recent["series"] == series]

    def _read_latest(self) -> Latest:
        settle_if_idle(self.folder)  # or a killed run's version would label the forecasts before it
        state, table = read_state(self.folder), self.ledger.latest()
        if table.empty:
            raise self._never_ran()
        version = state.version(state.nights[-1].version) if state.nights else None
        labels = {"version": version and version.number, "served": version and version.served}
        return Latest(table, {"job": self.job.name, **labels})

    def _load_champion(self) -> tuple[Model, dict[str, Any]]:
        champion = read_state(self.folder).champion
        if champion is None:
            raise self._never_ran()
        model = load_model(model_path(self.folder, champion.number))
        return model, {"job": self.job.name, "version": champion.number, "served": model.served}

    def _never_ran(self) -> HTTPException:
        return HTTPException(404, f"{self.job.name} has no forecasts yet. Start with `nightcast run`.")


class Workspace:
    def __init__(self, config: Path) -> None:
        self.config = config.absolute()
        self.home = state_home(self.config)
        # A `per_series` job gains a member, and a folder, when its source gains a series.
        self.jobs = Watched(self._load_jobs, self.config, job_folder(self.home, "any").parent)

    def job(self, name: str) -> JobFiles:
        if found := self.jobs.get().get(name):
            return found
        raise HTTPException(404, f"There is no job named {name!r} in {self.config.name}.")

    def statuses(self) -> list[JobStatus]:
        return [files.status() for files in self.jobs.get().values()]

    def _load_jobs(self) -> dict[str, JobFiles]:
        jobs = load_jobs(self.config) if self.config.exists() else {}
        return {name: JobFiles(job, self.home) for name, job in jobs.items()}


def workspace_of(request: Request) -> Workspace:
    workspace: Workspace = request.app.state.workspace
    return workspace
