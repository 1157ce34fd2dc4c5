"""One night of all the jobs that `per_series` makes of one. They are found anew each night."""

from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Any

from prefect import State, flow
from prefect.states import Completed, Failed

from flows import states
from flows.cluster import map_jobs
from flows.nightly import nightly
from flows.webhook import digest
from nncore.errors import NightcastError
from storage.jobs import load_jobs, select_jobs


@flow(name="nightly-group", **states.NIGHT_OPTIONS)
def nightly_group(config: str, job: str, as_of: date | None = None, resynthesize: bool = False) -> State[Any]:
    """Run the nightly flow for each series of a `per_series` job."""
    try:
        names = [member.name for member in select_jobs(load_jobs(Path(config)), job)]
    except NightcastError as error:
        return Failed(message=str(error))
    results = map_jobs(lambda name: nightly(config, name, as_of, resynthesize, return_state=True), names)
    ends = dict(zip(names, results, strict=True))
    completed, message = sum(end.is_completed() for end in ends.values()), digest(troubles(ends))
    if completed < len(ends):
        return Failed(name=states.PARTIAL if completed else states.FAILED, message=message)
    if message:
        return Completed(name=states.NEEDS_ATTENTION, message=message)
    return Completed(message=f"All {len(ends):,} jobs ran.")


def troubles(ends: Mapping[str, State[Any]]) -> list[str]:
    """A line for each job whose night was not clean, the worst first."""
    return [
        f"{job}: {name}. {end.message}"
        for name in states.WORST_FIRST
        for job, end in ends.items()
        if end.name == name
    ]
