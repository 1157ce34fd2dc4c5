"""Read the job file, and turn each mistake in it into a line that names job, key and remedy."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError, field_validator

from nncore.errors import SettingsError
from storage.home import state_home
from storage.jobs.job import Job
from storage.jobs.per_series import expand
from storage.jobs.section import Section, suggestion

_JOB_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,59}")
_SOURCE_TYPES = ("yahoo", "file", "sql")
_SOURCE_EXAMPLE = '{ type = "yahoo", symbols = ["AAPL"] } or { type = "file", path = "sales.csv" }'
_EXAMPLES = {"schedule": '{ cron = "30 1 * * *", timezone = "Europe/Athens" }'} | dict.fromkeys(
    ("source", "drivers", "known"), _SOURCE_EXAMPLE
)


class JobFile(Section):
    jobs: dict[str, Job] = Field({}, validate_default=True)

    @field_validator("jobs")
    @classmethod
    def _named(cls, jobs: dict[str, Job]) -> dict[str, Job]:
        if not jobs:
            raise ValueError("There is no job. Start one with a line such as [jobs.sales].")
        seen: dict[str, str] = {}
        for name in jobs:
            if not _JOB_NAME.fullmatch(name):
                raise ValueError(
                    f"{name!r} cannot name a job, because it also names a folder and a model. "
                    "Use up to 60 of A-Z, a-z, 0-9, _ and -, starting with a letter or digit."
                )
            if seen.setdefault(name.lower(), name) != name:
                raise ValueError(f"{seen[name.lower()]!r} and {name!r} differ only in case. Rename one.")
        return {name: job.model_copy(update={"name": name}) for name, job in jobs.items()}


def read_job_file(config: Path) -> JobFile:
    try:
        written = tomllib.loads(config.read_text(encoding="utf-8-sig"))
        return JobFile.model_validate(written, context={"folder": config.absolute().parent})
    except FileNotFoundError:
        raise SettingsError(
            f"There is no job file {config}. Write one with `nightcast init`, or name yours with --config."
        ) from None
    except OSError as error:
        raise SettingsError(f"The job file {config} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise SettingsError(f"{config} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise SettingsError(
            f"{config} is not valid TOML: {error}. Quote text; a path with \\ needs single quotes."
        ) from None
    except ValidationError as error:
        lines = dict.fromkeys(_describe(mistake) for mistake in error.errors())
        raise SettingsError("\n".join(f"{config}: {line}" for line in lines)) from None


def load_jobs(config: Path) -> dict[str, Job]:
    """Every job by name, with `per_series` expanded."""
    home = state_home(config)
    return {each.name: each for job in read_job_file(config).jobs.values() for each in expand(job, home)}


def select_jobs(jobs: Mapping[str, Job], name: str | None) -> list[Job]:
    """All jobs, the one named, or those that `per_series` made of it."""
    chosen = [job for job in jobs.values() if name in (None, job.name, job.group)]
    if not chosen:
        shown = ", ".join(list(jobs)[:20]) + (", ..." if len(jobs) > 20 else "")
        raise SettingsError(f"There is no job {name!r}.{suggestion(str(name), jobs)} Jobs: {shown}.")
    return chosen


def find_job(config: Path, name: str) -> Job:
    jobs = select_jobs(load_jobs(config), name)
    if jobs[0].name != name:
        raise SettingsError(
            f"{name!r} has a job for each series. Name one of them, such as {jobs[0].name!r}."
        )
    return jobs[0]


def _describe(mistake: Mapping[str, Any]) -> str:
    """Never quotes the value: a URL with a password may stand where it should not."""
    path = list(mistake["loc"])
    place = []
    if path[:1] == ["jobs"] and len(path) > 1:
        place, path = [f"job {path[1]!r}"], path[2:]
    keys = [
        key for key in path if isinstance(key, str) and key not in ("settings", "options", *_SOURCE_TYPES)
    ]
    if keys:
        place.append(f"key {'.'.join(keys)!r}")
    advice = _advice(mistake, _EXAMPLES.get(keys[-1]) if keys else None)
    return f"{', '.join(place)}: {advice}" if place else advice


def _advice(mistake: Mapping[str, Any], example: str | None) -> str:
    such_as = f", such as {example}." if example else "."
    match mistake["type"]:
        case "value_error":
            return str(mistake["ctx"]["error"])
        case "missing":
            return f"This key is required{such_as}"
        case "union_tag_invalid" | "union_tag_not_found":
            return f"A source needs a type of {', '.join(map(repr, _SOURCE_TYPES))}{such_as}"
        case "model_type" | "model_attributes_type" | "dict_type":
            return f"This should be a table{such_as}" if example else "Write each job under [jobs.NAME]."
        case "tuple_type":
            return "This should be a list in square brackets."
        case "path_type" | "string_type":
            return "This should be text in quotes."
    return f"{mistake['msg'].replace('Input', 'This', 1)}."
