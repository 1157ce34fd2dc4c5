"""The steps of a night around the synthesis, as tasks."""

from functools import partial
from pathlib import Path

import pandas as pd
from prefect import get_run_logger
from prefect.artifacts import create_markdown_artifact

from nncore.model import Model
from storage import fetching
from storage.ledger import Review
from storage.tracking.delivery import deliver
from tasks.night import closing, decisions, opening
from tasks.night.opening import Inputs, Night
from tasks.night.session import Outcome
from tasks.night.summary import artifact_key, summary
from tasks.stage import stage
from tasks.watcher import watcher

NOTES_LOGGED = 100

score_forecasts = stage("score earlier forecasts")(opening.score_forecasts)
choose_model = stage("choose the model")(decisions.choose_model)


@stage("fetch")
def fetch(night: Night) -> Inputs:
    fetched = fetching.fetch(night.job, night.folder, night.as_of, night.started)
    if fetched.notes:
        get_run_logger().info("%s", "\n".join(fetched.notes[:NOTES_LOGGED]))
    return opening.gather(night, fetched)


@stage("forecast")
def forecast(night: Night, inputs: Inputs, review: Review, choice: decisions.Choice) -> pd.DataFrame:
    from tasks.night.documents import write_documents  # a night with nothing new draws nothing

    document = partial(write_documents, night) if night.live else None
    return closing.issue_forecasts(night, inputs, review, choice, document)


@stage("log")
def log(night: Night, home: Path, table: pd.DataFrame, model: Model) -> Outcome:
    """Send the outbox to MLflow, and leave the run's summary in Prefect."""
    if night.live:
        deliver(home, night.job.name, night.folder, night.state)
    outcome = watcher().outcome = Outcome(night.job.name, night.state, table, model, night.live)
    get_run_logger().info("%s", outcome.run.message)
    for finding in outcome.attention.values():
        get_run_logger().warning("%s", finding)
    create_markdown_artifact(summary(outcome), artifact_key(night.job.name) if night.live else None)
    return outcome
