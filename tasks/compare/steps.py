"""The steps of a comparison, as tasks."""

import time
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime
from pathlib import Path

import pandas as pd

from nncore import stages
from nncore.comparison import Trial, load_kernel, on_one_baseline, ranking, try_system
from nncore.dataset import Dataset
from nncore.errors import DataError, DivergenceError, SettingsError
from nncore.screening import screen
from nncore.settings import Settings
from storage import fetching
from storage.jobs import Job
from storage.spreadsheet import write_table
from tasks.compare.plots import plot_curves, plot_forecasts
from tasks.night.session import scratch_folder
from tasks.stage import stage


@dataclass
class Comparison:
    job: Job
    data: Dataset
    settings: Settings  # the job's, with the kind settled
    series: str  # the one that is plotted
    problems: dict[str, str]
    started: datetime
    trials: dict[str, Trial] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    mlflow_link: str | None = None
    mlflow_error: str | None = None

    @property
    def table(self) -> pd.DataFrame:
        return ranking(self.trials, self.seconds)


@stage("fetch")
def open_comparison(job: Job, folder: Path, as_of: date | None, series: str | None) -> Comparison:
    """Fetch into a copy of the job's store, so that its nights are left alone."""
    now = datetime.now(UTC)
    with scratch_folder(folder) as scratch:
        fetched = fetching.fetch(job, scratch, as_of, now)
    data, problems = screen(fetched.data, job.settings)
    if series is not None and series not in data.names:
        raise SettingsError(f"{job.name} has no usable series {series!r}; its first is {data.names[0]!r}")
    load_kernel()
    settings = replace(job.settings, kind=stages.build_samples(data, job.settings).recipe.kind)
    return Comparison(job, data, settings, series or data.names[0], problems | fetched.problems, now)


def enter(comparison: Comparison, name: str, settings: Settings) -> None:
    """Train and verify one system. One that fails does not stop the rest."""
    start = time.perf_counter()
    try:
        comparison.trials[name] = stage(f"try {name}")(try_system)(
            comparison.data, settings, comparison.series
        )
    except (DivergenceError, SettingsError) as error:
        comparison.failures[name] = str(error)
    comparison.seconds[name] = time.perf_counter() - start


@stage("rank")
def rank(comparison: Comparison, folder: Path) -> None:
    """Write the table and the plots."""
    if not comparison.trials:
        reasons = "; ".join(f"{name}: {reason}" for name, reason in comparison.failures.items())
        raise DataError(f"no system could be trained. {reasons}")
    comparison.trials = on_one_baseline(comparison.trials)
    table = comparison.table
    ranked = {name: comparison.trials[name] for name in table["system"]}
    write_table(table.reset_index(), folder / "ranking.csv")
    plot_curves(ranked, folder / "curves.png")
    plot_forecasts(ranked, comparison.series, folder / "forecasts.png")
