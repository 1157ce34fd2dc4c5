"""Making an earlier version the champion again."""

from datetime import timedelta
from pathlib import Path

from nncore.model_files import load_model
from storage.home import job_folder
from storage.jobs import Job
from storage.state import JobState, StateError, Version, committing, fingerprint, locked, model_path
from storage.tracking.delivery import deliver
from storage.tracking.outbox import Record, write_record


def roll_back(job: Job, home: Path, to: int | None) -> JobState:
    """Restore version `to`, or else the champion's predecessor, and hold it for one synthesis period.

    Without the hold, the next night would take in the same days or promote the same net again.
    """
    folder = job_folder(home, job.name)
    with locked(folder) as state:
        target = _target(job, state, to)
        load_model(model_path(folder, target.number))  # a damaged file must not become the champion
        target.restored = True
        state.champion, state.synthesised_through = target, state.nights[-1].through
        state.held_until = state.nights[-1].through + timedelta(days=job.resynthesize_every)
        with committing(folder, state) as staging:
            write_record(staging, state.commit + 1, Record(champion=target))
        deliver(home, job.name, folder, state)
        return state


def _target(job: Job, state: JobState, to: int | None) -> Version:
    if state.champion is None:
        raise StateError(f"{job.name} has no version yet. Run it first.")
    number = state.champion.replaced if to is None else to
    if number is None:
        raise StateError(
            f"Version {state.champion.number} of {job.name} is its first; there is none before it."
        )
    target = state.version(number)
    if target is None:
        kept = ", ".join(str(version.number) for version in state.versions)
        raise StateError(f"{job.name} has no version {number}. The versions kept are {kept}.")
    if target.settings != fingerprint(job):
        raise StateError(
            f"Version {number} was made with other settings, so the next night would replace it. "
            "Put those settings back in the job file first; its run in MLflow lists them."
        )
    return target
