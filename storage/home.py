"""Where state lives."""

import os
from pathlib import Path

STATE_FOLDER = ".nightcast"


def state_home(config: Path) -> Path:
    """`NIGHTCAST_HOME`, or `.nightcast` beside the job file, or around it as with the demo's."""
    if chosen := os.environ.get("NIGHTCAST_HOME"):
        return Path(chosen).expanduser().absolute()
    beside = config.absolute().parent
    return beside if beside.name == STATE_FOLDER else beside / STATE_FOLDER


def job_folder(home: Path, job_name: str) -> Path:
    return home / "jobs" / job_name
