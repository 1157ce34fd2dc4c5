"""The states that a night ends in, and how the server's automations hear of them."""

from typing import Any

from prefect import Flow, State
from prefect.client.schemas.objects import FlowRun
from prefect.events import emit_event

COMPLETED, NOTHING_NEW = "Completed", "NothingNew"
NEEDS_ATTENTION, PARTIAL, FAILED = "NeedsAttention", "Partial", "Failed"

CLEAN = (COMPLETED, NOTHING_NEW)
WORST_FIRST = ("Crashed", FAILED, "TimedOut", PARTIAL, NEEDS_ATTENTION)

TROUBLE_EVENT = "nightcast.night.trouble"


def announce_trouble(flow: Flow[..., Any], flow_run: FlowRun, state: State[Any]) -> None:
    """Prefect holds a run's own events for 15 minutes if it started within 5 of being scheduled."""
    if not flow_run.deployment_id or state.name not in WORST_FIRST:
        return
    resource = {
        "prefect.resource.id": f"prefect.flow-run.{flow_run.id}",
        "prefect.state-name": state.name,
        "prefect.state-message": state.message or "",
    }
    roles = [("deployment", flow_run.deployment_id), *(("tag", tag) for tag in flow_run.tags)]
    related = [
        {"prefect.resource.id": f"prefect.{role}.{key}", "prefect.resource.role": role} for role, key in roles
    ]
    emit_event(TROUBLE_EVENT, resource, related=related)


# For every flow that a deployment runs, so that the automations hear of each alike.
NIGHT_OPTIONS: dict[str, Any] = {
    "flow_run_name": "{job}",
    "persist_result": False,
    "on_completion": [announce_trouble],
    "on_failure": [announce_trouble],
}
