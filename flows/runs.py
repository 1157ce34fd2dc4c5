"""The runs of our deployments, as the server has them."""

from datetime import datetime
from typing import Any

from prefect import get_client
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.objects import FlowRun
from prefect.states import Crashed

from flows.automations import TAG


def ended_after(since: datetime) -> list[tuple[datetime, str]]:
    """When and how each ended, oldest first."""
    return sorted(
        (run.end_time, f"{run.parameters.get('job')}: {run.state.name}. {run.state.message or ''}")
        for run in _runs(end_time={"after_": since})
        if run.state and run.end_time and run.end_time > since
    )


def crash_unfinished() -> None:
    """For when no worker is alive. Each of these runs would hold its job's one slot for minutes."""
    with get_client(sync_client=True) as client:
        for run in _runs(state={"type": {"any_": ["PENDING", "RUNNING"]}}):
            client.set_flow_run_state(run.id, Crashed(message="Nightcast was stopped in mid-run."))


def _runs(**criteria: Any) -> list[FlowRun]:
    ours = FlowRunFilter.model_validate({"tags": {"all_": [TAG]}, **criteria})
    with get_client(sync_client=True) as client:
        return client.read_flow_runs(flow_run_filter=ours)
