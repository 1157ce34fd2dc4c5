"""Links into the Prefect and MLflow UIs, without the credentials that their addresses may hold."""

import os
from urllib.parse import quote

from storage.credentials import redact
from storage.status import JobStatus
from storage.tracking.address import nights_link, run_link, ui_address


def service_links(status: JobStatus) -> dict[str, str]:
    """By service, for those that have a web address; an embedded one has no UI to link to."""
    links = {}
    prefect = redact(os.environ.get("PREFECT_UI_URL") or os.environ.get("PREFECT_API_URL", ""))
    if prefect.startswith(("http://", "https://")):
        run = f"/runs/flow-run/{quote(status.flow_run_id)}" if status.flow_run_id else ""
        links["Prefect"] = prefect.rstrip("/").removesuffix("/api") + run
    if mlflow := ui_address():
        experiment_id, run_id = status.mlflow_experiment_id, status.mlflow_run_id
        links["MLflow"] = run_link(experiment_id, run_id) if experiment_id and run_id else mlflow
        if experiment_id:
            links["Compare nights"] = nights_link(experiment_id)
    return links
