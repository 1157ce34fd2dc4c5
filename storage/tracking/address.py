"""Where MLflow is, and how it must be set up before it is imported."""

import hashlib
import os
import shlex
from pathlib import Path
from urllib.parse import quote

from storage.credentials import redact, take_login

SETTINGS = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_LOG_UV_FILES": "false",
    "MLFLOW_UV_AUTO_DETECT": "false",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
}
# The outbox is the retry: a night must not spend minutes on a server that is down.
DEFAULTS = {
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "0",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "20",
    "MLFLOW_LOGGING_LEVEL": "WARNING",
}
NIGHTS_VIEW = "nights"
_CLASSIC_UI = "workflowType=machine_learning"


def configure_mlflow() -> None:
    os.environ.update(DEFAULTS | dict(os.environ) | SETTINGS)
    if login := take_login("MLFLOW_TRACKING_URI"):
        os.environ["MLFLOW_TRACKING_USERNAME"], os.environ["MLFLOW_TRACKING_PASSWORD"] = login


def is_embedded() -> bool:
    return not os.environ.get("MLFLOW_TRACKING_URI")


def database_path(home: Path) -> Path:
    return home.resolve() / "mlflow.db"


def artifact_root(home: Path) -> Path:
    return home.resolve() / "mlartifacts"


def tracking_uri(home: Path) -> str:
    return os.environ.get("MLFLOW_TRACKING_URI") or f"sqlite:///{database_path(home)}"


def store_name() -> str:
    """Tells one MLflow from another, without its login or the state home's path."""
    return hashlib.sha256(redact(os.environ.get("MLFLOW_TRACKING_URI", "")).encode()).hexdigest()[:8]


def ui_address() -> str | None:
    """The MLflow UI as a browser reaches it, if one is known to run."""
    address = os.environ.get("NIGHTCAST_MLFLOW_UI") or os.environ.get("MLFLOW_TRACKING_URI", "")
    return redact(address).rstrip("/") if address.startswith(("http://", "https://")) else None


def run_link(experiment_id: str, run_id: str) -> str:
    return f"{_runs_page(experiment_id)}/{quote(run_id)}?{_CLASSIC_UI}"


def nights_link(experiment_id: str) -> str:
    """A link to a job's runs, with the columns that compare them."""
    return f"{_runs_page(experiment_id)}?{_CLASSIC_UI}&viewStateShareKey={NIGHTS_VIEW}"


def _runs_page(experiment_id: str) -> str:
    """With no known UI, where `mlflow ui` listens by default."""
    return f"{ui_address() or 'http://127.0.0.1:5000'}/#/experiments/{quote(experiment_id)}/runs"


def ui_command(home: Path, mlflow: str) -> str:
    """The shell command that opens the UI on the store in use."""
    store = shlex.quote(tracking_uri(home)) if is_embedded() else '"$MLFLOW_TRACKING_URI"'
    # By default it reports to its makers, and starts 17 processes.
    settings = "MLFLOW_DISABLE_TELEMETRY=true MLFLOW_SERVER_ENABLE_JOB_EXECUTION=false"
    return f"{settings} {shlex.quote(mlflow)} ui --workers 1 --backend-store-uri {store}"
