"""Emptying a job's outbox into MLflow, oldest record first."""

from pathlib import Path

from pydantic import ValidationError

from storage.credentials import redact
from storage.state import JobState, model_path, write_state
from storage.tracking.address import configure_mlflow
from storage.tracking.embedded import follow_move
from storage.tracking.outbox import Record, artifacts_folder, remove_record, waiting_records


def deliver(home: Path, job: str, folder: Path, state: JobState) -> None:
    """Send what waits, under the job's lock. A failure is noted in `state.tracking`, never raised."""
    configure_mlflow()
    before = state.tracking.model_copy()
    try:
        follow_move(home)
        if waiting_records(folder):
            _send(home, job, folder, state)
        state.tracking.error = None
    except Exception as error:  # each store and artifact repository has failures of its own
        state.tracking.error = redact(" ".join(str(error).split()))[:300] or type(error).__name__
    if state.tracking != before:
        write_state(folder, state)


def _send(home: Path, job: str, folder: Path, state: JobState) -> None:
    from storage.tracking.registry import Registry  # MLflow takes seconds to import

    registry = Registry(home, job)
    for path in waiting_records(folder):
        try:
            record = Record.model_validate_json(path.read_bytes())
        except ValidationError as error:
            if error.errors()[0]["loc"] == ("format",):
                raise ValueError(f"{path.name} was written by a later Nightcast. Upgrade.") from error
            path.rename(path.with_suffix(".damaged"))  # or it would block every later record
            continue
        run_id = registry.log_run(record.uid, record.run, artifacts_folder(path)) if record.run else None
        if record.champion:
            registry.crown(record.champion, model_path(folder, record.champion.number), run_id)
        if record.run and run_id:
            registry.end_run(run_id, record.run)
            state.tracking.experiment_id, state.tracking.run_id = registry.experiment_id, run_id
        for uid in record.expired_runs:
            registry.expire_run(uid)
        for uid in record.expired_versions:
            registry.expire_version(uid)
        remove_record(path)
