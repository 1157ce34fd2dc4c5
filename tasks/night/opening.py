"""The start of a night: the data, the champion, and how earlier forecasts fared."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from pathlib import Path

import numpy as np

from nncore.arrays import to_date, to_day
from nncore.dataset import Dataset
from nncore.errors import LaterModelError, ModelFileError
from nncore.model import Model
from nncore.model_files import load_model
from nncore.monitoring import live_scores
from nncore.screening import screen
from storage.fetching import Fetched
from storage.jobs import Job
from storage.ledger import Ledger, Review
from storage.state import JobState, model_path

# Open days without a value that make a series stale. A learned calendar may lack a holiday.
STALE_DAYS = 2
STALE_DAYS_IF_LEARNED = 3


@dataclass(frozen=True)
class Night:
    """A job's folder, held under its lock. `as_of` is None on a night that follows the real clock."""

    job: Job
    folder: Path
    state: JobState
    as_of: date | None
    started: datetime
    flow_run_id: str | None = None
    live: bool = True  # False in a scratch folder, whose nights are not recorded

    @property
    def yesterday(self) -> date:
        return self.as_of or self.started.astimezone().date() - timedelta(days=1)


@dataclass(frozen=True)
class Inputs:
    data: Dataset
    digest: str
    revision: int
    held_out: dict[str, list[str]]
    problems: dict[str, str]
    stale: dict[str, str]
    notes: list[str]  # repairs of the sources' data, which need no action
    champion: Model | None  # None before the first night, and when its file is damaged


def gather(night: Night, fetched: Fetched, champion: Model | None = None) -> Inputs:
    """`champion` spares reading its file, for a caller that still holds it."""
    data, problems = screen(fetched.data, night.job.settings)
    return Inputs(
        data=data,
        digest=data.digest(),
        revision=fetched.revision,
        held_out=fetched.held_out,
        problems=problems | fetched.problems,
        stale=stale_series(data, night.yesterday),
        notes=fetched.notes,
        champion=champion or _load_champion(night),
    )


def score_forecasts(night: Night, inputs: Inputs) -> Review:
    """Join earlier forecasts to their outcomes, and bring the state's live figures up to date."""
    review = Ledger(night.folder).review(inputs.data)
    night.state.live, night.state.live_by_series = live_scores(review.days)
    return review


def stale_series(data: Dataset, yesterday: date) -> dict[str, str]:
    """The series whose own calendar says that later values are overdue."""
    today = to_day(yesterday)
    behind = [data.names[index] for index in np.flatnonzero(today - data.series.last_days >= STALE_DAYS)]
    if not behind:
        return {}
    panel, stale = data.series.select(behind), {}
    for name, last_day, calendar in zip(panel.names, panel.last_days, data.calendars_of(panel), strict=True):
        missed = calendar.count(int(last_day), today)
        if missed >= (STALE_DAYS if name in data.calendars else STALE_DAYS_IF_LEARNED):
            stale[name] = f"its last value is from {to_date(last_day)}, {missed:,} of its days ago"
    return stale


def _load_champion(night: Night) -> Model | None:
    if night.state.champion is None:
        return None
    try:
        return load_model(model_path(night.folder, night.state.champion.number))
    except LaterModelError:
        raise
    except ModelFileError:
        return None
