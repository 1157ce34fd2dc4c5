"""A comparison in MLflow: one run in the job's experiment, with a nested run for each system."""

import uuid
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from pathlib import Path

from nncore.settings import Settings
from storage.tracking.address import run_link
from storage.tracking.outbox import RunRecord
from storage.tracking.registry import Registry
from tasks.compare.steps import Comparison
from tasks.night.session import describe
from tasks.stage import stage

ACTION = "compared"


@stage("log")
def log(comparison: Comparison, systems: dict[str, Settings], home: Path, documents: Path) -> None:
    """The results are on disk by now, so a store that fails is reported and not raised."""
    try:
        registry = Registry(home, comparison.job.name)
        parent = _parent(comparison)
        parent_id = registry.log_run(uuid.uuid4().hex, parent, documents)
        for name, settings in systems.items():
            child = _child(comparison, name, settings, parent_id)
            registry.end_run(registry.log_run(uuid.uuid4().hex, child, documents / name), child)
        registry.end_run(parent_id, parent)
        registry.expire_older_runs(ACTION, comparison.job.keep_nights)
        comparison.mlflow_link = run_link(registry.experiment_id, parent_id)
    except Exception as error:  # each store and artifact repository has failures of its own
        comparison.mlflow_error = describe(error)


def _parent(comparison: Comparison) -> RunRecord:
    data, best = comparison.data, comparison.table["system"].iloc[0]
    return RunRecord(
        name=f"{data.last_date} comparison",
        started=comparison.started,
        finished=datetime.now(UTC),
        params={"data_through": str(data.last_date), "data_digest": data.digest()},
        tags={"action": ACTION, "best": best, "baseline": comparison.trials[best].verification.baseline},
    )


def _child(comparison: Comparison, name: str, settings: Settings, parent_id: str) -> RunRecord:
    given = asdict(settings) | asdict(settings.design)
    record = RunRecord(
        name=name,
        started=comparison.started,
        finished=comparison.started + timedelta(seconds=comparison.seconds[name]),
        failed=name in comparison.failures,
        params={key: str(value) for key, value in given.items()},
        tags={"mlflow.parentRunId": parent_id},
    )
    if record.failed:
        record.tags["reason"] = comparison.failures[name]
        return record
    table = comparison.table.reset_index().set_index("system")
    figures = {str(key): column for key, column in table.select_dtypes("number").items()}
    record.metrics = {key: float(column[name]) for key, column in figures.items()}
    record.tags |= {key: str(table.loc[name, key]) for key in ("net", "verdict")}
    record.curves = {
        f"training/{figure}": [getattr(epoch, figure) for epoch in comparison.trials[name].epochs]
        for figure in ("training_loss", "validation_loss")
    }
    return record
