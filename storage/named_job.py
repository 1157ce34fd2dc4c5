"""Finding the one job that a command or flow run names."""

from pathlib import Path

from nncore.errors import SettingsError
from storage.jobs import Job, load_jobs, select_jobs


def find_job(config: Path, name: str) -> Job:
    jobs = select_jobs(load_jobs(config), name)
    if jobs[0].name != name:
        raise SettingsError(
            f"{name!r} has a job for each series. Name one of them, such as {jobs[0].name!r}."
        )
    return jobs[0]
