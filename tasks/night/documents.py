"""What a night leaves for people to read: the report, and the record that waits for MLflow."""

import json
import warnings
from dataclasses import asdict
from pathlib import Path

from storage.spreadsheet import write_table
from storage.state import report_path
from storage.status import findings, series_concerns
from storage.tracking.outbox import artifacts_folder, record_path, write_record
from tasks.night import plots
from tasks.night.closing import Issue
from tasks.night.metrics import run_record
from tasks.night.opening import Night
from tasks.report.document import Standing, render_report

MAX_CSV_ROWS = 20_000


def write_documents(night: Night, issue: Issue, staging: Path) -> None:
    commit, record = night.state.commit + 1, issue.record
    artifacts = artifacts_folder(record_path(staging, commit, record.uid))
    (artifacts / "plots").mkdir(parents=True)
    _write_tables(issue, artifacts)
    failure = {}
    try:
        _draw(night, issue, artifacts, staging)
    except OSError:
        raise
    except Exception as error:  # a picture that cannot be drawn must not cost the night's forecasts
        failure = {"report_error": repr(error)[:500]}
        warnings.warn(f"The report of {night.job.name} could not be drawn: {error!r}", stacklevel=1)
    record.run = run_record(night, issue)
    record.run.tags |= failure
    write_record(staging, commit, record)


def _write_tables(issue: Issue, artifacts: Path) -> None:
    # MLflow's UI previews CSV; past this size Parquet is far quicker to write.
    write_table(
        issue.table, artifacts / f"forecasts.{'csv' if len(issue.table) <= MAX_CSV_ROWS else 'parquet'}"
    )
    documents: dict[str, object] = {"problems": _problems(issue), "notes": issue.inputs.notes}
    if issue.choice.challenger:
        documents["synthesis"] = asdict(issue.choice.challenger.record)
    for name, content in documents.items():
        if content:
            (artifacts / f"{name}.json").write_text(json.dumps(content, indent=1), encoding="utf-8")


def _problems(issue: Issue) -> dict[str, str]:
    return issue.inputs.stale | issue.inputs.problems


def _standing(night: Night, issue: Issue) -> Standing:
    state, inputs = night.state, issue.inputs
    return Standing(
        version=state.nights[-1].version,
        decision=issue.choice.reason,
        live=state.live,
        warnings=[text for cause, text in findings(state).items() if cause in ("drift", "skill")],
        concerns=series_concerns(state.live_by_series, inputs.stale, inputs.problems),
    )


def _draw(night: Night, issue: Issue, artifacts: Path, staging: Path) -> None:
    data, model, challenger = issue.inputs.data, issue.choice.model, issue.choice.challenger
    report = render_report(
        night.job.name, model, data, issue.table, _problems(issue), None, _standing(night, issue)
    )
    for path in (artifacts / "report.html", report_path(staging)):
        path.write_text(report, encoding="utf-8")
    history = data.select(data.names[: plots.SERIES_SHOWN]).table(last=max(40, 3 * model.settings.horizon))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a name in a script that the font lacks
        plots.plot_forecasts(history, issue.table, artifacts / "plots" / "forecasts.png")
    if challenger:
        plots.plot_synthesis(challenger.record, artifacts / "plots" / "synthesis.png")
        plots.plot_verification(challenger.record.verification, artifacts / "plots" / "verification.png")
