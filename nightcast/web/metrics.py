"""The jobs' states as Prometheus gauges. A figure that a job does not have yet is left out."""

from collections.abc import Iterator
from datetime import UTC, datetime, time

from prometheus_client import CollectorRegistry, Gauge, generate_latest

from storage.status import JobStatus

GAUGES = {
    "needs_attention": "1 if `nightcast status` would flag the job",
    "series_with_problems": "Series that the last run left out or found stale",
    "last_success_timestamp_seconds": "When a run last succeeded; 0 if none has",
    "data_age_seconds": "Time since the start of the last day in the data, in UTC",
    "champion_version": "The model version being served",
    "live_skill_ratio": "Share of the baseline's pinball loss saved by the forecasts issued",
    "live_coverage_80_ratio": "Share of outcomes inside the 80% range",
    "live_coverage_90_ratio": "Share of outcomes inside the 90% range",
}


def render_metrics(statuses: list[JobStatus]) -> bytes:
    registry = CollectorRegistry()
    # Prometheus keeps the label `job` for itself.
    gauges = {
        name: Gauge(name, meaning, ["forecast_job"], namespace="nightcast", registry=registry)
        for name, meaning in GAUGES.items()
    }
    for status in statuses:
        for name, value in _figures(status):
            gauges[name].labels(status.job).set(value)
    return generate_latest(registry)


def _figures(status: JobStatus) -> Iterator[tuple[str, float]]:
    yield "needs_attention", status.needs_attention
    yield "series_with_problems", len(status.problems | status.stale)
    yield "last_success_timestamp_seconds", status.last_success.timestamp() if status.last_success else 0
    if status.data_through:
        age = datetime.now(UTC) - datetime.combine(status.data_through, time(), UTC)
        yield "data_age_seconds", age.total_seconds()
    if status.version is not None:
        yield "champion_version", status.version
    if status.live:
        yield "live_skill_ratio", status.live.skill
        yield "live_coverage_80_ratio", status.live.coverage_80
        yield "live_coverage_90_ratio", status.live.coverage_90
