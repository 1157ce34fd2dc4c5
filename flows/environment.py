"""Settings that Prefect and MLflow read when they are imported."""

import os
from pathlib import Path

from storage.credentials import take_login
from storage.tracking.address import configure_mlflow

NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
}


def configure_services(home: Path) -> None:
    """Switch telemetry off, keep all state in `home`, and take credentials out of the addresses."""
    os.environ.update(NO_TELEMETRY, PREFECT_HOME=str(home.resolve() / "prefect"))
    os.environ.setdefault("MPLCONFIGDIR", str(home.resolve() / "matplotlib"))  # for its list of fonts
    (home / "prefect").mkdir(parents=True, exist_ok=True)
    if login := take_login("PREFECT_API_URL"):
        os.environ["PREFECT_API_AUTH_STRING"] = ":".join(login)
    configure_mlflow()
