"""Keeping the temporary server's database bounded. A lasting server has a service for that."""

from datetime import UTC, datetime, timedelta

from prefect import get_client
from prefect.client.schemas.filters import FlowRunFilter

KEPT = timedelta(days=90)  # as `nightcast up` keeps them


def forget_old_runs() -> None:
    """Delete old flow runs with their task runs and logs. Prefect expires its events itself."""
    old = FlowRunFilter.model_validate({"expected_start_time": {"before_": datetime.now(UTC) - KEPT}})
    with get_client(sync_client=True) as client:
        while runs := client.read_flow_runs(flow_run_filter=old):
            for run in runs:
                client.delete_flow_run(run.id)
