"""The end of a night: the forecasts, and the one commit that makes them and their model count."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd

from nncore.model_files import save_model
from nncore.table import QUANTILE_COLUMNS
from storage.atomic import replacing
from storage.dated_files import DamagedFileError
from storage.ledger import Ledger, Review, ledger_entries
from storage.retention import expire, remove_expired_files
from storage.state import (
    LastRun,
    PastNight,
    RunState,
    Version,
    committing,
    fingerprint,
    model_path,
    write_state,
)
from storage.tracking.address import store_name
from storage.tracking.outbox import Record
from tasks.night.decisions import Choice
from tasks.night.opening import Inputs, Night


@dataclass(frozen=True)
class Issue:
    """A night's result on its way to the commit."""

    inputs: Inputs
    choice: Choice
    table: pd.DataFrame
    record: Record


def issue_forecasts(
    night: Night,
    inputs: Inputs,
    review: Review,
    choice: Choice,
    document: Callable[[Issue, Path], None] | None = None,
) -> pd.DataFrame:
    """Forecast and commit. `document` may add files to the staging folder, to be committed too."""
    state, model, ledger = night.state, choice.model, Ledger(night.folder)
    table = model.predict(inputs.data)
    baseline = model.predict(inputs.data, baseline=True)[QUANTILE_COLUMNS].to_numpy()
    number = (state.nights[-1].number if state.nights else ledger.last_night()) + 1
    record = Record(champion=_crown(night, inputs, choice, number))
    _note_night(night, inputs, choice, number, record.uid)
    record.expired_runs, record.expired_versions = expire(state, night.job.keep_nights)
    version = state.nights[-1].version
    entries = ledger_entries(
        table, baseline, inputs.data, model.live_spread, version=version, served=model.served, night=number
    )
    with committing(night.folder, state) as staging:
        ledger.stage(staging, number, entries, review)
        if document:
            document(Issue(inputs, choice, table, record), staging)
    if night.live:
        remove_expired_files(night.folder, state)
    return table


def close_repeat(night: Night, inputs: Inputs) -> pd.DataFrame:
    """End a night that has nothing new, and return the forecasts that still stand."""
    assert inputs.champion is not None
    _note_run(
        night, inputs, "nothing new", f"No new data since {inputs.data.last_date}; the forecasts stand."
    )
    write_state(night.folder, night.state)
    ledger = Ledger(night.folder)
    with suppress(DamagedFileError):
        if not (table := ledger.latest()).empty:
            return table
    table = inputs.champion.predict(inputs.data)
    ledger.set_latest(table)
    return table


def _crown(night: Night, inputs: Inputs, choice: Choice, night_number: int) -> Version:
    """Save the chosen model as the next version, unless it is the champion already."""
    state, model = night.state, choice.model
    if state.champion and model is inputs.champion:
        return state.champion
    # Where the state file was lost, the ledger's versions are all under the night's number.
    number = state.versions[-1].number + 1 if state.versions else night_number
    parent = None if model is choice.challenger else state.champion
    if night.live:
        # Written ahead of the commit, so that the state never names a file that is not there yet.
        with replacing(model_path(night.folder, number)) as temporary:
            save_model(model, temporary)
    state.champion = Version(
        number=number,
        night=night_number,
        net=parent.net if parent else number,
        parent=parent.number if parent else None,
        replaced=state.champion.number if state.champion else None,
        trained_through=model.trained_through,
        settings=fingerprint(night.job),
        served=model.served,
        baseline=model.record.verification.baseline,
        verified_skill=model.record.verification.skill,
    )
    state.versions.append(state.champion)
    return state.champion


def _note_night(night: Night, inputs: Inputs, choice: Choice, number: int, uid: str) -> None:
    state, through = night.state, inputs.data.last_date
    assert state.champion is not None
    state.nights.append(
        PastNight(
            number=number,
            uid=uid,
            mlflow=store_name(),
            as_of=night.as_of,
            through=through,
            revision=inputs.revision,
            held_out=inputs.held_out,
            digest=inputs.digest,
            action=choice.action,
            reason=choice.reason,
            version=state.champion.number,
        )
    )
    if choice.challenger is not None:
        state.synthesised_through = through
    if choice.action not in ("held", "kept") or (state.held_until and through >= state.held_until):
        state.held_until = None
    _note_run(night, inputs, "completed", choice.reason)


def _note_run(night: Night, inputs: Inputs, outcome: RunState, message: str) -> None:
    now = datetime.now(UTC)
    night.state.last_run = LastRun(
        state="partial" if inputs.problems else outcome,
        message=message,
        finished=now,
        flow_run_id=night.flow_run_id,
        problems=inputs.problems,
        stale=inputs.stale,
    )
    if not inputs.problems:
        night.state.last_success = now
