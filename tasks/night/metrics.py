"""A night as an MLflow run. Every night uses the same names, so that runs compare."""

import re
from dataclasses import asdict
from datetime import UTC, datetime
from importlib.metadata import version

from nncore.record import Record
from storage.state import JobState
from storage.status import findings
from storage.tracking.outbox import RunRecord
from tasks.night.closing import Issue
from tasks.night.decisions import Choice
from tasks.night.opening import Night
from tasks.report.verdict import verdict


def run_record(night: Night, issue: Issue) -> RunRecord:
    state, model, data = night.state, issue.choice.model, issue.inputs.data
    past, now = state.nights[-1], datetime.now(UTC)
    params = {
        **asdict(model.settings),
        "kind_used": model.record.kind,
        "inputs": ", ".join(worth.group for worth in model.record.inputs if worth.kept),
        "as_of": night.as_of or "",
        "data_through": past.through,
        "data_digest": past.digest,
        "store_revision": past.revision,
        "night": past.number,
        "nightcast": version("nightcast"),
    }
    counts = {
        "series": len(data.names),
        "failed_series": len(issue.inputs.problems),
        "stale_series": len(issue.inputs.stale),
        "seconds": (now - night.started).total_seconds(),
    }
    metrics = counts | _verified(model.record) | _live(state) | _contest(issue.choice)
    challenger = issue.choice.challenger
    return RunRecord(
        name=f"{past.through} {past.action}",
        started=night.started,
        finished=now,
        params={name: str(value) for name, value in params.items()},
        tags=_tags(night, issue),
        metrics={name: value for name, value in metrics.items() if value is not None},
        curves=_curves(challenger.record) if challenger else {},
        digest=past.digest,
    )


def _tags(night: Night, issue: Issue) -> dict[str, str]:
    state, choice, champion = night.state, issue.choice, night.state.champion
    assert champion is not None and state.last_run is not None
    unchanged = choice.model is issue.inputs.champion
    parent = champion.number if unchanged else champion.parent
    notes = [choice.reason, verdict(choice.model.record.verification, choice.model.served)]
    return {
        "outcome": state.last_run.state,
        "action": choice.action,
        "reason": choice.reason,
        "start": "cold" if parent is None else "warm",
        "parent_version": str(parent or "none"),
        "version": str(champion.number),
        "served": champion.served,
        "baseline": champion.baseline,
        "attention": ", ".join(findings(state)) or "none",
        "prefect_flow_run": night.flow_run_id or "",
        "mlflow.note.content": " ".join(notes),
        "mlflow.source.name": "nightcast",
    }


def _verified(record: Record) -> dict[str, float | None]:
    """The champion on unseen days, beside each baseline."""
    found = record.verification
    chosen = next(asdict(partition) for partition in record.partitions if partition.chosen)
    figures = ("classes", "non_uniformity", "inconsistency", "conversion_error", "criterion")
    return {
        "skill": found.skill,
        "skill_low": found.skill_low,
        "skill_high": found.skill_high,
        "skill_p_value": found.p_value,
        "neurons": sum(record.hidden),
        "sample/patterns": record.patterns,
        **{f"sample/{name}": chosen[name] for name in figures},
        **{
            f"{figure}/{re.sub(r'[^a-z0-9]+', '_', forecaster.lower())}": value
            for forecaster, scores in found.scores.items()
            for figure, value in asdict(scores).items()
        },
    }


def _live(state: JobState) -> dict[str, float | None]:
    live = state.live
    return {
        "live/days": live.days if live else 0,
        "live/skill": live.skill if live else None,
        "live/coverage_80": live.coverage_80 if live else None,
        "live/coverage_90": live.coverage_90 if live else None,
        "live/drifted_series": sum(scores.drifted for scores in state.live_by_series.values()),
    }


def _contest(choice: Choice) -> dict[str, float | None]:
    if choice.contest is None:
        return {}
    return {
        "contest/days": choice.contest.days,
        "contest/champion_loss": choice.contest.champion_loss,
        "contest/challenger_loss": choice.contest.challenger_loss,
    }


def _curves(record: Record) -> dict[str, list[float]]:
    stages = {"synthesis": record.synthesis_epochs, "training": record.training_epochs}
    return {
        f"{stage}/{figure}": [getattr(epoch, figure) for epoch in epochs]
        for stage, epochs in stages.items()
        for figure in ("neurons", "training_loss", "validation_loss")
    }
