"""Records that wait for MLflow. They are committed with the night, so an outage loses none."""

import shutil
import uuid
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel, Field

from storage.atomic import replacing
from storage.state import Version

FORMAT = 1


class RunRecord(BaseModel):
    """One MLflow run. Its artifacts are the files in `artifacts_folder`."""

    name: str
    started: datetime
    finished: datetime
    failed: bool = False
    params: dict[str, str] = {}
    tags: dict[str, str] = {}
    metrics: dict[str, float] = {}
    curves: dict[str, list[float]] = {}  # a value for each step
    digest: str | None = None


class Record(BaseModel):
    """A run to log, a champion to register and name, and what retention has let go, by uid."""

    format: int = Field(default=FORMAT, le=FORMAT)
    uid: str = Field(default_factory=lambda: uuid.uuid4().hex)
    run: RunRecord | None = None
    champion: Version | None = None
    expired_runs: list[str] = []
    expired_versions: list[str] = []


def record_path(folder: Path, commit: int, uid: str) -> Path:
    return folder / "outbox" / f"{commit:06d}-{uid}.json"


def artifacts_folder(path: Path) -> Path:
    return path.with_suffix("")


def write_record(folder: Path, commit: int, record: Record) -> Path:
    path = record_path(folder, commit, record.uid)
    with replacing(path) as temporary:
        temporary.write_text(record.model_dump_json(), encoding="utf-8")
    return path


def waiting_records(folder: Path) -> list[Path]:
    """Oldest first."""
    return sorted(folder.glob("outbox/[0-9]*.json"))


def remove_record(path: Path) -> None:
    # A record without its artifacts is still sound: by now MLflow has them.
    shutil.rmtree(artifacts_folder(path), ignore_errors=True)
    path.unlink()
