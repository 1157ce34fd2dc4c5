"""`per_series = true`: a job for each series, under a name that is safe in folders, URLs and MLflow."""

import hashlib
import json
import re
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from nncore.errors import NightcastError
from storage.atomic import replacing
from storage.files import Reading, ReadOptions, read_series
from storage.home import job_folder
from storage.jobs.job import Job
from storage.jobs.sources import FileSource, SqlSource, YahooSource

_MEMBER_FILE = "series.json"


def expand(job: Job, home: Path) -> list[Job]:
    """If no series can be found the job is left whole, and fetching it gives the reason."""
    if not job.per_series:
        return [job]
    names = _remembered(job, home)
    # A series that has left the source keeps its job, which reports the loss.
    wanted = job.source.names or sorted({*names, *_discover(job.source)})
    taken = {name.lower() for name in names.values()}
    members = []
    for series in (series for series in wanted if series not in job.ignore):
        name = names.get(series) or _member_name(job.name, series, taken)
        taken.add(name.lower())
        source = job.source.only(series) if isinstance(job.source, YahooSource) else job.source
        members.append(job.model_copy(update={"name": name, "series": series, "source": source}))
    return members or [job]


def remember(job: Job, folder: Path) -> None:
    """Tie the job's name to its series for good."""
    if job.series is not None and not (folder / _MEMBER_FILE).exists():
        with replacing(folder / _MEMBER_FILE) as temporary:
            temporary.write_text(json.dumps({"format": 1, "series": job.series}))


def read_shared(source: FileSource | SqlSource) -> Reading:
    """Read a file once for all the jobs made from it."""
    if isinstance(source, SqlSource) or not source.path.exists():
        return source.read()
    stats = [path.stat() for path in (source.path, *source.path.rglob("*")) if path.exists()]
    stamp = tuple((stat.st_ino, stat.st_size, stat.st_ctime_ns) for stat in stats)
    return _read_unchanged(source.path, source.options, stamp)


def narrow(reading: Reading, series: str) -> Reading:
    problems = {name: reason for name, reason in reading.problems.items() if name == series}
    return replace(reading, table=reading.table[reading.table["series"] == series], problems=problems)


@lru_cache(maxsize=4)
def _read_unchanged(path: Path, options: ReadOptions, stamp: object) -> Reading:
    return read_series(path, options)


def _discover(source: YahooSource | FileSource | SqlSource) -> list[str]:
    if isinstance(source, YahooSource):
        return list(source.symbols)
    try:
        reading = read_shared(source)
    except (NightcastError, OSError):
        return []
    return [*map(str, reading.table["series"].unique()), *reading.problems]


def _remembered(job: Job, home: Path) -> dict[str, str]:
    names = {}
    for path in job_folder(home, job.name).parent.glob(f"{job.name}.*/{_MEMBER_FILE}"):
        try:
            names[json.loads(path.read_bytes())["series"]] = path.parent.name
        except (ValueError, KeyError):
            path.unlink()  # the next fetch writes it again
    return names


def _member_name(job: str, series: str, taken: set[str]) -> str:
    plain = re.sub(r"[^A-Za-z0-9.-]+|\.{2,}", "_", series)[:40].strip("._-")
    name = f"{job}.{plain}"
    if plain == series and name.lower() not in taken:
        return name
    return f"{name}_{hashlib.sha256(series.encode()).hexdigest()[:8]}"
