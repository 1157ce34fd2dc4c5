"""The nightly routine over history, in a scratch folder and without Prefect or MLflow."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from pathlib import Path

import numpy as np
import pandas as pd

from nncore.arrays import to_date, to_day
from nncore.dataset import Dataset
from nncore.errors import DataError
from nncore.model import Model
from nncore.model_files import load_model
from nncore.monitoring import LiveScores, live_scores, score_days
from nncore.screening import screen
from nncore.stages import synthesise
from nncore.updating import actualise
from storage.fetching import fetch, stored
from storage.jobs import Job
from storage.ledger import Ledger
from storage.state import JobState, PastNight, StateError, model_path, read_state
from tasks.night.closing import issue_forecasts
from tasks.night.decisions import choose_model, plan_night
from tasks.night.opening import Inputs, Night, gather, score_forecasts
from tasks.night.session import scratch_folder


@dataclass(frozen=True)
class Replay:
    ledger: pd.DataFrame
    nights: list[PastNight]
    scores: LiveScores | None
    scores_by_series: dict[str, LiveScores]
    drift_nights: int
    failures: dict[str, str]  # by night
    problems: dict[str, str]


def replay(job: Job, folder: Path, first: date, last: date, progress: Callable[[str], None]) -> Replay:
    """Run the night after each day with data from `first` to `last`, starting from no net."""
    problems: dict[str, str] = {}
    nights, failures, now = [], {}, datetime.now(UTC)
    with scratch_folder(folder) as scratch:
        fetched, state = fetch(job, scratch, None, now), JobState()
        days, drift_nights, champion = _days_with_data(fetched.data, first, last), 0, None
        for count, day in enumerate(days, 1):
            if count % 10 == 1:
                progress(f"Night {count} of {len(days)}: {day}")
            try:
                night = Night(job, scratch, state, day, now, live=False)
                inputs = gather(night, replace(fetched, data=fetched.data.until(day)), champion)
                champion = _pass_night(night, inputs)
                problems |= inputs.problems
                nights.append(state.nights[-1])
                drift_nights += bool(state.live and state.live.drifted)
            except DataError as error:
                failures[str(day)] = str(error)
        if not nights:
            raise DataError(f"no night could run. On {days[-1]}: {failures[str(days[-1])]}")
        ledger = Ledger(scratch).read()
    scores = live_scores(score_days(ledger.dropna(subset="actual")))
    return Replay(ledger, nights, *scores, drift_nights, failures, problems)


def _pass_night(night: Night, inputs: Inputs) -> Model:
    review = score_forecasts(night, inputs)
    plan = plan_night(night, inputs)
    challenger = synthesise(inputs.data, night.job.settings) if plan.synthesises else None
    choice = choose_model(plan, inputs, review, challenger)
    issue_forecasts(night, inputs, review, choice)
    return choice.model


def _days_with_data(data: Dataset, first: date, last: date) -> list[date]:
    days = data.series.days
    days = np.unique(days[(days >= to_day(first)) & (days <= to_day(last))])
    if not len(days):
        start = to_date(data.series.days.min())
        raise DataError(
            f"there are no values from {first} to {last}; the data runs from {start} to {data.last_date}"
        )
    return [to_date(day) for day in days]


def repeat_night(job: Job, folder: Path, number: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Train and forecast again as night `number` did, on the store revision it saw.

    Returns that table, and the one from the model that the night saved.
    """
    state = read_state(folder)
    night = next((night for night in state.nights if night.number == number), None)
    version = state.version(night.version) if night else None
    if night is None or version is None:
        kept = f"nights {state.nights[0].number} to {state.nights[-1].number}" if state.nights else "none"
        raise StateError(f"{job.name} has no night {number} to repeat; it keeps {kept}.")
    model = saved = load_model(model_path(folder, version.number))
    data, _ = screen(stored(job, folder, night.revision, night.as_of, night.held_out).data, saved.settings)
    if data.digest() != night.digest:
        raise StateError(
            f"The data of night {number} cannot be rebuilt: the job's inputs have changed since."
        )
    if night.action in ("synthesised", "promoted"):
        model = synthesise(data, saved.settings)
    elif version.parent and version.night == number:
        parent = load_model(model_path(folder, version.parent))
        # What the ledger decided that night is taken as it was.
        model = replace(actualise(parent, data), live_spread=saved.live_spread, served=saved.served)
    return model.predict(data), saved.predict(data)
