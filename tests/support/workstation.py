"""A job that has lived through some nights, and a real server over it."""

import re
import subprocess
import sys
import time
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from nncore.stages import synthesise
from storage.fetching import fetch
from storage.home import job_folder, state_home
from storage.jobs import load_jobs
from storage.state import locked
from tasks.night.closing import issue_forecasts
from tasks.night.decisions import choose_model, plan_night
from tasks.night.documents import write_documents
from tasks.night.opening import Night, gather, score_forecasts

MARKUP = "</script><img src=x onerror=alert(1)>"
FORMULA = "=SUM(1+1)"
SLASHED = '../EUR/USD "spot"?a=1&b#ü'
NAMES = ["Main Street", "Harbour", MARKUP, FORMULA, SLASHED]
DAYS = pd.date_range("2023-01-01", "2024-02-29")


def takings(names=NAMES, days=DAYS):
    """Daily sales with a weekly pattern, and a slow wave for a net to follow, as a long table."""
    random = np.random.default_rng(0)
    week = np.array([0.8, 0.85, 0.9, 1.0, 1.4, 1.6, 0.5])[days.day_of_week]
    wave = 1 + 0.2 * np.sin(np.arange(len(days)) / 25)
    values = [100 * (n + 1) * week * wave * random.lognormal(0, 0.1, len(days)) for n in range(len(names))]
    columns = {"series": np.repeat(names, len(days)), "date": np.tile(days, len(names))}
    return pd.DataFrame(columns | {"value": np.concatenate(values).round(2)})


def write_job(folder):
    """The job `shops`, with one series too short to forecast."""
    pd.concat([takings(), takings(["Pop-up"], DAYS[-9:])]).to_parquet(folder / "shops.parquet", index=False)
    config = folder / "nightcast.toml"
    config.write_text('[jobs.shops]\nsource = { type = "file", path = "shops.parquet" }\nhorizon = 7\n')
    return config


def pass_night(config, day, name="shops", documented=False):
    """The night's own steps, without Prefect and MLflow around them."""
    job, folder, now = load_jobs(config)[name], job_folder(state_home(config), name), datetime.now(UTC)
    with locked(folder) as state:
        night = Night(job, folder, state, day.date(), now)
        inputs = gather(night, fetch(job, folder, night.as_of, now))
        review, plan = score_forecasts(night, inputs), plan_night(night, inputs)
        challenger = synthesise(inputs.data, job.settings) if plan.synthesises else None
        choice = choose_model(plan, inputs, review, challenger)
        document = partial(write_documents, night) if documented else None
        return issue_forecasts(night, inputs, review, choice, document)


def as_posted(table):
    return {"history": table.astype({"date": str}).to_dict("records")}


def finished(client, upload):
    """The upload, once its worker has ended."""
    deadline = time.monotonic() + 120
    while upload["stage"] in ("reading", "forecasting") and not upload["error"]:
        assert time.monotonic() < deadline
        time.sleep(0.05)
        upload = client.get(f"/api/uploads/{upload['id']}").json()
    return upload


@contextmanager
def serving(folder, env=None):
    """Run `nightcast serve` in `folder` on a free port, and yield its address."""
    command = [Path(sys.executable).with_name("nightcast"), "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=folder, env=env, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://\S+", server.stdout.readline())[0]
        finally:
            server.terminate()
