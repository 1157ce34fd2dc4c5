"""A job file and its state in a temporary folder."""

from datetime import UTC, date, datetime

from storage.fetching import fetch, stored
from storage.jobs import load_jobs

NOW = datetime(2024, 6, 29, 2, tzinfo=UTC)


def write_job(folder, text):
    """The job that `text` describes."""
    config = folder / "nightcast.toml"
    config.write_text(f"[jobs.test]\n{text}\n")
    return load_jobs(config)["test"]


def fetch_job(folder, text, as_of=None, now=NOW, revision=None):
    job, state, as_of = write_job(folder, text), folder / "state", as_of and date.fromisoformat(as_of)
    return fetch(job, state, as_of, now) if revision is None else stored(job, state, revision, as_of)


def fetch_symbols(folder, *symbols, **options):
    return fetch_job(folder, f'source = {{ type = "yahoo", symbols = {list(symbols)} }}', **options)


def values_of(fetched, name):
    table = fetched.data.table()
    return table[table["series"] == name].set_index("date")["value"]
