"""Holding a job's folder for one run, and saying how the run went."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from pathlib import Path

import pandas as pd

from nncore.errors import NightcastError
from nncore.model import Model
from storage.credentials import redact
from storage.home import job_folder
from storage.jobs import Job
from storage.state import JobState, LastRun, committing, locked, read_state
from storage.status import findings
from storage.tracking.address import run_link
from storage.tracking.delivery import deliver
from storage.tracking.outbox import Record, RunRecord, write_record
from tasks.night.opening import Night


@dataclass(frozen=True)
class Outcome:
    """A run that gave forecasts."""

    job: str
    state: JobState
    table: pd.DataFrame
    model: Model
    recorded: bool

    @property
    def run(self) -> LastRun:
        assert self.state.last_run is not None
        return self.state.last_run

    @property
    def attention(self) -> dict[str, str]:
        found, error = findings(self.state), self.state.tracking.error
        return found | ({"tracking": f"The MLflow record waits for a later run: {error}"} if error else {})

    @property
    def mlflow_link(self) -> str | None:
        tracking = self.state.tracking
        if tracking.error or not tracking.experiment_id or not tracking.run_id:
            return None
        return run_link(tracking.experiment_id, tracking.run_id)


@contextmanager
def open_night(
    job: Job, home: Path, as_of: date | None, flow_run_id: str | None, on_wait: Callable[[], None]
) -> Iterator[Night]:
    """Lock the job, and record the run as failed if the block raises.

    A date before the job's last night is run in a scratch folder: the champion has seen its future.
    """
    folder = job_folder(home, job.name)
    with locked(folder, on_wait) as state:
        night = Night(job, folder, state, as_of, datetime.now(UTC), flow_run_id)
        if as_of and state.through and as_of < state.through:
            with scratch_folder(folder) as scratch:
                yield replace(night, folder=scratch, state=JobState(), live=False)
            return
        try:
            yield night
        except Exception as error:
            with suppress(OSError):  # the disk that failed the night may fail this note too
                _record_failure(night, home, describe(error))
            raise


@contextmanager
def scratch_folder(folder: Path) -> Iterator[Path]:
    """A job folder that holds a copy of the stored series and nothing else."""
    with tempfile.TemporaryDirectory(prefix="nightcast-") as scratch:
        if (folder / "data").exists():
            shutil.copytree(folder / "data", Path(scratch) / "data", ignore=shutil.ignore_patterns(".*"))
        yield Path(scratch)


def describe(error: BaseException) -> str:
    expected = isinstance(error, NightcastError | OSError)
    return redact(str(error) if expected else f"{type(error).__name__}: {error}")


def _record_failure(night: Night, home: Path, message: str) -> None:
    state, now = read_state(night.folder), datetime.now(UTC)  # the night's own copy may be half changed
    state.last_run = LastRun(state="failed", message=message, finished=now, flow_run_id=night.flow_run_id)
    tags = {"outcome": "failed", "reason": message[:4000], "prefect_flow_run": night.flow_run_id or ""}
    run = RunRecord(
        name=f"{night.yesterday} failed", started=night.started, finished=now, failed=True, tags=tags
    )
    with committing(night.folder, state) as staging:
        write_record(staging, state.commit + 1, Record(run=run))
    deliver(home, night.job.name, night.folder, state)
