"""How a job stands: what `nightcast status`, the web pages and the metrics all show."""

from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from cronsim import CronSim

from nncore.errors import NightcastError
from nncore.monitoring import LiveScores
from storage.home import job_folder
from storage.jobs import Job
from storage.state import JobState, model_path, read_state
from storage.tracking.outbox import waiting_records

LATE_AFTER = timedelta(hours=2)
UNSCHEDULED_GAP = timedelta(days=4)  # a weekday job over a long weekend


@dataclass(frozen=True)
class JobStatus:
    job: str
    state: str  # of the last run: "never run", "completed", "nothing new", "partial" or "failed"
    message: str
    # By cause: never_run, failed, series, stale, missed, drift, skill, champion, tracking.
    attention: dict[str, str]
    last_run: datetime | None = None
    last_success: datetime | None = None
    data_through: date | None = None
    version: int | None = None
    served: str | None = None
    baseline: str | None = None
    verified_skill: float | None = None
    held_until: date | None = None
    live: LiveScores | None = None
    live_by_series: dict[str, LiveScores] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)
    stale: dict[str, str] = field(default_factory=dict)
    mlflow_experiment_id: str | None = None
    mlflow_run_id: str | None = None
    flow_run_id: str | None = None

    @property
    def needs_attention(self) -> bool:
        return bool(self.attention)


def job_status(job: Job, home: Path, now: datetime) -> JobStatus:
    """Reads only the job's state file. `now` carries its time zone."""
    folder = job_folder(home, job.name)
    try:
        state = read_state(folder)
    except NightcastError as error:
        return JobStatus(job.name, "failed", str(error), {"failed": str(error)})
    run, champion = state.last_run, state.champion
    if run is None:
        message = "It has never run."
        return JobStatus(job.name, "never run", message, {"never_run": message})
    attention = findings(state) | _missed(job, run.finished, now)
    if champion and not model_path(folder, champion.number).exists():
        attention["champion"] = "The champion's file is missing; the next run synthesises a new net."
    if state.tracking.error and (waiting := len(waiting_records(folder))):
        attention["tracking"] = f"MLflow lacks {waiting} of the job's records: {state.tracking.error}"
    return JobStatus(
        job=job.name,
        state=run.state,
        message=run.message,
        attention=attention,
        last_run=run.finished,
        last_success=state.last_success,
        data_through=state.through,
        version=champion.number if champion else None,
        served=champion.served if champion else None,
        baseline=champion.baseline if champion else None,
        verified_skill=champion.verified_skill if champion else None,
        held_until=state.held_until,
        live=state.live,
        live_by_series=state.live_by_series,
        problems=run.problems,
        stale=run.stale,
        mlflow_experiment_id=state.tracking.experiment_id,
        mlflow_run_id=state.tracking.run_id,
        flow_run_id=run.flow_run_id,
    )


def findings(state: JobState) -> dict[str, str]:
    """What the last run found that needs attention, by cause."""
    run, found = state.last_run, {}
    if run and run.state == "failed":
        found["failed"] = f"The last run failed: {run.message}"
    if run and run.problems:
        found["series"] = f"Problems with {len(run.problems)} series: {_some(run.problems)}"
    if run and run.stale:
        found["stale"] = f"Stale data in {len(run.stale)} series: {_some(run.stale)}"
    if drifted := [name for name, scores in state.live_by_series.items() if scores.drifted]:
        names = ", ".join(drifted[:5]) + (" and more" if len(drifted) > 5 else "")
        found["drift"] = f"Drift in {len(drifted)} series, whose outcomes keep missing the interval: {names}"
    if state.live and state.live.lost_skill:
        found["skill"] = (
            f"Live skill is {state.live.skill:+.1%} against the baseline over {state.live.days} days"
        )
    return found


def series_concerns(
    live_by_series: dict[str, LiveScores], stale: dict[str, str], problems: dict[str, str]
) -> dict[str, str]:
    """Why each series that needs attention does."""
    drift = "Outcomes keep falling outside the forecast range."
    return {name: drift for name, scores in live_by_series.items() if scores.drifted} | stale | problems


def _some(reasons: dict[str, str]) -> str:
    shown = [f"{name} ({reason})" for name, reason in list(reasons.items())[:3]]
    return "; ".join(shown) + (" and more" if len(reasons) > 3 else "")


def _missed(job: Job, last_run: datetime, now: datetime) -> dict[str, str]:
    if job.schedule is None:
        late = now > last_run + UNSCHEDULED_GAP
        return {"missed": f"No run since {last_run:%Y-%m-%d}"} if late else {}
    due = next(CronSim(job.schedule.cron, last_run.astimezone(ZoneInfo(job.schedule.timezone))), None)
    if due is None or now <= due + LATE_AFTER:
        return {}
    return {"missed": f"The run due at {due:%Y-%m-%d %H:%M %Z} has not finished"}
