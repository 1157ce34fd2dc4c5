"""The job file."""

from storage.jobs.job import Job, Schedule
from storage.jobs.loading import find_job, load_jobs, select_jobs
from storage.jobs.sources import FileSource, Source, SqlSource, YahooSource

__all__ = [
    "FileSource",
    "Job",
    "Schedule",
    "Source",
    "SqlSource",
    "YahooSource",
    "find_job",
    "load_jobs",
    "select_jobs",
]
