"""The product's side, with default settings, through the interfaces users call."""

import tempfile
from copy import copy
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd

from benchmarks.datasets import Case
from benchmarks.stopwatch import quickest
from benchmarks.synthetic import JOB, FileJob
from nightcast import Forecaster
from nncore.updating import refit
from storage.fetching import fetch
from storage.jobs import load_jobs


def backtest(case: Case) -> pd.DataFrame:
    return _backtest(Forecaster(horizon=case.horizon), case)


def classical(case: Case) -> pd.DataFrame:
    return _backtest(Forecaster(horizon=case.horizon, preset="classical"), case)


def forecast(case: Case) -> pd.DataFrame:
    return Forecaster(horizon=case.horizon).fit(case.history()).predict()


def upkeep(case: Case) -> dict[str, float]:
    """Seconds for a whole synthesis, for a fit and forecast at its structure, and for taking in a day."""
    history = case.history()
    next_day = case.series[case.series["date"] == case.days[case.days > case.train_until][0]]
    fitted = Forecaster(horizon=case.horizon)

    def refit_and_forecast() -> None:
        data = fitted.model.dataset(history)
        refit(fitted.model, data).predict(data)

    return {
        "fit": quickest(lambda: fitted.fit(history)),
        "refit": quickest(refit_and_forecast),
        "update": quickest(lambda: copy(fitted).update(next_day)),
    }


def read_and_store(case: Case) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as name:
        files = FileJob(Path(name), case).write()
        job = load_jobs(files.config)[JOB]
        return {
            "product": quickest(
                lambda: fetch(job, Path(tempfile.mkdtemp(dir=name)), None, datetime.now(UTC))
            ),
            "pandas": quickest(lambda: pd.read_csv(files.file).to_parquet(files.folder / "bare.parquet")),
        }


def _backtest(forecaster: Forecaster, case: Case) -> pd.DataFrame:
    every = case.horizon if case.refit else None
    until = case.train_until.date()
    return forecaster.backtest(case.series, train_until=until, refit_every=every, drivers=case.drivers).table
